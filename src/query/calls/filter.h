/*
 * A query's filters, compiled for a call trace: what can be told of a call from itself and its
 * callers. Patterns run once for each method.
 */
#ifndef STACKDIVE_QUERY_CALLS_FILTER_H
#define STACKDIVE_QUERY_CALLS_FILTER_H

#include "query/calls/value_filter.h"
#include "query/filter/frame_filter.h"
#include "query/filter/picker.h"

/* What is known of a call. The first three are set here, the others by call_select(). */
enum call_mark {
    MARK_IN_SCOPE = 1, /* it counts: it is in the chosen threads, times and stacks */
    MARK_UNDER_CALLER = 2, /* --called-from holds for it, or for a thread's top calls */
    MARK_MATCH = 4, /* it is in scope and passes every filter but --sequence */
    MARK_TARGET = 8, /* a match that --unique and --sequence keep */
    MARK_DRAWN = 16,
    MARK_SPARE = 32, /* this bit and the next are for any one step's own use */
    MARK_SPARE_TOO = 64,
};

struct call_filter {
    const struct trace *trace;
    const struct query *query;
    struct frame_filter frames;
    struct owner_picker owners;
    struct map process_of_pid;
    struct tidy_rules *tidy; /* NULL unless --my-code needs to know what is framework */
    struct value_filters *values; /* never NULL once it is made */
    bool tests_values, has_any_caller;
    ARRAY(int64_t) sequences; /* sorted */
    ARRAY(uint8_t) masks; /* by frame; what is not the user's own has MASK_FOLDED too */
};

/* Free the filter either way. */
bool call_filter_init(struct call_filter *filter, const struct trace *trace,
                      const struct query *query, struct error *error);
/* Fills in the masks of the methods and threads of `calls`. */
void call_filter_learn(struct call_filter *filter, const struct calls *calls);

void call_filter_mark_scope(struct call_filter *filter, const struct calls *calls, uint8_t *marks);
bool call_filter_mark_matches(struct call_filter *filter, const struct calls *calls, uint8_t *marks,
                              struct progress *progress, struct error *error);
/* Returns whether --sequence names this number, or is not given. */
bool call_filter_has_sequence(const struct call_filter *filter, int64_t sequence);

/* Fails if a pattern hit a limit, and warns of what matched nothing. */
bool call_filter_finish(struct call_filter *filter, struct warnings *warnings, struct error *error);
void call_filter_free(struct call_filter *filter);

/* Returns whether the query folds calls into their callers. */
bool query_folds_calls(const struct query *query);
/* Fails, saying why, if the query has an option that means nothing for a call trace. */
bool call_options_apply(const struct query *query, bool is_from_events, struct error *error);

#endif
