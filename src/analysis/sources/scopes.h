/*
 * Start-stop activities, such as requests. They nest, and threads take turns to work for them. The
 * time in which nobody works for a top-level one, and no await explains that, is UNKNOWN_ASYNC.
 */
#ifndef STACKDIVE_ANALYSIS_SOURCES_SCOPES_H
#define STACKDIVE_ANALYSIS_SOURCES_SCOPES_H

#include "analysis/job.h"

/* Scopes are numbered from 0; NONE is no activity. */
struct scopes {
    struct job *job;
    ARRAY(struct scope) list;
    ARRAY(struct gap) gaps;
    ARRAY(uint32_t) workers; /* by thread: 1 + the top-level scope that it works for, or 0 */
    ARRAY(uint32_t) outside; /* by process, NONE first: 1 + the stack for no activity, or 0 */
};

/* The note's `detail` is the label of the new scope's frame. */
uint32_t scopes_start(struct scopes *scopes, const struct note *note, uint32_t parent);
void scopes_stop(struct scopes *scopes, uint32_t index, const struct note *note);
uint32_t scopes_parent(const struct scopes *scopes, uint32_t scope);
/* The scope or its nearest ancestor that had not stopped at that time. */
uint32_t scopes_live_at(struct scopes *scopes, uint32_t scope, double time_ms);
/* The same for now. */
uint32_t scopes_live(struct scopes *scopes, uint32_t scope);
/* The frames from the thread's process down to "Threads". */
uint32_t scopes_stack(struct scopes *scopes, uint32_t index, uint32_t thread);

/* From now on the thread works for this live scope. */
void scopes_work_for(struct scopes *scopes, uint32_t scope, uint32_t thread, double time_ms);
void scopes_explain_by_await(struct scopes *scopes, uint32_t scope, double start_ms, double end_ms);
void scopes_free(struct scopes *scopes);

#endif
