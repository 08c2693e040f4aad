/*
 * The documents of a diff. The request holds some open. Each of the others is open only while it is
 * being read, so that a folder of runs takes no more memory than its results do.
 */
#ifndef STACKDIVE_REPORT_RUNS_H
#define STACKDIVE_REPORT_RUNS_H

#include "report/report.h"

/* All but `document` is filled in by run_open(), and stays when the document is closed. */
struct compared_run {
    struct document *document; /* NULL while it is closed */
    const char *name;
    double duration_ms;
    bool has_events, is_from_perf;
    struct warnings warnings; /* of the trace, as it was closed */
};

/* Gives the report its `runs`, if it is a diff. */
void runs_init(struct report_run *run);
void runs_free(struct report_run *run);
/* Returns 0 unless the report is a diff. */
size_t runs_count(const struct report_run *run);

/* Returns the document of a run, which it may have to read again. */
struct document *run_open(struct report_run *run, size_t index, struct error *error);
/* Closes it, unless the request holds it. A failed run_open() may be followed by this too. */
void run_close(struct report_run *run, size_t index);
const struct warnings *run_trace_warnings(const struct compared_run *compared);

#endif
