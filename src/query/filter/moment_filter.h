/* A query's processes, threads, times and regions, for things that happen at a moment. */
#ifndef STACKDIVE_QUERY_FILTER_MOMENT_FILTER_H
#define STACKDIVE_QUERY_FILTER_MOMENT_FILTER_H

#include "query/filter/picker.h"
#include "query/filter/region_filter.h"

struct moment_filter {
    const struct trace *trace;
    const struct query_selection *selection;
    struct owner_picker owners;
    struct region_filter *regions; /* NULL without --region */
};

/* Borrows the document and the query. Free the zeroed filter either way. */
bool moment_filter_init(struct moment_filter *filter, struct document *document,
                        const struct query *query, struct warnings *warnings,
                        struct progress *progress, struct error *error);
/* `thread` is an index in the trace's threads, or NONE. */
bool moment_filter_holds(struct moment_filter *filter, uint32_t thread, double time_ms);
/* Warns of the choices that the trace has nothing for. */
bool moment_filter_finish(const struct moment_filter *filter, struct warnings *warnings,
                          struct error *error);
void moment_filter_free(struct moment_filter *filter);

#endif
