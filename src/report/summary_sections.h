/* The sections of a summary. Each adds its lines and its JSON field, or only an empty field. */
#ifndef STACKDIVE_REPORT_SUMMARY_SECTIONS_H
#define STACKDIVE_REPORT_SUMMARY_SECTIONS_H

#include "options/options.h"
#include "report/digest.h"

struct summary {
    struct digest *digest;
    struct document *document;
    const struct options *options;
    struct progress *progress;
    bool ascii;
    const struct result *result; /* of the query itself */
    struct texts next; /* commands worth running, as each section finds them */
};

/* What a full screen does without, from the last to go to the first. */
enum { SPARE_THIRD_COMMAND = 1, SPARE_THIRD_ROW, SPARE_FOURTH_ROW, SPARE_LATER_COMMAND };

/* Of the result's tree. */
void summary_add_processes(struct summary *summary);
void summary_add_hot_path(struct summary *summary);
void summary_add_hottest(struct summary *summary);

/* These may each cost a pass over the events. */
bool summary_add_waits(struct summary *summary, struct error *error);
bool summary_add_exceptions(struct summary *summary, struct error *error);
bool summary_add_runtime(struct summary *summary, struct error *error);

/* The query's choice of process, thread and time, without what concerns one source's frames. */
struct options summary_scope(const struct summary *summary);
/*
 * Suggests `stackdive COMMAND FILE WORD...`, with the query's own filters, or only its scope if
 * the words begin with --source. `words` ends in NULL.
 */
void summary_suggest(struct summary *summary, const char *command, const char *const *words);
/* The same, ahead of all others. */
void summary_suggest_first(struct summary *summary, const char *command, const char *const *words);
/* The frame's name in the query's style, in the digest's arena. Text shortens a very long one. */
const char *summary_name(struct summary *summary, const struct frame *frame);
/* A target for the viewer, with one option on top of the query, unless `option` is NULL. */
struct digest_target summary_target(struct summary *summary, const char *view, const char *frame,
                                    const char *option, const char *value);

#endif
