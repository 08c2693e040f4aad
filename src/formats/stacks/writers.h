/* The `write` of each row whose reader is in another file. */
#ifndef STACKDIVE_FORMATS_STACKS_WRITERS_H
#define STACKDIVE_FORMATS_STACKS_WRITERS_H

#include "formats/format.h"

bool perfview_write(const struct write_request *request, struct error *error);
bool speedscope_write(const struct write_request *request, struct error *error);
bool pprof_write(const struct write_request *request, struct error *error);

#endif
