/* Hints about memory to the system. The allocator uses them, so this file lies below base/. */
#ifndef STACKDIVE_OS_PAGES_H
#define STACKDIVE_OS_PAGES_H

#include <stddef.h>

/* A query on a large trace would spend a third of its time on the faults of ordinary pages. */
void pages_prefer_huge(char *block, size_t bytes);
/*
 * Asks the C library to keep freed memory, so that a program that runs query after query need not
 * wait for fresh pages. The first call must come before any thread starts.
 */
void pages_keep_freed(void);
/*
 * Undoes that, and gives back what was kept. It is for work of a new kind, whose blocks would not
 * fit the holes that the last has left.
 */
void pages_return_freed(void);
/* Gives back the pages within a part of a block that will not be read again. */
void pages_discard(void *start, size_t bytes);

#endif
