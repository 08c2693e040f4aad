/* DebugTools' export: a call trace as XML, most often inside gzip. */
#ifndef STACKDIVE_FORMATS_DEBUGTOOLS_DEBUGTOOLS_H
#define STACKDIVE_FORMATS_DEBUGTOOLS_DEBUGTOOLS_H

#include "formats/format.h"

/*
 * Reads UTF-8 `text` into trace->calls, which is whole and in pre-order whenever the stream is
 * asked for more. After damage it keeps what it can, warns and is true, unless nothing is left.
 * `has_ended` becomes true as the document closes, for a stream that would wait for more.
 */
bool debugtools_parse(struct stream *text, const char *label, struct trace *trace, bool *has_ended,
                      struct progress *progress, struct error *error);
bool debugtools_write(const struct write_request *request, struct error *error);

/* An export that is still being written. */
struct growing {
    const char *path; /* "-" is standard input */
    /* Called before each wait, and at the end. A false answer stops the reading. */
    bool (*caught_up)(void *context);
    void *context;
    struct progress *progress;
};

/* Waits until there is enough of the file at `path` to tell whether it is an export. */
bool debugtools_await(const char *path, bool *is_export, struct progress *progress,
                      struct error *error);
/* Reads into trace->calls until the document closes, or the reading is stopped or cancelled. */
bool debugtools_follow(const struct growing *growing, struct trace *trace, struct error *error);

#endif
