/* Demangles the input as a C++ symbol of GCC or Clang. */
#include "symbols/itanium.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer symbol = { 0 }, readable = { 0 };
    buffer_add(&symbol, data, size);
    itanium_demangle(&readable, buffer_text(&symbol));
    buffer_free(&readable);
    buffer_free(&symbol);
    return 0;
}
