/* The activity ids of an EventSource, which pack a path such as /#4412/1/2/ into a GUID. */
#ifndef STACKDIVE_DECODE_ACTIVITY_PATH_H
#define STACKDIVE_DECODE_ACTIVITY_PATH_H

#include "base/buffer.h"
#include "base/guid.h"

bool activity_is_path(const struct guid *id, int64_t pid);
/* Appends the path, or the GUID itself if it holds none. */
void activity_add_path(struct buffer *out, const struct guid *id, int64_t pid);
/* Whether two paths differ at most in their last number, so that neither is inside the other. */
bool activity_are_siblings(const struct guid *a, const struct guid *b, int64_t pid);

#endif
