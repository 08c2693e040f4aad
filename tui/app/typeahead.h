/*
 * Keys that have been read and not yet acted on. A key that is typed ahead means the screen that
 * the keys before it lead to, so it waits until the worker has made that screen.
 */
#ifndef STACKDIVE_TUI_APP_TYPEAHEAD_H
#define STACKDIVE_TUI_APP_TYPEAHEAD_H

#include "tui/app/app.h"

/* A zeroed one is empty. */
struct typeahead {
    ARRAY(struct press) presses;
    size_t taken;
    double watched_ms; /* how long the work in hand had run when the first was pressed */
};

void typeahead_add(struct typeahead *keys, const struct app *app, struct press press);
/* False while no key is due. */
bool typeahead_take(struct typeahead *keys, const struct app *app, struct press *press);
void typeahead_free(struct typeahead *keys);

static inline bool typeahead_is_empty(const struct typeahead *keys)
{
    return keys->taken == keys->presses.count;
}

#endif
