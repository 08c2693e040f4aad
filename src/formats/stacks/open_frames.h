/*
 * The frames that a thread has entered and not yet left, for formats that log both. Real files
 * leave frames out of order, so any open frame can be closed, in constant time. A zeroed struct has
 * none open.
 */
#ifndef STACKDIVE_FORMATS_STACKS_OPEN_FRAMES_H
#define STACKDIVE_FORMATS_STACKS_OPEN_FRAMES_H

#include "model/stacks.h"

struct open_frame {
    uint32_t frame;
    bool is_closed; /* but frames that were entered after it are still open */
    uint32_t outer_twin; /* the next open entry of the same frame, or NONE */
    uint32_t stack; /* up to here; valid below `settled` */
    size_t tag;
};

struct open_frames {
    ARRAY(struct open_frame) list; /* outermost first; the last one is not closed */
    struct map innermost; /* by frame: an index in `list` */
    size_t settled;
    uint64_t visits; /* by open_frames_stack(), which disorder can make costly */
};

/* `tag` is the caller's own. */
void open_frames_enter(struct open_frames *open, uint32_t frame, size_t tag);
/* Closes the innermost entry of `frame`, or of all if that is NONE. False when there is none. */
bool open_frames_leave(struct open_frames *open, uint32_t frame, size_t *tag);
/* The open frames as a stack. `stacks` must be the same on every call. */
uint32_t open_frames_stack(struct open_frames *open, struct stacks *stacks);
/* Leaves the struct zeroed. */
void open_frames_free(struct open_frames *open);

#endif
