/* --process or --thread: picks by id, or by a pattern on the name. */
#ifndef STACKDIVE_QUERY_PICKER_H
#define STACKDIVE_QUERY_PICKER_H

#include "base/intern.h"
#include "pattern/patterns.h"

enum picker_kind { PICK_PROCESS, PICK_THREAD };

/* A zeroed picker picks everything. */
struct picker {
    enum picker_kind kind;
    struct patterns patterns;
    ARRAY(struct picker_choice) choices; /* one for each pattern */
    struct intern offered; /* the labels of all that it was asked about */
    ARRAY(struct picker_answer) answers; /* by label */
    struct buffer label;
};

/* Free the picker either way. */
bool picker_init(struct picker *picker, enum picker_kind kind, struct texts choices,
                 struct error *error);
/* True for all when nothing was chosen. `id` is -1 and `name` NULL or "" when unknown. */
bool picker_picks(struct picker *picker, int64_t id, const char *name);
/* Whether some choice has picked nothing so far. */
bool picker_has_miss(const struct picker *picker);
/* Adds to the weight of one that it was asked about; a warning lists the heaviest first. */
void picker_weigh(struct picker *picker, int64_t id, const char *name, double weight);
/* Fails if a pattern hit a limit. Warns of each choice that picked nothing, with what there is. */
bool picker_finish(const struct picker *picker, struct warnings *warnings, struct error *error);
void picker_free(struct picker *picker);

static inline bool picker_given(const struct picker *picker)
{
    return patterns_given(&picker->patterns);
}

#endif
