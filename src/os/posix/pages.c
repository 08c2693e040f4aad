#include "os/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>
#if HAVE_DECL_M_ARENA_MAX
#include <malloc.h>
#endif

void pages_prefer_huge(char *block, size_t bytes)
{
#if HAVE_DECL_MADV_HUGEPAGE
    size_t into_page = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise(block - into_page, bytes + into_page, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

void pages_keep_freed(void)
{
#if HAVE_DECL_M_ARENA_MAX
    mallopt(M_ARENA_MAX, 1); /* the arenas of other threads give memory back regardless */
    if (!mallopt(M_MMAP_THRESHOLD, 64 << 20))
        mallopt(M_MMAP_THRESHOLD, 32 << 20); /* the most that mallopt(3) promises to take */
    mallopt(M_TRIM_THRESHOLD, 512 << 20);
#endif
}

void pages_return_freed(void)
{
#if HAVE_DECL_M_ARENA_MAX
    mallopt(M_MMAP_THRESHOLD, 3 << 20);
    malloc_trim(0);
#endif
}

void pages_discard(void *start, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), to_page = -(uintptr_t)start % page;
    if (bytes >= to_page + page)
        madvise((char *)start + to_page, (bytes - to_page) / page * page, MADV_DONTNEED);
}
