/*
 * What the files of os/ that are alike on every system ask of posix/ or windows/, and give them.
 * Nothing outside os/ may include this. A failure leaves its cause in errno.
 */
#ifndef STACKDIVE_OS_SYSTEM_H
#define STACKDIVE_OS_SYSTEM_H

#include "base/arena.h"
#include "os/file.h"
#include "os/output.h"

#include <stdatomic.h>

struct file {
    union {
        int descriptor;
        void *handle; /* on Windows */
    };
    atomic_uint_fast64_t size;
    atomic_uint users;
};

struct output {
    struct arena arena;
    FILE *stream;
    const char *name; /* for messages */
    const char *target; /* NULL when the stream is the destination itself, and not a draft */
    bool is_closed_to_group, is_closed_to_others; /* these hold for a new file */
    bool stays_private; /* this holds for a replaced file too */
    bool keeps_original, kept_original;
    const char *(*next_name)(void *context);
    void *context;
};

/* Each system defines these. */

/* Works like strerror(), but in the words that fit this system. */
const char *cause_text(int cause);
/* Returns the folder for temporary files when $TMPDIR names none. */
const char *system_temporary_folder(struct arena *arena);
/* Opens an empty file that nobody else can open and that no crash leaves behind, or fails. */
struct file *system_open_temporary(const char *folder);
bool system_write(const struct file *file, struct bytes bytes);
void system_close(const struct file *file);
/* The result borrows what the stream has open, and is not to be closed. */
struct file file_behind(FILE *stream);
/* Returns stdout, the destination itself, or a draft; for a draft it sets `target`. */
FILE *system_open_output(struct output *output);
/* Gives the target the draft's content, all at once. */
bool system_publish(struct output *output, const struct file *draft,
                    const struct progress *progress);
/* Ends the process in silence if standard output is a pipe that has refused a write. */
void end_if_reader_is_gone(void);

/* Each system may use these. */

/* Takes over the descriptor or the handle of an open regular file. */
struct file *file_adopt(struct file opened);
bool file_copy(const struct file *from, const struct file *to, const struct progress *progress);
/* Returns the name under which the target must be kept before the draft replaces it, or NULL. */
const char *output_name_for_original(struct output *output, const struct file *draft);

#endif
