/* What the two halves of the summary share: summary.c, and the sections that give figures. */
#ifndef STACKDIVE_REPORT_SUMMARY_FIGURES_H
#define STACKDIVE_REPORT_SUMMARY_FIGURES_H

#include "findings/findings.h"
#include "report/digest.h"

struct summary {
    struct digest *digest;
    struct document *document;
    const struct options *options;
    struct progress *progress;
    bool ascii;
    const struct result *result; /* of the query itself */
    const struct options *asked; /* the user's own, of which `options` may select less */
    struct findings findings;
    bool has_told_hottest; /* findings have said all that the hot path and its frames would */
    struct texts next; /* commands worth running, as each section finds them */
};

/* A summary that overflows its screen drops these lines, the highest value and the last first. */
enum {
    SPARE_SECOND_COMMAND = 1,
    SPARE_LATER_DESCRIPTION,
    SPARE_CONTEXT, /* the source, the exceptions and the notes */
    SPARE_FIGURE,
    SPARE_THIRD_COMMAND,
    SPARE_THIRD_ROW,
    SPARE_FOURTH_ROW,
    SPARE_BESIDE_ALARM,
    SPARE_LATER_COMMAND
};

/* Adds what is hot, the waits, the exceptions and the runtime's work, as far as not said yet. */
bool summary_add_figures(struct summary *summary, struct error *error);

/* The rest is of summary.c. */

/* Returns the query's choice of process, thread and time, without what concerns one source. */
struct options summary_scope(const struct summary *summary);
/*
 * Suggests `stackdive COMMAND FILE WORD...`, with the query's own filters, or only its scope if
 * the words begin with --source. `words` ends in NULL.
 */
void summary_suggest(struct summary *summary, const char *command, const char *const *words);
/* Suggests a table that takes only the scope. */
void summary_suggest_table(struct summary *summary, const char *table);

bool summary_has_alarm(const struct summary *summary);
/* Whether there is a finding of this kind, or with this subject. */
bool summary_has_said(const struct summary *summary, const char *name);
/* Whether a finding tells of threads that wait in this frame or, unless `as_wait`, run in it. */
bool summary_has_named(const struct summary *summary, const struct frame *frame, bool as_wait);

#endif
