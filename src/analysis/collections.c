/*
 * Few of a collection's events have its number, and with the server collector they come from
 * several threads. So they are told apart by their order within the process:
 *
 *     blocking     suspension, suspended, started, sizes before, finished, size after, resumed
 *     background   suspension, suspended, started, resumed ... later pause ... finished and sizes
 *
 * Blocking collections may run while a background one does. A thread logs that it wants a
 * suspension before it has its turn, so suspensions overlap, and each ends on its own thread. Only
 * the first pause of a background collection ends on another.
 */
#include "analysis/collections.h"

#include "analysis/sources/table.h"
#include "events/fields.h"

#include <math.h>

/* This stands in place of the index of a pause for a suspension that is none. */
#define OTHER_SUSPENSION (NONE - 1)

struct pause_state {
    uint32_t collection; /* that is charged with it, or NONE */
    double charged_from_ms, suspended_ms;
    bool has_start; /* a collection started in it */
};

/* The indexes are NONE until there is such a thing. */
struct process_state {
    uint32_t pause; /* the one in force, or else the next to be */
    uint32_t newest, blocking; /* collections; the second only while it runs */
    uint32_t background, background_pause; /* the latest, and the pause in which it started */
    uint32_t trigger; /* that no collection has taken yet */
    double tick_bytes, sampled_bytes; /* two measures of what was allocated since `newest` */
    bool has_ticks, has_samples;
    bool is_in_background; /* `background` has not finished */
};

struct gc_tracker {
    struct map process_indexes;
    ARRAY(struct process_state) processes;
    ARRAY(struct pause_state) pauses;
    struct map suspension_of_thread; /* those that have not ended */
    bool distrusts_amounts;
};

static struct process_state *process_of(struct job *job, uint32_t thread)
{
    struct gc_tracker *tracker = ((struct collections *)job->state)->tracker;
    uint32_t next = (uint32_t)tracker->processes.count;
    uint32_t index =
        map_get_or_put(&tracker->process_indexes, process_of_thread(job->trace, thread), next);

    if (index == next)
        ARRAY_PUSH(tracker->processes,
                   (struct process_state){ NONE, NONE, NONE, NONE, NONE, .trigger = NONE });
    return &tracker->processes.items[index];
}

static bool is_open(const struct collections *all, uint32_t pause)
{
    return pause != NONE && isnan(all->pauses.items[pause].stop_ms) &&
           map_get(&all->tracker->suspension_of_thread, all->pauses.items[pause].thread) == pause;
}

static uint32_t open_pause(struct collections *all, uint32_t thread, double start_ms,
                           uint32_t collection)
{
    uint32_t pause = (uint32_t)all->pauses.count;

    ARRAY_PUSH(all->pauses, (struct gc_pause){ thread, start_ms, NAN });
    ARRAY_PUSH(all->tracker->pauses, (struct pause_state){ collection, start_ms, NAN, false });
    map_put(&all->tracker->suspension_of_thread, thread, pause);
    return pause;
}

/* Adds to a figure that may not be known yet. */
static void add_to(double *figure, double amount)
{
    *figure = (isnan(*figure) ? 0 : *figure) + amount;
}

static void charge(struct collections *all, const struct pause_state *pause, double until_ms)
{
    if (pause->collection != NONE)
        add_to(&all->list.items[pause->collection].pause_ms,
               MAX(0, until_ms - pause->charged_from_ms));
}

static void take_suspension(struct collections *all, struct process_state *process,
                            const struct record *record)
{
    if (!record->is_for_collection) {
        map_put(&all->tracker->suspension_of_thread, record->thread, OTHER_SUSPENSION);
        return;
    }
    /* The server collector also pauses for this reason between collections, to add a heap. */
    bool is_of_background = record->is_later_pause && process->is_in_background;
    uint32_t pause = open_pause(all, record->thread, record->event->time_ms,
                                is_of_background ? process->background : NONE);
    if (!is_open(all, process->pause))
        process->pause = pause;
}

static void take_suspended(struct collections *all, struct process_state *process,
                           const struct record *record)
{
    uint32_t pause = map_get(&all->tracker->suspension_of_thread, record->thread);

    if (pause >= OTHER_SUSPENSION)
        return;
    process->pause = pause;
    all->tracker->pauses.items[pause].suspended_ms = record->event->time_ms;
}

static void take_resumed(struct collections *all, struct process_state *process,
                         const struct record *record)
{
    struct gc_tracker *tracker = all->tracker;
    uint32_t pause = map_get(&tracker->suspension_of_thread, record->thread);

    if (pause == OTHER_SUSPENSION) {
        map_remove(&tracker->suspension_of_thread, record->thread);
        return;
    }
    if (pause == NONE)
        pause =
            is_open(all, process->background_pause) ? process->background_pause : process->pause;
    if (!is_open(all, pause))
        return;
    map_remove(&tracker->suspension_of_thread, all->pauses.items[pause].thread);
    all->pauses.items[pause].stop_ms = record->event->time_ms;
    charge(all, &tracker->pauses.items[pause], record->event->time_ms);
    if (tracker->pauses.items[pause].collection == process->blocking)
        process->blocking = NONE;
}

static uint32_t add_trigger(struct job *job, const struct record *record)
{
    struct collections *all = job->state;
    uint32_t trigger = (uint32_t)all->triggers.count;

    ARRAY_PUSH(all->triggers, (struct gc_trigger){ record->event->time_ms, record->thread, NONE,
                                                   record->kind == KIND_COLLECTION });
    job_note(job, record)->detail = trigger;
    return trigger;
}

/*
 * A second collection may start in one pause: a young one at the start of a background one, or a
 * full one after a young one. They share their trigger, and the second has the rest of the pause.
 */
static uint32_t take_over_pause(struct collections *all, struct pause_state *pause, double time_ms)
{
    const struct collection *first = &all->list.items[pause->collection];
    bool only_suspended = first->kind == GC_BACKGROUND && !isnan(pause->suspended_ms);

    charge(all, pause, only_suspended ? pause->suspended_ms : time_ms);
    pause->charged_from_ms = time_ms;
    return first->trigger;
}

static const char *reason_of(struct job *job, const struct event *event)
{
    buffer_truncate(&job->text, 0);
    return event_field_text(event, "Reason", SPELL_PLAIN, &job->text)
               ? trace_text(job->trace, buffer_bytes(&job->text))
               : NULL;
}

static void take_start(struct job *job, struct process_state *process, const struct record *record)
{
    struct collections *all = job->state;
    const struct gc_record *gc = &record->gc;
    uint32_t index = (uint32_t)all->list.count;

    /* .NET Framework 4.5.2 logs each start twice. */
    if (process->newest != NONE && all->list.items[process->newest].number == gc->number)
        return;
    if (!is_open(all, process->pause))
        process->pause = open_pause(all, record->thread, NAN, NONE);
    struct pause_state *pause = &all->tracker->pauses.items[process->pause];
    uint32_t trigger = pause->has_start ? take_over_pause(all, pause, record->event->time_ms)
                       : process->trigger != NONE ? process->trigger
                                                  : add_trigger(job, record);
    double allocated = process->has_ticks ? process->tick_bytes : process->sampled_bytes;

    ARRAY_PUSH(all->list, (struct collection){
                              all->pauses.items[process->pause].thread, gc->number, gc->generation,
                              gc->kind, gc->cause, reason_of(job, record->event), trigger,
                              record->event->time_ms, NAN, NAN, NAN, NAN, NAN, NAN, allocated });
    pause->collection = process->newest = index;
    pause->has_start = true;
    process->trigger = NONE;
    process->tick_bytes = process->sampled_bytes = 0;
    process->blocking = gc->kind == GC_BACKGROUND ? NONE : index;
    if (gc->kind == GC_BACKGROUND) {
        process->is_in_background = true;
        process->background = index;
        process->background_pause = process->pause;
    }
}

/* The runtime may announce a background collection, and then do all of it in the first pause. */
static void take_finish(struct collections *all, struct process_state *process, uint32_t number)
{
    if (!process->is_in_background || all->list.items[process->background].number != number)
        return;
    process->is_in_background = false;
    if (is_open(all, process->background_pause))
        all->list.items[process->background].kind = GC_BLOCKING;
}

static void take_size(struct collections *all, const struct process_state *process,
                      const struct record *record)
{
    const struct gc_record *gc = &record->gc;
    uint32_t index = process->blocking != NONE ? process->blocking : process->background;
    if (index == NONE)
        return;

    struct collection *collection = &all->list.items[index];
    if (gc->step == GC_SIZE_BEFORE) {
        add_to(&collection->before_bytes, gc->bytes);
    } else if (isnan(collection->after_bytes)) {
        collection->end_ms = record->event->time_ms;
        collection->after_bytes = gc->bytes;
        collection->promoted_bytes = gc->promoted_bytes;
        event_field_number(record->event,
                           collection->generation == OLDEST_GENERATION ? "TotalPromotedSize3"
                                                                       : "GenerationSize3",
                           &collection->large_bytes);
    }
}

static void take_allocation(struct gc_tracker *tracker, struct process_state *process,
                            const struct record *record)
{
    bool is_sample = record->allocation.is_random;

    *(is_sample ? &process->sampled_bytes : &process->tick_bytes) +=
        allocation_bytes(record, &tracker->distrusts_amounts);
    *(is_sample ? &process->has_samples : &process->has_ticks) = true;
}

static void take(struct job *job, const struct record *record)
{
    struct collections *all = job->state;
    struct process_state *process = process_of(job, record->thread);

    if (record->kind == KIND_ALLOCATION)
        take_allocation(all->tracker, process, record);
    else if (!record->is_whole)
        return;
    else if (record->kind == KIND_SUSPENSION)
        take_suspension(all, process, record);
    else if (record->gc.step == GC_TRIGGERED)
        process->trigger = add_trigger(job, record);
    else if (record->gc.step == GC_SUSPENDED)
        take_suspended(all, process, record);
    else if (record->gc.step == GC_STARTED)
        take_start(job, process, record);
    else if (record->gc.step == GC_FINISHED)
        take_finish(all, process, record->gc.number);
    else if (record->gc.step == GC_RESUMED)
        take_resumed(all, process, record);
    else
        take_size(all, process, record);
}

static bool begin(struct job *job, struct error *error)
{
    (void)error;
    ((struct collections *)job->state)->tracker = allocate(1, sizeof(struct gc_tracker));
    /* The sampler's suspensions and the allocations are not worth a pass by themselves. */
    if (!event_stats_has(&job->recording->stats, KIND_COLLECTION))
        job->kinds = 0;
    return true;
}

static void replay(struct job *job, const struct note *note)
{
    if (raw_stacks_settle(job->resolver.raw_stacks, note->raw_stack) != NONE)
        ((struct collections *)job->state)->triggers.items[note->detail].stack =
            resolver_stack(&job->resolver, note);
}

static bool finish(struct job *job, struct error *error)
{
    struct collections *all = job->state;

    (void)error;
    for (size_t i = 0; i < all->list.count; i++) {
        const struct process_state *process = process_of(job, all->list.items[i].thread);
        if (!process->has_ticks && !process->has_samples)
            all->list.items[i].allocated_bytes = NAN;
    }
    return true;
}

static void free_tracker(struct job *job)
{
    struct collections *all = job->state;

    map_free(&all->tracker->process_indexes);
    map_free(&all->tracker->suspension_of_thread);
    ARRAY_FREE(all->tracker->processes);
    ARRAY_FREE(all->tracker->pauses);
    free(all->tracker);
    all->tracker = NULL;
}

static void release(void *state)
{
    struct collections *all = state;

    ARRAY_FREE(all->list);
    ARRAY_FREE(all->pauses);
    ARRAY_FREE(all->triggers);
}

const struct collector collections_collector = {
    .analysis = { .name = "collections",
                  .kinds = KIND_BIT(KIND_COLLECTION) | KIND_BIT(KIND_GC_STEP) |
                           KIND_BIT(KIND_SUSPENSION) | KIND_BIT(KIND_ALLOCATION),
                  .state_size = sizeof(struct collections),
                  .begin = begin,
                  .take = take,
                  .replay = replay,
                  .finish = finish,
                  .free = free_tracker },
    .release = release,
};
