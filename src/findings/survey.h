/* What a list of traces says about each of them. */
#ifndef STACKDIVE_FINDINGS_SURVEY_H
#define STACKDIVE_FINDINGS_SURVEY_H

#include "findings/findings.h"

/* Its texts are in the arena of its findings. */
struct survey {
    const char *failure; /* why the file cannot be read; then all else is zero */
    const char *damage; /* the gravest warning that a part of it is missing; or NULL */
    const char *format;
    double duration_ms; /* 0 when the format has no times */
    const char *process; /* the name of the one that the findings are about; or NULL */
    struct findings findings;
};

/*
 * Opens the file, fills the zeroed `survey` and closes the file. Free the survey either way. It
 * fails only when it is cancelled or the query is at fault.
 */
bool survey_trace(const char *path, const struct query *query, struct survey *survey,
                  struct progress *progress, struct error *error);
/* Returns the most important finding, or NULL. */
const struct finding *survey_finding(const struct survey *survey);
/* Returns one word for it all: "unreadable", "incomplete", the finding's kind, or NULL. */
const char *survey_verdict(const struct survey *survey);
/* Appends the sentences that go with that word. */
void survey_describe(const struct survey *survey, struct buffer *out);
void survey_free(struct survey *survey);

#endif
