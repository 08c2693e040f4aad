/* Keeps a trace's text from being taken for anything else by whatever reads a report. */
#ifndef STACKDIVE_REPORT_MARKUP_H
#define STACKDIVE_REPORT_MARKUP_H

#include "base/buffer.h"

/* A quoted field where needed, which no spreadsheet takes for a formula. */
void csv_add_text(struct buffer *out, const char *text);
/* One line that renders as `text` itself, in a table cell too. */
void markdown_add_text(struct buffer *out, const char *text);

#endif
