/*
 * Joins the streams of several sessions of one process, and gives any recent stretch of them as one
 * nettrace. Each stream numbers its metadata and stacks in its own way, so all rows are written
 * anew.
 *
 * Events are kept in slices, which hold the stacks that they use and can be dropped one by one.
 * What names the code is kept apart, as the latest rundown and the loads since, and ends each
 * nettrace.
 */
#ifndef STACKDIVE_FORMATS_NETTRACE_SPLICE_H
#define STACKDIVE_FORMATS_NETTRACE_SPLICE_H

#include "base/buffer.h"
#include "base/error.h"
#include "os/file.h"

struct splice;
/* What is known of one session's stream. */
struct strand;

struct splice *splice_new(void);
void splice_free(struct splice *splice);

/* The first strand that delivers its header gives the splice its clock. */
struct strand *strand_new(void);
/* The caller appends the stream here. */
struct buffer *strand_input(struct strand *strand);
/* Returns how much time its samples have covered. */
double strand_sampled_ms(const struct strand *strand);
/* Accepts NULL. */
void strand_free(struct strand *strand);

/*
 * Takes the whole blocks that have arrived, and returns false if they are malformed. A Burst event
 * of our own tells which time the samples among them cover.
 */
bool splice_take(struct splice *splice, struct strand *strand);

/* The names that are taken between these two replace all others, if the rundown was whole. */
void splice_begin_rundown(struct splice *splice);
void splice_end_rundown(struct splice *splice, bool is_whole);
/* Whether a stack holds code that another rundown may name, or many names may be out of date. */
bool splice_wants_rundown(struct splice *splice);
/* Whether that concerns a hundredth of the stacks since the last rundown, or more. */
bool splice_needs_rundown(struct splice *splice);
size_t splice_size_of_names(const struct splice *splice);

/* Ends the present slice, and drops the oldest ones until the rest keep both limits. */
void splice_trim(struct splice *splice, double most_ms, size_t most_bytes);

struct splice_extent {
    double ms; /* from the first event that was written to the last */
    bool is_all; /* no slice was left out, or has ever been dropped */
    bool is_shortened; /* it is less than was asked for, since its events take so many bytes */
};

/*
 * Appends a nettrace of the last `ms` to an empty file. It has only the last `most_bytes` of their
 * events, unless it takes more to reach a sample. It fails before any header has come.
 */
bool splice_write(struct splice *splice, double ms, size_t most_bytes, struct file *file,
                  struct splice_extent *extent, struct error *error);

#endif
