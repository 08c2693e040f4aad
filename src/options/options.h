/* The option table: it feeds the command line, the viewer's prompt, presets and the help. */
#ifndef STACKDIVE_OPTIONS_OPTIONS_H
#define STACKDIVE_OPTIONS_OPTIONS_H

#include "query/display.h"
#include "tables/usage.h"

/* The options that say what the program does with a result, and where other options come from. */
struct settings {
    struct texts presets;
    const char *config, *profile;
    struct texts applied_profiles; /* `profile` moves here once its options have been applied */
    /* A bit for each choice that was set to its default by name, so that it overrides a preset. */
    unsigned stated_defaults;

    const char *baseline, *to, *output;
    struct texts fail_if;
    bool follow, raw, strict, force, allow_incomplete;

    const char *wprp;
    struct texts providers; /* for `record` */
    struct optional pid, duration_ms; /* of a running process that stands in for the file */
    struct optional window_ms, duty; /* of the viewer on such a process */

    bool disable_progress, no_mouse, help, version;
    const char *completions;
};

/* Every option, as a plain value, so undo is a stack of them. Zeroed options are the defaults. */
struct options {
    struct query query;
    struct display display;
    struct settings settings;
};

enum option_kind {
    OPTION_FLAG, /* bool */
    OPTION_TEXT, /* const char *; the last one wins */
    OPTION_LIST, /* struct texts; repeatable */
    OPTION_NUMBER, /* struct optional, not negative */
    OPTION_WHOLE_NUMBER, /* the same, without a fraction */
    OPTION_TIME, /* the same in milliseconds, which may be written with ms, s or m */
    OPTION_CHOICE, /* an enum, named by `choices` */
    OPTION_SHORTHAND, /* stands for the flags in `choices` */
};

enum option_trait {
    /* Changes how a result is written or the program runs, not which stacks it holds. */
    OPTION_PRESENTS = 1,
    OPTION_ALIAS = 2, /* another name for a field that an earlier row sets */
    OPTION_VALUE_OPTIONAL = 4, /* with no choice after it, it means choice 1 */
    OPTION_TAKES_FRAME = 8, /* its value is a wildcard pattern on frames */
    OPTION_TAKES_FILE = 16,
};

struct option {
    const char *name; /* without the dashes */
    const char *value; /* "PATTERN"; NULL when it takes none */
    enum option_kind kind;
    size_t offset; /* in struct options */
    unsigned traits;
    const char *choices; /* split at "|" */
    unsigned groups; /* enum option_group; 0 if it has a meaning everywhere */
    const char *help;
};

/* Returns NULL past the end of the table. */
const struct option *option_at(size_t index);
const struct option *option_named(const char *name);
/* Returns the title of the group of options that begins at this row; else NULL. */
const char *option_section_at(size_t index);
bool option_serves(const struct option *option, unsigned groups);
/* Returns a choice's bit in `stated_defaults`. */
unsigned option_default_bit(const struct option *option);
/*
 * Returns the next item of a list that is split at "|", and moves `*list` on. It is empty at the
 * end.
 */
struct bytes choices_next(const char **list);
/* Returns such a list in words: "a, b or c". */
const char *choices_listed(struct arena *arena, const char *choices);

/* Sets `options` from the options among `arguments`, and adds the other words to `words`. */
bool options_parse(struct arena *arena, struct texts arguments, struct options *options,
                   struct texts *words, struct error *error);
/* Returns the index of `value` among the option's choices, in any letter case; else -1. */
int option_choice(const struct option *option, const char *value);
/* Sets one option; `value` is NULL for a flag. */
bool option_apply(struct arena *arena, const struct option *option, const char *value,
                  struct options *options, struct error *error);

/*
 * Returns the arguments that options_parse() turns into `options`, less those with a trait in
 * `leave_out`.
 */
struct texts options_as_arguments(struct arena *arena, const struct options *options,
                                  unsigned leave_out);

/*
 * Returns the arguments for a command line that is shown and may be passed on. They are only those
 * that `command` takes, without --force or the secrets in a symbol server's URL.
 */
struct texts options_for_command(struct arena *arena, const struct options *options,
                                 unsigned leave_out, unsigned groups);

/* Returns the first option that is set and is in none of these groups, or NULL. */
const struct option *options_find_outside(const struct options *options, unsigned groups);

/* Turns a bare word into a pattern. A word without a wildcard means *word*. */
const char *pattern_of_word(struct arena *arena, const char *word);

#endif
