/* pprof's protocol buffers, whether or not the bytes would be recognised as a profile. */
#include "formats/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = { 0 };
    struct trace trace = { .keeps_lines = size % 2 };
    struct read_request request = { .label = "input", .trace = &trace };
    request.input = input_of_bytes(request.label, bytes_of(data, size), &error);
    if (!request.input)
        return 0;
    format_named("pprof")->read(&request, &error);
    trace_free(&trace);
    input_close(request.input);
    return 0;
}
