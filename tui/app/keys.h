/* The key table. Keys name actions, and the same rows make the help screen. */
#ifndef STACKDIVE_TUI_APP_KEYS_H
#define STACKDIVE_TUI_APP_KEYS_H

#include "base/buffer.h"

enum action {
    ACTION_NONE,

    /* The moves stay together, from ACTION_DOWN to ACTION_HOT_PATH. */
    ACTION_DOWN,
    ACTION_UP,
    ACTION_RIGHT,
    ACTION_LEFT,
    ACTION_PAGE_DOWN,
    ACTION_PAGE_UP,
    ACTION_HALF_DOWN,
    ACTION_HALF_UP,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_NEXT_SIBLING,
    ACTION_PREVIOUS_SIBLING,
    ACTION_HOT_PATH,

    ACTION_TOGGLE,
    ACTION_ENTER,
    ACTION_EXPAND,
    ACTION_COLLAPSE,
    ACTION_EXPAND_ALL,
    ACTION_COLLAPSE_ALL,

    ACTION_SEARCH,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_SEARCH_FRAME,

    ACTION_FILTER,
    ACTION_THROUGH,
    ACTION_DROP,
    ACTION_FOLD_FRAME,
    ACTION_ZOOM,
    ACTION_INVERT,
    ACTION_UNIQUE,
    ACTION_RECURSION,
    ACTION_MERGE_THREADS,
    ACTION_IDLE,
    ACTION_CLEAR_FILTERS,
    ACTION_UNDO,
    ACTION_REDO,

    ACTION_PICK_SOURCE,
    ACTION_PICK_PROCESS,
    ACTION_PICK_TIME,
    ACTION_PICK_PRESET,
    ACTION_PICK_TABLE,

    ACTION_VIEW,
    ACTION_NEXT_VIEW,
    ACTION_PREVIOUS_VIEW,
    ACTION_DETAILS,
    ACTION_NAME_STYLE,
    ACTION_NEXT_ORDER,
    ACTION_PREVIOUS_ORDER,
    ACTION_SYMBOLS,
    ACTION_WARNINGS,
    ACTION_PAUSE,

    ACTION_COPY_STACK,
    ACTION_COPY_COMMAND,
    ACTION_WRITE,

    ACTION_CANCEL,
    ACTION_MOUSE,
    ACTION_REDRAW,
    ACTION_HELP,
    ACTION_QUIT,

    ACTION_COMPLETE,
    ACTION_ERASE,
    ACTION_DELETE,
    ACTION_ERASE_WORD,
    ACTION_ERASE_TO_START,
    ACTION_ERASE_TO_END,
    ACTION_WHOLE_RANGE,

    ACTION_COUNT,
};

enum key_context { KEYS_BROWSING, KEYS_PROMPT, KEYS_RANGE };

struct binding {
    int keys[9]; /* ends at the first 0 */
    enum action action;
    const char *help;
};

struct key_section {
    const char *title;
    enum key_context context;
    const struct binding *bindings;
    size_t count;
};

/* NULL past the end of the table. */
const struct key_section *key_section_at(size_t index);
enum action action_of_key(enum key_context context, int key);
/* Appends the names of its keys, such as "j Down". */
void binding_add_keys(struct buffer *out, const struct binding *binding);

#endif
