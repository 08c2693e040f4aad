/* Any bytes as a stream of each format of [MS-XCA], and as content that must survive compression.
 */
#include "tests/support/xca_compress.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_codec(struct xca_codec codec, struct bytes in)
{
    /* This leaves room for a second block of XPRESS Huffman. */
    size_t room = 70000 + in.size;
    uint8_t *out = reallocate(NULL, room + XCA_SLACK, 1);
    if (codec.expand(in, out, room) > room)
        abort();

    struct buffer packed = { 0 };
    codec.compress(in, &packed);
    out = reallocate(out, in.size + XCA_SLACK, 1);
    if (!bytes_equal(bytes_of(out, codec.expand(buffer_bytes(&packed), out, in.size)), in))
        abort();
    buffer_free(&packed);
    free(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (enum xca_kind kind = XCA_XPRESS; kind < XCA_KIND_COUNT; kind++)
        try_codec(xca_codec(kind), bytes_of(data, size));
    return 0;
}
