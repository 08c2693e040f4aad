/* The table of file formats: how each is recognised, read and written. */
#ifndef STACKDIVE_FORMATS_FORMAT_H
#define STACKDIVE_FORMATS_FORMAT_H

#include "events/event.h"
#include "io/input.h"
#include "model/trace.h"
#include "model/tree.h"

#include <stdio.h>

/* What --weight asks of a format whose samples have periods. */
enum read_weight { READ_WEIGHT_DEFAULT, READ_WEIGHT_SAMPLES, READ_WEIGHT_PERIOD };

struct read_request {
    struct input *input;
    size_t member; /* the one that was recognised */
    const char *label; /* its name for messages */
    size_t failures; /* how many of the best members to pass over, since reading them failed */
    enum read_weight weight;
    /*
     * The file may still be being written. If it then ends too soon, `read` fails with
     * ERROR_TRUNCATED and leaves in the trace what came before, and a stream has not ended.
     */
    bool may_grow;
    /*
     * NULL unless the file is followed. A `read` that ends too soon may then leave its state here.
     * The next goes on from there, with the trace as it was left, or with a copy of its calls.
     */
    void **unfinished;
    struct trace *trace; /* receives the content and the warnings */
    struct progress *progress;
};

/* A small part of a large recording: a share of its profile samples, and the names they need. */
struct excerpt {
    uint64_t bytes; /* about so much is to be read for samples, and a few times as much for names */
    double share; /* of the file, from 0 to 1, whose samples it has */
    bool is_of_end; /* they are the last ones, and not spread over the whole time */
};

struct write_request {
    const struct tree *tree;
    const struct trace *trace; /* for the calls that `tree->call` points at */
    const char *title, *source, *unit;
    bool raw; /* do not compress */
    FILE *out;
    const struct progress *progress; /* may be NULL */
};

/* A writer stops soon after this turns false. Its caller checks for both causes. */
static inline bool write_goes_on(const struct write_request *request)
{
    return !progress_cancelled(request->progress) && !ferror(request->out);
}

/* The most that a probe bids for text that only looks right, as a log might too. */
enum { BID_GUESS = 20 };
/* The bid for a file that takes another program to read, which may be missing. */
enum { BID_NEEDS_TOOL = 15 };

/* A format fills in what it can do and leaves the rest NULL. */
struct format {
    const char *name; /* in `info` and for --to */
    const char *description;
    /* How sure it is that the member is such a file: 0 (no) to 100 (a magic number). */
    int (*probe)(const struct member *member);

    /* A format with a probe has one of the next two. */

    /* Stacks or calls. After damage it keeps what it can and warns; false if nothing is left. */
    bool (*read)(const struct read_request *request, struct error *error);
    /* Events, for the analyses to turn into stacks. The input stays open while the stream is. */
    struct event_stream *(*open_events)(const struct read_request *request, struct error *error);
    /* Takes the same time at any size. Returns NULL if the file is small or unfit for one. */
    struct event_stream *(*open_excerpt)(const struct read_request *request,
                                         struct excerpt *excerpt);
    void (*abandon)(void *unfinished); /* releases the state of a `read` that will not go on */
    bool can_grow; /* it can tell a finished file from one that is still being written */
    bool merges_members; /* it reads all of its files in an archive, not only the recognised one */

    bool (*write)(const struct write_request *request, struct error *error);
    const char *extension; /* such as ".svg"; a format that writes must have one */
    bool writes_binary; /* unless raw */
    bool writes_times; /* wants the tree's `times` */
    bool writes_lines; /* can tell the lines of a function apart */
};

/* NULL past the end of the table. */
const struct format *format_at(size_t index);
/* NULL when there is no such format. */
const struct format *format_named(const char *name);
/*
 * The best bid over all members of the request's input. Fills in the request's member and label,
 * and warns of other traces in the same archive.
 */
const struct format *format_recognise(struct read_request *request, struct error *error);
/* Returns the file's format if that has excerpts, or else NULL. It unpacks nothing. */
const struct format *format_with_excerpts(const struct file *file);
/*
 * Checks that the input can be followed as it grows. Fails with ERROR_TRUNCATED if more bytes could
 * make it such a file.
 */
bool format_check_growing(const struct input *input, struct error *error);

#endif
