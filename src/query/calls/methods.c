#include "query/calls/methods.h"

#include "query/calls/call_query.h"
#include "query/calls/select.h"

#include <math.h>

/* Returns the query without the patterns on a method's own name, which choose the rows. */
static struct query without_names(const struct query *query)
{
    struct query rest = *query;
    rest.filters.include = rest.filters.exclude = (struct texts){ 0 };
    rest.filters.method = (struct method_patterns){ 0 };
    rest.shape.unique = UNIQUE_OFF;
    return rest;
}

/* Returns whether only methods that some call or stack holds are wanted. */
static bool wants_only_used(const struct query *query)
{
    struct query rest = without_names(query);
    size_t scopes = query->selection.processes.count + query->selection.threads.count +
                    query->selection.regions.count + query->selection.operations.count +
                    query->filters.through.count + query->filters.drop.count +
                    query->shape.focus.count;
    return query->filters.last_trace || call_query_picks(&rest) || scopes > 0 ||
           query->selection.start_ms.is_set || query->selection.end_ms.is_set;
}

/* Adds each match to its method's row; the outermost ones also give the totals. */
static void count_calls(const struct call_selection *selection, struct method_row *row_of_frame)
{
    const struct calls *calls = selection->calls;
    uint32_t *totals = call_selection_totals(selection);
    uint32_t *open = allocate(frames_count(&selection->trace->frames), sizeof *open);
    uint32_t innermost = NONE;
    for (uint32_t call = 0; call < calls->count; call++) {
        for (; innermost != NONE && innermost != calls->parent[call];
             innermost = calls->parent[innermost])
            open[calls->frame[innermost]] -= (selection->marks[innermost] & MARK_MATCH) != 0;
        innermost = call;
        if (!(selection->marks[call] & MARK_MATCH))
            continue;
        struct method_row *row = &row_of_frame[calls->frame[call]];
        row->calls++;
        if (open[calls->frame[call]]++ == 0)
            row->total += totals[call];
        if (calls->span && open[calls->frame[call]] == 1 && !isnan(calls->span[call].end_ms))
            row->elapsed_ms += calls_duration_ms(calls, call);
    }
    free(open);
    free(totals);
}

static bool list_called(struct method_list *list, const struct trace *trace,
                        const struct query *query, struct progress *progress, struct error *error)
{
    struct query every_call = *query;
    every_call.shape.unique = UNIQUE_OFF;
    struct call_selection selection;
    bool ok = call_select(&selection, trace, &every_call, &list->warnings, progress, error);
    struct method_row *counted = allocate(frames_count(&trace->frames), sizeof *counted);
    if (ok)
        count_calls(&selection, counted);

    const struct calls *calls = selection.calls;
    bool only_used = wants_only_used(query);
    for (size_t i = 0; ok && i < calls->methods.count; i++) {
        uint32_t frame = calls->methods.items[i].frame;
        struct method_row row = counted[frame];
        if (!(selection.masks.items[frame] & MASK_INCLUDED) || (only_used && row.calls == 0))
            continue;
        row.frame = frames_get(&trace->frames, frame);
        row.trace_frame = frame;
        row.elapsed_ms = calls->span ? row.elapsed_ms : NAN;
        list->call_count += row.calls;
        ARRAY_PUSH(list->rows, row);
    }
    free(counted);
    call_selection_free(&selection);
    return ok;
}

/* A stack has no method ids, and may give the module as its precompiled image. */
static struct bytes key_of(struct buffer *key, const struct frame *frame)
{
    buffer_truncate(key, 0);
    buffer_format(key, "%s.%s", frame->type, frame->method);
    return buffer_bytes(key);
}

static bool find_sampled(struct intern *sampled, struct method_list *list,
                         struct document *document, const struct query *query,
                         struct progress *progress, struct error *error)
{
    struct query stacks = without_names(query);
    stacks.shape.verbatim = stacks.shape.no_symbols = true;
    struct result *result = query_run(document, &stacks, NULL, progress, error);
    if (!result)
        return false;
    const struct tree *tree = &result->tree;
    bool *is_used = allocate(frames_count(&tree->frames), sizeof *is_used);
    for (uint32_t node = 1; node < tree->count; node++)
        is_used[tree->frame[node]] = true;
    struct buffer key = { 0 };
    for (uint32_t id = 0; id < frames_count(&tree->frames); id++) {
        struct frame frame = frames_get(&tree->frames, id);
        if (is_used[id])
            intern_add(sampled, key_of(&key, &frame));
    }
    warnings_add_all(&list->warnings, &result->warnings);
    buffer_free(&key);
    free(is_used);
    result_free(result);
    return true;
}

static bool list_named(struct method_list *list, struct document *document,
                       const struct query *query, struct progress *progress, struct error *error)
{
    const struct trace *trace = &document->trace;
    struct query names = { .filters.include = query->filters.include,
                           .filters.exclude = query->filters.exclude,
                           .filters.method = query->filters.method };
    struct frame_filter filter;
    struct intern sampled = { 0 };
    struct buffer key = { 0 };
    bool only_used = wants_only_used(query);
    bool ok = frame_filter_init(&filter, &names, DIALECT_CALLS, error) &&
              (!only_used || find_sampled(&sampled, list, document, query, progress, error));

    for (size_t i = 0; ok && i < trace->methods.count; i++) {
        const struct method *method = &trace->methods.items[i];
        struct frame frame = { .kind = FRAME_CODE,
                               .module = method->module,
                               .path = "",
                               .type = method->type,
                               .method = method->name,
                               .id = (int64_t)method->function_id };
        frame.name = arena_format(&list->arena, "%s.%s", frame.type, frame.method);
        if (frame_filter_mask(&filter, MASK_INCLUDED | MASK_EXCLUDED, &frame, NULL) ==
                MASK_INCLUDED &&
            (!only_used || intern_find(&sampled, key_of(&key, &frame)) != NONE))
            ARRAY_PUSH(list->rows, (struct method_row){ frame, NONE, NAN, NAN, NAN });
    }
    if (ok && trace->methods.count == 0)
        warn(&list->warnings, WARNING_PLAIN,
             "this trace has no list of managed methods; `top --unlimited` lists its frames");
    list->call_count = NAN;
    ok = ok && frame_filter_finish(&filter, &trace->frames, &list->warnings, error);
    buffer_free(&key);
    intern_free(&sampled);
    frame_filter_free(&filter);
    return ok;
}

bool method_list_make(struct method_list *list, struct document *document,
                      const struct query *query, struct progress *progress, struct error *error)
{
    return call_query_applies(document, query)
               ? list_called(list, &document->trace, query, progress, error)
               : list_named(list, document, query, progress, error);
}

void method_list_free(struct method_list *list)
{
    ARRAY_FREE(list->rows);
    arena_free(&list->arena);
    warnings_free(&list->warnings);
}
