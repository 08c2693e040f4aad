/* DebugTools' export: a call trace as XML, most often inside gzip. */
#ifndef STACKDIVE_FORMATS_DEBUGTOOLS_DEBUGTOOLS_H
#define STACKDIVE_FORMATS_DEBUGTOOLS_DEBUGTOOLS_H

#include "formats/format.h"

/*
 * Reads UTF-8 `text` into trace->calls, which is whole and in pre-order whenever the stream is
 * asked for more. After damage it keeps what it can, warns and is true, unless nothing is left.
 */
bool debugtools_parse(struct stream *text, const char *label, struct trace *trace,
                      struct progress *progress, struct error *error);
bool debugtools_write(const struct write_request *request, struct error *error);

#endif
