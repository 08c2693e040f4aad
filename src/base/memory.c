#include "base/memory.h"

#include "os/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LARGE_BLOCK = 2 << 20 };

/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): set once, at the start */
static void (*exhaustion_handler)(void);

void memory_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

_Noreturn void out_of_memory(void)
{
    if (exhaustion_handler)
        exhaustion_handler();
    abort();
}

void *allocate(size_t count, size_t size)
{
    size_t bytes;
    /* calloc() would leave fresh pages untouched, and one that is read first faults twice. */
    if (__builtin_mul_overflow(count, size, &bytes) || bytes >= LARGE_BLOCK)
        return memset(reallocate(NULL, count, size), 0, bytes);
    void *block = calloc(1, MAX(bytes, 1));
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
    if (bytes >= LARGE_BLOCK)
        pages_prefer_huge(block, bytes);
    return block;
}

char *copy_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(reallocate(NULL, size, 1), text, size);
}
