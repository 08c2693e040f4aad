/*
 * A list of alternatives. Each is a PowerShell wildcard (* ? [a-c], with ` to escape), which must
 * cover the text, or "re:" and an expression, which may occur anywhere in it. Case is ignored.
 * A zeroed list is empty and matches nothing. One thread at a time may use a list.
 */
#ifndef STACKDIVE_PATTERN_PATTERNS_H
#define STACKDIVE_PATTERN_PATTERNS_H

#include "base/texts.h"
#include "pattern/regex.h"

struct patterns {
    ARRAY(struct regex *) list;
};

/* These fail with a usage error that points at the place. Free the list either way. */
bool patterns_add(struct patterns *patterns, const char *pattern, struct error *error);
bool patterns_add_all(struct patterns *patterns, struct texts texts, struct error *error);
/* A glob, in which only * and ? are special. */
bool patterns_add_glob(struct patterns *patterns, const char *glob, struct error *error);

/* Whether any of them matches. NULL text matches nothing. */
bool patterns_match(struct patterns *patterns, const char *text);
/* False, with a usage error, once a match has hit a limit. Ask before trusting the answers. */
bool patterns_ok(const struct patterns *patterns, struct error *error);
void patterns_free(struct patterns *patterns);

static inline bool patterns_given(const struct patterns *patterns)
{
    return patterns->list.count > 0;
}

/* The pattern that matches `text` and, but for case, nothing else. */
const char *pattern_exactly(struct arena *arena, const char *text);
/* Whether it is neither an expression nor has a wildcard. */
bool pattern_is_plain(const char *pattern);

#endif
