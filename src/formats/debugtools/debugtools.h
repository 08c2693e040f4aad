/* DebugTools' export: a call trace as XML, most often inside gzip. */
#ifndef STACKDIVE_FORMATS_DEBUGTOOLS_DEBUGTOOLS_H
#define STACKDIVE_FORMATS_DEBUGTOOLS_DEBUGTOOLS_H

#include "formats/format.h"

/* Reads UTF-8 `text` as `read` does in `struct format`. It does not use the request's input. */
bool debugtools_parse(struct stream *text, const struct read_request *request, struct error *error);
bool debugtools_write(const struct write_request *request, struct error *error);

#endif
