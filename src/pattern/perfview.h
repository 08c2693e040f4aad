/*
 * PerfView's pattern language. A list is split at ";". An item may occur anywhere in a name, in any
 * case: * is any text, % a run of letters, digits, _ . and ?, ^ the start, | "or", and { } capture.
 * An item that starts with @ is a regular expression.
 */
#ifndef STACKDIVE_PATTERN_PERFVIEW_H
#define STACKDIVE_PATTERN_PERFVIEW_H

#include "pattern/patterns.h"

/* Adds one pattern for each item of each list. */
bool perfview_add_all(struct patterns *patterns, struct texts lists, struct error *error);

enum group_kind {
    GROUP_NONE,
    GROUP_PLAIN, /* PATTERN->NAME */
    GROUP_ENTRY, /* PATTERN=>NAME: the frame by which a stack enters the group stays visible */
};

/* A zeroed list has no rules. */
struct groups {
    struct patterns patterns;
    ARRAY(struct group_rule) rules; /* one for each pattern */
    struct buffer name; /* what groups_apply() found */
    struct buffer next_name;
};

/* Free `groups` either way. */
bool groups_add_all(struct groups *groups, struct texts lists, struct error *error);
/* Leaves the group of a frame in `groups->name`. Ask patterns_ok() before trusting the answers. */
enum group_kind groups_apply(struct groups *groups, const char *long_name);
void groups_free(struct groups *groups);

#endif
