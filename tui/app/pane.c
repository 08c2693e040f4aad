#include "tui/app/pane.h"

#include "tui/commands/commands.h"
#include "tui/panes/panes.h"

struct pane *pane_new(const char *title, const char *hints, enum action closer)
{
    struct pane *pane = allocate(1, sizeof *pane);
    pane->title = arena_text(&pane->page.arena, title);
    pane->hints = hints;
    pane->closer = closer;
    return pane;
}

struct pane *pane_new_of(const struct pane_type *type, const char *hints, enum action closer)
{
    struct pane *pane = pane_new("", hints, closer);
    pane->type = type;
    return pane;
}

static void pane_free(struct pane *pane)
{
    if (pane && pane->type)
        pane->type->release(pane->state);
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

/* Enter on a line that leads nowhere, such as a heading, takes the next one that leads somewhere.
 */
static struct entry *next_choice(struct page *page, struct entry *entry)
{
    for (struct entry *next = entry; next < page->entries.items + page->entries.count; next++)
        if (next->value)
            return next;
    return entry;
}

bool pane_act(struct app *app, enum action action)
{
    struct pane *pane = app->pane;
    if (pane->type && pane->type->act(app, pane, action))
        return true;
    struct entry *entry = pane->type ? NULL : page_current(&pane->page, &app->look);
    if (action == ACTION_ENTER && entry && pane->choose)
        entry = next_choice(&pane->page, entry);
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
    } else if ((action == ACTION_SOURCE || action == ACTION_EDIT) && entry && entry->value &&
               pane->source) {
        source_open(app, (struct code_place){ .name = entry->value }, pane->source, action);
    } else if (action == ACTION_COPY_STACK && !pane->type) {
        share_page(app, &pane->page);
    } else {
        return list_act(pane_list(app), action);
    }
    return true;
}

void pane_draw(struct app *app, struct area area)
{
    struct pane *pane = app->pane;
    if (pane->type) {
        pane->type->draw(app, pane->state, area);
        return;
    }
    struct line title = line_from(&app->look, &area);
    const char *rule = app->look.glyphs->level;
    line_fill(&title, STYLE_FAINT, rule, 2);
    line_format(&title, STYLE_STRONG, " %s ", pane->title);
    line_fill(&title, STYLE_FAINT, rule, title.end);
    page_draw(&pane->page, &app->look, area, &app->search.patterns);
}

struct list *pane_list(struct app *app)
{
    struct pane *pane = app->pane;
    return pane->type ? pane->type->list(pane->state) : page_list(&pane->page, &app->look);
}

bool pane_find(struct app *app, int step)
{
    struct pane *pane = app->pane;
    return pane->type ? pane->type->find(pane->state, &app->search.patterns, step)
                      : page_find(&pane->page, &app->look, &app->search.patterns, step);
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
