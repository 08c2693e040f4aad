/* Prints the rows of a table as its file grows, each of them once. */
#ifndef STACKDIVE_REPORT_FOLLOW_H
#define STACKDIVE_REPORT_FOLLOW_H

#include "report/report.h"

/*
 * Goes on until the file ends or the printer is full, or else fails with ERROR_CANCELLED. `*table`
 * was built without a document, and is left as it was last built. The caller closes the run's
 * document, which is opened here.
 */
bool follow_table(struct report_run *run, const char *path, struct table **table,
                  struct error *error);

#endif
