/*
 * What `info` and `summary` say about a recording as a whole, and how far a source can be trusted.
 * Samples per process are in the trace's processes: for ETL they count idle samples under pid 0.
 */
#ifndef STACKDIVE_DOCUMENT_OVERVIEW_H
#define STACKDIVE_DOCUMENT_OVERVIEW_H

#include "document/document.h"

enum flaw_kind {
    FLAW_LOST_EVENTS,
    FLAW_MISSING_STACKS,
    FLAW_BROKEN_STACKS,
    FLAW_UNNAMED_FRAMES,
    FLAW_GUESSED_NAMES,
    FLAW_KIND_COUNT,
};

/* The texts are literals. */
struct flaw {
    const char *key; /* "lost_events" */
    const char *name; /* "lost events" */
    /* 0 to 1. Events are counted, stacks weighed, and frames weighed by the stacks that they are
     * in. */
    double share;
    double self_share; /* of frames: the weight whose innermost code is such a frame; else NAN */
    bool is_uncounted; /* more is known to be affected than `share` says, but not how much */
    const char *cause, *cure; /* NULL when nothing is affected */
};

struct flaws {
    struct flaw items[FLAW_KIND_COUNT];
};

/* Where a native frame got its name. */
enum symbol_origin { SYMBOL_NONE, SYMBOL_KNOWN, SYMBOL_GUESSED };

/*
 * `symbols` has an enum symbol_origin for each frame of the trace; NULL stands
 * for no symbols.
 */
struct flaws overview_flaws(const struct document *document, const struct source *source,
                            const uint8_t *symbols);

#endif
