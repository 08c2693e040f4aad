/*
 * The text of a frame, as one record that never changes or moves. Records lie in a pool that counts
 * its holders, so a tree can share those of its trace, go to another thread and outlast the trace.
 * Only the table that made a pool adds to it. This is for model/frames.c.
 */
#ifndef STACKDIVE_MODEL_FRAME_TEXT_H
#define STACKDIVE_MODEL_FRAME_TEXT_H

#include "model/frames.h"

/* What many frames have in common, such as all the methods of a module. A pool has each once. */
struct frame_origin {
    const char *module, *path, *file, *with_arguments, *stem;
    struct text_pool *pool;
    uint32_t line;
    uint32_t hash; /* of the content, so it is the same in every pool */
};

struct frame_text {
    const struct frame_origin *origin;
    const char *type;
    uint32_t hash; /* of all the content */
    uint32_t method_at; /* in `name`: the method is its end, or else follows its NUL */
    char name[];
};

/* The caller holds the new pool. */
struct text_pool *text_pool_new(void);
void text_pool_hold(struct text_pool *pool);
/* The last holder frees it. Any thread may call this. It accepts NULL. */
void text_pool_release(struct text_pool *pool);

/* Returns the frame's text, repaired to valid UTF-8. The record lasts until the next call. */
const struct frame_text *text_pool_draft(struct text_pool *pool, const struct frame *frame);
/* Returns a lasting copy of the last draft. */
const struct frame_text *text_pool_keep(struct text_pool *pool);

/* The two may lie in different pools. */
bool frame_texts_equal(const struct frame_text *a, const struct frame_text *b);
/* Returns whether all the frame's text is still that of the record which frames_get() gave it. */
bool frame_has_stored_text(const struct frame *frame);

#endif
