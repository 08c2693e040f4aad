/*
 * Functions that share a name and lie in different source files. A reader gives such frames their
 * file as `path`. Only where that is needed, the end of the path then joins the name, as in
 * "next (map.js)" or "render (cart/index.js)". A reader that knows where each function starts gives
 * that as `id`, and namesakes in one file are then "run (app.js:12)" or "run (app.js:1:80)".
 */
#ifndef STACKDIVE_MODEL_NAMESAKES_H
#define STACKDIVE_MODEL_NAMESAKES_H

#include "base/buffer.h"
#include "model/frames.h"

/* A tail of this many parts is the whole path, however many it has. */
enum { LONGEST_TAIL = 8 };

struct trace;

/*
 * Returns frame `id` with the source file `path`. A frame that has a module, or is not code, stays
 * as it is.
 */
uint32_t frames_add_in_file(struct frames *frames, uint32_t id, const char *path);
/* Gives the namesakes in the stacks of the trace's sources their longer names. */
void namesakes_tell_apart(struct trace *trace);

/* Returns the `id` for a function that starts there. Both count from 1, and 0 is unknown. */
int64_t source_position(double line, double column);
bool frame_has_source_file(const struct frame *frame);
/* Returns the " (map.js)" at the end of the frame's name; else the empty text at that end. */
const char *frame_file_suffix(const struct frame *frame);
/* Appends the name that the frame has when it takes `parts` parts of its path to tell it apart. */
void frame_add_name_with_file(struct buffer *out, const struct frame *frame, unsigned parts);

#endif
