/* The names behind the kernel's file keys, and its volumes' drive letters. Zeroed is empty. */
#ifndef STACKDIVE_EVENTS_FILE_NAMES_H
#define STACKDIVE_EVENTS_FILE_NAMES_H

#include "base/buffer.h"
#include "base/intern.h"
#include "events/event.h"
#include "events/history.h"

struct volume {
    const char *device, *drive; /* "\Device\HarddiskVolume2\" and "C:\" */
};

struct file_names {
    struct intern paths; /* UTF-16, as the kernel gave them */
    struct history keys; /* by event number */
    ARRAY(struct volume) volumes;
    struct arena arena;
};

/* Whether the kernel event with this hook id names a file. */
bool event_names_file(uint32_t hook);
void file_names_learn(struct file_names *names, const struct event *event);
void file_names_learn_volume(struct file_names *names, struct bytes payload);

/* Appends what the key stood for at this event. False when the trace does not say. */
bool file_names_add_name(struct file_names *names, uint64_t key, uint64_t event_number,
                         struct buffer *out);
/* Appends a UTF-16 path as UTF-8, with a drive letter in place of a known device. */
void file_names_add_path(const struct file_names *names, struct bytes path, struct buffer *out);
void file_names_free(struct file_names *names);

#endif
