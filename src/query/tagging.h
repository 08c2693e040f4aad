/* Stack tags as a grouping of the tree: each stack moves under the levels of its tag. */
#ifndef STACKDIVE_QUERY_TAGGING_H
#define STACKDIVE_QUERY_TAGGING_H

#include "base/error.h"
#include "base/texts.h"
#include "model/frames.h"
#include "model/stacks.h"

struct tagging;

/*
 * Reads the tag files, or the built-in tags when there are none. `stacks` holds ids of `frames`,
 * already named and not yet grouped or folded. Both must outlive the tagging, which adds to them.
 */
struct tagging *tagging_new(struct texts files, struct frames *frames, struct stacks *stacks,
                            struct warnings *warnings, struct error *error);
/*
 * Returns the stack below one FRAME_GROUP frame for each level of its tag, such as "[JIT]", or
 * below "[untagged]". It accepts NONE. Only the first call for a stack does any work.
 */
uint32_t tagging_regroup(struct tagging *tagging, uint32_t stack);
void tagging_free(struct tagging *tagging);

#endif
