/* How a user chooses among the sources of a file, and how those are listed. */
#ifndef STACKDIVE_ANALYSIS_SOURCE_CHOICE_H
#define STACKDIVE_ANALYSIS_SOURCE_CHOICE_H

#include "base/texts.h"

/* A source made of the stacks of chosen events. */
struct event_source {
    const char *name;
    const char *description;
    struct texts events; /* patterns, ORed */
    struct texts where; /* FIELD=PATTERN, ANDed */
    const char *leaf; /* a last frame with {Field} holes, or NULL */
    const char *weight; /* a field, or NULL to count */
};

struct event_sources {
    const struct event_source *items;
    size_t count;
};

struct source_choice {
    const char *name; /* NULL: the default */
    /* What "event" means; it also narrows a declared source. `weight` serves perf too. */
    struct event_source custom;
    struct event_sources declared; /* built in, and from the config file */
    bool with_lines; /* frames are to have their lines; see document_with_lines() */
};

struct source_listing {
    const char *name, *unit, *description;
    bool has_data;
};

#endif
