/* The sections that `info` and `summary` share. */
#ifndef STACKDIVE_REPORT_FACTS_H
#define STACKDIVE_REPORT_FACTS_H

#include "options/options.h"
#include "report/digest.h"

/* Opens the digest's JSON object, and says what kind of file it is. */
void facts_add_file(struct digest *digest, const struct document *document);
/*
 * What is lost, broken or unnamed in the part of `source` that the query selects. With `causes`,
 * each with its cause and cure. `source` may be NULL.
 */
bool facts_add_trust(struct digest *digest, struct document *document,
                     const struct options *options, const struct source *source, bool causes,
                     struct progress *progress, struct error *error);

#endif
