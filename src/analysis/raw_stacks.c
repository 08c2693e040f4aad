#include "analysis/raw_stacks.h"

#include "base/cursor.h"

struct walk {
    enum { WALK_PLAIN, WALK_PROMISED, WALK_JOINED } form;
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

static uint32_t add_walk(struct walks *walks, struct walk walk)
{
    ARRAY_PUSH(walks->list, walk);
    return (uint32_t)walks->list.count - 1;
}

static uint32_t address_id(struct walks *walks, uint64_t address)
{
    uint32_t id = map_get_or_put(&walks->address_ids, address, (uint32_t)walks->addresses.count);

    if (id == walks->addresses.count)
        ARRAY_PUSH(walks->addresses, address);
    return id;
}

uint32_t walks_add(struct walks *walks, struct bytes addresses, unsigned width)
{
    if (width == 0 || addresses.size < width)
        return NONE;

    /* Among ten million distinct stacks, two share 64 bits in one trace of 300,000. */
    uint32_t fresh = (uint32_t)walks->list.count;
    uint32_t walk = map_get_or_put(&walks->by_hash, bytes_hash(addresses) + width, fresh);
    if (walk != fresh)
        return walk;

    struct cursor c = cursor_over(addresses);
    size_t first = walks->steps.count, count = addresses.size / width;
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(walks->steps, address_id(walks, cursor_pointer(&c, width)));
    return add_walk(walks, (struct walk){ WALK_PLAIN, .plain = { first, (uint32_t)count } });
}

uint32_t walks_promise(struct walks *walks)
{
    return add_walk(walks, (struct walk){ WALK_PROMISED, .promised = NONE });
}

void walks_fulfil(struct walks *walks, uint32_t promise, uint32_t walk)
{
    walks->list.items[promise].promised = walk;
}

uint32_t walks_join(struct walks *walks, uint32_t kernel, uint32_t user)
{
    if (kernel == NONE || user == NONE)
        return kernel == NONE ? user : kernel;

    uint32_t fresh = (uint32_t)walks->list.count;
    uint32_t walk = map_get_or_put(&walks->by_halves, key_of_pair(kernel, user), fresh);
    return walk != fresh
               ? walk
               : add_walk(walks, (struct walk){ WALK_JOINED, .joined = { kernel, user } });
}

/* A late user half may itself be a key, so a promise can lead to one more. */
static uint32_t kept_promise(const struct walks *walks, uint32_t walk)
{
    while (walk != NONE && walks->list.items[walk].form == WALK_PROMISED)
        walk = walks->list.items[walk].promised;
    return walk;
}

bool walks_is_promised(const struct walks *walks, uint32_t walk)
{
    if (walk == NONE || walks->list.items[walk].form != WALK_JOINED)
        return walk != NONE && kept_promise(walks, walk) == NONE;
    return kept_promise(walks, walks->list.items[walk].joined.kernel) == NONE ||
           kept_promise(walks, walks->list.items[walk].joined.user) == NONE;
}

uint32_t walks_settle(struct walks *walks, uint32_t walk)
{
    if (walk == NONE || walks->list.items[walk].form != WALK_JOINED)
        return kept_promise(walks, walk);

    struct walk whole = walks->list.items[walk];
    uint32_t kernel = kept_promise(walks, whole.joined.kernel);
    uint32_t user = kept_promise(walks, whole.joined.user);
    if (kernel == whole.joined.kernel && user == whole.joined.user)
        return walk;
    return walks_join(walks, kernel, user);
}

static struct walk_half half_of(const struct walks *walks, uint32_t id)
{
    const struct walk *walk = &walks->list.items[id];

    return (struct walk_half){ walks->steps.items + walk->plain.first, walk->plain.count };
}

void walks_halves(const struct walks *walks, uint32_t walk, struct walk_half halves[2])
{
    halves[0] = halves[1] = (struct walk_half){ 0 };
    if (walk == NONE)
        return;
    if (walks->list.items[walk].form == WALK_PLAIN) {
        halves[0] = half_of(walks, walk);
        return;
    }
    halves[0] = half_of(walks, walks->list.items[walk].joined.kernel);
    halves[1] = half_of(walks, walks->list.items[walk].joined.user);
}

void walks_free(struct walks *walks)
{
    ARRAY_FREE(walks->list);
    ARRAY_FREE(walks->steps);
    ARRAY_FREE(walks->addresses);
    map_free(&walks->by_hash);
    map_free(&walks->by_halves);
    map_free(&walks->address_ids);
}
