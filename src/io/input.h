/*
 * A path or standard input as a list of members, whatever it was packed in.
 * A plain or merely compressed file has one member; an archive has one per file.
 */
#ifndef STACKDIVE_IO_INPUT_H
#define STACKDIVE_IO_INPUT_H

#include "base/progress.h"
#include "io/stream.h"

enum { INPUT_HEAD_SIZE = 16 * 1024 };

struct member {
    const char *name; /* inside the archive; "" when there is no archive */
    const char *label; /* for messages: "trace.zip: trace.etl", or only the path */
    struct bytes head; /* the first INPUT_HEAD_SIZE bytes, unpacked */
    struct bytes text_head; /* the same through stream_as_text() */
};

struct input;

/* "-" is standard input. A folder, an empty file and an empty archive are errors. */
struct input *input_open(const char *path, struct progress *progress, struct error *error);
/* Takes over the file that was opened at `path`. As it grows, so does its only member. */
struct input *input_of_file(struct file *file, const char *path, struct progress *progress,
                            struct error *error);
/* Takes over a file that has no place on disk. Messages call it `name`. */
struct input *input_of_unnamed_file(struct file *file, const char *name, struct error *error);
struct input *input_of_bytes(const char *name, struct bytes bytes, struct error *error);
void input_close(struct input *input);

/* For messages: the path, or "standard input". */
const char *input_name(const struct input *input);
/* NULL when the input has no place on disk. */
const char *input_path(const struct input *input);
/* Why the list of members may be incomplete; else NULL. */
const char *input_damage(const struct input *input);
/* Whether the file is compressed or an archive. */
bool input_is_packed(const struct input *input);
size_t input_member_count(const struct input *input);
const struct member *input_member(const struct input *input, size_t index);

/* A member from its start; the caller closes the stream. Trouble shows in stream_damage(). */
struct stream *input_stream(struct input *input, size_t index);
struct stream *input_text(struct input *input, size_t index);

/*
 * A member for positioned reads; the caller closes the file. A packed one is unpacked into a
 * temporary file on each call. If that ends early, the file has what came before, with a warning.
 */
struct file *input_file(struct input *input, size_t index, struct warnings *warnings,
                        struct progress *progress, struct error *error);

/* The text of a small file of settings or definitions, perhaps compressed, as UTF-8. */
bool read_text_file(const char *path, struct buffer *text, struct error *error);

#endif
