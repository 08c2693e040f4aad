/* Positioned reads of a regular file or of an unlinked temporary one. Reads are thread-safe. */
#ifndef STACKDIVE_OS_FILE_H
#define STACKDIVE_OS_FILE_H

#include "base/bytes.h"
#include "base/error.h"

struct file;

/* NULL for a missing file, a folder, or anything else that is not a regular file. */
struct file *file_open(const char *path, struct error *error);
/* An empty file in $TMPDIR (default /var/tmp) that has no name, so nothing can be left behind. */
struct file *file_temporary(struct error *error);
/* An empty file that only its owner may read. Fails if the name is taken. */
struct file *file_create(const char *path, struct error *error);
bool file_append(struct file *file, struct bytes bytes, struct error *error);
/* Empties a file that is open for writing. */
void file_clear(struct file *file);
/* A second handle on the same content, closed on its own. */
struct file *file_share(struct file *file);
/* The same, but with a size of its own. */
struct file *file_duplicate(const struct file *file);

/* Whether opening `path` would give this very file. */
bool file_is_at(const struct file *file, const char *path);

/* The size when opened, or at the last file_refresh(). */
uint64_t file_size(const struct file *file);
/* Looks at the size again, for a file that is still being written. */
uint64_t file_refresh(struct file *file);
/* Returns the bytes read: fewer than `size` at the end, after an error, or if the file shrank. */
size_t file_read_at(const struct file *file, uint64_t offset, void *into, size_t size);
void file_close(struct file *file);

#endif
