/*
 * The two stages of a query on samples, which a source can keep from one query to the next: the
 * weights of the selected samples, and the tree before a uniqueness mode. A result shares the nodes
 * of that tree. Of all the sources of a document, only the last one asked for has a memo.
 */
#ifndef STACKDIVE_QUERY_SAMPLES_MEMO_H
#define STACKDIVE_QUERY_SAMPLES_MEMO_H

#include "query/samples/selection.h"

/* A zeroed memo has neither stage. */
struct query_memo {
    /* These say what it was made from. */
    char *samples_key, *tree_key;
    uint64_t generation, symbols_revision;
    uint32_t frame_count;
    bool is_arranged, lists_times;

    bool has_samples;
    struct selection selection;
    struct weighed weighed;
    struct result selected; /* only the span and the warnings */

    uint32_t *node_of; /* by slot; NULL until the tree is whole */
    struct result shaped; /* only the tree, the totals and the warnings */
};

/* Returns the source's memo, with each stage either fit for these keys or zeroed. */
struct query_memo *memo_find(struct document *document, struct source *source,
                             const struct stage_keys *keys, bool lists_times);
/* Clears the memos of the document's sources but `kept`, which may be NULL. */
void memo_drop_others(struct document *document, const struct source *kept);
void memo_clear(struct query_memo *memo);

#endif
