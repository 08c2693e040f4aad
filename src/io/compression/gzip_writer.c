#include "io/compression/gzip_writer.h"

#include "base/memory.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS, MEMORY_LEVEL = 8, PIECE_LIMIT = 1 << 30 };

struct gzip_writer {
    z_stream zlib;
    FILE *out;
    uint8_t packed[64 * 1024];
};

struct gzip_writer *gzip_begin(FILE *out)
{
    struct gzip_writer *writer = allocate(1, sizeof *writer);
    writer->out = out;
    if (deflateInit2(&writer->zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    return writer;
}

static void pack(struct gzip_writer *writer, int flush)
{
    do {
        writer->zlib.next_out = writer->packed;
        writer->zlib.avail_out = sizeof writer->packed;
        deflate(&writer->zlib, flush);
        fwrite(writer->packed, 1, sizeof writer->packed - writer->zlib.avail_out, writer->out);
    } while (writer->zlib.avail_out == 0);
}

void gzip_write(struct gzip_writer *writer, struct bytes bytes)
{
    for (size_t at = 0; at < bytes.size; at += PIECE_LIMIT) {
        writer->zlib.next_in = bytes.data + at;
        writer->zlib.avail_in = (uInt)MIN(bytes.size - at, PIECE_LIMIT);
        pack(writer, Z_NO_FLUSH);
    }
}

void gzip_end(struct gzip_writer *writer)
{
    pack(writer, Z_FINISH);
    deflateEnd(&writer->zlib);
    free(writer);
}
