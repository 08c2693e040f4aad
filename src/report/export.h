/* What `export` decides before it opens a file. */
#ifndef STACKDIVE_REPORT_EXPORT_H
#define STACKDIVE_REPORT_EXPORT_H

#include "report/report.h"

/* The format that --to names, or else the one that the output's extension suggests. */
const struct format *export_format(const struct options *options, struct error *error);
/* Whether the export will hold source lines, so that the input is best opened with them. */
bool export_has_lines(const struct options *options, const struct format *format);
/* A name in `folder` that is not yet taken, made from that of the input. */
const char *export_path_in(struct arena *arena, const char *folder, const char *input,
                           const struct format *format, bool raw);

#endif
