/*
 * Lets one step of some work run ahead of the next, on a second core. The caller keeps RELAY_SLOTS
 * buffers of any kind; a thread fills them in turn, and the caller takes them in that order.
 *
 * The first is filled without a thread, so small work never starts one. When the system has no
 * thread to give, all are.
 */
#ifndef STACKDIVE_OS_RELAY_H
#define STACKDIVE_OS_RELAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RELAY_SLOTS = 4 };

/* Fills that buffer, and says whether another will follow. */
typedef bool relay_filler(void *context, unsigned slot);

struct relay *relay_new(relay_filler *fill, void *context);
/* Gives back the buffer that was taken before, and waits for the next. False after the last. */
bool relay_take(struct relay *relay, unsigned *slot);
/*
 * Gives zeroed memory that shares no cache line with any other, for what a filler changes all the
 * time: each write would take the line from the other core. The second accepts NULL.
 */
void *relay_allocate(size_t count, size_t size);
void relay_release(void *block);

/*
 * A buffer that is filled again is in the cache of the core that read it. Before each write to
 * `place`, this starts to take back the memory a little further on, so that no write has to wait.
 */
static inline void relay_reclaim(const void *place)
{
    uintptr_t ahead = (uintptr_t)place + 1024;
#ifdef __x86_64__ /* here compilers ask for the right to read only, unless they know the CPU */
    __asm__("prefetchw (%0)" : : "r"(ahead));
#else
    __builtin_prefetch((const void *)ahead, 1);
#endif
}

/* Waits for a filling that is under way. After that the context is the caller's alone. */
void relay_free(struct relay *relay);

#endif
