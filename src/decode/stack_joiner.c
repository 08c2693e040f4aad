#include "decode/stack_joiner.h"

#include "base/bisect.h"
#include "base/cursor.h"

/* A record finds its event among at least this many recent ones, and that many of the same time. */
enum { WINDOW = 8192, MOST_TIES = 256 };
enum { SYSTEM_PID = 4 };

/* Events are numbered from 1 as they are remembered, so that 0 is none. */
struct recent {
    int64_t ticks;
    uint64_t next_waiting; /* an earlier event of the thread that waits for its user half */
    uint32_t thread, type;
    uint32_t kernel, user; /* its halves, kept only if it has notes */
    uint16_t cpu;
    uint8_t note_count;
    bool takes_stack : 1, is_visible : 1, has_kernel : 1, has_user : 1, is_waiting : 1;
};

struct thread_state {
    uint64_t last_waiting, last_clr_event;
    bool has_promise;
    uint32_t promise; /* the user half that its released events wait for */
};

enum key_table { KERNEL_KEYS, USER_KEYS, EITHER_KEYS, KEY_TABLE_COUNT };

struct joiner {
    struct joiner_links links;
    ARRAY(struct recent) recent;
    uint64_t released; /* how many came before `recent` */
    ARRAY(struct thread_state) threads;
    struct map keys[KEY_TABLE_COUNT]; /* the promise of each key that awaits its definition */
};

/* A stack or half of one, which is stored only once an event with notes takes it. */
struct fragment {
    struct bytes addresses;
    unsigned width;
    uint64_t hash; /* of the addresses, or 0 */
    bool is_key;
    enum key_table table;
    uint64_t key;
    bool starts_in_kernel, ends_in_kernel;
    uint32_t raw_stack;
};

struct joiner *joiner_new(struct joiner_links links)
{
    struct joiner *joiner = allocate(1, sizeof *joiner);

    joiner->links = links;
    return joiner;
}

static struct thread_state *state_of(struct joiner *joiner, uint32_t thread)
{
    ARRAY_EXTEND(joiner->threads, (size_t)thread + 1);
    return &joiner->threads.items[thread];
}

static struct recent *recent_numbered(const struct joiner *joiner, uint64_t number)
{
    return number > joiner->released ? &joiner->recent.items[number - joiner->released - 1] : NULL;
}

static uint64_t number_of(const struct joiner *joiner, const struct recent *event)
{
    return joiner->released + (uint64_t)(event - joiner->recent.items) + 1;
}

static inline struct fragment fragment_of(struct bytes addresses, unsigned width)
{
    if (width == 0 || addresses.size < width)
        return (struct fragment){ .width = width, .raw_stack = NONE };

    size_t size = addresses.size & ~(size_t)(width - 1); /* the width is 4 or 8 */
    struct cursor c = cursor_over(addresses);
    uint64_t leaf = cursor_pointer(&c, width);
    cursor_seek(&c, size - width);
    return (struct fragment){ .addresses = bytes_of(addresses.data, size),
                              .width = width,
                              .starts_in_kernel = is_kernel_address(leaf, width),
                              .ends_in_kernel = is_kernel_address(cursor_pointer(&c, width), width),
                              .raw_stack = NONE };
}

static struct fragment fragment_of_key(enum key_table table, uint64_t key)
{
    return (struct fragment){ .is_key = true,
                              .table = table,
                              .key = key,
                              .starts_in_kernel = table == KERNEL_KEYS,
                              .ends_in_kernel = table == KERNEL_KEYS,
                              .raw_stack = NONE };
}

static uint32_t raw_stack_of(struct joiner *joiner, struct fragment *fragment)
{
    struct map *keys = &joiner->keys[fragment->table];

    if (fragment->raw_stack != NONE)
        return fragment->raw_stack;
    if (!fragment->is_key) {
        fragment->raw_stack = raw_stacks_add(joiner->links.raw_stacks, fragment->addresses,
                                             fragment->width, fragment->hash);
        return fragment->raw_stack;
    }
    fragment->raw_stack = map_get(keys, fragment->key);
    if (fragment->raw_stack == NONE) {
        fragment->raw_stack = raw_stacks_promise(joiner->links.raw_stacks);
        map_put(keys, fragment->key, fragment->raw_stack);
    }
    return fragment->raw_stack;
}

static void give_user_half(struct joiner *joiner, struct recent *event, struct fragment *fragment)
{
    if (event->has_user)
        return;
    event->has_user = true;
    if (event->note_count > 0)
        event->user = raw_stack_of(joiner, fragment);
}

/* The kernel takes one user half as the thread leaves it. NULL says that none will come. */
static void end_waiting(struct joiner *joiner, uint32_t thread, struct fragment *user_half)
{
    struct thread_state *state = state_of(joiner, thread);

    for (struct recent *event = recent_numbered(joiner, state->last_waiting); event;
         event = recent_numbered(joiner, event->next_waiting)) {
        event->is_waiting = false;
        if (user_half)
            give_user_half(joiner, event, user_half);
    }
    if (state->has_promise && user_half)
        raw_stacks_fulfil(joiner->links.raw_stacks, state->promise,
                          raw_stack_of(joiner, user_half));
    state->last_waiting = 0;
    state->has_promise = false;
}

/* The list stays in falling order, so that it can end at the first event that was released. */
static void start_waiting(struct joiner *joiner, struct recent *event)
{
    uint64_t number = number_of(joiner, event);
    uint64_t *link = &state_of(joiner, event->thread)->last_waiting;

    while (*link > number)
        link = &recent_numbered(joiner, *link)->next_waiting;
    event->next_waiting = *link;
    event->is_waiting = true;
    *link = number;
}

static void give_kernel_half(struct joiner *joiner, struct recent *event, struct fragment *fragment)
{
    int64_t pid = pid_of_thread(joiner->links.trace, event->thread);

    if (event->has_kernel)
        return;
    event->has_kernel = true;
    if (event->note_count == 0)
        return;
    event->kernel = raw_stack_of(joiner, fragment);
    if (event->thread != NONE && pid != 0 && pid != SYSTEM_PID)
        start_waiting(joiner, event);
}

/* `owner` is NULL when the event is lost or long gone; its user half still serves the others. */
static void attach(struct joiner *joiner, struct recent *owner, uint32_t thread,
                   struct fragment *fragment, bool ends_waits)
{
    if (!fragment->is_key && fragment->addresses.size == 0)
        return;
    if (ends_waits && !fragment->starts_in_kernel && !fragment->ends_in_kernel && thread != NONE)
        end_waiting(joiner, thread, fragment);
    if (!owner)
        return;
    if (owner->thread == NONE)
        owner->thread = thread;
    if (joiner->links.found)
        joiner->links.found(joiner->links.context, owner->type,
                            owner->is_visible && pid_of_thread(joiner->links.trace, thread) != 0);
    if (fragment->ends_in_kernel)
        give_kernel_half(joiner, owner, fragment);
    else
        give_user_half(joiner, owner, fragment);
}

/* A record nearly always follows its event closely, so the search gallops back from the end. */
static size_t count_up_to(const struct joiner *joiner, int64_t ticks)
{
    const struct recent *recent = joiner->recent.items;
    size_t low = joiner->recent.count, high = low;

    for (size_t stride = 1; low > 0 && recent[low - 1].ticks > ticks; stride *= 2) {
        high = low - 1;
        low -= MIN(stride, low);
    }
    BISECT(low, high, middle, recent[middle].ticks <= ticks);
    return low;
}

static struct recent *find_owner(const struct joiner *joiner, int64_t ticks, uint32_t thread,
                                 uint32_t cpu)
{
    size_t end = count_up_to(joiner, ticks);
    struct recent *best = NULL;
    int best_rank = 0;

    for (size_t i = end; i-- > 0 && end - i <= MOST_TIES;) {
        struct recent *event = &joiner->recent.items[i];
        if (event->ticks != ticks)
            break;
        int rank = event->thread == thread ? 2 : event->thread == NONE ? 0 : -2;
        rank += event->cpu == cpu;
        if (event->takes_stack && rank > best_rank) {
            best = event;
            best_rank = rank;
        }
    }
    return best;
}

static void add_stack_record(struct joiner *joiner, const struct record *record)
{
    const struct event *event = record->event;

    if (!record->is_whole)
        return;
    struct fragment fragment =
        record->kind == KIND_STACK
            ? fragment_of(record->stack.addresses, event->pointer_size)
            : fragment_of_key(record->kind == KIND_KERNEL_KEY ? KERNEL_KEYS : USER_KEYS,
                              record->stack.key);
    fragment.hash = event->stack_hash;
    attach(joiner, find_owner(joiner, record->stack.event_ticks, record->thread, event->cpu),
           record->thread, &fragment, true);
}

static void define_key(struct joiner *joiner, const struct record *record)
{
    uint64_t key = record->stack.key;
    struct fragment fragment = fragment_of(record->stack.addresses, record->event->pointer_size);
    enum key_table tables[] = { fragment.ends_in_kernel ? KERNEL_KEYS : USER_KEYS, EITHER_KEYS };

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        uint32_t promise = map_get(&joiner->keys[tables[i]], key);
        if (promise == NONE)
            continue;
        raw_stacks_fulfil(joiner->links.raw_stacks, promise, raw_stack_of(joiner, &fragment));
        map_remove(&joiner->keys[tables[i]], key);
    }
}

static void add_clr_stack(struct joiner *joiner, const struct record *record)
{
    if (record->thread == NONE)
        return;
    struct fragment fragment = fragment_of(record->stack.addresses, record->event->pointer_size);
    /* A 32-bit process on a 64-bit machine may use all of its four gigabytes. */
    fragment.starts_in_kernel = fragment.ends_in_kernel = false;
    attach(joiner, recent_numbered(joiner, state_of(joiner, record->thread)->last_clr_event),
           record->thread, &fragment, false);
}

static void add_user_half(struct joiner *joiner, const struct record *record)
{
    struct fragment fragment = fragment_of(record->event->stack, record->event->stack_width);

    attach(joiner, NULL, record->thread, &fragment, true);
}

static uint32_t whole_stack(struct joiner *joiner, const struct recent *event)
{
    if (!event->is_waiting || event->has_user)
        return raw_stacks_join(joiner->links.raw_stacks, event->kernel, event->user);

    struct thread_state *state = state_of(joiner, event->thread);
    if (!state->has_promise)
        state->promise = raw_stacks_promise(joiner->links.raw_stacks);
    state->has_promise = true;
    return raw_stacks_join(joiner->links.raw_stacks, event->kernel, state->promise);
}

static void release(struct joiner *joiner, size_t count)
{
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const struct recent *event = &joiner->recent.items[i];
        if (event->note_count > 0)
            joiner->links.release(joiner->links.context, event->note_count, event->thread,
                                  whole_stack(joiner, event));
    }
    joiner->recent.count -= count;
    memmove(joiner->recent.items, joiner->recent.items + count,
            joiner->recent.count * sizeof(struct recent));
    joiner->released += count;
}

void joiner_release(struct joiner *joiner)
{
    release(joiner, joiner->recent.count);
}

static void remember(struct joiner *joiner, const struct record *record, size_t note_count)
{
    const struct event *event = record->event;
    enum provider provider = event->type->provider;

    if (joiner->recent.count == 2 * WINDOW)
        release(joiner, WINDOW);
    ARRAY_PUSH(joiner->recent, (struct recent){ .ticks = event->ticks,
                                                .thread = record->thread,
                                                .type = event->type->index,
                                                .kernel = NONE,
                                                .user = NONE,
                                                .cpu = (uint16_t)event->cpu,
                                                .note_count = (uint8_t)note_count,
                                                .takes_stack = !record->type->takes_no_stack,
                                                .is_visible = !record->is_bookkeeping });
    struct recent *recent = &ARRAY_LAST(joiner->recent);
    if (!recent->takes_stack)
        return;
    if ((provider == PROVIDER_CLR || provider == PROVIDER_CLR_PRIVATE) && record->thread != NONE)
        state_of(joiner, record->thread)->last_clr_event = number_of(joiner, recent);
    if (!event->cached_stack && event->stack.size == 0)
        return;
    struct fragment fragment = event->cached_stack
                                   ? fragment_of_key(EITHER_KEYS, event->cached_stack)
                                   : fragment_of(event->stack, event->stack_width);
    attach(joiner, recent, record->thread, &fragment, false);
}

void joiner_add(struct joiner *joiner, const struct record *record, size_t note_count)
{
    const struct event *event = record->event;

    if (event->coming_stack_hash)
        raw_stacks_prefetch(joiner->links.raw_stacks, event->coming_stack_hash,
                            event->pointer_size);
    if (note_count > 0 || !record->type->takes_no_stack)
        remember(joiner, record, note_count);

    switch (record->kind) {
    case KIND_STACK:
    case KIND_KERNEL_KEY:
    case KIND_USER_KEY:
        add_stack_record(joiner, record);
        break;
    case KIND_KEY_DEFINITION:
        define_key(joiner, record);
        break;
    case KIND_CLR_STACK:
        add_clr_stack(joiner, record);
        break;
    case KIND_USER_HALF:
        add_user_half(joiner, record);
        break;
    default:
        break;
    }
}

void joiner_free(struct joiner *joiner)
{
    if (!joiner)
        return;
    ARRAY_FREE(joiner->recent);
    ARRAY_FREE(joiner->threads);
    for (size_t i = 0; i < KEY_TABLE_COUNT; i++)
        map_free(&joiner->keys[i]);
    free(joiner);
}
