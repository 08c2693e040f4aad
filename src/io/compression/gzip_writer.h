/* Writes one gzip member to a stream. Write errors stay on the stream, for its owner to find. */
#ifndef STACKDIVE_IO_COMPRESSION_GZIP_WRITER_H
#define STACKDIVE_IO_COMPRESSION_GZIP_WRITER_H

#include "base/bytes.h"

#include <stdio.h>

struct gzip_writer *gzip_begin(FILE *out);
void gzip_write(struct gzip_writer *writer, struct bytes bytes);
/* Writes the trailer and frees the writer. */
void gzip_end(struct gzip_writer *writer);

#endif
