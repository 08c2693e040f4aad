/* The lines of `perf script` text: an event's header, then its frames from the leaf up. */
#ifndef STACKDIVE_FORMATS_PERF_LINES_H
#define STACKDIVE_FORMATS_PERF_LINES_H

#include "base/bytes.h"

/* COMMAND [PID/]TID [[CPU]] [SECONDS:] [PERIOD] [EVENT:] REST, with ids and either a time or an
 * event, or else with both of those. */
struct perf_header {
    struct bytes command, event, rest;
    struct bytes record; /* "PERF_RECORD_..." when the line is no sample; else empty */
    int64_t pid, tid; /* the same when only one is printed; -1 when neither is */
    bool has_both_ids, has_time;
    int64_t time_ns;
    double period; /* NAN when it is not printed */
};

/* ADDRESS SYMBOL[+OFFSET] [(FILE)]. What is missing is empty. */
struct perf_frame {
    struct bytes address, symbol, file;
    bool has_address; /* it is in hex */
};

/* What --show-task-events prints when a thread starts or is named. */
struct perf_naming {
    int64_t pid, tid;
    struct bytes name;
    bool is_exec, is_renaming; /* neither, for a new thread */
};

bool perf_parse_header(struct bytes line, struct perf_header *header);
/* The same for text without times and events. It also takes "word 12", so it proves little. */
bool perf_parse_bare_header(struct bytes line, struct perf_header *header);
struct perf_frame perf_parse_frame(struct bytes line);
/* The one frame that a sample recorded without -g has on the same line, if it is surely one. */
struct perf_frame perf_parse_header_frame(const struct perf_header *header);
/* Parses what -F +srcline prints under a frame. Returns the line, or 0 if perf did not know it. */
uint32_t perf_parse_source_line(struct bytes line, struct bytes *file);
/* Whether the text is a frame even where no indent says so. */
bool perf_is_surely_frame(struct perf_frame frame);
/* False when the header's record is of another kind. */
bool perf_parse_naming(const struct perf_header *header, struct perf_naming *naming);
/* How many events the header's record says were lost; 0 for a record of another kind. */
uint64_t perf_parse_lost(const struct perf_header *header);

#endif
