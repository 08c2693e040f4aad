/* The warnings and notes about the trace: their pane, and the line that announces a new one. */
#include "tui/panes/panes.h"

#include "base/text.h"

/* The header names the file already, so a warning needs at most its base name. */
static const char *without_path(const struct app *app, const struct warning *warning)
{
    const char *text = warning_text(warning, app->path);
    bool has_path = text == warning->message && warning->topic == TOPIC_FILE &&
                    text_starts_with(text, app->path);
    return has_path ? text + (path_base_name(app->path) - app->path) : text;
}

static void add_warning(struct page *page, const struct app *app, const struct warning *warning)
{
    static const char *const kinds[] = { [WARNING_NOTE] = "note",
                                         [WARNING_PLAIN] = "warning",
                                         [WARNING_INCOMPLETE] = "warning",
                                         [WARNING_DAMAGE] = "damage" };
    page_add(page,
             (struct entry){ .label = kinds[warning->kind], .text = without_path(app, warning) });
}

void warnings_show(struct app *app)
{
    const struct warnings *present = &app->scene->warnings, *seen = &app->seen_warnings;
    struct pane *pane = pane_new("Warnings and notes", "y copy", ACTION_WARNINGS);
    for (size_t i = 0; i < present->list.count; i++)
        add_warning(&pane->page, app, &present->list.items[i]);
    if (scene_is_partial(app->scene))
        page_add(&pane->page, (struct entry){ .text = "They come once the whole file is read." });
    else if (present->list.count == 0)
        page_add(&pane->page, (struct entry){ .text = "There are none about these stacks." });

    bool has_heading = false;
    for (size_t i = 0; i < seen->list.count; i++) {
        if (warnings_have(present, &seen->list.items[i]))
            continue;
        if (!has_heading)
            page_add_heading(&pane->page, "From other views and earlier queries");
        has_heading = true;
        add_warning(&pane->page, app, &seen->list.items[i]);
    }
    pane_show(app, pane);
}

void warnings_announce(struct app *app, const struct warnings *warnings, enum warning_kind at_least)
{
    static const enum style styles[] = { [WARNING_NOTE] = STYLE_FAINT,
                                         [WARNING_PLAIN] = STYLE_HOT,
                                         [WARNING_INCOMPLETE] = STYLE_HOT,
                                         [WARNING_DAMAGE] = STYLE_BAD };
    const struct warning *gravest = NULL;
    /* Half a word matches nothing, which is no news. Nor is it that an excerpt lacks something. */
    if (prompt_is_open(&app->prompt) || scene_is_partial(app->scene))
        return;
    /* Those of a growing file come and go. Unless a new query caused them, the header has them. */
    if ((app->live.state == LIVE_FOLLOWING || app->live.state == LIVE_PAUSED) &&
        (app->undo.count == 0 || app->live.is_updating ||
         app->live.generation != app->scene->generation))
        return;
    for (size_t i = 0; i < warnings->list.count; i++) {
        const struct warning *warning = &warnings->list.items[i];
        if ((!gravest || warning->kind > gravest->kind) &&
            !warnings_have(&app->seen_warnings, warning))
            gravest = warning;
    }
    if (!gravest || gravest->kind < at_least)
        return;
    if (app->message.size == 0 && app->scene->tree->count > 1)
        app_say(app, styles[gravest->kind], "! %s", without_path(app, gravest));
    warnings_add_all(&app->seen_warnings, warnings);
}
