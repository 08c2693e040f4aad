/* Unreadable files that people try to open, so that a refusal can say what they are. */
#ifndef STACKDIVE_FORMATS_FOREIGN_H
#define STACKDIVE_FORMATS_FOREIGN_H

#include "io/input.h"

struct foreign_kind {
    const char *cause; /* what the file is, and what to do instead */
    bool is_trace; /* it holds a recording that is missed when another member is read */

    /* A file is of this kind when it meets each of these conditions that is set. */
    struct bytes magic; /* its first bytes */
    const char *text; /* somewhere in its head */
    bool (*test)(const struct member *member);
};

/* The first row of the table that fits, or NULL. No format is asked about a member that fits. */
const struct foreign_kind *foreign_kind_of(const struct member *member);
/* Whether `kind` comes before `other` in the table, and so says more about an archive of both. */
bool foreign_kind_precedes(const struct foreign_kind *kind, const struct foreign_kind *other);

#endif
