#include "query/result.h"

#include "query/calls/call_query.h"
#include "query/filter/operation_filter.h"
#include "query/samples/memo.h"
#include "query/samples/reshape.h"
#include "query/samples/sample_query.h"
#include "query/unique/unique.h"

/* For the options that merge calls, a call trace becomes stacks in which each call weighs 1. */

bool query_merges_calls(const struct query *query)
{
    return query->shape.invert || query->shape.group.count || query->shape.fold.count ||
           query->filters.inc_pats.count || query->filters.exc_pats.count ||
           query->shape.fold_percent.is_set;
}

/* Returns the options that merge calls. The call query has applied all the rest. */
static struct query merging_part_of(const struct query *query)
{
    return (struct query){
        .shape.group = query->shape.group,
        .shape.fold = query->shape.fold,
        .filters.inc_pats = query->filters.inc_pats,
        .filters.exc_pats = query->filters.exc_pats,
        .shape.fold_percent = query->shape.fold_percent,
        .shape.invert = query->shape.invert,
        .shape.recursion =
            query->shape.recursion == RECURSION_COLLAPSE ? RECURSION_COLLAPSE : RECURSION_KEEP,
        .shape.verbatim = true,
    };
}

/* Turns a tree of calls into weighed stacks, in which a node's number is its slot. */
static struct weighed weigh_nodes(struct tree *tree, struct stacks *stacks)
{
    /* Millions of calls need the room of what is not read here. */
    free(tree->total);
    free(tree->end);
    free(tree->call);
    tree->total = NULL;
    tree->end = tree->call = NULL;
    ARRAY_RESERVE(stacks->list, tree->count);
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t parent = tree->parent[node];
        ARRAY_PUSH(stacks->list, (struct stack){ parent ? parent - 1 : NONE, tree->frame[node] });
    }

    struct weighed weighed = weighed_new(stacks);
    for (uint32_t node = 0; node < tree->count; node++) {
        weighed.weight[node] = tree_self(tree, node);
        set_mark(&weighed, node, tree_self(tree, node) != 0 ? MARK_SAMPLED : 0);
    }
    weighed_mark_live(&weighed);
    return weighed;
}

/* Replaces the tree that a call query gave with what those options and --unique make of it. */
static bool merge_calls(const struct query *query, struct result *result, struct progress *progress,
                        struct error *error)
{
    struct query merging = merging_part_of(query);
    struct stacks stacks = { 0 };
    struct weighed weighed = weigh_nodes(&result->tree, &stacks);
    struct frames frames = result->tree.frames;
    struct catalog catalog;
    uint32_t *node_of = NULL;

    result->tree.frames = (struct frames){ 0 };
    tree_free(&result->tree);
    result->tree = (struct tree){ 0 };
    result->calls = NULL;
    result->is_filtered |= query->filters.inc_pats.count || query->filters.exc_pats.count ||
                           query->shape.unique != UNIQUE_OFF;
    if (catalog_init(&catalog, &frames, NULL, &weighed, progress, error))
        node_of = reshape(&weighed, &catalog, &merging, 0, result, error);

    bool ok = node_of != NULL;
    free(node_of);
    catalog_free(&catalog);
    weighed_free(&weighed);
    stacks_free(&stacks);
    frames_free(&frames);
    return ok && unique_apply(&result->tree, query->shape.unique, (struct node_list){ 0 }, progress,
                              error);
}

static bool run_on_calls(const struct trace *trace, const struct query *query,
                         const struct result_extras *extras, struct result *result,
                         struct progress *progress, struct error *error)
{
    struct query every_call = *query;

    if (!query_merges_calls(query))
        return call_query_run(trace, query, extras, result, progress, error);
    every_call.shape.unique = UNIQUE_OFF;
    if (!call_query_run(trace, &every_call, NULL, result, progress, error) ||
        !merge_calls(query, result, progress, error))
        return false;
    if (extras->top)
        result->top = top_of(&result->tree);
    return true;
}

const struct source *query_source(struct document *document, const struct query *query,
                                  struct progress *progress, struct error *error)
{
    const struct collected *collected;

    if (!query_wants_operation_time(document, query))
        return document_source(document, &query->selection.source, progress, error);
    return document_collect(document, &operation_time_collector, &collected, progress, error)
               ? collected->source
               : NULL;
}

/* An await belongs to no thread's time, so in this source --operation goes by each sample's owner.
 */
static bool run_on_operations(struct document *document, const struct source *all,
                              const struct query *query, const struct result_extras *extras,
                              struct result *result, struct progress *progress, struct error *error)
{
    const struct operation_time *time;
    uint8_t *choices =
        choose_timed_operations(document, query, &time, &result->warnings, progress, error);
    struct source chosen = *all;
    struct query rest = *query;

    if (!choices)
        return false;
    memset(&chosen.samples, 0, sizeof chosen.samples);
    for (size_t i = 0; i < all->samples.count; i++)
        if (time->owners.list.items[i] != NONE && choices[time->owners.list.items[i]])
            ARRAY_PUSH(chosen.samples, all->samples.items[i]);
    free(choices);
    rest.selection.operations.count = 0;
    bool ok = sampled_query_run(document, &chosen, &rest, extras, result, progress, error);
    ARRAY_FREE(chosen.samples);
    result->is_idle = false;
    return ok;
}

static bool run_on_samples(struct document *document, const struct query *query,
                           const struct result_extras *extras, struct result *result,
                           struct progress *progress, struct error *error)
{
    const struct source_choice *choice = &query->selection.source;

    /* The pass for another source needs the room. */
    if (extras->keys)
        memo_drop_others(
            document, trace_find_source(&document->trace, document_source_name(document, choice)));
    struct document *read =
        choice->with_lines ? document_with_lines(document, choice, progress, error) : document;
    const struct source *source = read ? query_source(read, query, progress, error) : NULL;
    bool has_owners =
        query->selection.operations.count > 0 && query_wants_operation_time(document, query);

    if (!source || !(has_owners ? run_on_operations : sampled_query_run)(
                       read, source, query, extras, result, progress, error))
        return false;
    /* The result may outlast the document with lines. */
    result->source = intern_copy(&document->trace.strings, result->source);
    result->unit = intern_copy(&document->trace.strings, result->unit);
    return true;
}

struct result *query_run(struct document *document, const struct query *query,
                         const struct result_extras *extras, struct progress *progress,
                         struct error *error)
{
    const struct result_extras none = { 0 };
    struct result *result = allocate(1, sizeof *result);

    extras = extras ? extras : &none;
    if (call_query_applies(document, query)
            ? run_on_calls(&document->trace, query, extras, result, progress, error)
            : run_on_samples(document, query, extras, result, progress, error))
        return result;
    result_free(result);
    return NULL;
}

void result_free(struct result *result)
{
    if (!result)
        return;
    tree_free(&result->tree);
    top_free(&result->top);
    warnings_free(&result->warnings);
    free(result);
}
