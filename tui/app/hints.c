#include "tui/app/hints.h"

#include "base/text.h"
#include "tui/views/timeline_view.h"

/* Cuts the first hint off a list, and returns it. */
static const char *take_hint(const char **hints, struct arena *arena)
{
    const char *hint = *hints, *gap = strstr(hint, "  ");
    size_t length = gap ? (size_t)(gap - hint) : strlen(hint);
    *hints += length + (gap ? 2 : 0);
    return arena_copy(arena, bytes_of(hint, length));
}

static bool is_of_use(const struct app *app, const char *hint)
{
    const struct scene *scene = app->scene;
    if (text_starts_with(hint, "s "))
        return scene->has_events || scene->source_count > 1;
    if (text_starts_with(hint, "t "))
        return scene->end_ms > scene->start_ms;
    if (text_starts_with(hint, "p "))
        return scene->has_events || (scene->tree->count > 1 && tree_is_owner(scene->tree, 1));
    return !text_starts_with(hint, "Backspace ");
}

const char *hints_for_view(const struct app *app, struct arena *arena)
{
    const char *rest = app_view(app)->hints, *hints = take_hint(&rest, arena);
    if (app->undo.count > 0)
        hints = arena_format(arena, "%s  Backspace undo", hints);
    while (*rest) {
        const char *hint = take_hint(&rest, arena);
        if (is_of_use(app, hint))
            hints = arena_format(arena, "%s  %s", hints, hint);
    }
    return hints;
}

static void add_view_keys(struct page *page, const struct app *app)
{
    struct buffer title = { 0 };
    buffer_add_text(&title, "In the ");
    view_add_title(&title, app_view(app)->name);
    buffer_add_text(&title, " view");
    page_add_heading(page, buffer_text(&title));
    buffer_free(&title);
    if (app_view(app)->keys != KEYS_BROWSING) {
        keys_add_own(page, app_view(app)->keys);
        return;
    }
    for (const char *rest = hints_for_view(app, &page->arena); *rest;) {
        const char *hint = take_hint(&rest, &page->arena);
        size_t length = strcspn(hint, " ");
        const char *help = length == 1 ? key_help_anywhere(*hint) : NULL;
        page_add_field(page, arena_copy(&page->arena, bytes_of(hint, length)), "%s",
                       help ? help : hint + length + 1);
    }
}

static void add_legend(struct page *page, const struct app *app)
{
    const struct scene *scene = app->scene;
    const char *const *heights = app->look.glyphs->heights;
    bool has_times = scene->end_ms > scene->start_ms;
    if (app->view == VIEW_TIMELINE) {
        timeline_add_legend(page, &app->look);
        return;
    }
    if (has_times || scene->baseline.total)
        page_add_heading(page, "On the screen");
    if (has_times) {
        page_add_field(page,
                       arena_format(&page->arena, "%s%s%s", heights[0], heights[GLYPH_STEPS / 2],
                                    heights[GLYPH_STEPS - 1]),
                       "the upper strip: how much all stacks weigh at each time");
        page_add_field(page, "here =-", "when the cursor's row happened: = much, - a little");
    }
    if (scene->baseline.total) {
        page_add_field(page, "Before", "the weight in %s; a faint name is only there",
                       scene->baseline_name);
        page_add_field(page, "Change", "the weight now, less that; H goes to the largest");
    }
}

void help_show(struct app *app)
{
    struct pane *pane = pane_new("Keys", "j/k scroll  PgDn all keys", ACTION_HELP);
    add_view_keys(&pane->page, app);
    add_legend(&pane->page, app);
    keys_add_help(&pane->page);
    pane_show(app, pane);
}
