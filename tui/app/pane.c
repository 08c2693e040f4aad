#include "tui/app/pane.h"

#include "tui/commands/commands.h"

struct pane *pane_new(const char *title, const char *hints, enum action closer)
{
    struct pane *pane = allocate(1, sizeof *pane);
    pane->title = arena_text(&pane->page.arena, title);
    pane->hints = hints;
    pane->closer = closer;
    return pane;
}

static void pane_free(struct pane *pane)
{
    if (pane)
        page_free(&pane->page);
    free(pane);
}

void pane_show(struct app *app, struct pane *pane)
{
    pane_free(app->pane);
    app->pane = pane;
}

void pane_close(struct app *app)
{
    pane_show(app, NULL);
}

bool pane_act(struct app *app, enum action action)
{
    struct pane *pane = app->pane;
    struct entry *entry = page_current(&pane->page, &app->look);
    if (action == ACTION_CANCEL || action == ACTION_QUIT || action == ACTION_UNDO ||
        action == pane->closer) {
        pane_close(app);
    } else if (action == ACTION_ENTER && entry && entry->value && pane->choose) {
        app->pane = NULL;
        pane->choose(app, pane, entry);
        pane_free(pane);
    } else if (action == ACTION_TOGGLE && entry && entry->is_markable) {
        entry->is_marked = !entry->is_marked;
        pane->has_new_marks = true;
    } else if (action == ACTION_COPY_STACK) {
        share_page(app, &pane->page);
    } else {
        return list_act(page_list(&pane->page, &app->look), action);
    }
    return true;
}

void pane_job_finish(void *data, struct app *app)
{
    struct pane **made = data;
    if (prompt_is_open(&app->prompt))
        return;
    pane_show(app, *made);
    *made = NULL;
}

void pane_job_release(void *data)
{
    pane_free(*(struct pane **)data);
}
