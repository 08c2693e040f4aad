/*
 * The source "alloc": about every 100 KB, the runtime reports the allocation that crossed the line.
 */
#include "analysis/sources/table.h"

#include "base/cursor.h"
#include "base/text.h"

enum { SMALL_OBJECT, LARGE_OBJECT };

struct alloc {
    bool distrusts_amounts;
};

static bool has_data(const struct census *census)
{
    return census_has(census, KIND_ALLOCATION);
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

static void take(struct job *job, const struct sighting *sighting)
{
    struct cursor c = cursor_over(sighting->event->payload);
    int64_t amount = (int32_t)cursor_u32(&c);
    uint32_t kind = cursor_u32(&c), label = NONE;

    cursor_skip(&c, 2);
    int64_t wide_amount = (int64_t)cursor_u64(&c);
    cursor_skip(&c, sighting->event->pointer_size);
    buffer_truncate(&job->text, 0);
    utf8_add_utf16(&job->text, cursor_text16(&c));
    if (job->text.size > 0)
        label = job_label(job, label, "Type %s", buffer_text(&job->text));
    if (kind == LARGE_OBJECT)
        label = job_label(job, label, "LargeObject");

    struct note *note = job_note(job, sighting);
    note->detail = label;
    note->number = believable(job->state, wide_amount ? wide_amount : amount, kind);
}

static void replay(struct job *job, const struct note *note)
{
    job_add_sample(job, note, note->number);
}

static bool finish(struct job *job, struct error *error)
{
    (void)error;
    if (((struct alloc *)job->state)->distrusts_amounts)
        warn(&job->source->warnings, WARNING_PLAIN,
             "%s: the runtime reported impossible allocation sizes, so each counts as about 100 KB",
             job->recording->label);
    return true;
}

const struct analysis alloc_analysis = {
    .name = "alloc",
    .description = "managed allocations, sampled about every 100 KB",
    .unit = "bytes",
    .kinds = KIND_BIT(KIND_ALLOCATION),
    .state_size = sizeof(struct alloc),
    .has_data = has_data,
    .etl_lack = "the recording has no GC/AllocationTick events. Record "
                "Microsoft-Windows-DotNETRuntime with the GC and Stack keywords (0x40000001) at "
                "level 5",
    .nettrace_lack = "the recording has no GC/AllocationTick events. Record "
                     "Microsoft-Windows-DotNETRuntime with the GC keyword (0x1) at level 5",
    .take = take,
    .replay = replay,
    .finish = finish,
};
