/*
 * The source "alloc". With AllocationTick the runtime reports, about every 100 KB, the allocation
 * that crossed the line. With AllocationSampled, since .NET 10, it picks bytes at random.
 */
#include "analysis/sources/table.h"

#include "base/cursor.h"
#include "base/text.h"

#include <math.h>

enum { SMALL_OBJECT, LARGE_OBJECT };
enum { ALLOCATION_SAMPLED_ID = 303, BYTES_PER_SAMPLE = 102400 };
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
static double believable(struct alloc *alloc, int64_t amount, uint32_t kind)
{
    enum { LEAST = 90000, MOST_SMALL = 110000, MOST_LARGE = 2000000 };

    alloc->distrusts_amounts |= amount < 0;
    if (alloc->distrusts_amounts)
        amount = MIN(MAX(amount, LEAST), kind == SMALL_OBJECT ? MOST_SMALL : MOST_LARGE);
    return (double)amount;
}

/* Reads the type's id and name, which both events have in this order. */
static uint32_t read_label(struct job *job, struct cursor *c, const struct event *event,
                           uint32_t kind)
{
    uint32_t label = NONE;

    cursor_skip(c, event->pointer_size);
    buffer_truncate(&job->text, 0);
    utf8_add_utf16(&job->text, cursor_text16(c));
    if (job->text.size > 0)
        label = job_label(job, label, MARKER_TYPE, "%s", buffer_text(&job->text));
    return kind == LARGE_OBJECT ? job_label(job, label, MARKER_LARGE_OBJECT, "%s", "") : label;
}

static void take_tick(struct job *job, const struct sighting *sighting)
{
    struct cursor c = cursor_over(sighting->event->payload);
    int64_t amount = (int32_t)cursor_u32(&c);
    uint32_t kind = cursor_u32(&c);

    cursor_skip(&c, 2);
    int64_t wide_amount = (int64_t)cursor_u64(&c);
    uint32_t label = read_label(job, &c, sighting->event, kind);
    struct note *note = job_note(job, sighting);
    note->detail = label;
    note->number = believable(job->state, wide_amount ? wide_amount : amount, kind);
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

static void take_sample(struct job *job, const struct sighting *sighting)
{
    struct alloc *alloc = job->state;
    struct cursor c = cursor_over(sighting->event->payload);
    uint32_t kind = cursor_u32(&c);

    cursor_skip(&c, 2);
    uint32_t label = read_label(job, &c, sighting->event, kind);
    cursor_skip(&c, sighting->event->pointer_size);
    /* An event that was cut short still stands for one picked byte. */
    double size = fmax((double)cursor_u64(&c), 1);

    struct note *note = job_note(job, sighting);
    note->kind = NOTE_SAMPLED;
    note->detail = label;
    note->number = estimated_bytes(size);
    map_put(&alloc->sampled_processes, process_of_thread(job->trace, sighting->thread), 0);
}

static void take(struct job *job, const struct sighting *sighting)
{
    if (sighting->event->type->id == ALLOCATION_SAMPLED_ID)
        take_sample(job, sighting);
    else
        take_tick(job, sighting);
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
    .etl_missing_reason =
        "the recording has no allocation events. Record "
        "Microsoft-Windows-DotNETRuntime with the GC and Stack keywords (0x40000001) at "
        "level 5",
    .nettrace_missing_reason =
        "the recording has no allocation events. Record "
        "Microsoft-Windows-DotNETRuntime with the GC keyword (0x1) at level 5 or, from .NET 10, "
        "with AllocationSampling (0x80000000000)",
    .take = take,
    .replay = replay,
    .finish = finish,
    .free = free_alloc,
};
