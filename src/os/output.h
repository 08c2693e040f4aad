/* An output file that appears whole or not at all, however the program ends. */
#ifndef STACKDIVE_OS_OUTPUT_H
#define STACKDIVE_OS_OUTPUT_H

#include "base/progress.h"
#include "os/file.h"

#include <stdio.h>

#define OLD_SUFFIX ".old"

struct output;

/*
 * A NULL path or "-" is standard output. Devices, pipes and a file that the program was given as a
 * descriptor, as with /dev/stdout, are written directly.
 */
struct output *output_open(const char *path, struct error *error);
FILE *output_stream(struct output *output);
bool output_is_direct(const struct output *output);
/* Makes a copy of a recording the content. A new file is then for its owner alone. */
bool output_copy_recording(struct output *output, const struct file *recording,
                           struct progress *progress, struct error *error);

/*
 * A new file is closed to those who cannot read the file at `path`, which may be NULL or "-". A
 * replaced file keeps its own permissions and its owner.
 */
void output_protect_like(struct output *output, const char *path);
/* The file is for its owner alone, even if it replaces one that was not. */
void output_keep_private(struct output *output);
/* A replaced file stays as NAME.old, unless that name is taken or the content is the same. */
void output_keep_original(struct output *output);
/* No file is replaced. When the name is taken by then, `next` gives another in the same folder. */
void output_take_free_name(struct output *output, const char *(*next)(void *), void *context);

/* Each releases `output`. Committing fails if any write did. */
bool output_commit(struct output *output, struct error *error);
/* The same, but it can be cancelled until the file is there. `kept_original` may be NULL. */
bool output_commit_watched(struct output *output, struct progress *progress, bool *kept_original,
                           struct error *error);
void output_discard(struct output *output);

#endif
