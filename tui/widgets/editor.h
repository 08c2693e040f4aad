/* One line of text being typed, with the lines that were accepted before it. */
#ifndef STACKDIVE_TUI_WIDGETS_EDITOR_H
#define STACKDIVE_TUI_WIDGETS_EDITOR_H

#include "tui/app/keys.h"
#include "tui/terminal/line.h"

/* A zeroed editor is empty. */
struct editor {
    struct buffer text;
    size_t point; /* in bytes */
    ARRAY(char *) history;
    size_t recalled; /* how far back in the history the text is from; 0 for the draft */
    struct buffer draft;
};

/* Starts a new line. */
void editor_begin(struct editor *editor, const char *text);
/* Replaces what lies between `start` and the point. */
void editor_replace(struct editor *editor, size_t start, struct bytes text);
/* Does the action, or without one types the key. True when the text may have changed. */
bool editor_press(struct editor *editor, enum action action, int key);
/* Adds the text to the history. */
void editor_remember(struct editor *editor);
/* Draws the part around the point, and returns the point's column. */
int editor_draw(const struct editor *editor, struct line *line);
void editor_free(struct editor *editor);

#endif
