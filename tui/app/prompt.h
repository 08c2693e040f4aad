/* The bottom line while something is being typed there. */
#ifndef STACKDIVE_TUI_APP_PROMPT_H
#define STACKDIVE_TUI_APP_PROMPT_H

#include "tui/widgets/editor.h"

struct app;

/* Each has a history of its own. */
enum prompt_kind { PROMPT_FILTER, PROMPT_SEARCH, PROMPT_FILE, PROMPT_KIND_COUNT };

/* All functions but `accept` may be NULL. */
struct prompt_type {
    enum prompt_kind kind;
    const char *label, *advice;
    void (*changed)(struct app *app, const char *text);
    bool (*accept)(struct app *app, const char *text); /* false keeps the prompt open */
    void (*cancel)(struct app *app);
    /* Takes choice `turn`, counted from 1, or what all begin with. Returns how many there are. */
    size_t (*complete)(struct app *app, struct editor *editor, size_t turn);
};

struct prompt {
    const struct prompt_type *type; /* NULL while it is closed */
    void *context; /* the type's own, from allocate() */
    struct editor editors[PROMPT_KIND_COUNT];
    /* Tabs in a row: the first lists the choices, and the others step through them. */
    size_t tabs;
    struct buffer stem; /* the text before the point after the first */
    bool is_wrong; /* the note says why */
    struct buffer note; /* shown above it until the text changes */
};

static inline bool prompt_is_open(const struct prompt *prompt)
{
    return prompt->type != NULL;
}

/* Gives each prompt the lines of earlier runs. Those accepted from now on are saved at once. */
void prompt_load_history(struct prompt *prompt);
void prompt_open(struct app *app, const struct prompt_type *type, const char *text, void *context);
void prompt_press(struct app *app, int key);
void prompt_note(struct prompt *prompt, bool is_wrong, const char *text);
/* Returns the column of the point. */
int prompt_draw(const struct prompt *prompt, struct line *line);
void prompt_free(struct prompt *prompt);

#endif
