#include "query/samples/idle.h"

#include "base/text.h"
#include "query/diff/measure.h"

/* Without profile samples to go by, a thread never ran if it had the CPU for less than this. */
#define SHORTEST_RUN_MS 1.0

/* What a stack has passed through. */
enum context {
    IN_IDLE_WAIT = 1 << 0, /* with only framework below it, and no lock */
    IN_IDLE_LOOP = 1 << 1, /* with only a wait for a signal below it */
    IN_LOOPS_STUB = 1 << 2, /* one unnamed frame below such a loop: its call of native code */
    IN_OWN_CODE = 1 << 3,
    IS_HELD_UP = 1 << 4, /* by a lock or a sleep */
    IN_NEVER_RAN = 1 << 5,
    IN_WAKER = 1 << 6,
    /* These two go by the last frame that has a name. */
    ENDS_IN_WAIT = 1 << 7,
    ENDS_IN_POLL = 1 << 8,
    IN_HOST = 1 << 9,
    IN_REQUEST = 1 << 10,

    IS_PARKED = IN_IDLE_WAIT | IN_IDLE_LOOP | IN_LOOPS_STUB,
};

/* This trait joins those of enum trait. It is known of a frame only from the rest of the trace. */
enum { TRAIT_NEVER_RAN = 1 << 30 };

unsigned time_kinds_in(struct catalog *catalog)
{
    unsigned traits = 0;

    for (uint32_t frame = 0; frame < catalog->count; frame++)
        if (catalog_is_used(catalog, frame) &&
            frames_kind(catalog->frames, frame) == FRAME_TIME_KIND)
            traits |= catalog_traits(catalog, frame);
    return traits;
}

/* Returns whether the program has a host that got as far as to wait for its shutdown. */
static bool has_started_host(const struct trace *trace, const uint32_t *traits, uint32_t count)
{
    for (size_t i = 0; i < trace->methods.count; i++)
        if (method_awaits_shutdown(trace->methods.items[i].type))
            return true;
    /* Saved stacks list no methods. */
    for (uint32_t id = 0; trace->methods.count == 0 && id < count; id++)
        if (traits[id] & TRAIT_SERVER)
            return true;
    return false;
}

/*
 * Main's wait is for the shutdown only if a host has started. The compiler's <Main> waits for an
 * async Main, and no frame shows what that awaits; in a program with such a host, it is the same.
 */
static void settle_hosts(const struct catalog *catalog, const struct trace *trace, uint32_t *traits)
{
    int has_host = -1; /* not known until it matters */

    for (uint32_t id = 0; id < catalog->count; id++) {
        bool is_entry = catalog_is_used(catalog, id) &&
                        frames_kind(catalog->frames, id) == FRAME_CODE &&
                        strcmp(frames_get(catalog->frames, id).method, "<Main>") == 0;
        if (!is_entry && !(traits[id] & TRAIT_HOST))
            continue;
        if (has_host < 0)
            has_host = has_started_host(trace, traits, catalog->count);
        if (has_host || (!is_entry && trace->methods.count == 0))
            traits[id] |= TRAIT_FRAMEWORK | TRAIT_HOST | TRAIT_IDLE_LOOP;
    }
}

/* Returns the traits of each frame in use, including those that say how it waits. */
static uint32_t *traits_by_frame(struct catalog *catalog, const struct trace *trace)
{
    uint32_t *all = allocate(catalog->count, sizeof *all);

    for (uint32_t id = 0; id < catalog->count; id++) {
        uint32_t twin = catalog->entries[id].twin;
        if (twin != id) {
            all[id] = twin == NONE ? 0 : all[twin];
            continue;
        }
        struct frame frame = catalog_named(catalog, id);
        unsigned traits = catalog_traits(catalog, id);
        if (frame.kind == FRAME_CODE && (traits & TRAIT_FRAMEWORK))
            traits |= tidy_wait_traits(catalog->rules, &frame);
        all[id] = traits;
    }
    settle_hosts(catalog, trace, all);
    return all;
}

/* Finds the threads that ran by their time on the CPU in the whole source, whatever is selected. */
static void find_running_threads(const struct source *source, const struct frames *frames,
                                 struct catalog *catalog, struct map *ran)
{
    double *cpu = allocate((size_t)stacks_count(&source->stacks) + 1, sizeof *cpu);

    for (size_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        if (sample->stack != NONE &&
            (catalog_traits(catalog, stacks_get(&source->stacks, sample->stack).frame) & TRAIT_CPU))
            cpu[slot_of(sample->stack)] += sample->weight;
    }
    for (uint32_t id = stacks_count(&source->stacks); id-- > 0;) {
        struct stack stack = stacks_get(&source->stacks, id);
        cpu[slot_of(stack.caller)] += cpu[slot_of(id)];
        if (cpu[slot_of(id)] >= SHORTEST_RUN_MS && frames_kind(frames, stack.frame) == FRAME_THREAD)
            map_put(ran, (uint64_t)frames_get(frames, stack.frame).id, 1);
    }
    free(cpu);
}

/* The kernel reports on every thread of the machine, and most of them sleep throughout. */
static void mark_threads_that_never_ran(struct catalog *catalog, const struct trace *trace,
                                        const struct source *source, uint32_t *traits)
{
    struct map ran = { 0 };

    /* Profile samples tell which threads ran, if the trace has any. */
    for (size_t i = 0; i < trace->threads.count; i++)
        if (trace->threads.items[i].cpu_ms > 0)
            map_put(&ran, (uint64_t)trace->threads.items[i].tid, 1);
    if (ran.count == 0)
        find_running_threads(source, catalog->frames, catalog, &ran);
    for (uint32_t id = 0; id < catalog->count; id++)
        if (frames_kind(catalog->frames, id) == FRAME_THREAD &&
            map_get(&ran, (uint64_t)frames_get(catalog->frames, id).id) == NONE)
            traits[id] |= TRAIT_NEVER_RAN;
    map_free(&ran);
}

/* Returns which of the IS_PARKED bits hold below a frame of the framework that has a name. */
static unsigned parking_after(unsigned context, unsigned traits)
{
    if ((traits & TRAIT_LOCK) || (context & IN_REQUEST))
        return 0;
    if (traits & TRAIT_IDLE_WAIT || context & IN_IDLE_WAIT)
        return IN_IDLE_WAIT;
    if (traits & TRAIT_IDLE_LOOP)
        return IN_IDLE_LOOP;
    if (traits & TRAIT_SLEEP)
        return 0;
    if (traits & (TRAIT_SYSTEM | TRAIT_NOISE))
        return context & IS_PARKED;
    return traits & TRAIT_SIGNAL ? context & IN_IDLE_LOOP : 0;
}

/* Code without a name may be anybody's, so a loop is trusted for only one such frame. */
static unsigned context_after_unnamed(unsigned context, unsigned traits)
{
    if (traits & TRAIT_SYSTEM)
        return context;
    return (context & ~(unsigned)(IN_IDLE_LOOP | IN_LOOPS_STUB)) |
           (context & IN_IDLE_LOOP ? IN_LOOPS_STUB : 0);
}

static unsigned context_after(unsigned context, unsigned traits, enum frame_kind kind)
{
    if (context & IN_WAKER)
        return context;
    if ((traits & TRAIT_STARTUP) && (context & IN_HOST) && !(context & IN_IDLE_WAIT))
        return context & ~(unsigned)IS_PARKED;
    if (kind != FRAME_CODE && kind != FRAME_NATIVE)
        return context | (traits & TRAIT_WAKER ? IN_WAKER : 0) |
               (traits & TRAIT_NEVER_RAN ? IN_NEVER_RAN : 0);
    if (traits & TRAIT_NAMELESS)
        return kind == FRAME_NATIVE ? context_after_unnamed(context, traits) : context;

    unsigned kept = context & ~(unsigned)(IS_PARKED | ENDS_IN_WAIT | ENDS_IN_POLL);
    if (!(traits & TRAIT_FRAMEWORK))
        return kept | IN_OWN_CODE;
    return kept | parking_after(context, traits) | (traits & TRAIT_HOST ? IN_HOST : 0) |
           (traits & TRAIT_REQUEST ? IN_REQUEST : 0) |
           (traits & (TRAIT_LOCK | TRAIT_SLEEP) ? IS_HELD_UP | ENDS_IN_WAIT : 0) |
           (traits & TRAIT_SIGNAL ? ENDS_IN_WAIT : 0) | (traits & TRAIT_NOISE ? ENDS_IN_POLL : 0);
}

/* A native frame that has got its symbol is named code like any other. */
static enum frame_kind kind_of(const struct catalog *catalog, uint32_t frame, unsigned traits)
{
    enum frame_kind kind = frames_kind(catalog->frames, frame);

    return kind == FRAME_NATIVE && !(traits & TRAIT_NAMELESS) ? FRAME_CODE : kind;
}

static unsigned time_mark(unsigned context, unsigned traits, enum frame_kind kind)
{
    if (traits & TRAIT_STALLED)
        return MARK_UNKNOWN;
    /* Until an ETL's first context switch, its profile samples have no kind. */
    if ((traits & TRAIT_CPU) || kind == FRAME_CODE || kind == FRAME_NATIVE)
        return MARK_CPU;
    if (traits & TRAIT_BLOCKED)
        return MARK_WAIT;
    if (!(traits & TRAIT_UNMANAGED))
        return 0;
    return context & ENDS_IN_POLL                 ? MARK_CPU
           : context & (ENDS_IN_WAIT | IS_PARKED) ? MARK_WAIT
           : traits & TRAIT_WORKED                ? MARK_CPU
           : traits & TRAIT_WAITED                ? MARK_WAIT
                                                  : MARK_UNKNOWN;
}

static bool is_wait_for_work(unsigned context)
{
    return (context & IS_PARKED) ||
           (context & (IN_NEVER_RAN | IN_OWN_CODE | IS_HELD_UP)) == IN_NEVER_RAN;
}

/*
 * The .NET sampler takes a parked thread for running while it spins before it blocks, and while it
 * wakes up only to be stopped for the sample. The user's own code that polls a queue does run.
 */
static bool is_spin_for_work(unsigned context)
{
    return (context & (IN_IDLE_LOOP | IN_LOOPS_STUB)) ||
           ((context & (IN_IDLE_WAIT | IN_OWN_CODE)) == IN_IDLE_WAIT &&
            (context & (ENDS_IN_WAIT | ENDS_IN_POLL)));
}

/* Marks each kind of time. Returns, by slot, whether a stack is a wait for work. */
static bool *classify_time(struct weighed *weighed, struct catalog *catalog,
                           const struct trace *trace, const struct source *source, uint32_t *traits)
{
    uint16_t *contexts = allocate(weighed->slots, sizeof *contexts);
    bool *is_idle = allocate(weighed->slots, sizeof *is_idle);
    bool is_kernel = is_kernel_time(time_kinds_in(catalog));

    if (is_kernel)
        mark_threads_that_never_ran(catalog, trace, source, traits);
    for (uint32_t slot = 1; slot < weighed->slots; slot++) {
        if (!has_mark(weighed, slot, MARK_LIVE))
            continue;
        uint32_t frame = slot_frame(weighed, slot);
        enum frame_kind kind = kind_of(catalog, frame, traits[frame]);
        unsigned context = context_after(contexts[caller_slot(weighed, slot)], traits[frame], kind);

        contexts[slot] = (uint16_t)context;
        if (has_mark(weighed, slot, MARK_SAMPLED))
            set_mark(weighed, slot, time_mark(context, traits[frame], kind));
        is_idle[slot] = has_mark(weighed, slot, MARK_WAIT)
                            ? is_wait_for_work(context)
                            : !is_kernel && (traits[frame] & (TRAIT_CPU | TRAIT_UNMANAGED)) &&
                                  is_spin_for_work(context);
    }
    free(contexts);
    return is_idle;
}

/* Linux calls its idle task swapper, with or without "/CPU"; V8 has a frame for it. */
static bool is_idle_root(const struct frame *frame, bool is_pid_0_idle)
{
    const char *name = frame->kind == FRAME_PROCESS ? frame->method : frame->name;

    return (is_pid_0_idle && frame->kind == FRAME_PROCESS && frame->id == 0) ||
           strcmp(name, "swapper") == 0 || text_starts_with(name, "swapper/") ||
           strcmp(name, "(idle)") == 0;
}

static bool *find_idle_roots(const struct catalog *catalog, bool is_pid_0_idle)
{
    bool *is_root = NULL;

    for (uint32_t id = 0; id < catalog->count; id++) {
        if (!catalog_is_used(catalog, id) || frames_kind(catalog->frames, id) == FRAME_NATIVE)
            continue;
        struct frame frame = frames_get(catalog->frames, id);
        if (is_idle_root(&frame, is_pid_0_idle)) {
            is_root = is_root ? is_root : allocate(catalog->count, sizeof *is_root);
            is_root[id] = true;
        }
    }
    return is_root;
}

/* Adds the stacks of a processor with nothing to run. `*is_idle` may be NULL, and may stay so. */
static void find_idle_processor(const struct weighed *weighed, const struct catalog *catalog,
                                bool is_pid_0_idle, bool **is_idle)
{
    bool *is_root = find_idle_roots(catalog, is_pid_0_idle);
    if (!is_root)
        return;

    bool *is_below = allocate(weighed->slots, sizeof *is_below);
    *is_idle = *is_idle ? *is_idle : allocate(weighed->slots, sizeof **is_idle);
    for (uint32_t slot = 1; slot < weighed->slots; slot++) {
        uint32_t caller = caller_slot(weighed, slot);
        bool is_outermost =
            caller == 0 ||
            frame_kind_is_owner(frames_kind(catalog->frames, slot_frame(weighed, caller)));

        is_below[slot] = is_below[caller] || (is_root[slot_frame(weighed, slot)] && is_outermost);
        (*is_idle)[slot] |= is_below[slot];
    }
    free(is_below);
    free(is_root);
}

static double hide_idle(struct weighed *weighed, const bool *is_idle)
{
    double hidden = 0;

    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        if (is_idle[slot] && has_mark(weighed, slot, MARK_SAMPLED)) {
            hidden += weighed->weight[slot];
            clear_mark(weighed, slot, MARK_SAMPLED);
        }
    }
    return hidden;
}

/* An event such as a disk's completion may find the idle task running, and still counts. */
static bool counts_time(const struct trace *trace, const struct source *source)
{
    struct measure measure = measure_of(trace, source->name);

    return measure.kind != MEASURE_EVENT || bytes_contain(measure.event, "cycles");
}

static struct time_classes classify(struct weighed *weighed, struct catalog *catalog,
                                    const struct document *document, const struct source *source,
                                    bool seeks_idle_processor)
{
    const struct trace *trace = &document->trace;
    bool is_thread_time = time_kinds_in(catalog) != 0;
    struct time_classes classes = { 0 };

    if (is_thread_time) {
        classes.traits = traits_by_frame(catalog, trace);
        classes.is_idle = classify_time(weighed, catalog, trace, source, classes.traits);
    }
    /*
     * In a recording of events, process 0 is the kernel's idle task; saved stacks, such as a Chrome
     * trace, may give that id to any process.
     */
    if (seeks_idle_processor && counts_time(trace, source))
        find_idle_processor(weighed, catalog, is_thread_time || document->events, &classes.is_idle);
    return classes;
}

double set_idle_aside(struct weighed *weighed, struct catalog *catalog,
                      const struct document *document, const struct source *source,
                      const struct query *query)
{
    bool hides = !query->shape.verbatim && !query->filters.idle;
    /* An idle process that was asked for is of interest. */
    struct time_classes classes = classify(weighed, catalog, document, source,
                                           hides && query->selection.processes.count == 0);
    double hidden = hides && classes.is_idle ? hide_idle(weighed, classes.is_idle) : 0;

    time_classes_free(&classes);
    return hidden;
}

struct time_classes time_classes_of(struct weighed *weighed, struct catalog *catalog,
                                    const struct document *document, const struct source *source)
{
    struct time_classes classes = classify(weighed, catalog, document, source, true);

    if (!classes.traits)
        classes.traits = traits_by_frame(catalog, &document->trace);
    return classes;
}

void time_classes_free(struct time_classes *classes)
{
    free(classes->traits);
    free(classes->is_idle);
}
