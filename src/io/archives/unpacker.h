/* Zip, 7z, tar and cabinet archives, and xz, zstd and bzip2 files, through libarchive. */
#ifndef STACKDIVE_IO_ARCHIVES_UNPACKER_H
#define STACKDIVE_IO_ARCHIVES_UNPACKER_H

#include "io/stream.h"

struct unpacker;

/* Whether bytes that start with `head` are for an unpacker. */
bool is_archive(struct bytes head);

/* Shares `file`. Trouble shows in unpacker_next(). */
struct unpacker *unpacker_open(struct file *file);
/*
 * Moves to the next regular file and gives its name, which is "" for a merely compressed one and
 * lasts until the next call. NULL at the end, with `damage` set if it came early.
 */
const char *unpacker_next(struct unpacker *unpacker, struct error *damage);
/* The current file's bytes. With `take_over`, closing the stream closes the unpacker. */
struct stream *unpacker_stream(struct unpacker *unpacker, bool take_over);
void unpacker_close(struct unpacker *unpacker);

#endif
