/* Asks every kind of finding about a document, and ranks the answers. */
#ifndef STACKDIVE_FINDINGS_FINDINGS_H
#define STACKDIVE_FINDINGS_FINDINGS_H

#include "findings/finding.h"
#include "findings/scope.h"

/* It borrows nothing from the document, so any thread may read it. */
struct findings {
    ARRAY(struct finding) list; /* the most important first */
    struct finding_scope scope;
    bool could_alarm; /* the file is whole and has events with stacks, so a fault could show */
    struct arena arena;
};

/* What is said in place of an alarm. */
#define NO_FAULT "None of the kinds of fault looked for stands out."

/*
 * Fills the zeroed `findings`; free it either way. The arguments of each one's evidence are
 * complete: they go on top of query_for_findings().
 */
bool findings_find(struct document *document, const struct query *query, struct findings *findings,
                   struct progress *progress, struct error *error);
/* Whether NO_FAULT is to be said. */
bool findings_are_calm(const struct findings *findings);
void findings_free(struct findings *findings);

#endif
