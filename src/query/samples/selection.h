/* Which samples a query looks at, and how much of each: by time, owner, label and region. */
#ifndef STACKDIVE_QUERY_SAMPLES_SELECTION_H
#define STACKDIVE_QUERY_SAMPLES_SELECTION_H

#include "query/result.h"
#include "query/samples/weighed.h"

struct selection {
    const struct source *source;
    double start_ms, end_ms; /* infinite when not given */
    /* What --process and --thread say of each slot and of each thread; NULL without them. */
    uint8_t *slot_verdicts, *thread_verdicts;
    bool *label_verdicts; /* what --where says of each set of labels, by slot; NULL without it */
    struct region_filter *regions;
    uint32_t *counts; /* of selected samples, by slot; NULL unless their times are to be listed */
};

/* Free the selection either way. */
bool selection_init(struct selection *selection, struct document *document,
                    const struct source *source, const struct query *query,
                    struct warnings *warnings, struct progress *progress, struct error *error);
void selection_free(struct selection *selection);

/* Adds the selected samples to `weighed`, and notes the source's span in `result`. */
bool selection_weigh(struct selection *selection, bool will_list_times, struct weighed *weighed,
                     struct result *result, struct progress *progress, struct error *error);
/* Cuts one of the source's samples down to the part that is selected, if there is one. */
bool selection_part(const struct selection *selection, const struct sample *sample,
                    struct timed_weight *part);
/*
 * Fills tree.times, given each slot's node, which is NONE where its samples were filtered out. It
 * overwrites those nodes.
 */
bool selection_list_times(const struct selection *selection, uint32_t *node_of, struct tree *tree,
                          struct progress *progress, struct error *error);

/* Appends the first few keys, or with `key` the first few of its values, separated by commas. */
void labels_add_examples(struct buffer *out, const struct labels *labels, const char *key);

#endif
