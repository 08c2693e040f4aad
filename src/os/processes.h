/* What the system tells of other processes. Asking does not disturb them. */
#ifndef STACKDIVE_OS_PROCESSES_H
#define STACKDIVE_OS_PROCESSES_H

#include "base/array.h"
#include "base/error.h"
#include "base/texts.h"

/* Fails, and says what to do instead, on a system where stackdive cannot record or attach. */
bool processes_can_be_traced(struct error *error);

struct id_list {
    ARRAY(int64_t) ids;
};

/* Both are in rising order, and the caller frees the array. */
struct id_list process_ids(void);
struct id_list process_thread_ids(int64_t pid);

struct process_status {
    char name[64];
    uint64_t start_time; /* in the system's own unit; it tells two uses of one id apart */
    bool is_suspended;
};

/* Returns false if there is no such process, or it has ended. */
bool process_status_of(int64_t pid, struct process_status *status);

struct process_identity {
    int64_t pid; /* of the process, even if it was asked for by the id of one of its threads */
    int64_t inner_id; /* as the process or thread knows itself, which differs in a container */
    uint32_t user;
};

struct process_identity process_identity_of(int64_t id);
/* Whether this user owns the process, or may act for any user. */
bool process_is_ours(struct process_identity identity);
/* Returns the name, or else the number. */
const char *user_name(struct arena *arena, uint32_t user);

struct texts process_arguments(struct arena *arena, int64_t pid);
/* Returns the value that the variable had when the process started, or NULL. */
const char *process_variable(struct arena *arena, int64_t pid, const char *name);
/* Returns the path of a file of this name that the process has mapped, or NULL. */
const char *process_mapped_file(struct arena *arena, int64_t pid, const char *name);
/* Returns how we reach what the process calls `path`, from within its container or its folder. */
const char *process_path(struct arena *arena, int64_t pid, const char *path);

struct thread_status {
    char name[64];
    uint64_t cpu_ns, ready_ns; /* on a CPU, and waiting for one, since the thread started */
};

bool thread_status_of(int64_t pid, int64_t tid, struct thread_status *status);

#endif
