#include "query/threads/sites.h"

#include "base/text.h"
#include "query/samples/idle.h"

const char *wait_reason_name(enum wait_reason reason)
{
    static const char *const names[WAIT_REASON_COUNT] = {
        [WAIT_IDLE] = "idle",
        [WAIT_LOCK] = "lock",
        [WAIT_SEMAPHORE] = "semaphore",
        [WAIT_EVENT] = "event",
        [WAIT_TASK] = "task",
        [WAIT_JOIN] = "join",
        [WAIT_SLEEP] = "sleep",
        [WAIT_IO] = "io",
        [WAIT_DISK] = "disk",
        [WAIT_NETWORK] = "network",
        [WAIT_PAGE_FAULT] = "page-fault",
        [WAIT_CORE] = "core",
        [WAIT_BLOCKED] = "blocked",
    };

    return names[reason];
}

/* What is known of a frame before any stack is walked. */
struct frame_facts {
    uint8_t reason; /* enum wait_reason: what a call of it waits for */
    uint16_t facts; /* enum stack_fact: those that it gives to the stack */
    bool throws; /* so a wait above it is over */
    uint8_t kind; /* enum frame_kind, once it has its symbol */
};

struct judge {
    struct weighed *weighed;
    struct catalog *catalog;
    struct own_code *own;
    const struct stacks *stacks;
    struct time_classes classes;
    bool is_kernel_time;
    struct frame_facts *frames;
    struct map by_frame_and_reason;
    struct sites sites;
};

static enum wait_reason reason_of_traits(unsigned traits)
{
    return traits & TRAIT_LOCK        ? WAIT_LOCK
           : traits & TRAIT_IDLE_WAIT ? WAIT_IDLE
           : traits & TRAIT_IO        ? WAIT_IO
           : traits & TRAIT_SEMAPHORE ? WAIT_SEMAPHORE
           : traits & TRAIT_TASK      ? WAIT_TASK
           : traits & TRAIT_JOIN      ? WAIT_JOIN
           : traits & TRAIT_SLEEP     ? WAIT_SLEEP
           /* What only spins is a loop of its caller's, and no wait for anything. */
           : (traits & (TRAIT_SIGNAL | TRAIT_SPIN)) == TRAIT_SIGNAL ? WAIT_EVENT
                                                                    : WAIT_NONE;
}

static enum wait_reason reason_of_marker(enum marker marker)
{
    return marker == MARKER_DISK_TIME      ? WAIT_DISK
           : marker == MARKER_NETWORK_TIME ? WAIT_NETWORK
           : marker == MARKER_HARD_FAULT   ? WAIT_PAGE_FAULT
           : marker == MARKER_READIED_TIME ? WAIT_CORE
                                           : WAIT_NONE;
}

static bool is_main(const struct frame *frame)
{
    return strcmp(frame->method, "Main") == 0 || strcmp(frame->method, "main") == 0 ||
           strcmp(frame->method, "<Main>") == 0 || strcmp(frame->method, "<Main>$") == 0 ||
           (strcmp(frame->method, "MoveNext") == 0 && strstr(frame->type, "<Main>"));
}

static struct frame_facts judge_frame(struct judge *judge, uint32_t id)
{
    struct frame frame = catalog_named(judge->catalog, id);
    unsigned traits = judge->classes.traits[id];
    struct frame_facts facts = { .kind = (uint8_t)frame.kind };

    if (frame.kind != FRAME_CODE) {
        facts.reason = (uint8_t)reason_of_marker(frame.marker);
        facts.facts = traits & TRAIT_WAKER ? FACT_HAS_WAKER : 0;
        return facts;
    }
    if (traits & TRAIT_FRAMEWORK)
        traits |= tidy_reason_traits(judge->catalog->rules, &frame);
    facts.reason = (uint8_t)reason_of_traits(traits);
    facts.throws = text_starts_with(frame.method, "Throw");
    facts.facts = (traits & TRAIT_REQUEST ? FACT_IN_REQUEST : 0) |
                  (traits & TRAIT_POOL ? FACT_IN_POOL : 0) |
                  (traits & TRAIT_TRACING ? FACT_IN_TRACING : 0) |
                  (traits & TRAIT_RUNS_TASK ? FACT_IN_TASK : 0) |
                  (traits & TRAIT_SPIN ? FACT_SPINS : 0) | (is_main(&frame) ? FACT_IN_MAIN : 0);
    return facts;
}

static void judge_frames(struct judge *judge)
{
    const struct catalog *catalog = judge->catalog;

    judge->frames = allocate(catalog->count, sizeof *judge->frames);
    for (uint32_t id = 0; id < catalog->count; id++)
        if (catalog_is_used(catalog, id))
            judge->frames[id] = catalog->entries[id].twin == id
                                    ? judge_frame(judge, id)
                                    : judge->frames[catalog->entries[id].twin];
}

/* The outermost wait gives the reason, since a task or a lock waits on an event in the end. */
static void enter_code(struct judge *judge, struct stack_facts *stack, uint32_t slot)
{
    uint32_t frame = slot_frame(judge->weighed, slot);
    unsigned traits = judge->classes.traits[frame];
    struct frame_facts facts = judge->frames[frame];
    bool is_own = own_code_stack(judge->own, judge->stacks, slot - 1) == slot - 1;
    bool explains = !(traits & (TRAIT_CORE | TRAIT_NAMELESS));

    if (!(traits & TRAIT_FRAMEWORK) || facts.throws || (explains && stack->awaited != WAIT_IO)) {
        stack->awaited = WAIT_NONE;
        stack->facts &= (uint16_t)~FACT_SPINS;
    }
    /* An async Main that has resumed elsewhere is a task like any other. */
    if (stack->facts & (FACT_IN_POOL | FACT_IN_TASK))
        facts.facts &= (uint16_t)~FACT_IN_MAIN;
    if (facts.reason == WAIT_IDLE && stack->facts & FACT_IN_REQUEST)
        facts.reason = WAIT_NONE;
    if (stack->awaited == WAIT_NONE || (stack->awaited == WAIT_IDLE && facts.reason == WAIT_LOCK))
        stack->awaited = facts.reason;
    if (is_own && stack->facts & FACT_IN_MAIN && !(facts.facts & FACT_IN_MAIN))
        stack->facts |= FACT_BELOW_MAIN;
    stack->facts |= facts.facts | (is_own ? FACT_HAS_OWN : 0);

    if (is_own || (explains && !(stack->facts & FACT_HAS_OWN))) {
        stack->site_slot = slot;
        stack->call = NONE;
    } else if (!(traits & TRAIT_NOISE)) {
        /* Below a bare thread, the first frames only start it and the last one says most. */
        if (stack->call == NONE || stack->site_slot == stack->owner_slot)
            stack->call = frame;
    }
}

/* Where a thread's stack has no name at all, its last module outside the system says most. */
static void enter_unnamed(const struct judge *judge, struct stack_facts *stack, uint32_t frame)
{
    if (stack->site_slot == stack->owner_slot && frames_has_module(judge->catalog->frames, frame) &&
        !(judge->classes.traits[frame] & TRAIT_SYSTEM) &&
        (stack->call == NONE || judge->frames[stack->call].kind == FRAME_NATIVE))
        stack->call = frame;
}

static struct stack_facts facts_of(struct judge *judge, uint32_t slot)
{
    struct stack_facts stack = judge->sites.stacks[caller_slot(judge->weighed, slot)];
    struct frame_facts frame = judge->frames[slot_frame(judge->weighed, slot)];

    stack.facts &= (uint16_t) ~(FACT_ON_CPU | FACT_IN_NATIVE);
    if (stack.facts & FACT_HAS_WAKER)
        return stack;
    if (frame.kind == FRAME_CODE)
        enter_code(judge, &stack, slot);
    else if (frame.kind == FRAME_NATIVE)
        enter_unnamed(judge, &stack, slot_frame(judge->weighed, slot));
    else if (frame_kind_is_owner(frame.kind))
        stack.owner_slot = stack.site_slot = slot;
    else
        stack.facts |= frame.facts;
    return stack;
}

static enum wait_reason reason_at_end(const struct judge *judge, uint32_t slot)
{
    const struct stack_facts *stack = &judge->sites.stacks[slot];
    uint32_t leaf = slot_frame(judge->weighed, slot);

    if (judge->classes.is_idle && judge->classes.is_idle[slot])
        return WAIT_IDLE;
    if (judge->frames[leaf].kind != FRAME_TIME_KIND)
        return WAIT_NONE;
    if (judge->frames[leaf].reason != WAIT_NONE)
        return judge->frames[leaf].reason;
    if (has_mark(judge->weighed, slot, MARK_WAIT))
        return stack->awaited > WAIT_IDLE                    ? stack->awaited
               : judge->classes.traits[leaf] & TRAIT_BLOCKED ? WAIT_BLOCKED
                                                             : WAIT_NONE;
    if (stack->awaited == WAIT_IO)
        return judge->classes.traits[leaf] & TRAIT_UNMANAGED ? WAIT_IO : WAIT_NONE;
    /* The kernel knows when a thread runs, and each of its waits is whole. */
    if (judge->is_kernel_time)
        return WAIT_NONE;
    /*
     * The sampler sees a thread as running while it comes out of a wait, which takes long on a busy
     * machine. But taking a lock that is free costs time too, and is no wait.
     */
    if (stack->awaited == WAIT_LOCK)
        return stack->facts & FACT_SPINS ? WAIT_LOCK : WAIT_NONE;
    return stack->awaited > WAIT_IDLE ? stack->awaited : WAIT_NONE;
}

static void end_stack(struct judge *judge, uint32_t slot)
{
    const struct weighed *weighed = judge->weighed;
    struct stack_facts *stack = &judge->sites.stacks[slot];
    unsigned traits = slot ? judge->classes.traits[slot_frame(weighed, slot)] : 0;
    struct site site = { NONE, slot ? reason_at_end(judge, slot) : WAIT_NONE, .slot = slot };

    if (stack->site_slot)
        site.frame = judge->catalog->entries[slot_frame(weighed, stack->site_slot)].twin;
    if (has_mark(weighed, slot, MARK_CPU) ||
        (site.reason == WAIT_NONE && !(traits & (TRAIT_UNMANAGED | TRAIT_STALLED))))
        stack->facts |= traits & TRAIT_WORKED ? FACT_ON_CPU | FACT_IN_NATIVE : FACT_ON_CPU;
    else if (site.reason == WAIT_NONE && !(traits & TRAIT_STALLED))
        stack->facts |= FACT_IN_NATIVE;

    stack->site = map_get_or_put(&judge->by_frame_and_reason, key_of_pair(site.frame, site.reason),
                                 (uint32_t)judge->sites.list.count);
    if (stack->site == judge->sites.list.count) {
        site.is_own = site.frame != NONE && own_code_has(judge->own, site.frame);
        ARRAY_PUSH(judge->sites.list, site);
    }
    struct site *known = &judge->sites.list.items[stack->site];
    if (weighed->weight[slot] > weighed->weight[known->slot])
        known->slot = slot;
}

struct sites sites_find(struct weighed *weighed, struct catalog *catalog, struct own_code *own,
                        const struct document *document, const struct source *source)
{
    struct judge judge = { weighed, catalog, own, &source->stacks,
                           .classes = time_classes_of(weighed, catalog, document, source) };

    judge.is_kernel_time = is_kernel_time(time_kinds_in(catalog));
    judge_frames(&judge);
    judge.sites.stacks = allocate(weighed->slots, sizeof *judge.sites.stacks);
    judge.sites.stacks[0].call = NONE;
    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        if (slot > 0 && has_mark(weighed, slot, MARK_LIVE))
            judge.sites.stacks[slot] = facts_of(&judge, slot);
        if (has_mark(weighed, slot, MARK_SAMPLED))
            end_stack(&judge, slot);
    }
    time_classes_free(&judge.classes);
    free(judge.frames);
    map_free(&judge.by_frame_and_reason);
    return judge.sites;
}

void sites_free(struct sites *sites)
{
    free(sites->stacks);
    ARRAY_FREE(sites->list);
}
