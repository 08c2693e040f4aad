#include "query/samples/sample_query.h"

#include "base/number.h"
#include "base/progress.h"
#include "model/trace.h"
#include "os/pages.h"
#include "os/thread.h"
#include "query/calls/value_filter.h"
#include "query/hot_path.h"
#include "query/samples/arrange.h"
#include "query/samples/idle.h"
#include "query/samples/memo.h"
#include "query/samples/named_copy.h"
#include "query/samples/reshape.h"
#include "query/samples/selection.h"
#include "query/samples/shape.h"
#include "query/unique/unique.h"
#include "symbols/symbols.h"
#include "wpa/tags/tags.h"

#include <math.h>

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

    struct query_memo *memo;
    bool keeps_memo; /* else it is this query's alone */
    bool is_first; /* of those with a memo on this source */
    struct weighed weighed;
    struct naming *naming;
    struct catalog catalog;
    unsigned layout; /* enum layout_flag */

    struct named_copy copy; /* if it has slots, its stacks stand in for the source's */
};

static void warn_of_empty_range(struct pipeline *p)
{
    const struct query *query = p->query;
    struct result *result = &p->memo->selected;

    if (p->source->samples.count > 0 &&
        ((query->selection.start_ms.is_set && query->selection.start_ms.value > result->last_ms) ||
         (query->selection.end_ms.is_set && query->selection.end_ms.value < result->first_ms)))
        warn(&result->warnings, WARNING_PLAIN,
             "the time range holds no samples: they lie between %s and %s ms",
             number_short(result->first_ms).text, number_short(result->last_ms).text);
}

static bool lists_times(const struct pipeline *p)
{
    return p->extras->times && p->source->has_times;
}

/* Returns the source if the trace owns it, and a query may reorder it and keep a memo on it. */
static struct source *own_source(const struct pipeline *p)
{
    const struct trace *trace = &p->document->trace;

    /* The trace's exceptions hold the ids of that source's stacks. */
    for (size_t i = 0; strcmp(p->source->name, "exceptions") != 0 && i < trace->sources.count; i++)
        if (trace->sources.items[i] == p->source)
            return trace->sources.items[i];
    return NULL;
}

/* The first query on a source has the tree of another beside it, and steps that no later one has.
 */
static void make_room(const struct pipeline *p)
{
    if (p->is_first)
        pages_return_freed();
}

static bool find_memo(struct pipeline *p)
{
    struct source *own = own_source(p);

    p->keeps_memo = own && p->extras->keys;
    p->is_first = p->keeps_memo && !own->memo;
    if (p->keeps_memo && !p->is_first)
        pages_keep_freed();
    make_room(p);
    if (own && lists_times(p) && !source_arrange(own, p->progress, p->error))
        return false;
    make_room(p);
    if (p->keeps_memo)
        p->memo = memo_find(p->document, own, p->extras->keys, lists_times(p));
    return true;
}

static bool select_samples(struct pipeline *p)
{
    struct query_memo *memo = p->memo;

    if (memo->has_samples)
        return true;
    warnings_add_all(&memo->selected.warnings, &p->source->warnings);
    memo->weighed = weighed_new(&p->source->stacks);
    if (!selection_init(&memo->selection, p->document, p->source, p->query,
                        &memo->selected.warnings, p->progress, p->error) ||
        !selection_weigh(&memo->selection, lists_times(p), &memo->weighed, &memo->selected,
                         p->progress, p->error))
        return false;
    weighed_sum_frames(&memo->weighed, frames_count(&p->document->trace.frames));
    warn_of_empty_range(p);
    return memo->has_samples = true;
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
    p->memo->shaped.idle_hidden =
        set_idle_aside(&p->weighed, &p->catalog, p->document, p->source, query);
    p->memo->shaped.source_total = weighed_total(&p->weighed);
    if (query->filters.no_waits)
        drop_waits(&p->weighed);
}

static bool regroup_by_tags(struct pipeline *p)
{
    struct tagging tagging = { .frames = &p->copy.frames, .stacks = &p->copy.stacks };
    uint32_t *slots = p->copy.slots;
    bool ok = true;

    tagging.tagger =
        tagger_new(p->query->shape.tag_files, tagging.frames, &p->memo->shaped.warnings, p->error);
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

/* Takes nodes by the slots that were reshaped, and returns them by the source's slots. */
static uint32_t *nodes_of_source(struct pipeline *p, uint32_t *node_of)
{
    uint32_t *slots = p->copy.slots;

    if (!slots || !node_of)
        return node_of;
    for (uint32_t slot = 0; slot <= stacks_count(&p->source->stacks); slot++)
        if (slots[slot] != NONE)
            slots[slot] = node_of[slots[slot]];
    p->copy.slots = NULL;
    free(node_of);
    return slots;
}

static bool build_tree(struct pipeline *p)
{
    struct query_memo *memo = p->memo;
    struct result *shaped = &memo->shaped;

    if (memo->node_of)
        return true;
    warnings_add_all(&shaped->warnings, &memo->selected.warnings);
    p->weighed = p->keeps_memo ? weighed_borrow(&memo->weighed) : memo->weighed;
    if (!p->keeps_memo)
        memo->weighed = (struct weighed){ 0 };

    bool ok = catalog_init_named(&p->catalog, &p->naming, p->document, p->query, &p->weighed,
                                 &shaped->warnings, p->progress, p->error);
    if (ok)
        sort_out_time(p);
    if (ok && add_frames(p))
        memo->node_of = nodes_of_source(
            p, reshape(&p->weighed, &p->catalog, p->query, p->layout, shaped, p->error));
    memo->symbols_revision = symbols_revision(p->document->symbols);
    weighed_free(&p->weighed);
    catalog_free(&p->catalog);
    naming_free(p->naming);
    named_copy_free(&p->copy);
    return memo->node_of != NULL;
}

/* Gives the result what the stages have made. Returns the node of each slot, to be freed. */
static uint32_t *take_stages(struct pipeline *p)
{
    struct query_memo *memo = p->memo;
    struct result *result = p->result;
    size_t slots = (size_t)stacks_count(&p->source->stacks) + 1;
    uint32_t *node_of = memo->node_of;

    result->first_ms = memo->selected.first_ms;
    result->last_ms = memo->selected.last_ms;
    result->source_total = memo->shaped.source_total;
    result->idle_hidden = memo->shaped.idle_hidden;
    warnings_add_all(&result->warnings, &memo->shaped.warnings);
    if (p->keeps_memo) {
        result->tree = tree_share(&memo->shaped.tree);
        return memcpy(reallocate(NULL, slots, sizeof *node_of), node_of, slots * sizeof *node_of);
    }
    result->tree = memo->shaped.tree;
    memo->shaped.tree = (struct tree){ 0 };
    memo->node_of = NULL;
    return node_of;
}

static void add_top(void *context)
{
    struct result *result = context;
    result->top = top_of(&result->tree);
}

static bool finish_result(struct pipeline *p)
{
    make_room(p);

    struct tree *tree = &p->result->tree;
    uint32_t *node_of = take_stages(p);
    struct node_list timed = { node_of, lists_times(p) ? stacks_count(&p->source->stacks) + 1 : 0 };
    struct side_task aside = { 0 };
    bool ok = unique_apply(tree, p->query->shape.unique, timed, p->progress, p->error);

    if (ok && p->extras->top)
        side_task_start(&aside, add_top, p->result, tree->count);
    ok = ok && (!lists_times(p) ||
                selection_list_times(&p->memo->selection, node_of, tree, p->progress, p->error));
    side_task_wait(&aside);
    if (ok && p->extras->node_of_slot)
        *p->extras->node_of_slot = node_of;
    else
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
    return MIN(p->result->last_ms, p->memo->selection.end_ms) -
           MAX(p->result->first_ms, p->memo->selection.start_ms);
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
    struct query_memo own = { 0 };
    struct pipeline p = { document, source, query, extras, result, progress, error, .memo = &own };

    /* The source goes when its file grows, and a result may outlast that. */
    result->source = intern_copy(&document->trace.strings, source->name);
    result->unit = intern_copy(&document->trace.strings, source->unit);
    result->is_time_metric = source->is_time_metric;
    result->is_filtered =
        filters_frames(query) || query->filters.no_waits || query->shape.unique != UNIQUE_OFF;

    bool ok = check_options(query, error) && find_memo(&p) && select_samples(&p) &&
              build_tree(&p) && finish_result(&p);
    result->is_idle = ok && result_looks_idle(result, selected_span(&p));
    memo_clear(&own);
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
