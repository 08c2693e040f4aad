/* Holds what a recording profile asks for against what the trace has. */
#ifndef STACKDIVE_TABLES_WPRP_CHECK_H
#define STACKDIVE_TABLES_WPRP_CHECK_H

#include "document/document.h"

/* All of it is text for the user; the first three also suit programs. */
struct wprp_finding {
    const char *kind; /* "provider", "keyword" or "stack" */
    const char *name;
    const char *status; /* "seen", "not seen", "impossible" in this kind of file, or "unknown" */
    const char *cost; /* what the lack means; NULL when seen */
    uint64_t events; /* that show it */
};

struct wprp_findings {
    const char *profile; /* the Id of the profile that was used */
    const struct wprp_finding *items; /* in the file's order */
    size_t count;
};

/* `path` is FILE or FILE!PROFILE. Takes one pass over the events. The findings are in `arena`. */
bool wprp_check(struct document *document, const char *path, struct arena *arena,
                struct wprp_findings *findings, struct warnings *warnings,
                struct progress *progress, struct error *error);

#endif
