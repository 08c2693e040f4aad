#include "findings/heap.h"

#include "analysis/operations/operations.h"
#include "base/text.h"
#include "query/filter/moment_filter.h"
#include "query/own_code.h"

#include <inttypes.h>
#include <math.h>

static int compare_processes(const void *left, const void *right)
{
    const struct gc_row *a = left, *b = right;

    return a->process != b->process ? COMPARE(a->process, b->process)
                                    : COMPARE(a->gc.start_ms, b->gc.start_ms);
}

bool heap_judge_each(struct inquiry *inquiry,
                     bool (*judge)(const struct heap_case *heap, struct error *error),
                     struct error *error)
{
    struct gc_list list = { 0 };
    bool ok =
        collections_select(inquiry->document, &inquiry->query, &list, inquiry->progress, error);

    ARRAY_SORT(list.rows, compare_processes);
    for (size_t first = 0, end = 0; ok && first < list.rows.count; first = end) {
        const struct gc_row *rows = &list.rows.items[first];
        while (end < list.rows.count && list.rows.items[end].process == rows->process)
            end++;
        ok = judge(&(struct heap_case){ inquiry, rows, end - first, end - first < list.rows.count },
                   error);
    }
    gc_list_free(&list);
    return ok;
}

struct finding *heap_add_finding(const struct heap_case *heap, double cost_ms, const char *frame,
                                 const char *text)
{
    struct inquiry *inquiry = heap->inquiry;
    const struct gc_row *row = heap->rows;
    const char *pid = arena_format(inquiry->arena, "%" PRId64, row->pid);
    const char *name =
        row->process == NONE ? "" : inquiry->document->trace.processes.items[row->process].name;
    struct finding *finding = heap->is_one_of_several
                                  ? finding_add(inquiry, cost_ms, frame, "In %s (%s): %s",
                                                *name ? name : "process", pid, text)
                                  : finding_add(inquiry, cost_ms, frame, "%s", text);

    finding_show(inquiry, finding, "gcs", heap->is_one_of_several ? "--process" : NULL, pid, NULL);
    return finding;
}

/* The weight of a method, or of one type that it allocates. */
struct blame {
    uint32_t frame, type; /* the type's marker is NONE in the method's own entry */
    double weight;
};

struct ledger {
    const struct heap_case *heap;
    const struct stacks *trigger_stacks;
    const struct frames *frames;
    struct own_code *own;
    struct map indexes;
    ARRAY(struct blame) blames;
    double total;
};

static void add_blame(struct ledger *ledger, uint32_t frame, uint32_t type, double weight)
{
    uint32_t next = (uint32_t)ledger->blames.count;
    uint32_t index = map_get_or_put(&ledger->indexes, key_of_pair(frame, type), next);

    if (index == next)
        ARRAY_PUSH(ledger->blames, (struct blame){ frame, type, 0 });
    ledger->blames.items[index].weight += weight;
}

/* The compiler may inline all of the user's code into a method that a framework generated. */
static bool is_generated(const struct frame *frame)
{
    return strcmp(frame->type, "dynamicClass") == 0 &&
           text_starts_with(frame->method, "lambda_method");
}

/* Without code of the user's, a generated method stands for it, or else the innermost one does. */
static uint32_t blamed_frame(struct ledger *ledger, const struct stacks *stacks, uint32_t stack)
{
    enum { MOST_FRAMES_SEARCHED = 16 };
    uint32_t own = own_code_stack(ledger->own, stacks, stack), innermost = NONE;

    for (int i = 0; stack != own && stack != NONE && i < MOST_FRAMES_SEARCHED; i++) {
        struct stack step = stacks_get(stacks, stack);
        struct frame frame = frames_get(ledger->frames, step.frame);
        if (is_generated(&frame) &&
            (own == NONE || !own_code_has(ledger->own, stacks_get(stacks, own).frame)))
            return step.frame;
        if (innermost == NONE && frame.kind == FRAME_CODE)
            innermost = step.frame;
        stack = step.caller;
    }
    return own != NONE ? stacks_get(stacks, own).frame : innermost;
}

static void add_stack(struct ledger *ledger, const struct stacks *stacks, uint32_t stack,
                      uint32_t type, double weight)
{
    uint32_t frame = blamed_frame(ledger, stacks, stack);

    ledger->total += weight;
    if (frame != NONE)
        add_blame(ledger, frame, NONE, weight);
    if (frame != NONE && type != NONE)
        add_blame(ledger, frame, type, weight);
}

/* Takes the markers off the end of an allocation's stack. */
static void add_allocation(struct ledger *ledger, const struct stacks *stacks, uint32_t stack,
                           double bytes, bool wants_large)
{
    uint32_t type = NONE;
    bool is_large = false;

    for (; stack != NONE; stack = stacks_get(stacks, stack).caller) {
        uint32_t frame = stacks_get(stacks, stack).frame;
        enum marker marker = frames_marker(ledger->frames, frame);
        if (marker != MARKER_TYPE && marker != MARKER_LARGE_OBJECT)
            break;
        is_large |= marker == MARKER_LARGE_OBJECT;
        type = marker == MARKER_TYPE ? frame : type;
    }
    if (is_large == wants_large)
        add_stack(ledger, stacks, stack, type, bytes);
}

static bool add_allocations(struct ledger *ledger, const struct heap_case *heap, bool wants_large,
                            struct span time, struct error *error)
{
    struct inquiry *inquiry = heap->inquiry;
    struct moment_filter filter = { 0 };
    struct warnings told_by_tables = { 0 };
    const struct source *source = document_source(
        inquiry->document, &(struct source_choice){ .name = "alloc" }, inquiry->progress, error);
    bool ok = source && moment_filter_init(&filter, inquiry->document, &inquiry->query,
                                           &told_by_tables, inquiry->progress, error);
    double *bytes = allocate(ok ? stacks_count(&source->stacks) : 0, sizeof *bytes);

    for (size_t i = 0; ok && i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        if (process_of_thread(filter.trace, sample->thread) == heap->rows->process &&
            sample->time_ms >= time.start_ms && sample->time_ms <= time.stop_ms &&
            moment_filter_holds(&filter, sample->thread, sample->time_ms))
            bytes[sample->stack] += sample->weight;
    }
    for (uint32_t stack = 0; ok && stack < stacks_count(&source->stacks); stack++)
        if (bytes[stack] > 0)
            add_allocation(ledger, &source->stacks, stack, bytes[stack], wants_large);
    free(bytes);
    moment_filter_free(&filter);
    warnings_free(&told_by_tables);
    return ok;
}

/* Each byte is as likely as any other to use a budget up, so triggers sample the allocations. */
static void add_triggers(struct ledger *ledger, enum gc_cause cause)
{
    const struct heap_case *heap = ledger->heap;

    for (size_t i = 0; i < heap->count; i++) {
        const struct gc_row *row = &heap->rows[i];
        if (row->gc.cause == cause && (i == 0 || row[-1].gc.trigger != row->gc.trigger))
            add_stack(ledger, ledger->trigger_stacks, row->trigger.stack, NONE, 1);
    }
}

static int compare_blames(const void *left, const void *right)
{
    const struct blame *a = left, *b = right;

    return a->weight != b->weight
               ? COMPARE(b->weight, a->weight)
               : COMPARE(key_of_pair(a->frame, a->type), key_of_pair(b->frame, b->type));
}

/* Returns the group of the last request that the thread had begun and that was still open. */
static uint32_t request_at(const struct operations *all, const struct gc_trigger *trigger)
{
    uint32_t group = NONE;

    for (size_t i = 0; i < all->list.count && all->list.items[i].start_ms <= trigger->time_ms;
         i++) {
        const struct operation *operation = &all->list.items[i];
        if (operation->thread == trigger->thread && operation->stop_ms >= trigger->time_ms &&
            all->groups.items[operation->group].role == OPERATION_REQUEST)
            group = operation->group;
    }
    return group;
}

/* A generated method serves one route. Returns it if most of the method's triggers agree. */
static const char *route_of(struct ledger *ledger, uint32_t frame)
{
    enum { MOST_VOTES = 16 };
    const struct heap_case *heap = ledger->heap;
    const struct collected *collected =
        recording_collected(heap->inquiry->document->recording, &operations_collector);
    uint32_t votes[MOST_VOTES];
    size_t count = 0;

    for (size_t i = 0; collected && i < heap->count && count < MOST_VOTES; i++)
        if (blamed_frame(ledger, ledger->trigger_stacks, heap->rows[i].trigger.stack) == frame)
            votes[count++] = request_at(collected->state, &heap->rows[i].trigger);
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t k = 0; k < count; k++)
            same += votes[k] == votes[i];
        if (votes[i] != NONE && 2 * same > count)
            return ((const struct operations *)collected->state)->groups.items[votes[i]].name;
    }
    return NULL;
}

/* The blames are sorted. */
static struct heap_culprit culprit_of(struct ledger *ledger, const struct blame *blame,
                                      struct arena *arena)
{
    struct frame frame = frames_get(ledger->frames, blame->frame);
    struct heap_culprit culprit = { arena_text(arena, frame.name),
                                    .share = blame->weight / ledger->total,
                                    .bytes = blame->weight };
    struct buffer name = { 0 };
    const char *route = is_generated(&frame) ? route_of(ledger, blame->frame) : NULL;

    if (route)
        buffer_format(&name, "the handler of %s", route);
    else if (is_generated(&frame))
        buffer_format(&name, "a handler that the JIT inlined into %s", frame.method);
    else
        name_add_as_written(&name, &frame);
    culprit.name = arena_take(arena, &name);
    culprit.is_described = is_generated(&frame);
    for (size_t i = 0; !culprit.type && i < ledger->blames.count; i++) {
        const struct blame *part = &ledger->blames.items[i];
        if (part->frame != blame->frame || part->type == NONE)
            continue;
        const char *type =
            frames_name(ledger->frames, part->type) + strlen(marker_frame(MARKER_TYPE).name);
        culprit.type = arena_text(arena, type_without_namespace(type));
        culprit.has_other_types = part->weight < 0.9 * blame->weight;
    }
    return culprit;
}

bool heap_find_culprits(const struct heap_case *heap, enum gc_cause cause, struct span time,
                        struct heap_culprit culprits[HEAP_CULPRITS], struct error *error)
{
    struct inquiry *inquiry = heap->inquiry;
    const struct frames *frames = &inquiry->document->trace.frames;
    struct ledger ledger = {
        heap,
        &recording_collected(inquiry->document->recording, &collections_collector)->source->stacks,
        frames, .own = own_code_new(frames, NULL, &inquiry->query, error)
    };
    bool ok =
        ledger.own && (cause == GC_INDUCED || isnan(heap->rows->gc.allocated_bytes) ||
                       add_allocations(&ledger, heap, cause == GC_FOR_LARGE_OBJECTS, time, error));
    bool has_bytes = ledger.blames.count > 0;

    if (ok && !has_bytes) {
        ledger.total = 0;
        add_triggers(&ledger, cause);
    }
    ARRAY_SORT(ledger.blames, compare_blames);
    memset(culprits, 0, HEAP_CULPRITS * sizeof *culprits);
    for (size_t i = 0, found = 0; i < ledger.blames.count && found < HEAP_CULPRITS; i++) {
        const struct blame *blame = &ledger.blames.items[i];
        /* One allocation in millions says nothing about the others. */
        if (blame->type != NONE || (cause == GC_FOR_SMALL_OBJECTS && blame->weight < 2))
            continue;
        culprits[found] = culprit_of(&ledger, blame, inquiry->arena);
        culprits[found++].bytes = has_bytes ? blame->weight : NAN;
    }
    own_code_free(ledger.own);
    map_free(&ledger.indexes);
    ARRAY_FREE(ledger.blames);
    return ok;
}
