/* Any bytes as an XPRESS stream, and as content that must survive compression. */
#include "formats/etl/xpress.h"
#include "tests/support/etl_builder.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *out = allocate(size + XPRESS_SLACK, 1);
    if (xpress_expand(bytes_of(data, size), out, size) > size)
        abort();

    struct buffer packed = { 0 };
    xpress_compress(bytes_of(data, size), &packed);
    size_t expanded = xpress_expand(buffer_bytes(&packed), out, size);
    if (!bytes_equal(bytes_of(out, expanded), bytes_of(data, size)))
        abort();
    buffer_free(&packed);
    free(out);
    return 0;
}
