/*
 * Operations are the pairs of Start and Stop events that a program and its libraries log: requests,
 * outgoing calls, the steps of a build. They need no definition, and those of the kernel and the
 * runtime are left to other tables.
 *
 *   kinds.c    which events count, and what each says of itself
 *   finder.c   which Start a Stop ends, and which operation is inside which
 *   routes.c   the names, in which the ids in a path give way to {id}
 */
#ifndef STACKDIVE_ANALYSIS_OPERATIONS_OPERATIONS_H
#define STACKDIVE_ANALYSIS_OPERATIONS_OPERATIONS_H

#include "analysis/collector.h"

#define OPERATIONS_ADVICE \
    "Record Microsoft.AspNetCore.Hosting, System.Net.Http or the program's own EventSource, and " \
    "System.Threading.Tasks.TplEventSource with the keywords 0x1C3, which also give tasks and awaits"

enum operation_role {
    OPERATION_STEP,
    OPERATION_REQUEST, /* one that the program serves; it is inside no other */
    OPERATION_CALL, /* a request that the program sends */
    OPERATION_BACKDROP, /* a host or a connection, which only lasts while requests come and go */
};

/* What the operations of one row have in common. */
struct operation_group {
    const char *name, *provider;
    enum operation_role role;
    uint32_t name_id; /* groups of different providers may share it */
};

struct operation {
    double start_ms, stop_ms; /* an unfinished one stops when nothing more can be known of it */
    uint32_t group;
    uint32_t number; /* from 1 among those of its name, in order of start */
    uint32_t subject; /* see operation_subject() */
    uint32_t parent; /* an earlier operation, or NONE */
    uint32_t thread; /* the one that started it, or NONE */
    uint8_t depth;
    bool is_unfinished : 1;
    bool is_guess : 1; /* its Stop could as well have been that of another */
    bool has_id : 1; /* an activity id of its own, which the events inside it carry */
    bool has_moved : 1; /* it stopped on another thread */
};

struct operations {
    ARRAY(struct operation) list; /* in order of start */
    ARRAY(struct operation_group) groups;
    uint64_t lone_stops; /* Stop events that found no Start */
    struct intern subjects; /* the bytes of a kind's number, and then a text */
    struct intern names;
    struct finder *finder; /* NULL once the pass is over */
};

/* Its state is a `struct operations`. */
extern const struct collector operations_collector;

/* Returns what its Start says it is about, such as a path without its query; or "". */
static inline const char *operation_subject(const struct operations *operations,
                                            const struct operation *operation)
{
    return intern_text(&operations->subjects, operation->subject) + sizeof(uint32_t);
}

static inline double operation_ms(const struct operation *operation)
{
    return operation->stop_ms - operation->start_ms;
}

static inline bool operations_have_role(const struct operations *operations,
                                        enum operation_role role)
{
    for (size_t i = 0; i < operations->groups.count; i++)
        if (operations->groups.items[i].role == role)
            return true;
    return false;
}

/* Whether events of this type start or stop an operation. */
bool operations_take_type(const struct event_type *type);
/* Whether the recording has such events. It is quick. */
bool operations_occur(const struct recording *recording);

/* The rest serves a job that follows the operations itself, on a zeroed `struct operations`. */

/* Takes a record of such a type. Returns the operation that it starts or stops, or NONE. */
uint32_t operations_take(struct operations *operations, const struct record *record);
/* Returns the open operation that has the event's activity id, or NONE. */
uint32_t operations_with_id(const struct operations *operations, const struct event *event);
/* Ends the pass: settles the unfinished ones, the parents and the names. */
void operations_settle(struct operations *operations, const struct recording *recording);
void operations_free(struct operations *operations);

#endif
