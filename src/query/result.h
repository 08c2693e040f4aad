/*
 * What a query makes of a document. It borrows only what never changes, so any thread may read it.
 */
#ifndef STACKDIVE_QUERY_RESULT_H
#define STACKDIVE_QUERY_RESULT_H

#include "query/query.h"
#include "query/top.h"

struct result {
    struct tree tree;
    struct top top; /* only on request */
    const char *source, *unit;
    const struct calls *calls; /* NULL for a sampled source */
    double source_total; /* after the choice of process, thread, time and region; before frame
                            filters */
    double idle_hidden; /* weight that tidying hid */
    bool is_idle; /* next to nothing else happened, so there is no hot path */
    bool is_filtered; /* some frame filter or uniqueness mode applied */
    bool is_time_metric;
    double first_ms, last_ms; /* the source's whole span, whatever --start and --end say */
    struct warnings warnings; /* of the source and the query; the trace keeps its own */
};

/*
 * Two queries of one source have equal keys for a stage when they agree in all that it depends on.
 * options/stage_keys.h makes them.
 */
struct stage_keys {
    const char *samples; /* which are selected */
    const char *tree; /* as it is before a uniqueness mode; NULL equals no other */
};

/* What only some callers need, because it costs time or memory. */
struct result_extras {
    bool times; /* fill tree.times */
    bool top; /* fill `top`, unless the tree is of single calls */
    /* In a call trace: calls whose direct callees are added whatever the filters say. */
    const uint32_t *opened_calls;
    size_t opened_call_count;
    /*
     * For samples, without `times` and uniqueness: receives the node of each of the source's slots,
     * NONE where the query leaves it out. The caller frees it.
     */
    uint32_t **node_of_slot;
    /*
     * For samples: takes over the stages of the last query with keys, where those are equal, and
     * leaves its own for the next. That changes no result.
     */
    const struct stage_keys *keys;
};

/* Returns the source that the query weighs, as document_source() does, tidied or not. */
const struct source *query_source(struct document *document, const struct query *query,
                                  struct progress *progress, struct error *error);
/*
 * `extras` may be NULL. A query that matches nothing gives a tree of ROOT alone. If its source is
 * `with_lines`, the tree has a frame for each line of a function, and one for its code without any.
 */
struct result *query_run(struct document *document, const struct query *query,
                         const struct result_extras *extras, struct progress *progress,
                         struct error *error);
void result_free(struct result *result);

/* Returns whether the query merges calls, with --invert or one of PerfView's patterns. */
bool query_merges_calls(const struct query *query);

#endif
