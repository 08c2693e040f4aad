/* The table of file formats: how each is recognised, read and written. */
#ifndef STACKDIVE_FORMATS_FORMAT_H
#define STACKDIVE_FORMATS_FORMAT_H

#include "events/event.h"
#include "io/input.h"
#include "model/trace.h"
#include "model/tree.h"

#include <stdio.h>

struct read_request {
    struct input *input;
    size_t member; /* the one that was recognised */
    const char *label; /* its name for messages */
    bool weigh_by_period; /* --weight period */
    struct trace *trace; /* receives the content and the warnings */
    struct progress *progress;
};

struct write_request {
    const struct tree *tree;
    const struct trace *trace; /* for the calls that `tree->call` points at */
    const char *title, *source, *unit;
    bool raw; /* do not compress */
    FILE *out; /* the caller checks for write errors */
};

/* A format fills in what it can do and leaves the rest NULL. */
struct format {
    const char *name; /* in `info` and for --to */
    const char *description;
    /* How sure it is that the member is such a file: 0 (no) to 100 (a magic number). */
    int (*probe)(const struct member *member);
    /* Stacks or calls. After damage it keeps what it can, warns and is true, unless nothing is
     * left. */
    bool (*read)(const struct read_request *request, struct error *error);
    /* Events, for the analyses to turn into stacks. The stream may use the input until it is
     * closed. */
    struct event_stream *(*open_events)(const struct read_request *request, struct error *error);

    bool (*write)(const struct write_request *request, struct error *error);
    const char *extension; /* of what it writes, such as ".svg" */
    bool writes_binary; /* unless raw */
    bool writes_times; /* wants the tree's `times` */
};

/* NULL past the end of the table. */
const struct format *format_at(size_t index);
/* NULL when there is no such format. */
const struct format *format_named(const char *name);
/* The best bid over all members. */
const struct format *format_recognise(const struct input *input, size_t *member,
                                      struct error *error);

#endif
