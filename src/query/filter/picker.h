/* --process or --thread: picks by id, or by a pattern on the name. */
#ifndef STACKDIVE_QUERY_FILTER_PICKER_H
#define STACKDIVE_QUERY_FILTER_PICKER_H

#include "base/intern.h"
#include "model/trace.h"
#include "pattern/patterns.h"

enum picker_kind { PICK_PROCESS, PICK_THREAD };

/* A zeroed picker picks everything. */
struct picker {
    enum picker_kind kind;
    struct patterns patterns;
    ARRAY(struct picker_choice) choices; /* one for each pattern */
    struct intern offered; /* the labels of all that it was asked about */
    ARRAY(struct picker_answer) answers; /* by label */
    struct map last_labels; /* by id: the label under which it was last asked about */
    struct buffer label;
};

/*
 * Returns true for all when nothing was chosen. `id` is -1 and `name` NULL or "" when unknown. The
 * name must not change or move while the picker is in use, which holds for a trace's text.
 */
bool picker_picks(struct picker *picker, int64_t id, const char *name);
/* Returns whether some choice has picked nothing so far. */
bool picker_has_miss(const struct picker *picker);
/*
 * Adds to the weight of a process or thread that was offered. A warning lists the heaviest first.
 */
void picker_weigh(struct picker *picker, int64_t id, const char *name, double weight);
/*
 * For the end of --follow: offers it all that the trace has, and warns of those that it would have
 * picked, had their names come sooner.
 */
void picker_review(struct picker *picker, const struct trace *trace, struct warnings *warnings);

static inline bool picker_given(const struct picker *picker)
{
    return patterns_given(&picker->patterns);
}

/* This picks by --process and --thread together. */
struct owner_picker {
    struct picker processes, threads;
};

/* Free the picker either way. */
bool owner_picker_init(struct owner_picker *picker, struct texts processes, struct texts threads,
                       struct error *error);
bool owner_picker_picks(struct owner_picker *picker, int64_t pid, const char *process_name,
                        int64_t tid, const char *thread_name);
/* Fails if a pattern hit a limit. Warns of each choice that picked nothing, with what there is. */
bool owner_picker_finish(const struct owner_picker *picker, struct warnings *warnings,
                         struct error *error);
void owner_picker_free(struct owner_picker *picker);
/*
 * Offers every process and thread of the trace, so that choosing one that has no rows is no
 * mistake.
 */
void owner_picker_offer_all(struct owner_picker *picker, const struct trace *trace);

#endif
