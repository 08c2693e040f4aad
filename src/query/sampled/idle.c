#include "query/sampled/idle.h"

#define IDLE_SHARE 0.95

/* What a stack has passed through. */
enum context {
    IN_PROCESS_ZERO = 1 << 0,
    IN_OWN_CODE = 1 << 1,
    IN_PARKING = 1 << 2, /* with only framework below it */
    IN_LAST_BLOCK = 1 << 3,
    ENDS_IN_WAIT = 1 << 4, /* these two go by its last frame that has a name */
    ENDS_IN_POLL = 1 << 5,
};

struct thread_tally {
    double total, off_cpu, heaviest;
    uint32_t heaviest_slot; /* among those that are off the CPU */
};

unsigned time_kinds_in(struct catalog *catalog)
{
    unsigned traits = 0;

    for (uint32_t frame = 0; frame < catalog->count; frame++)
        if (catalog_is_used(catalog, frame) &&
            frames_kind(catalog->frames, frame) == FRAME_TIME_KIND)
            traits |= catalog_traits(catalog, frame);
    return traits;
}

static unsigned context_after(struct catalog *catalog, unsigned context, uint32_t frame)
{
    unsigned traits = catalog_traits(catalog, frame);
    enum frame_kind kind = frames_kind(catalog->frames, frame);

    if (kind == FRAME_PROCESS && frames_get(catalog->frames, frame).id == 0)
        return context | IN_PROCESS_ZERO;
    if (traits & TRAIT_NEVER_WOKE)
        return context | IN_LAST_BLOCK;
    if (!catalog_is_code(catalog, frame) || (traits & TRAIT_NAMELESS))
        return context;
    context &= ~(unsigned)(ENDS_IN_WAIT | ENDS_IN_POLL);
    if (!(traits & TRAIT_FRAMEWORK))
        return (context & ~(unsigned)IN_PARKING) | IN_OWN_CODE;
    return context | (traits & TRAIT_PARKS ? IN_PARKING : 0) |
           (traits & TRAIT_WAITS ? ENDS_IN_WAIT : 0) | (traits & TRAIT_NOISE ? ENDS_IN_POLL : 0);
}

static uint8_t *contexts_of(const struct weighed *weighed, struct catalog *catalog)
{
    uint8_t *contexts = allocate(weighed->slots, sizeof *contexts);

    for (uint32_t slot = 1; slot < weighed->slots; slot++)
        contexts[slot] = (uint8_t)context_after(catalog, contexts[caller_slot(weighed, slot)],
                                                slot_frame(weighed, slot));
    return contexts;
}

void mark_time_kinds(struct weighed *weighed, struct catalog *catalog)
{
    uint8_t *contexts = contexts_of(weighed, catalog);

    for (uint32_t slot = 1; slot < weighed->slots; slot++) {
        if (!has_mark(weighed, slot, MARK_SAMPLED))
            continue;
        uint32_t frame = slot_frame(weighed, slot);
        unsigned traits = catalog_traits(catalog, frame);

        /* Until an ETL's first context switch, its profile samples have no kind. */
        if ((traits & TRAIT_CPU) || catalog_is_code(catalog, frame))
            set_mark(weighed, slot, MARK_CPU);
        if ((traits & TRAIT_BLOCKED) ||
            ((traits & TRAIT_UNMANAGED) && (contexts[slot] & (ENDS_IN_WAIT | IN_PARKING))))
            set_mark(weighed, slot, MARK_WAIT);
    }
    free(contexts);
}

/* By slot: the frame of its thread, or NONE. */
static uint32_t *threads_of(const struct weighed *weighed, const struct catalog *catalog)
{
    uint32_t *thread = allocate(weighed->slots, sizeof *thread);

    thread[0] = NONE;
    for (uint32_t slot = 1; slot < weighed->slots; slot++) {
        uint32_t frame = slot_frame(weighed, slot);
        thread[slot] = frames_kind(catalog->frames, frame) == FRAME_THREAD
                           ? frame
                           : thread[caller_slot(weighed, slot)];
    }
    return thread;
}

/* Indexed by the thread's frame. */
static struct thread_tally *tally_threads(const struct weighed *weighed, struct catalog *catalog,
                                          const struct source *source, const uint32_t *thread,
                                          unsigned off_cpu)
{
    struct thread_tally *tallies = allocate(catalog->count, sizeof *tallies);
    double *weight = allocate(weighed->slots, sizeof *weight);

    for (size_t i = 0; i < source->samples.count; i++)
        weight[slot_of(source->samples.items[i].stack)] += source->samples.items[i].weight;
    for (uint32_t slot = 1; slot < weighed->slots; slot++) {
        if (thread[slot] == NONE || weight[slot] == 0)
            continue;
        struct thread_tally *tally = &tallies[thread[slot]];
        tally->total += weight[slot];
        if (!(catalog_traits(catalog, slot_frame(weighed, slot)) & off_cpu))
            continue;
        tally->off_cpu += weight[slot];
        if (weight[slot] > tally->heaviest) {
            tally->heaviest = weight[slot];
            tally->heaviest_slot = slot;
        }
    }
    free(weight);
    return tallies;
}

/* Only the one stack is idle: what else such a thread did is often all the work there is. */
static void find_idle_threads(const struct weighed *weighed, struct catalog *catalog,
                              const struct source *source, unsigned off_cpu,
                              const uint8_t *contexts, bool *is_idle)
{
    uint32_t *thread = threads_of(weighed, catalog);
    struct thread_tally *tallies = tally_threads(weighed, catalog, source, thread, off_cpu);
    double longest = 0;

    for (uint32_t frame = 0; frame < catalog->count; frame++)
        longest = MAX(longest, tallies[frame].total);
    for (uint32_t frame = 0; frame < catalog->count; frame++) {
        const struct thread_tally *tally = &tallies[frame];
        unsigned context = contexts[tally->heaviest_slot];

        if (tally->heaviest > 0 && tally->heaviest >= IDLE_SHARE * tally->total &&
            !(context & ENDS_IN_POLL) && (tally->total >= longest / 2 || !(context & IN_OWN_CODE)))
            is_idle[tally->heaviest_slot] = true;
    }
    for (uint32_t slot = 1; (off_cpu & TRAIT_BLOCKED) && slot < weighed->slots; slot++)
        if (thread[slot] != NONE && has_mark(weighed, slot, MARK_WAIT) &&
            !(contexts[slot] & IN_OWN_CODE))
            is_idle[slot] |=
                tallies[thread[slot]].off_cpu >= IDLE_SHARE * tallies[thread[slot]].total;
    free(thread);
    free(tallies);
}

static bool *find_idle(const struct weighed *weighed, struct catalog *catalog,
                       const struct source *source, unsigned rules)
{
    uint8_t *contexts = contexts_of(weighed, catalog);
    bool *is_idle = allocate(weighed->slots, sizeof *is_idle);
    unsigned off_cpu = (rules & IDLE_UNMANAGED_THREADS ? TRAIT_UNMANAGED : 0) |
                       (rules & IDLE_BLOCKED_THREADS ? TRAIT_BLOCKED : 0);
    unsigned idle_waits =
        (rules & IDLE_PARKED ? IN_PARKING : 0) | (rules & IDLE_BLOCKED_THREADS ? IN_LAST_BLOCK : 0);

    for (uint32_t slot = 1; slot < weighed->slots; slot++)
        is_idle[slot] = ((rules & IDLE_PROCESS_ZERO) && (contexts[slot] & IN_PROCESS_ZERO)) ||
                        (has_mark(weighed, slot, MARK_WAIT) && (contexts[slot] & idle_waits));
    if (off_cpu)
        find_idle_threads(weighed, catalog, source, off_cpu, contexts, is_idle);
    free(contexts);
    return is_idle;
}

double hide_idle(struct weighed *weighed, struct catalog *catalog, const struct source *source,
                 unsigned rules, bool *is_all_idle)
{
    bool *is_idle = find_idle(weighed, catalog, source, rules);
    bool has_idle = false, has_other = false;
    double hidden = 0;

    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        has_idle |= has_mark(weighed, slot, MARK_SAMPLED) && is_idle[slot];
        has_other |= has_mark(weighed, slot, MARK_SAMPLED) && !is_idle[slot];
    }
    for (uint32_t slot = 0; has_other && slot < weighed->slots; slot++) {
        if (is_idle[slot]) {
            hidden += weighed->weight[slot];
            clear_mark(weighed, slot, MARK_SAMPLED);
        }
    }
    *is_all_idle = has_idle && !has_other;
    free(is_idle);
    return hidden;
}
