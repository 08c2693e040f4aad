/* One line of perf script text, as a header and as a frame. */
#include "formats/stacks/perf_lines.h"

#include "base/buffer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct perf_header header;
    struct buffer name = { 0 };
    if (size == 0)
        return 0;
    if (perf_parse_header(bytes_of(data, size), &header))
        perf_add_frame_name(&name, perf_parse_frame(header.rest));
    perf_add_frame_name(&name, perf_parse_frame(bytes_of(data, size)));
    buffer_free(&name);
    return 0;
}
