/* The kernel keywords and stacks that a .wprp file names, and the events that show them. */
#ifndef STACKDIVE_EVENTS_KERNEL_KEYWORDS_H
#define STACKDIVE_EVENTS_KERNEL_KEYWORDS_H

#include <stdbool.h>
#include <stdint.h>

enum { HOOK_RANGES = 2 };

struct kernel_request {
    const char *name;
    struct {
        uint16_t first, last;
    } hooks[HOOK_RANGES]; /* an unused range is zero */
    uint64_t flags; /* its bits in the session's first two group masks; 0 when unknown */
    const char *cost; /* of doing without; NULL when only the events themselves are missed */
};

/* NULL for a name that is not known. */
const struct kernel_request *kernel_keyword_named(const char *name);
const struct kernel_request *kernel_stack_named(const char *name);
/* The keyword that records this event; NULL when that is not known. */
const struct kernel_request *kernel_keyword_of_hook(uint32_t hook);
bool kernel_request_covers(const struct kernel_request *request, uint32_t hook);

#endif
