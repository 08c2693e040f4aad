#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *allocate(size_t count, size_t size)
{
    void *block = calloc(MAX(count, 1), MAX(size, 1));
    if (!block)
        out_of_memory();
    return block;
}

void *reallocate(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        out_of_memory();
    block = realloc(block, MAX(bytes, 1));
    if (!block)
        out_of_memory();
    return block;
}

char *copy_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(reallocate(NULL, size, 1), text, size);
}
