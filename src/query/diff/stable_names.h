/* Frames under names that are the same in every run of a program, for comparing two traces. */
#ifndef STACKDIVE_QUERY_DIFF_STABLE_NAMES_H
#define STACKDIVE_QUERY_DIFF_STABLE_NAMES_H

#include "model/frames.h"

struct stable_names;

/* The stable frames go into `frames`, which must outlive it. The others are to be compared. */
struct stable_names *stable_names_new(struct frames *frames, const struct frames *before,
                                      const struct frames *after);
/* The stable frame for each frame of `own`, for the caller to free. */
uint32_t *stable_names_translate(struct stable_names *names, const struct frames *own);
void stable_names_free(struct stable_names *names);

#endif
