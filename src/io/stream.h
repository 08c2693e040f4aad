/* Sequential bytes, borrowed a chunk at a time, from a file, memory or another stream. */
#ifndef STACKDIVE_IO_STREAM_H
#define STACKDIVE_IO_STREAM_H

#include "base/buffer.h"
#include "base/progress.h"
#include "os/file.h"

struct stream;

/* What a kind of stream implements. */
struct stream_source {
    /* Returns the bytes stored; 0 at the end. An early end also sets `damage`. */
    size_t (*read)(void *state, uint8_t *into, size_t size, struct error *damage);
    /* How much of the underlying file is consumed, for progress. */
    uint64_t (*consumed)(const void *state);
    void (*close)(void *state);
    /* Lets `read` go on in a file that has grown, and returns the new total. May be NULL. */
    uint64_t (*resume)(void *state);
};

/* `total` is the figure that `consumed` ends at. */
struct stream *stream_new(const struct stream_source *source, void *state, uint64_t total);
struct stream *stream_of_file(struct file *file); /* shares the file */
struct stream *stream_of_bytes(struct bytes bytes); /* borrows the bytes */

/* The next chunk, valid until the next call on this stream. Empty at the end. */
struct bytes stream_next(struct stream *stream);
/* The next `size` bytes (at most STREAM_CHUNK), or all that are left, without consuming them. */
struct bytes stream_peek(struct stream *stream, size_t size);
size_t stream_read(struct stream *stream, void *into, size_t size);
/* Appends the rest to `out`; false if that would be more than `limit` bytes. */
bool stream_read_all(struct stream *stream, struct buffer *out, size_t limit);
/* Copies the rest to a temporary file. The stream stays open, so that it can tell of damage. */
struct file *stream_to_file(struct stream *stream, struct progress *progress, struct error *error);

enum { STREAM_CHUNK = 256 * 1024, LINE_LIMIT = 64 * 1024 * 1024 };

/*
 * The next line, without its LF, CRLF or lone CR, valid until the next call; false at the end.
 * A line over LINE_LIMIT ends the stream as damaged. The line in which a damaged stream breaks
 * off is withheld, since its last digits may be missing.
 */
bool stream_line(struct stream *stream, struct bytes *line);

/* Why the stream ended early, such as "the gzip data is truncated at byte 120"; else NULL. */
const char *stream_damage(const struct stream *stream);
/* For a filter: at the end of `stream`, passes on its damage, if any. */
void stream_pass_damage(const struct stream *stream, struct error *damage);
/* Whether the stream has ended only for want of more bytes in its file, and can go on from there.
 */
bool stream_can_resume(const struct stream *stream);
/* Goes on with what file_refresh() has found since, and returns the new total. */
uint64_t stream_resume(struct stream *stream);
/* Bytes handed out so far. */
uint64_t stream_offset(const struct stream *stream);
/* For progress_begin() and progress_update(): counted in the file as stored. */
uint64_t stream_total(const struct stream *stream);
uint64_t stream_consumed(const struct stream *stream);
void stream_close(struct stream *stream);

#endif
