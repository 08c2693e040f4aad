/* Turns the console's input records into the viewer's keys. */
#ifndef STACKDIVE_TUI_TERMINAL_WINDOWS_KEYBOARD_H
#define STACKDIVE_TUI_TERMINAL_WINDOWS_KEYBOARD_H

#include "base/buffer.h"
#include "tui/terminal/terminal.h"

/* A zeroed keyboard is ready. */
struct keyboard {
    ARRAY(struct press) presses;
    size_t taken;
    uint16_t high_surrogate;

    /* Wine hands over a terminal's sequence that it does not know as Alt-[ and further keys. */
    bool takes_sequences, is_after_escape;
    struct buffer sequence;
    int reported_rows, reported_columns; /* by the last answer to a question for the size */
};

/* Takes in all that the console has. Returns false if that is gone. */
bool keyboard_read(struct keyboard *keyboard, void *console);
bool keyboard_take(struct keyboard *keyboard, struct press *press);
/* The key will be the next to be taken. */
void keyboard_put_back(struct keyboard *keyboard, int key);
void keyboard_free(struct keyboard *keyboard);

#endif
