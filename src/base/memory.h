/* Allocation that checks for overflow and never returns NULL. */
#ifndef STACKDIVE_BASE_MEMORY_H
#define STACKDIVE_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(__printf__, format_at, first_at)))

/* Sets what out_of_memory() calls, on any thread, to end the program. Without it, that aborts. */
void memory_on_exhaustion(void (*handler)(void));
_Noreturn void out_of_memory(void);

/* Zero-filled. Release with free(). */
__attribute__((returns_nonnull, malloc)) void *allocate(size_t count, size_t size);
/* New room is not zeroed. */
__attribute__((returns_nonnull)) void *reallocate(void *block, size_t count, size_t size);
__attribute__((returns_nonnull, malloc)) char *copy_text(const char *text);

#endif
