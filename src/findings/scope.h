/* What findings are about: the user's selection, narrowed where the user left it open. */
#ifndef STACKDIVE_FINDINGS_SCOPE_H
#define STACKDIVE_FINDINGS_SCOPE_H

#include "query/query.h"

struct finding_scope {
    /* The process that was chosen out of a whole machine's; both are NULL if none was. */
    const char *pid, *process;
    size_t iterations; /* of a benchmark, if its region of measured iterations was chosen; else 0 */
    struct optional start_ms, end_ms; /* of the selection as it then is */
    bool has_miss; /* --process or --thread names one that is not there */
    double span_ms; /* as in struct inquiry */
};

/* Leaves of a query what holds for any source: its selection, and what tells and names code. */
struct query query_for_findings(const struct query *query);

/* Narrows `query`, and says how in the zeroed `scope`. The texts of both go in `arena`. */
bool finding_scope_choose(struct document *document, struct query *query,
                          struct finding_scope *scope, struct arena *arena,
                          struct progress *progress, struct error *error);

#endif
