#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#if HAVE_DECL_M_ARENA_MAX
#include <malloc.h>
#endif

enum { LARGE_BLOCK = 2 << 20 };

/* A query on a large trace would spend a third of its time on the faults of ordinary pages. */
static void ask_for_huge_pages(char *block, size_t bytes)
{
#if HAVE_DECL_MADV_HUGEPAGE
    size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise(block - into_page, bytes + into_page, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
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
        ask_for_huge_pages(block, bytes);
    return block;
}

char *copy_text(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(reallocate(NULL, size, 1), text, size);
}

void memory_keep_freed(void)
{
#if HAVE_DECL_M_ARENA_MAX
    mallopt(M_ARENA_MAX, 1); /* the arenas of other threads give memory back regardless */
    if (!mallopt(M_MMAP_THRESHOLD, 64 << 20))
        mallopt(M_MMAP_THRESHOLD, 32 << 20); /* the most that mallopt(3) promises to take */
    mallopt(M_TRIM_THRESHOLD, 512 << 20);
#endif
}
