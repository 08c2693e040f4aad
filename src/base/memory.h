/* Allocation that checks for overflow and never returns NULL. */
#ifndef STACKDIVE_BASE_MEMORY_H
#define STACKDIVE_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* The program defines this, not the library: only it knows what to restore and say. */
_Noreturn void out_of_memory(void);

/* Zero-filled. Release with free(). */
__attribute__((returns_nonnull, malloc)) void *allocate(size_t count, size_t size);
/* New room is not zeroed. */
__attribute__((returns_nonnull)) void *reallocate(void *block, size_t count, size_t size);
__attribute__((returns_nonnull, malloc)) char *copy_text(const char *text);

/*
 * For a program that runs query after query: asks the allocator to keep freed memory for the next,
 * which would else wait for fresh pages. Call it before any thread starts.
 */
void memory_keep_freed(void);

#endif
