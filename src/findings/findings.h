/* Asks every kind of finding about a document, and ranks the answers. */
#ifndef STACKDIVE_FINDINGS_FINDINGS_H
#define STACKDIVE_FINDINGS_FINDINGS_H

#include "findings/finding.h"

/* It borrows nothing from the document, so any thread may read it. */
struct findings {
    ARRAY(struct finding) list; /* the most important first */
    struct arena arena;
};

/* Fills the zeroed `findings`; free it either way. */
bool findings_find(struct document *document, const struct query *query, struct findings *findings,
                   struct progress *progress, struct error *error);
void findings_free(struct findings *findings);

#endif
