/*
 * Tells, without reading them, whether lines are worth a second reading of a file. It serves the
 * answers that only add a line to something else: exceptions, details and findings.
 */
#ifndef STACKDIVE_QUERY_LINES_PROSPECT_H
#define STACKDIVE_QUERY_LINES_PROSPECT_H

#include "query/query.h"

/*
 * Sets `*are_likely` if the file has ended, and the user's code may have lines in it. In a
 * recording that takes a PDB, which this looks for.
 */
bool lines_are_likely(struct document *document, const struct query *query, bool *are_likely,
                      struct progress *progress, struct error *error);

/* Returns whether they have been read, or the file is small enough to read again in a moment. */
bool lines_are_quick(const struct document *document);

#endif
