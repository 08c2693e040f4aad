/* What the lists of data/builtin/tidy.ini say about a frame. */
#ifndef STACKDIVE_QUERY_TIDY_H
#define STACKDIVE_QUERY_TIDY_H

#include "model/frames.h"

enum trait {
    TRAIT_FRAMEWORK = 1 << 0, /* code that is not the user's, or that has no name */
    TRAIT_CORE = 1 << 1, /* framework too general to say why a thread waits */
    TRAIT_NOISE = 1 << 2, /* charged to its caller */
    TRAIT_PARKS = 1 << 3, /* a thread that is off the CPU here has nothing to do */
    TRAIT_WAITS = 1 << 4, /* unmanaged time that ends here is a wait */
    TRAIT_NAMELESS = 1 << 5, /* unnamed code or a stub, which says nothing of its own */
    /* Kinds of time. */
    TRAIT_CPU = 1 << 6,
    TRAIT_UNMANAGED = 1 << 7, /* working or waiting; the runtime does not say which */
    TRAIT_BLOCKED = 1 << 8,
    TRAIT_NEVER_WOKE = 1 << 9,
};

struct tidy_rules;

struct tidy_rules *tidy_rules_new(void);
/* A set of enum trait. The frame's text must stay in place for as long as the rules are used. */
unsigned tidy_traits(struct tidy_rules *rules, const struct frame *frame);
void tidy_rules_free(struct tidy_rules *rules);

#endif
