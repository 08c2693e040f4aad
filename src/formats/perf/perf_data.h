/* perf's own binary recordings, which only the perf on the PATH can turn into text. */
#ifndef STACKDIVE_FORMATS_PERF_PERF_DATA_H
#define STACKDIVE_FORMATS_PERF_PERF_DATA_H

#include "formats/format.h"

bool perf_data_is_recording(const struct member *member);
/* The file to open for `path`: `perf record --threads` and `--kcore` write a folder around it. */
const char *perf_data_file_of(struct arena *arena, const char *path);
/* What `perf script` prints for the request's member. If perf fails, the stream is damaged. */
struct stream *perf_data_as_text(const struct read_request *request, struct error *error);

#endif
