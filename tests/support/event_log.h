/* Opens an ETL or nettrace file and writes its events down as text, for tests of the readers. */
#ifndef STACKDIVE_TESTS_SUPPORT_EVENT_LOG_H
#define STACKDIVE_TESTS_SUPPORT_EVENT_LOG_H

#include "formats/format.h"

struct opened_events {
    struct input *input;
    struct trace trace;
    struct event_stream *stream; /* NULL when the file was refused */
    struct error error;
};

void open_event_bytes(struct opened_events *opened, struct bytes content);
void open_event_path(struct opened_events *opened, const char *path);
void close_events(struct opened_events *opened);

enum logged_part {
    LOG_TIME = 1, /* 1.5 */
    LOG_PLACE = 2, /* pid/tid@cpu */
    LOG_PROVIDER = 4,
    LOG_NAME = 8,
    LOG_FIELDS = 16,
    LOG_JSON = 32,
    LOG_STACK = 64, /* <leaf,caller>, in hex */
    LOG_HEADER_TOO = 128, /* the first record of an ETL file is otherwise left out */
    LOG_ALL = LOG_TIME | LOG_PLACE | LOG_PROVIDER | LOG_NAME | LOG_JSON | LOG_STACK,
};

/* What these return is in the test's arena. A line for each event of one pass. */
const char *log_of_pass(struct opened_events *opened, unsigned parts);
const char *log_from(struct opened_events *opened, uint64_t first, size_t count, unsigned parts);
/* The second pass over a built file, which must open without a warning, and which this frees. */
const char *log_of_file(struct buffer file, unsigned parts);
/* The warnings so far, a line each. */
const char *warnings_of(const struct opened_events *opened);
bool is_damaged(const struct opened_events *opened);
size_t count_lines(const char *text);

/* Checks that a pass resumed anywhere gives what a whole pass gives there. */
void assert_resumes_anywhere(struct opened_events *opened);
/* Checks that two passes over randomly damaged copies count alike. Frees the file. */
void assert_passes_agree_after_damage(struct buffer file);

#endif
