/* Many allocations that never move and are released together. A zeroed arena is empty. */
#ifndef STACKDIVE_BASE_ARENA_H
#define STACKDIVE_BASE_ARENA_H

#include "base/buffer.h"

struct arena {
    struct arena_block *newest;
};

/* Zero-filled, and aligned for pointers and 64-bit numbers. */
__attribute__((returns_nonnull)) void *arena_allocate(struct arena *arena, size_t count,
                                                      size_t size);
/* A copy with a NUL after it. */
char *arena_copy(struct arena *arena, struct bytes bytes);
char *arena_text(struct arena *arena, const char *text);
/* Moves the buffer's content into the arena, and leaves the buffer empty. */
char *arena_take(struct arena *arena, struct buffer *buffer);
PRINTF_LIKE(2, 3) char *arena_format(struct arena *arena, const char *format, ...);
PRINTF_LIKE(2, 0) char *arena_vformat(struct arena *arena, const char *format, va_list arguments);
void arena_free(struct arena *arena);

#endif
