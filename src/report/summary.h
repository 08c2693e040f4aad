/* One screen of triage, for the `summary` command and the viewer's Info view. */
#ifndef STACKDIVE_REPORT_SUMMARY_H
#define STACKDIVE_REPORT_SUMMARY_H

#include "options/options.h"
#include "report/digest.h"

/* Fills the zeroed `digest`; free it either way. It borrows nothing, so any thread may read it. */
bool summary_make(struct document *document, const struct options *options, bool ascii,
                  struct digest *digest, struct progress *progress, struct error *error);

/* Returns the options that a finding's evidence adds to: the selection, without other filters. */
struct options options_for_findings(const struct options *options);

#endif
