/* Bare deflate data, with no header or checksum, whose unpacked size is stated beside it. */
#ifndef STACKDIVE_IO_COMPRESSION_DEFLATE_H
#define STACKDIVE_IO_COMPRESSION_DEFLATE_H

#include "base/buffer.h"

/*
 * Appends the unpacked data. Appends nothing, and is false, unless it comes to exactly `size`
 * bytes. Memory grows with what really comes, so `size` may be a file's claim.
 */
bool deflate_expand(struct bytes packed, size_t size, struct buffer *out);

#endif
