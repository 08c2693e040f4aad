/*
 * Stacks as a file numbers them: records that name a caller and a frame, with any ids and in any
 * order. A record may be missing, or be its own caller. A zeroed table is empty.
 */
#ifndef STACKDIVE_FORMATS_STACKS_LINKS_H
#define STACKDIVE_FORMATS_STACKS_LINKS_H

#include "model/stacks.h"

enum link_state { LINK_UNRESOLVED, LINK_BROKEN, LINK_RESOLVED };

struct link {
    bool is_defined; /* else it was only referred to */
    uint32_t caller; /* a link, or NONE */
    uint32_t frame; /* NONE: the link adds no frame to its caller's stack */
    enum link_state state;
    uint32_t stack;
};

struct links {
    struct map by_id;
    ARRAY(struct link) list;
    ARRAY(uint32_t) path; /* scratch */
};

/* The index in `list` for a file's id. A new link is not defined, and has no caller or frame. */
uint32_t links_index(struct links *links, uint64_t id);
/* For a reader that needs no ids: appends a link, which is not defined if `frame` is NONE. */
uint32_t links_add(struct links *links, uint32_t caller, uint32_t frame);
/* False when the link or a caller is not defined, or they form a loop. Each is visited once. */
bool links_resolve(struct links *links, uint32_t index, struct stacks *stacks, uint32_t *stack);
/* Lets the links be resolved again, into another table of stacks. */
void links_forget_stacks(struct links *links);
void links_free(struct links *links);

#endif
