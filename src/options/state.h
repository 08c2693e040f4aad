/*
 * What the viewer remembers between runs: where each trace was left, and what was typed at prompts.
 * stackdive-viewer(7) states the format. Nothing here fails: what cannot be read is not there, and
 * what cannot be written is forgotten. Each file is replaced whole, so viewers need no lock.
 */
#ifndef STACKDIVE_OPTIONS_STATE_H
#define STACKDIVE_OPTIONS_STATE_H

#include "options/options.h"

enum { MOST_SAVED_FOLDS = 1000, MOST_HISTORY_LINES = 300 };

/* Nodes go by a hash of the frames that lead to them. */
struct saved_fold {
    uint64_t node;
    unsigned kind;
};

/* A zeroed place is empty. */
struct saved_place {
    uint64_t stamp; /* of the trace, as it was then */
    struct options options; /* only those that options_take_place() takes */
    uint64_t cursor, row;
    uint64_t frame; /* a hash of the name under the cursor, for a tree that has other paths */
    ARRAY(struct saved_fold) folds; /* in the order that they were made */
    ARRAY(uint64_t) opened_calls;
};

struct history_line {
    const char *prompt, *text;
};

struct prompt_history {
    ARRAY(struct history_line) lines; /* the oldest first */
};

/*
 * Replaces the options that say what is looked at and how. It takes none that names a file, a
 * server or a process, reveals command lines, or sets up the terminal.
 */
void options_take_place(struct options *options, const struct options *from);

/* Fills the zeroed `place` if one was saved with that stamp. Free it either way. */
bool state_load_place(struct arena *arena, const char *trace, uint64_t stamp,
                      struct saved_place *place);
void state_save_place(const char *trace, const struct saved_place *place);
void saved_place_free(struct saved_place *place);

/* Fills the zeroed `history`. */
void state_load_history(struct arena *arena, struct prompt_history *history);
/* Adds the line to those on disk, which another viewer may have added to meanwhile. */
void state_add_history(struct history_line line);

/* These read the text of a file, and are false if it is damaged or of another version. */
bool state_parse_place(struct arena *arena, struct bytes text, struct saved_place *place);
bool state_parse_history(struct arena *arena, struct bytes text, struct prompt_history *history);

#endif
