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
 * Clears a buffer that is about to be filled again, and is in the cache of the core that read it.
 * Where cores share no cache, one sweep takes it back several times faster than scattered writes.
 */
void relay_reclaim(void *buffer, size_t size);
/* Waits for a filling that is under way. After that the context is the caller's alone. */
void relay_free(struct relay *relay);

#endif
