/* The lines of managed frames, from their IL offsets and the PDBs of their assemblies. */
#ifndef STACKDIVE_QUERY_NAMING_MANAGED_LINES_H
#define STACKDIVE_QUERY_NAMING_MANAGED_LINES_H

#include "query/query.h"

/* All of these take a document that keeps lines, and whose symbols have their path. */

static inline bool frame_is_in_assembly(const struct frame *frame)
{
    return frame->kind == FRAME_CODE && frame->image != 0;
}

/*
 * Looks for the PDBs that the frames with a weight need, as naming_new() does for native ones. It
 * warns of a PDB that does not serve, but not of one that is absent. False only when cancelled.
 */
bool managed_lines_search(struct document *document, const double *weights,
                          struct warnings *warnings, struct progress *progress,
                          struct error *error);

/*
 * Returns a frame that is in an assembly with its file and line. One without a line is returned as
 * it is, for managed_lines_explain().
 */
struct frame managed_lines_locate(struct document *document, struct frame frame);

/* Does the same for the first statement of the frame's method, if its PDB has been found. */
struct frame managed_lines_locate_start(struct document *document, struct frame frame);

/* Returns why a frame that is in an assembly has no line, and what to do about it. */
const char *managed_lines_explain(struct document *document, const struct query *query,
                                  const struct frame *frame, struct arena *arena);

#endif
