/* Decodes the input as a decorated name. */
#include "symbols/msvc/demangle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer name = { 0 }, readable = { 0 };
    buffer_add(&name, data, size);
    demangle(&readable, buffer_text(&name), DECORATION_LINKER_X86);
    buffer_free(&readable);
    buffer_free(&name);
    return 0;
}
