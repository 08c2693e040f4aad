/* The running .NET processes that can be traced. Finding them connects to nothing. */
#ifndef STACKDIVE_IO_TARGETS_H
#define STACKDIVE_IO_TARGETS_H

#include "base/arena.h"
#include "base/error.h"
#include "os/processes.h"

struct target {
    int64_t pid;
    uint64_t start_time;
    const char *name; /* of its assembly or executable, with none of its arguments */
    const char *label; /* for messages: "process 1234 (Shop)" */
    const char *runtime; /* such as "10.0.1"; NULL when the program brings its own */
    const char *user;
    const char *socket_path;
};

struct target_list {
    const struct target *items;
    size_t count;
};

/* The texts are in `arena`. */
bool target_find(struct arena *arena, int64_t pid, struct target *target, struct error *error);
/* Returns all that this user may attach to, by rising id. */
struct target_list targets_list(struct arena *arena);

/* Returns whether it still runs, and not another process under its id. Fills `status` if so. */
bool target_is_running(const struct target *target, struct process_status *status);

#endif
