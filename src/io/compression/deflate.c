#include "io/compression/deflate.h"

#include <limits.h>

#define ZLIB_CONST
#include <zlib.h>

bool deflate_expand(struct bytes packed, size_t size, struct buffer *out)
{
    z_stream zlib = { .next_in = packed.data, .avail_in = (uInt)MIN(packed.size, UINT_MAX) };
    size_t start = out->size;
    int status = inflateInit2(&zlib, -MAX_WBITS);

    while (status == Z_OK && out->size - start <= size) {
        uint8_t piece[16 * 1024];
        zlib.next_out = piece;
        zlib.avail_out = sizeof piece;
        status = inflate(&zlib, Z_NO_FLUSH);
        buffer_add(out, piece, sizeof piece - zlib.avail_out);
    }
    inflateEnd(&zlib);
    if (status == Z_MEM_ERROR)
        out_of_memory();
    if (status == Z_STREAM_END && out->size - start == size)
        return true;
    buffer_truncate(out, start);
    return false;
}
