#include "decode/raw_stacks.h"

#include "base/cursor.h"

struct raw_stack {
    enum { RAW_STACK_PLAIN, RAW_STACK_PROMISED, RAW_STACK_JOINED } form;
    union {
        struct {
            size_t first;
            uint32_t count;
        } plain;
        uint32_t promised;
        struct {
            uint32_t kernel, user;
        } joined;
    };
};

static uint32_t add_raw_stack(struct raw_stacks *raw_stacks, struct raw_stack raw_stack)
{
    ARRAY_PUSH(raw_stacks->list, raw_stack);
    return (uint32_t)raw_stacks->list.count - 1;
}

static uint32_t address_id(struct raw_stacks *raw_stacks, uint64_t address)
{
    uint32_t id =
        map_get_or_put(&raw_stacks->address_ids, address, (uint32_t)raw_stacks->addresses.count);

    if (id == raw_stacks->addresses.count)
        ARRAY_PUSH(raw_stacks->addresses, address);
    return id;
}

uint32_t raw_stacks_add(struct raw_stacks *raw_stacks, struct bytes addresses, unsigned width,
                        uint64_t hash)
{
    if (width == 0 || addresses.size < width)
        return NONE;

    /* The hash stands for the stack: with ten million stacks, 1 trace in 300,000 has a collision.
     */
    uint32_t fresh = (uint32_t)raw_stacks->list.count;
    uint32_t raw_stack =
        map_get_or_put(&raw_stacks->by_hash, (hash ? hash : bytes_hash(addresses)) + width, fresh);
    if (raw_stack != fresh)
        return raw_stack;

    struct cursor c = cursor_over(addresses);
    size_t first = raw_stacks->steps.count, count = addresses.size / width;
    for (struct cursor ahead = c; cursor_left(&ahead);)
        map_prefetch(&raw_stacks->address_ids, cursor_pointer(&ahead, width));
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(raw_stacks->steps, address_id(raw_stacks, cursor_pointer(&c, width)));
    return add_raw_stack(
        raw_stacks, (struct raw_stack){ RAW_STACK_PLAIN, .plain = { first, (uint32_t)count } });
}

void raw_stacks_prefetch(const struct raw_stacks *raw_stacks, uint64_t hash, unsigned width)
{
    map_prefetch(&raw_stacks->by_hash, hash + width);
}

uint32_t raw_stacks_add_event(struct raw_stacks *raw_stacks, const struct event *event)
{
    size_t slot = event->stack_key % RAW_STACK_CACHE_SIZE;

    if (event->stack_key == 0 || raw_stacks->cache[slot].key != event->stack_key) {
        raw_stacks->cache[slot].key = event->stack_key;
        raw_stacks->cache[slot].raw_stack =
            raw_stacks_add(raw_stacks, event->stack, event->stack_width, 0);
    }
    return raw_stacks->cache[slot].raw_stack;
}

uint32_t raw_stacks_promise(struct raw_stacks *raw_stacks)
{
    return add_raw_stack(raw_stacks, (struct raw_stack){ RAW_STACK_PROMISED, .promised = NONE });
}

void raw_stacks_fulfil(struct raw_stacks *raw_stacks, uint32_t promise, uint32_t raw_stack)
{
    raw_stacks->list.items[promise].promised = raw_stack;
}

uint32_t raw_stacks_join(struct raw_stacks *raw_stacks, uint32_t kernel, uint32_t user)
{
    if (kernel == NONE || user == NONE)
        return kernel == NONE ? user : kernel;

    uint32_t fresh = (uint32_t)raw_stacks->list.count;
    uint32_t raw_stack = map_get_or_put(&raw_stacks->by_halves, key_of_pair(kernel, user), fresh);
    return raw_stack != fresh
               ? raw_stack
               : add_raw_stack(raw_stacks,
                               (struct raw_stack){ RAW_STACK_JOINED, .joined = { kernel, user } });
}

/* A late user half may itself be a key, so a promise can lead to one more. */
static uint32_t kept_promise(const struct raw_stacks *raw_stacks, uint32_t raw_stack)
{
    while (raw_stack != NONE && raw_stacks->list.items[raw_stack].form == RAW_STACK_PROMISED)
        raw_stack = raw_stacks->list.items[raw_stack].promised;
    return raw_stack;
}

bool raw_stacks_is_promised(const struct raw_stacks *raw_stacks, uint32_t raw_stack)
{
    if (raw_stack == NONE || raw_stacks->list.items[raw_stack].form != RAW_STACK_JOINED)
        return raw_stack != NONE && kept_promise(raw_stacks, raw_stack) == NONE;
    return kept_promise(raw_stacks, raw_stacks->list.items[raw_stack].joined.kernel) == NONE ||
           kept_promise(raw_stacks, raw_stacks->list.items[raw_stack].joined.user) == NONE;
}

uint32_t raw_stacks_settle(struct raw_stacks *raw_stacks, uint32_t raw_stack)
{
    if (raw_stack == NONE || raw_stacks->list.items[raw_stack].form != RAW_STACK_JOINED)
        return kept_promise(raw_stacks, raw_stack);

    struct raw_stack whole = raw_stacks->list.items[raw_stack];
    uint32_t kernel = kept_promise(raw_stacks, whole.joined.kernel);
    uint32_t user = kept_promise(raw_stacks, whole.joined.user);
    if (kernel == whole.joined.kernel && user == whole.joined.user)
        return raw_stack;
    return raw_stacks_join(raw_stacks, kernel, user);
}

static struct raw_stack_half half_of(const struct raw_stacks *raw_stacks, uint32_t id)
{
    const struct raw_stack *raw_stack = &raw_stacks->list.items[id];

    return (struct raw_stack_half){ raw_stacks->steps.items + raw_stack->plain.first,
                                    raw_stack->plain.count };
}

void raw_stacks_halves(const struct raw_stacks *raw_stacks, uint32_t raw_stack,
                       struct raw_stack_half halves[2])
{
    halves[0] = halves[1] = (struct raw_stack_half){ 0 };
    if (raw_stack == NONE)
        return;
    if (raw_stacks->list.items[raw_stack].form == RAW_STACK_PLAIN) {
        halves[0] = half_of(raw_stacks, raw_stack);
        return;
    }
    halves[0] = half_of(raw_stacks, raw_stacks->list.items[raw_stack].joined.kernel);
    halves[1] = half_of(raw_stacks, raw_stacks->list.items[raw_stack].joined.user);
}

void raw_stacks_free(struct raw_stacks *raw_stacks)
{
    ARRAY_FREE(raw_stacks->list);
    ARRAY_FREE(raw_stacks->steps);
    ARRAY_FREE(raw_stacks->addresses);
    map_free(&raw_stacks->by_hash);
    map_free(&raw_stacks->by_halves);
    map_free(&raw_stacks->address_ids);
}
