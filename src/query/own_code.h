/*
 * The user's code in a stack, for the tables and findings that name one method as the cause. It is
 * what --mine names; without that, named code outside the framework and the well-known packages of
 * data/builtin/tidy.ini. To spell such a frame in a sentence, see name_add_as_written().
 */
#ifndef STACKDIVE_QUERY_OWN_CODE_H
#define STACKDIVE_QUERY_OWN_CODE_H

#include "query/naming/naming.h"

struct own_code;

/*
 * Borrows `frames`, which may grow, and `naming`, which may be NULL: then native frames have no
 * names, and so are nobody's. Returns NULL if a pattern of --mine is wrong.
 */
struct own_code *own_code_new(const struct frames *frames, struct naming *naming,
                              const struct query *query, struct error *error);
void own_code_free(struct own_code *own);

/* Returns whether the frame is the user's. One that ran on a wait's waker never is. */
bool own_code_has(struct own_code *own, uint32_t frame);

/*
 * Returns the innermost frame of `stack` that is the user's, or failing that one of a well-known
 * package; NONE if it has neither. Answers are remembered for the last `stacks` that was given, so
 * asking for all of its stacks takes time in proportion to their number.
 */
uint32_t own_code_frame(struct own_code *own, const struct stacks *stacks, uint32_t stack);
/* Returns the part of `stack` that ends in that frame, or NONE. */
uint32_t own_code_stack(struct own_code *own, const struct stacks *stacks, uint32_t stack);

#endif
