/* Tries patterns on frames. One thread at a time may use a matcher. */
#ifndef STACKDIVE_QUERY_FILTER_MATCHER_H
#define STACKDIVE_QUERY_FILTER_MATCHER_H

#include "model/frames.h"
#include "pattern/patterns.h"

enum frame_part {
    PART_ANY_NAME, /* the whole name, the name in any style, the method, or the type */
    PART_METHOD_NAMES, /* DebugTools' rule: Type.Method, the method, or the type */
    PART_MODULE,
    PART_TYPE,
    PART_METHOD,
};

/* A zeroed matcher has no patterns and matches nothing. */
struct matcher {
    struct patterns patterns;
    enum frame_part part;
    bool needs_exact_threads; /* a thread matches only the pattern that pattern_of_frame() gives */
    struct buffer scratch;
    ARRAY(bool) has_matched; /* by pattern */
};

/* Free the matcher either way. */
bool matcher_init(struct matcher *matcher, struct texts patterns, enum frame_part part,
                  struct error *error);
/* These return whether any of the patterns matches the frame. */
bool matcher_matches(struct matcher *matcher, const struct frames *frames, uint32_t id);
bool matcher_matches_frame(struct matcher *matcher, const struct frame *frame);
/* Fails with a usage error once a match has hit a limit. Call it before trusting the answers. */
bool matcher_ok(const struct matcher *matcher, struct error *error);
/* Warns of each pattern that has matched no frame, naming `option` and similar ones in `frames`. */
void matcher_warn_unmatched(const struct matcher *matcher, const char *option,
                            const struct frames *frames, struct warnings *warnings);
/* Adds such a warning. `advice` ends the message; "" stands for the usual advice. */
void warn_unmatched(struct warnings *warnings, const char *option, const char *pattern,
                    const char *advice);
void matcher_free(struct matcher *matcher);

static inline bool matcher_given(const struct matcher *matcher)
{
    return patterns_given(&matcher->patterns);
}

/* Returns a pattern for just this frame, for --through, --drop, --focus and the like. */
const char *pattern_of_frame(struct arena *arena, const struct frame *frame);

#endif
