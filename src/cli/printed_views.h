/* The viewer's views by name, each with the command that prints it when there is no terminal. */
#ifndef STACKDIVE_CLI_PRINTED_VIEWS_H
#define STACKDIVE_CLI_PRINTED_VIEWS_H

#include "report/report.h"

/* NULL past the end of the table. */
const char *printed_view_at(size_t index);
/* The command for the query's --view. NULL on an error. */
const struct report *printed_view_report(const struct options *options, struct error *error);

#endif
