#include "tui/panes/help.h"

void help_show(struct app *app)
{
    struct pane *pane = pane_new("Keys", "j/k scroll  PgDn more", ACTION_HELP);
    struct buffer keys = { 0 };
    for (size_t s = 0; key_section_at(s); s++) {
        const struct key_section *section = key_section_at(s);
        page_add_heading(&pane->page, section->title);
        for (size_t b = 0; b < section->count; b++) {
            buffer_truncate(&keys, 0);
            binding_add_keys(&keys, &section->bindings[b]);
            page_add_field(&pane->page, buffer_text(&keys), "%s", section->bindings[b].help);
        }
    }
    buffer_free(&keys);
    pane_show(app, pane);
}
