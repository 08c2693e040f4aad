/*
 * What the readers of files that are already stacks have in common. Such a reader adds a source to
 * the request's trace, pushes stacks and samples onto it, and returns saved_finish().
 * perfview/read_json.c is the shortest example.
 */
#ifndef STACKDIVE_FORMATS_STACKS_SAVED_H
#define STACKDIVE_FORMATS_STACKS_SAVED_H

#include "formats/format.h"
#include "io/json.h"

/* Frames by the name that a file gives them, so that each name is taken apart once. */
struct frame_names {
    struct intern names;
    ARRAY(uint32_t) frames; /* by id in `names` */
    bool have_directories; /* as for frames_add_name() */
};

uint32_t frame_names_get(struct frame_names *names, struct trace *trace, struct bytes name);
void frame_names_free(struct frame_names *names);

/* The stack of `frames` under `caller`. */
uint32_t stack_of_leaf_first(struct stacks *stacks, uint32_t caller, const uint32_t *frames,
                             size_t count);
/* False unless `number` is whole, and small enough to be exact. */
bool id_of_number(double number, int64_t *id);

/* The records that a reader stepped over. A zeroed struct has none. */
struct skipped {
    uint64_t count;
    struct error first; /* "line 12: cause" */
};

/* Counts one; only the first one's text is kept. */
PRINTF_LIKE(2, 3) void skipped_add(struct skipped *skipped, const char *format, ...);

struct line_reader {
    void *context;
    void (*read)(void *context, struct bytes line, uint64_t number, struct skipped *skipped);
    /*
     * May be NULL. Called in place of `read` for a line with NUL bytes, which are what a crash or a
     * full disk leaves of lost text. Neither the start nor the end of such a line is a whole line.
     */
    void (*lose)(void *context);
    bool is_converted; /* the user has no such text, so why it ended early has no line number */
};

/* Reads and counts the lines, and closes `text`. Sets `stopped` if they end early. */
uint64_t saved_read_lines(const struct read_request *request, struct stream *text,
                          struct line_reader reader, struct skipped *skipped,
                          struct error *stopped);

/* A long loop may then just stop, since saved_finish() fails. */
static inline bool saved_is_cancelled(const struct read_request *request)
{
    return progress_cancelled(request->progress);
}

/* Moves the source at `index` to the front of the trace's sources. */
void saved_make_default(struct trace *trace, size_t index);

/*
 * Ends a read. Completes the trace's processes, threads, duration and counts from its samples, and
 * warns of what was `skipped` and of why the reader `stopped` early (ERROR_NONE if it did not).
 * Fails when it was cancelled or there are no samples. A first source without weight gives way to
 * the fullest, and the default gets a note when the others hold much of the file.
 */
bool saved_finish(const struct read_request *request, const struct skipped *skipped,
                  const struct error *stopped, struct error *error);
/* The same for a file of `sample_count` samples, each of which may be in several sources. */
bool saved_finish_shared(const struct read_request *request, size_t sample_count,
                         const struct skipped *skipped, const struct error *stopped,
                         struct error *error);

/* The units that files name, as ours. Every time is kept in ms, and every size in bytes. */
struct unit {
    const char *name;
    double multiplier, divisor; /* apart, since a thousandth is not exact */
};

/* For a file's name of a unit, which the result may borrow. */
struct unit unit_named(const char *name);

static inline double unit_convert(struct unit unit, double value)
{
    return value * unit.multiplier / unit.divisor;
}

/* The rest serves the formats that are JSON. */

#define PLACE_BIT(place) (UINT64_C(1) << (place))

/* For a probe: the PLACE_BIT of each place at which the member's head has a value. */
uint64_t saved_json_places(const struct member *member, const struct json_handler *handler);

/* Reads the member's text. Sets `stopped` if it ends early. */
void saved_read_json(const struct read_request *request, const struct json_handler *handler,
                     void *context, struct error *stopped);

/* True once for each value: false for the end of an object or array. */
bool starts_value(const struct json_item *item);
/* Whether a value starts that is not of the kind that belongs at its place. */
bool starts_other_than(const struct json_item *item, enum json_kind wanted);
/* The item's number; NAN when it has none. */
double number_or_nan(const struct json_item *item);
/* Replaces the content of `text` with the item's. */
void keep_text(struct buffer *text, const struct json_item *item);

#endif
