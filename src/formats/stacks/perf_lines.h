/* The lines of `perf script` text: an event's header, then its frames from the leaf up. */
#ifndef STACKDIVE_FORMATS_STACKS_PERF_LINES_H
#define STACKDIVE_FORMATS_STACKS_PERF_LINES_H

#include "base/bytes.h"

/* COMMAND [PID/]TID [[CPU]] [SECONDS:] [PERIOD] [EVENT:] REST, with a time or an event. */
struct perf_header {
    struct bytes command, event, rest;
    int64_t pid, tid; /* the same when only one is printed */
    bool has_time;
    int64_t time_ns;
    double period; /* NAN when it is not printed */
};

/* ADDRESS SYMBOL[+OFFSET] [(FILE)]. What is missing is empty. */
struct perf_frame {
    struct bytes address, symbol, file;
    bool has_address; /* it is in hex */
};

bool perf_parse_header(struct bytes line, struct perf_header *header);
struct perf_frame perf_parse_frame(struct bytes line);

struct buffer;
/* Appends PerfView's long name for the frame, "directory/module!symbol". */
void perf_add_frame_name(struct buffer *out, struct perf_frame frame);

#endif
