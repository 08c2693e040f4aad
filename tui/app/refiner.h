/*
 * Opens a large file as an excerpt, and reads all of it meanwhile on a thread of its own. Each
 * finer excerpt, and at last the whole, is a document of the next generation. Like a document, a
 * refiner is for one thread at a time; only refiner_progress() is for any.
 */
#ifndef STACKDIVE_TUI_APP_REFINER_H
#define STACKDIVE_TUI_APP_REFINER_H

#include "document/document.h"

/* Zero means the default. Tests lower the size, and hold the whole back. */
struct refiner_setup {
    uint64_t first_bytes;
    double largest_share; /* of a later excerpt */
    struct document *(*open_whole)(const char *path, const struct source_choice *wanted,
                                   struct progress *progress, struct error *error);
};

/* An excerpt is enough if it has so many samples that its heaviest frames are no accident. */
enum refiner_goal { AWAIT_ENOUGH, AWAIT_WHOLE };

struct refiner;

/*
 * Sets `*document` to the first excerpt, and later to each next document. The last one stays the
 * caller's. Returns NULL if the file has no excerpt. It borrows `path` and the text of `wanted`.
 */
struct refiner *refiner_start(struct refiner_setup setup, const char *path,
                              const struct source_choice *wanted, struct document **document,
                              struct progress *progress);
/* Stops the reading. Accepts NULL. */
void refiner_free(struct refiner *refiner);

/* Goes on to a finer document if there is one by now. Fails if the file could not be read. */
bool refiner_advance(struct refiner *refiner, struct error *error);
/* Goes on to such a document, and waits if need be. Being cancelled does not stop the reading. */
bool refiner_await(struct refiner *refiner, enum refiner_goal goal, struct progress *progress,
                   struct error *error);
/* Closes the excerpts that it has gone on from. */
void refiner_close_earlier(struct refiner *refiner);

/* These two tell of the reading of the whole. */
const struct progress *refiner_progress(const struct refiner *refiner);
const struct wakeup *refiner_done(const struct refiner *refiner);

#endif
