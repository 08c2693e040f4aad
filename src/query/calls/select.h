/* Which calls of a whole trace a query is about. Every step is one pass over a byte per call. */
#ifndef STACKDIVE_QUERY_CALLS_SELECT_H
#define STACKDIVE_QUERY_CALLS_SELECT_H

#include "query/calls/value_filter.h"
#include "query/filter/frame_filter.h"
#include "query/filter/picker.h"

/* What is known of a call. */
enum call_mark {
    MARK_IN_SCOPE = 1, /* it counts: it is in the chosen threads, times and stacks */
    MARK_UNDER_CALLER = 2, /* --called-from holds for it, or for a thread's top calls */
    MARK_MATCH = 4, /* it is in scope and passes every filter but --sequence */
    MARK_TARGET = 8, /* a match that --unique and --sequence keep */
    MARK_DRAWN = 16,
    MARK_SPARE = 32, /* this bit and the next are for any one step's own use */
    MARK_SPARE_TOO = 64,
};

struct call_selection {
    const struct trace *trace;
    const struct calls *calls;
    const struct query *query;
    uint8_t *marks; /* enum call_mark, by call */
    uint32_t chosen_count; /* calls in the chosen threads and times, before filters on frames */

    /* The rest is the query's filters, compiled. Patterns run once for each method. */
    struct frame_filter frames;
    struct owner_picker owners;
    struct map process_of_pid;
    struct tidy_rules *tidy; /* NULL unless --my-code needs to know what is framework */
    struct value_filters *values; /* never NULL once it is made */
    bool tests_values, has_any_caller;
    ARRAY(int64_t) sequences; /* sorted */
    ARRAY(uint8_t) masks; /* by frame; what is not the user's own has MASK_FOLDED too */
};

/* Returns whether the query folds calls into their callers. */
bool query_folds_calls(const struct query *query);
/* Fails, saying why, if the query has an option that means nothing for a call trace. */
bool call_options_apply(const struct query *query, bool is_from_events, struct error *error);

/*
 * Marks the scope, the matches and the targets. With no filter, every call in scope matches.
 * Free the selection either way.
 */
bool call_select(struct call_selection *selection, const struct trace *trace,
                 const struct query *query, struct warnings *warnings, struct progress *progress,
                 struct error *error);
/* Gives MARK_DRAWN to the matches and the calls that lead to them, and to their threads. */
void call_select_tree(struct call_selection *selection);
/* Gives MARK_DRAWN to the targets alone. Both add callees if --descendants asks. */
void call_select_list(struct call_selection *selection);
/* Returns, for each call, how many calls in scope its subtree has. The caller frees it. */
uint32_t *call_selection_totals(const struct call_selection *selection);
void call_selection_free(struct call_selection *selection);

#endif
