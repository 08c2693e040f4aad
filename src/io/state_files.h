/*
 * The small, private files in the user's state folder. Each begins with the line "version = N".
 * Nothing is read or written without a home, or under STACKDIVE_NO_STATE, and no failure is told.
 */
#ifndef STACKDIVE_IO_STATE_FILES_H
#define STACKDIVE_IO_STATE_FILES_H

#include "base/arena.h"

enum { LARGEST_STATE_FILE = 256 * 1024 };

/* Returns the file's text, up to that size; it is empty if there is none. */
struct bytes state_file_read(struct arena *arena, const char *name);
/* Returns the version that such a text states, or 0. */
uint64_t state_file_version(struct bytes text);
/* Writes the line of the version and then `body`, unless a later version wrote the file. */
void state_file_write(const char *name, unsigned version, struct bytes body);
/* Leaves the newest `most` of the files whose names begin so, and any of a later version. */
void state_files_prune(const char *prefix, unsigned version, size_t most);

/* Returns a number that changes with a file, or 0 for what is no regular file. */
uint64_t state_stamp_of(const char *path);

#endif
