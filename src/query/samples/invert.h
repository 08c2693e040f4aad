/* The bottom-up tree. */
#ifndef STACKDIVE_QUERY_SAMPLES_INVERT_H
#define STACKDIVE_QUERY_SAMPLES_INVERT_H

#include "query/samples/shape.h"

/*
 * Reverses every stack. The result can be quadratic in the depth, so past a budget the outermost
 * callers are left off, with a warning. False when cancelled.
 */
bool shape_invert(struct shape *shape, struct weighed *weighed, struct warnings *warnings,
                  struct progress *progress, struct error *error);

#endif
