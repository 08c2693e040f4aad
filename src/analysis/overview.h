/*
 * What `info` and `summary` say about a recording as a whole, and how far a source can be trusted.
 * Samples per process are in the trace's processes: for ETL they count idle samples under pid 0.
 */
#ifndef STACKDIVE_ANALYSIS_OVERVIEW_H
#define STACKDIVE_ANALYSIS_OVERVIEW_H

#include "analysis/document.h"

/* Each is NAN when the trace does not say. */
struct milestones {
    double first_sample_ms, last_sample_ms;
    double shutdown_ms; /* from here on the recording holds only shutdown and rundown */
};

struct milestones overview_milestones(const struct document *document);

enum flaw_kind { FLAW_LOST_EVENTS, FLAW_BROKEN_STACKS, FLAW_UNNAMED_FRAMES, FLAW_KIND_COUNT };

/* The texts are literals. */
struct flaw {
    const char *key; /* "lost_events" */
    const char *name; /* "lost events" */
    double share; /* 0 to 1: of all events; of the source's weight; of its code frames, by weight */
    const char *cause, *cure; /* NULL when the share is 0 */
};

struct flaws {
    struct flaw items[FLAW_KIND_COUNT];
};

/*
 * `source` may be NULL. `has_symbol` says, by the trace's frame id, which native frames a symbol
 * file has named; NULL stands for none.
 */
struct flaws overview_flaws(const struct document *document, const struct source *source,
                            const bool *has_symbol);

#endif
