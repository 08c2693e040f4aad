/*
 * The source "alloc". With AllocationTick the runtime reports, about every 100 KB, the allocation
 * that crossed the line. With AllocationSampled, since .NET 10, it picks bytes at random.
 */
#include "analysis/sources/table.h"

#include <math.h>

enum { BYTES_PER_SAMPLE = 102400 };
enum { NOTE_SAMPLED = KIND_COUNT };

struct alloc {
    bool distrusts_amounts;
    struct map sampled_processes; /* the set of those with AllocationSampled events */
};

static bool has_data(const struct event_stats *stats)
{
    return event_stats_has(stats, KIND_ALLOCATION);
}

/* Old runtimes report garbage, which gives itself away once it is negative. */
static double believable(bool *distrusts_amounts, int64_t amount, enum heap heap)
{
    enum { LEAST = 90000, MOST_SMALL = 110000, MOST_LARGE = 2000000 };

    *distrusts_amounts |= amount < 0;
    if (*distrusts_amounts)
        amount = MIN(MAX(amount, LEAST), heap == HEAP_SMALL ? MOST_SMALL : MOST_LARGE);
    return (double)amount;
}

/*
 * Every byte has the same chance p of being picked. So an object's size, divided by its chance of
 * 1 - (1 - p)^size, estimates without bias the bytes that it stands for. The runtime's design
 * document, RandomizedAllocationSampling.md, calls these weighted samples.
 */
static double estimated_bytes(double size)
{
    return round(size / -expm1(size * log1p(-1.0 / BYTES_PER_SAMPLE)));
}

double allocation_bytes(const struct record *record, bool *distrusts_amounts)
{
    /* A random sample that was cut short still stands for one picked byte. */
    return record->allocation.is_random
               ? estimated_bytes(fmax((double)record->allocation.bytes, 1))
               : believable(distrusts_amounts, record->allocation.bytes, record->allocation.heap);
}

static void take(struct job *job, const struct record *record)
{
    struct alloc *alloc = job->state;
    const char *type = job_text(job, record, record->allocation.type);
    uint32_t label = NONE;

    if (*type)
        label = job_label(job, label, MARKER_TYPE, "%s", type);
    if (record->allocation.heap == HEAP_LARGE)
        label = job_label(job, label, MARKER_LARGE_OBJECT, "%s", "");

    struct note *note = job_note(job, record);
    note->detail = label;
    note->number = allocation_bytes(record, &alloc->distrusts_amounts);
    if (!record->allocation.is_random)
        return;
    note->kind = NOTE_SAMPLED;
    map_put(&alloc->sampled_processes, process_of_thread(job->trace, record->thread), 0);
}

/* The two kinds of event count the same bytes, so a process that has both keeps the better. */
static void replay(struct job *job, const struct note *note)
{
    const struct alloc *alloc = job->state;

    if (note->kind == NOTE_SAMPLED ||
        map_get(&alloc->sampled_processes, process_of_thread(job->trace, note->thread)) == NONE)
        job_add_sample(job, note, note->number);
}

static bool finish(struct job *job, struct error *error)
{
    (void)error;
    if (((struct alloc *)job->state)->distrusts_amounts)
        warn_file(
            &job->source->warnings, WARNING_PLAIN, job->recording->label,
            "the runtime reported impossible allocation sizes, so each counts as about 100 KB");
    return true;
}

static void free_alloc(struct job *job)
{
    map_free(&((struct alloc *)job->state)->sampled_processes);
}

const struct analysis alloc_analysis = {
    .name = "alloc",
    .description = "managed allocations, sampled about every 100 KB",
    .unit = "bytes",
    .kinds = KIND_BIT(KIND_ALLOCATION),
    .state_size = sizeof(struct alloc),
    .has_data = has_data,
    .empty_reason = "the runtime reported no allocation, as it does about every 100 KB",
    .take = take,
    .replay = replay,
    .finish = finish,
    .free = free_alloc,
};
