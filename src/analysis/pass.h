/*
 * One pass over the events, which feeds any set of jobs. The first pass to see an event also learns
 * from it of processes, threads and code.
 */
#ifndef STACKDIVE_ANALYSIS_PASS_H
#define STACKDIVE_ANALYSIS_PASS_H

#include "analysis/collector.h"

enum { MOST_JOBS = 24 };

struct pass {
    struct recording *recording;
    struct job *jobs[MOST_JOBS]; /* NULL once dropped */
    size_t job_count;
    uint64_t kinds, decoded_kinds; /* that any job takes; that are decoded for anybody */
    ARRAY(uint32_t) takers; /* by event type: a bit for each job whose `takes_type` accepts it */
    bool is_learning;
    ARRAY(struct routine) routines; /* by event type */
    struct profiler *profiler; /* the caller's, or NULL */

    struct raw_stacks raw_stacks;
    struct notes notes;

    /* Where stacks come late, notes are held until the joiner releases their events. */
    struct joiner *joiner;
    struct notes held;
    size_t released; /* how many at the start of `held` have moved on to `notes` */
};

struct pass *pass_new(struct recording *recording, bool is_learning);
/* `choice` is NULL but for a source of chosen events, and is borrowed. NULL after a usage error. */
struct job *pass_add_job(struct pass *pass, const struct analysis *analysis,
                         const struct event_source *choice, struct error *error);
void pass_drop_job(struct pass *pass, struct job *job);
/* Whether the recording, which has been read before, has an event that some job takes. */
bool pass_has_work(const struct pass *pass);

/* The pass as an event sink. */
bool pass_take(void *pass, const struct event *event);
/* Stops waiting for the stacks of the events so far. */
void pass_release(struct pass *pass);
/* Delivers all events to pass_take(), and releases them. */
bool pass_scan(struct pass *pass, struct progress *progress, struct error *error);
/* Hands the released notes to their jobs, and forgets them. A pass replays once. */
bool pass_replay(struct pass *pass, struct progress *progress, struct error *error);
/*
 * The job's finished source, which the caller then owns, as it does a collector's state once the
 * pass is freed. NULL after an error.
 */
struct source *pass_finish_job(struct job *job, struct error *error);
void pass_free(struct pass *pass);

#endif
