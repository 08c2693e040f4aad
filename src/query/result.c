#include "query/result.h"

#include "query/calls/call_query.h"
#include "query/samples/merged_calls.h"
#include "query/samples/sample_query.h"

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
    if (extras && extras->top)
        result->top = top_of(&result->tree);
    return true;
}

static bool run_on_samples(struct document *document, const struct query *query,
                           const struct result_extras *extras, struct result *result,
                           struct progress *progress, struct error *error)
{
    const struct result_extras none = { 0 };
    const struct source *source =
        document_source(document, &query->selection.source, progress, error);

    return source && sampled_query_run(document, source, query, extras ? extras : &none, result,
                                       progress, error);
}

struct result *query_run(struct document *document, const struct query *query,
                         const struct result_extras *extras, struct progress *progress,
                         struct error *error)
{
    struct result *result = allocate(1, sizeof *result);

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
