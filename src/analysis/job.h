/* An analysis is a row in the table of sources; a job is one run of it, which fills a source. */
#ifndef STACKDIVE_ANALYSIS_JOB_H
#define STACKDIVE_ANALYSIS_JOB_H

#include "analysis/resolver.h"

struct job;

/*
 * It needs a name, a description, a unit, kinds, `take` and `replay`; without `has_data` it is not
 * listed. `struct note` tells how the two phases fit together, and sources/alloc.c is a short
 * example.
 */
struct analysis {
    const char *name, *description;
    const char *unit; /* NULL for the format's unit of a sample */
    uint64_t kinds; /* of the records that it takes; only these are decoded for it */
    /* It also takes the events of the types that this accepts, of any kind. It may be NULL. */
    bool (*takes_type)(const struct event_type *type);
    bool reads_fields; /* by name, so it needs manifests and file names that may come late */
    size_t state_size;

    bool (*has_data)(const struct event_stats *stats);
    /* Why the source is empty. If the first is NULL, the format's advice says it. */
    const char *empty_reason;
    enum advice empty_advice;

    bool (*begin)(struct job *job, struct error *error);
    /* During the pass. */
    void (*take)(struct job *job, const struct record *record);
    /*
     * After it: a look at the notes of all jobs, then each of its own in time order, then the end.
     */
    void (*prepare)(struct job *job, struct notes *notes);
    void (*replay)(struct job *job, const struct note *note);
    bool (*finish)(struct job *job, struct error *error);
    void (*free)(struct job *job);
};

struct job {
    const struct analysis *analysis;
    const struct event_source *choice; /* for a source of chosen events */
    const struct collector *collector; /* NULL for a source */
    uint64_t kinds;
    uint64_t bare_kinds; /* those of them whose member of the union it does not read */
    uint8_t number;
    void *state; /* zeroed at first */

    struct recording *recording;
    struct trace *trace;
    struct source *source;
    struct resolver resolver;
    struct notes *notes;
    struct stacks labels;
    uint32_t draft_paths; /* how many it keeps outside the source; they have the same limit */
    ARRAY(uint32_t) label_frames;
    struct buffer text; /* for any use within one call */
};

/* A new note of the event, valid until the next. At most 255 of one event. */
struct note *job_note(struct job *job, const struct record *record);

/* Returns a text of the record as UTF-8, which it leaves in `job->text`. */
const char *job_text(struct job *job, const struct record *record, struct raw_text text);

/* Labels are chains of frames that are not code, for below a stack. NONE is the empty one. */
/* The format gives the details that follow the marker's fixed words. */
PRINTF_LIKE(4, 5)
uint32_t job_label(struct job *job, uint32_t label, enum marker marker, const char *format, ...);
uint32_t job_label_frame(struct job *job, uint32_t label, const struct frame *frame);
uint32_t job_add_label(struct job *job, uint32_t stack, uint32_t label);

/* A sample on the note's stack, with the label in its `detail` below. */
void job_add_sample(struct job *job, const struct note *note, double weight);

static inline const char *analysis_unit(const struct analysis *analysis,
                                        const struct recording *recording)
{
    return analysis->unit ? analysis->unit : recording->format->sample_unit;
}

#endif
