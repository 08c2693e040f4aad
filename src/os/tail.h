/*
 * A file, a pipe or a socket as a file that grows. What can be read only once is copied to a
 * temporary file, so a reader can go back to any byte, and the writer never waits for the reader.
 */
#ifndef STACKDIVE_OS_TAIL_H
#define STACKDIVE_OS_TAIL_H

#include "base/progress.h"
#include "os/file.h"

/* A follower looks at its file this often. */
enum { TAIL_POLL_MS = 40 };

enum tail_state {
    TAIL_OPEN, /* more may come; nothing tells when the writer of a regular file has gone */
    TAIL_ENDED,
    TAIL_SHRUNK,
    TAIL_FAILED,
};

struct tail;

/* Waits until there is something at `path`. "-" is standard input. */
struct tail *tail_open(const char *path, struct progress *progress, struct error *error);
/* Returns the tail's own file, whose size changes only in tail_refresh(). */
struct file *tail_file(const struct tail *tail);
enum tail_state tail_refresh(struct tail *tail, struct error *error);
/* Sleeps for so long, or until a pipe is closed. Returns false when it is cancelled. */
bool tail_wait(const struct tail *tail, double milliseconds, struct progress *progress,
               struct error *error);
/* Accepts NULL. */
void tail_close(struct tail *tail);

/* Returns a regular file as it is now, or all that a pipe delivers. */
struct file *tail_read_whole(const char *path, struct progress *progress, struct error *error);

/* Returns what messages call the file at `path`. */
static inline const char *path_label(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

#endif
