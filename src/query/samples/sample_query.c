#include "query/samples/sample_query.h"

#include "base/number.h"
#include "base/progress.h"
#include "model/preorder.h"
#include "model/trace.h"
#include "os/thread.h"
#include "query/calls/value_filter.h"
#include "query/hot_path.h"
#include "query/samples/idle.h"
#include "query/samples/named_copy.h"
#include "query/samples/reshape.h"
#include "query/samples/selection.h"
#include "query/samples/shape.h"
#include "query/unique/unique.h"
#include "wpa/tags/tags.h"

#include <math.h>

/*
 * A source is reordered for the queries that list the times of its samples, as the viewer's do one
 * after another. In the order of recording, stacks and samples make each pass wait for memory.
 */

enum { SAMPLES_PER_UPDATE = 1 << 15 };

/* Returns each stack's new id. */
static uint32_t *places_of(const struct stacks *stacks)
{
    uint32_t *callers = allocate(stacks_count(stacks), sizeof *callers);

    for (uint32_t id = 0; id < stacks_count(stacks); id++)
        callers[id] = stacks_get(stacks, id).caller;
    uint32_t *place = preorder_places(callers, stacks_count(stacks), NULL);
    free(callers);
    return place;
}

static uint32_t new_id(uint32_t stack, const uint32_t *place)
{
    return stack == NONE ? NONE : place[stack];
}

/*
 * Returns where each stack's samples will start once they are sorted, by its old id, with NONE
 * last.
 */
static size_t *starts_of(const struct source *source, const uint32_t *place)
{
    uint32_t last = stacks_count(&source->stacks);
    size_t *start = allocate((size_t)last + 1, sizeof *start);
    size_t *before = allocate((size_t)last + 1, sizeof *before);

    for (size_t i = 0; i < source->samples.count; i++)
        start[MIN(source->samples.items[i].stack, last)]++;
    for (uint32_t id = 0; id < last; id++)
        before[place[id] + 1] = start[id];
    for (uint32_t id = 0; id < last; id++)
        before[id + 1] += before[id];
    for (uint32_t id = 0; id <= last; id++)
        start[id] = before[id < last ? place[id] : last];
    free(before);
    return start;
}

/* The sort is stable, so the weights of a stack still add up in the same order. */
static bool sort_samples(struct source *source, const uint32_t *place, struct progress *progress,
                         struct error *error)
{
    size_t count = source->samples.count, *next = starts_of(source, place);
    struct sample *sorted = reallocate(NULL, count, sizeof *sorted);
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        struct sample sample = source->samples.items[i];
        size_t at = next[MIN(sample.stack, stacks_count(&source->stacks))]++;

        sample.stack = new_id(sample.stack, place);
        sorted[at] = sample;
        ok = i % SAMPLES_PER_UPDATE != 0 || progress_update(progress, i, error);
    }
    free(next);
    free(ok ? source->samples.items : sorted);
    if (ok) {
        source->samples.items = sorted;
        source->samples.capacity = count;
    }
    return ok;
}

static void move_stacks(struct stacks *stacks, const uint32_t *place)
{
    uint32_t count = stacks_count(stacks);

    stacks_seal(stacks);
    for (uint32_t id = 0; id < count; id++)
        stacks->list.items[id].caller = new_id(stacks->list.items[id].caller, place);
    stacks->list.items = preorder_move(stacks->list.items, sizeof(struct stack), place, count);
    stacks->list.capacity = count;
}

static bool arrange(struct source *source, struct progress *progress, struct error *error)
{
    progress_begin(progress, "building the timeline", source->samples.count);
    uint32_t *place = places_of(&source->stacks);

    source->is_arranged =
        progress_update(progress, 0, error) && sort_samples(source, place, progress, error);
    if (source->is_arranged)
        move_stacks(&source->stacks, place);
    free(place);
    return source->is_arranged;
}

/*
 * Numbers the stacks of one of the trace's sources in pre-order, and sorts its samples by stack,
 * unless that is done. False when cancelled, and then the source is as it was.
 */
static bool arrange_source(struct trace *trace, const struct source *source,
                           struct progress *progress, struct error *error)
{
    /* The trace's exceptions hold the ids of that source's stacks. */
    if (source->is_arranged || strcmp(source->name, "exceptions") == 0)
        return true;
    for (size_t i = 0; i < trace->sources.count; i++)
        if (trace->sources.items[i] == source)
            return arrange(trace->sources.items[i], progress, error);
    return true;
}

/* Under --by-tags, each stack moves under one frame for each level of its tag. */

/* `stacks` holds ids of `frames`, named but not yet grouped or folded. Tagging adds to both. */
struct tagging {
    struct tagger *tagger;
    struct frames *frames;
    struct stacks *stacks;
    ARRAY(struct tag_state) states; /* by stack, as far as they were needed */
    ARRAY(uint32_t) tag_stacks; /* by tag: the stack of its levels */
    uint32_t untagged_stack;
    struct map moved; /* by the stack of a tag and an original stack */
    ARRAY(uint32_t) pending;
    struct buffer name;
};

static uint32_t push_level(struct tagging *tagging, uint32_t caller, const char *name)
{
    buffer_truncate(&tagging->name, 0);
    buffer_format(&tagging->name, "[%s]", name);
    uint32_t frame = frames_add_group(tagging->frames, buffer_text(&tagging->name));
    return stacks_push(tagging->stacks, caller, frame);
}

static struct tag_state state_of(struct tagging *tagging, uint32_t stack)
{
    if (stack == NONE)
        return TAG_STATE_EMPTY;
    while (tagging->states.count <= stack) {
        struct stack next = stacks_get(tagging->stacks, (uint32_t)tagging->states.count);
        struct tag_state state =
            next.caller == NONE ? TAG_STATE_EMPTY : tagging->states.items[next.caller];
        ARRAY_PUSH(tagging->states, tagger_step(tagging->tagger, state, next.frame));
    }
    return tagging->states.items[stack];
}

static uint32_t stack_of_tag(struct tagging *tagging, uint32_t id)
{
    if (id == NONE)
        return tagging->untagged_stack;
    while (tagging->tag_stacks.count <= id) {
        struct tag tag = tagger_tag(tagging->tagger, (uint32_t)tagging->tag_stacks.count);
        uint32_t caller = tag.parent == NONE ? NONE : tagging->tag_stacks.items[tag.parent];
        ARRAY_PUSH(tagging->tag_stacks, push_level(tagging, caller, tag.name));
    }
    return tagging->tag_stacks.items[id];
}

/*
 * Returns the stack below one FRAME_GROUP frame for each level of its tag, such as "[JIT]", or
 * below "[untagged]". It accepts NONE. Only the first call for a stack does any work.
 */
static uint32_t tagging_regroup(struct tagging *tagging, uint32_t stack)
{
    uint32_t root =
        stack_of_tag(tagging, tagger_conclude(tagging->tagger, state_of(tagging, stack)));

    /* Climbs to the first caller that is already below this tag, then copies the rest. */
    uint32_t moved = root;
    for (; stack != NONE; stack = stacks_get(tagging->stacks, stack).caller) {
        uint32_t known = map_get(&tagging->moved, key_of_pair(root, stack));
        if (known != NONE) {
            moved = known;
            break;
        }
        ARRAY_PUSH(tagging->pending, stack);
    }
    while (tagging->pending.count) {
        stack = tagging->pending.items[--tagging->pending.count];
        moved = stacks_push(tagging->stacks, moved, stacks_get(tagging->stacks, stack).frame);
        map_put(&tagging->moved, key_of_pair(root, stack), moved);
    }
    return moved;
}

static void tagging_free(struct tagging *tagging)
{
    tagger_free(tagging->tagger);
    ARRAY_FREE(tagging->states);
    ARRAY_FREE(tagging->tag_stacks);
    map_free(&tagging->moved);
    ARRAY_FREE(tagging->pending);
    buffer_free(&tagging->name);
}

struct pipeline {
    struct document *document;
    const struct source *source;
    const struct query *query;
    const struct result_extras *extras;
    struct result *result;
    struct progress *progress;
    struct error *error;

    struct selection selection;
    struct weighed weighed;
    struct naming *naming;
    struct catalog catalog;
    unsigned layout; /* enum layout_flag */

    struct named_copy copy; /* if it has slots, its stacks stand in for the source's */
};

static void warn_of_empty_range(struct pipeline *p)
{
    const struct query *query = p->query;
    const struct result *result = p->result;

    if (p->source->samples.count > 0 &&
        ((query->selection.start_ms.is_set && query->selection.start_ms.value > result->last_ms) ||
         (query->selection.end_ms.is_set && query->selection.end_ms.value < result->first_ms)))
        warn(&p->result->warnings, WARNING_PLAIN,
             "the time range holds no samples: they lie between %s and %s ms",
             number_short(result->first_ms).text, number_short(result->last_ms).text);
}

static bool lists_times(const struct pipeline *p)
{
    return p->extras->times && p->source->has_times;
}

static bool select_samples(struct pipeline *p)
{
    if (lists_times(p) && !arrange_source(&p->document->trace, p->source, p->progress, p->error))
        return false;
    p->weighed = weighed_new(&p->source->stacks);
    if (!selection_init(&p->selection, p->document, p->source, p->query, &p->result->warnings,
                        p->progress, p->error) ||
        !selection_weigh(&p->selection, lists_times(p), &p->weighed, p->result, p->progress,
                         p->error))
        return false;
    weighed_mark_live(&p->weighed);
    warn_of_empty_range(p);
    return true;
}

static void drop_waits(struct weighed *weighed)
{
    for (uint32_t slot = 0; slot < weighed->slots; slot++)
        if (has_mark(weighed, slot, MARK_WAIT))
            clear_mark(weighed, slot, MARK_SAMPLED);
}

static unsigned tidy_layout(const struct pipeline *p, unsigned kinds)
{
    const struct event_stream *events = p->document->events;
    bool has_stubs = (kinds & TRAIT_UNMANAGED) || (events && events->format->has_runtime_sampler);
    unsigned layout = has_stubs && !p->query->shape.addresses ? LAYOUT_WITHOUT_UNNAMED_LEAVES : 0;

    if (kinds)
        layout |= LAYOUT_WITH_CPU;
    if (kinds && !is_kernel_time(kinds))
        layout |= LAYOUT_WITH_UNKNOWN;
    if (is_kernel_time(kinds))
        layout |=
            LAYOUT_WITH_BARE_SAMPLES_NAMED | (p->query->shape.invert ? 0 : LAYOUT_OWNERS_BY_CPU);
    return layout;
}

static void sort_out_time(struct pipeline *p)
{
    const struct query *query = p->query;

    if (!query->shape.verbatim)
        p->layout = tidy_layout(p, time_kinds_in(&p->catalog));
    p->result->idle_hidden =
        set_idle_aside(&p->weighed, &p->catalog, p->document, p->source, query);
    p->result->source_total = weighed_total(&p->weighed);
    if (query->filters.no_waits)
        drop_waits(&p->weighed);
}

static bool regroup_by_tags(struct pipeline *p)
{
    struct tagging tagging = { .frames = &p->copy.frames, .stacks = &p->copy.stacks };
    uint32_t *slots = p->copy.slots;
    bool ok = true;

    tagging.tagger =
        tagger_new(p->query->shape.tag_files, tagging.frames, &p->result->warnings, p->error);
    if (!tagging.tagger)
        return false;
    tagging.untagged_stack = push_level(&tagging, NONE, "untagged");
    progress_begin(p->progress, "tagging", p->weighed.slots);
    for (uint32_t slot = 0; ok && slot < p->weighed.slots; slot++) {
        if (slots[slot] != NONE) {
            slots[slot] = slot_of(tagging_regroup(&tagging, slots[slot] - 1));
            ok = progress_update(p->progress, slot, p->error);
        }
    }
    tagging_free(&tagging);
    return ok;
}

/* Tags and inlined functions add frames to stacks, which only a copy of the source's can take. */
static bool add_frames(struct pipeline *p)
{
    if (!p->query->shape.by_tags && !naming_has_inlined(p->naming))
        return true;
    if (!named_copy_make(&p->copy, &p->weighed, &p->catalog, p->error) ||
        (p->query->shape.by_tags && !regroup_by_tags(p)))
        return false;
    named_copy_take_weights(&p->copy, &p->weighed);
    catalog_free(&p->catalog);
    return catalog_init(&p->catalog, &p->copy.frames, NULL, &p->weighed, p->progress, p->error);
}

/* `node_of` goes by the slots that were reshaped. Returns the nodes by the source's slots. */
static const uint32_t *nodes_of_source(struct pipeline *p, const uint32_t *node_of)
{
    for (uint32_t slot = 0; p->copy.slots && slot <= stacks_count(&p->source->stacks); slot++)
        if (p->copy.slots[slot] != NONE)
            p->copy.slots[slot] = node_of[p->copy.slots[slot]];
    return p->copy.slots ? p->copy.slots : node_of;
}

static void add_top(void *context)
{
    struct result *result = context;
    result->top = top_of(&result->tree);
}

static bool add_extras(struct pipeline *p, const uint32_t *node_of)
{
    struct side_task aside = { 0 };

    if (p->extras->top)
        side_task_start(&aside, add_top, p->result, p->result->tree.count);
    if (p->extras->node_of_slot) {
        size_t slots = (size_t)stacks_count(&p->source->stacks) + 1;
        *p->extras->node_of_slot = memcpy(allocate(slots, sizeof *node_of),
                                          nodes_of_source(p, node_of), slots * sizeof *node_of);
    }
    bool ok = !lists_times(p) || selection_list_times(&p->selection, nodes_of_source(p, node_of),
                                                      &p->result->tree, p->progress, p->error);
    side_task_wait(&aside);
    return ok;
}

static bool build_tree(struct pipeline *p)
{
    uint32_t *node_of = reshape(&p->weighed, &p->catalog, p->query, p->layout, p->result, p->error);
    struct node_list timed = { node_of, lists_times(p) ? p->weighed.slots : 0 };

    weighed_free(&p->weighed);
    bool ok =
        node_of &&
        unique_apply(&p->result->tree, p->query->shape.unique, timed, p->progress, p->error) &&
        add_extras(p, node_of);
    free(node_of);
    return ok;
}

/*
 * Returns the time that the selected samples could have filled; 0 when they are a few threads'
 * only.
 */
static double selected_span(const struct pipeline *p)
{
    if (p->query->selection.threads.count > 0 || query_has_spans(&p->query->selection))
        return 0;
    return MIN(p->result->last_ms, p->selection.end_ms) -
           MAX(p->result->first_ms, p->selection.start_ms);
}

/* Fails on an option that has a meaning only in a call trace. */
static bool check_options(const struct query *query, struct error *error)
{
    const char *option = value_option_given(query);
    const char *lacking = "arguments or results";

    if (!option && query->filters.all_values)
        option = "--all-values";
    if (!option && query->filters.unmanaged) {
        option = "--unmanaged";
        lacking = "transitions to unmanaged code (try --include '*!`?')";
    }
    if (!option && query->filters.sequences.count > 0) {
        option = "--sequence";
        lacking = "numbered calls";
    }
    return !option || FAIL(error, ERROR_USAGE, "%s needs a call trace: sampled stacks hold no %s",
                           option, lacking);
}

/* Returns whether the query has a filter that can drop a sample for its frames. */
static bool filters_frames(const struct query *query)
{
    return query_picks_frames(query) || query->filters.exclude.count || query->filters.drop.count ||
           query->filters.through.count || query->shape.focus.count ||
           query->filters.inc_pats.count || query->filters.exc_pats.count;
}

bool sampled_query_run(struct document *document, const struct source *source,
                       const struct query *query, const struct result_extras *extras,
                       struct result *result, struct progress *progress, struct error *error)
{
    struct pipeline p = { document, source, query, extras, result, progress, .error = error };

    /* The source goes when its file grows, and a result may outlast that. */
    result->source = intern_copy(&document->trace.strings, source->name);
    result->unit = intern_copy(&document->trace.strings, source->unit);
    result->is_time_metric = source->is_time_metric;
    result->is_filtered =
        filters_frames(query) || query->filters.no_waits || query->shape.unique != UNIQUE_OFF;
    warnings_add_all(&result->warnings, &source->warnings);

    bool ok = check_options(query, error) && select_samples(&p) &&
              catalog_init_named(&p.catalog, &p.naming, document, query, &p.weighed,
                                 &result->warnings, progress, error);
    if (ok)
        sort_out_time(&p);
    ok = ok && add_frames(&p) && build_tree(&p);
    result->is_idle = ok && result_looks_idle(result, selected_span(&p));

    selection_free(&p.selection);
    weighed_free(&p.weighed);
    catalog_free(&p.catalog);
    naming_free(p.naming);
    named_copy_free(&p.copy);
    return ok;
}

bool source_select(struct document *document, const struct source *source,
                   const struct query *query, struct source *selected, struct progress *progress,
                   struct error *error)
{
    struct weighed weighed = weighed_new(&source->stacks);
    struct selection selection;
    struct catalog catalog = { 0 };
    struct result span = { 0 };

    *selected =
        (struct source){ .name = source->name, .unit = source->unit, .stacks = source->stacks };
    bool ok =
        selection_init(&selection, document, source, query, &selected->warnings, progress, error) &&
        selection_weigh(&selection, false, &weighed, &span, progress, error);
    weighed_mark_live(&weighed);
    ok = ok && catalog_init(&catalog, &document->trace.frames, NULL, &weighed, progress, error);
    if (ok)
        set_idle_aside(&weighed, &catalog, document, source, query);
    for (uint32_t slot = 0; ok && slot < weighed.slots; slot++)
        if (has_mark(&weighed, slot, MARK_SAMPLED))
            ARRAY_PUSH(selected->samples,
                       (struct sample){ 0, weighed.weight[slot], slot ? slot - 1 : NONE, NONE });
    catalog_free(&catalog);
    selection_free(&selection);
    weighed_free(&weighed);
    return ok;
}

void selected_free(struct source *selected)
{
    ARRAY_FREE(selected->samples);
    warnings_free(&selected->warnings);
}
