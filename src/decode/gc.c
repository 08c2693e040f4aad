/* Decodes the events of the .NET runtime's garbage collector, and of its suspensions. */
#include "decode/decoders.h"

static void read_suspension(struct record *record, struct cursor *c)
{
    enum { OTHER = 0, FOR_GC = 1, FOR_GC_PREPARATION = 6 };
    uint32_t reason = cursor_left(c) == 2 ? cursor_u16(c) : cursor_u32(c);

    record->may_be_for_sampler = reason == OTHER && cursor_ok(c);
    record->is_for_collection = reason == FOR_GC || reason == FOR_GC_PREPARATION;
    record->is_later_pause = reason == FOR_GC_PREPARATION;
}

static void read_moment(struct record *record, struct cursor *c)
{
    enum { RESTART_STOP = 3, SUSPEND_STOP = 8 };
    uint32_t id = record->event->type->id;

    (void)c;
    record->gc.step = id == RESTART_STOP   ? GC_RESUMED
                      : id == SUSPEND_STOP ? GC_SUSPENDED
                                           : GC_TRIGGERED;
}

static enum gc_cause cause_of(uint32_t reason)
{
    enum { SMALL = 0, INDUCED = 1, LARGE = 4, NO_SMALL_SPACE = 5, NO_LARGE_SPACE = 6 };
    enum { NOT_FORCED = 7, COMPACTING = 10, AGGRESSIVE = 17 };

    if (reason == SMALL || reason == NO_SMALL_SPACE)
        return GC_FOR_SMALL_OBJECTS;
    if (reason == LARGE || reason == NO_LARGE_SPACE)
        return GC_FOR_LARGE_OBJECTS;
    return reason == INDUCED || reason == NOT_FORCED || reason == COMPACTING || reason == AGGRESSIVE
               ? GC_INDUCED
               : GC_FOR_OTHER_CAUSE;
}

/* The first version has only a number and a reason. */
static void read_start(struct record *record, struct cursor *c)
{
    bool is_first_version = cursor_left(c) == 8;

    record->gc = (struct gc_record){ GC_STARTED, .number = cursor_u32(c) };
    record->gc.generation = is_first_version ? NONE : cursor_u32(c);
    record->gc.cause = cause_of(cursor_u32(c));
    uint32_t kind = is_first_version ? GC_BLOCKING : cursor_u32(c);
    record->gc.kind = kind <= GC_FOREGROUND ? (enum gc_kind)kind : GC_BLOCKING;
}

static void read_stop(struct record *record, struct cursor *c)
{
    record->gc = (struct gc_record){ GC_FINISHED, .number = cursor_u32(c) };
}

static void add_generation(struct gc_record *gc, struct cursor *c)
{
    gc->bytes += (double)cursor_u64(c);
    gc->promoted_bytes += (double)cursor_u64(c);
}

/* The large object heap counts as a fourth generation, and the pinned heap was appended later. */
static void read_heap_stats(struct record *record, struct cursor *c)
{
    enum { GENERATIONS = 4, OTHER_FIELDS_SIZE = 30, PAIR_SIZE = 16 };

    record->gc = (struct gc_record){ .step = GC_SIZE_AFTER };
    for (int i = 0; i < GENERATIONS; i++)
        add_generation(&record->gc, c);
    if (cursor_left(c) >= OTHER_FIELDS_SIZE + PAIR_SIZE) {
        cursor_skip(c, OTHER_FIELDS_SIZE);
        add_generation(&record->gc, c);
    }
}

/* Each generation has ten words, and the first is its size before the collection. */
static void read_generations(struct record *record, struct cursor *c, uint32_t count)
{
    record->gc = (struct gc_record){ .step = GC_SIZE_BEFORE };
    for (uint32_t i = 0; i < count && cursor_ok(c); i++) {
        record->gc.bytes += (double)read_pointer(record, c);
        cursor_skip(c, (size_t)9 * record->event->pointer_size);
    }
}

static void read_history(struct record *record, struct cursor *c)
{
    cursor_skip(c, 26 + (size_t)7 * record->event->pointer_size);
    read_generations(record, c, cursor_u32(c));
}

/* .NET Framework 4.5 logs the history through the private provider, and has other layouts before.
 */
static void read_private_history(struct record *record, struct cursor *c)
{
    read_generations(record, c, 4);
}

static bool is_of_framework_4_5(const struct event_type *type)
{
    return type->version == 2;
}

static void read_gc_mark(struct record *record, struct cursor *c)
{
    enum { HANDLES = 2 };

    record->gc_mark.heap = cursor_u32(c);
    cursor_skip(c, 2);
    /* The private provider has an event of its own for handles. */
    record->gc_mark.marks_handles =
        record->event->type->provider == PROVIDER_CLR_PRIVATE || cursor_u32(c) == HANDLES;
}

#define BACKGROUND_GC .role = ".NET Background GC Thread"

static const struct decoding_rule rules[] = {
    EVENT(CLR, 1, KIND_COLLECTION, read_start),
    EVENT(CLR, 2, KIND_GC_STEP, read_stop),
    EVENT(CLR, 3, KIND_GC_STEP, read_moment),
    EVENT(CLR, 4, KIND_GC_STEP, read_heap_stats),
    EVENT(CLR, 8, KIND_GC_STEP, read_moment),
    EVENT(CLR, 9, KIND_SUSPENSION, read_suspension),
    EVENT(CLR, 35, KIND_GC_STEP, read_moment),
    EVENT(CLR, 202, KIND_GC_MARK, read_gc_mark),
    EVENT(CLR, 204, KIND_GC_STEP, read_history),

    EVENT_IF(CLR_PRIVATE, 4, is_of_framework_4_5, KIND_GC_STEP, read_private_history),
    EVENT(CLR_PRIVATE, 9, KIND_GC_MARK, read_gc_mark),
    EVENT(CLR_PRIVATE, 11, KIND_OTHER, BACKGROUND_GC),
    EVENT(CLR_PRIVATE, 13, KIND_OTHER, BACKGROUND_GC),
    EVENTS(CLR_PRIVATE, 20, 21, KIND_OTHER, BACKGROUND_GC),
};

const struct decoder gc_decoder = { rules, COUNT_OF(rules) };
