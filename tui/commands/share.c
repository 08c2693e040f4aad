/* Copying to the clipboard. */
#include "tui/commands/commands.h"

#include "base/text.h"
#include "options/options.h"
#include "options/words.h"
#include "tui/app/node_path.h"
#include "tui/app/partial.h"

/* Terminals drop longer clipboard requests without a word. */
enum { MOST_COPIED = 72 * 1024 };

/* The clipboard is pasted into terminals, so it too gets only printable text. */
static void add_line(struct buffer *out, const char *text)
{
    text_add_printable(out, text, false);
    buffer_add_char(out, '\n');
}

static void copy_lines(struct app *app, struct buffer *text, size_t copied, size_t count)
{
    if (!terminal_copy(buffer_bytes(text)))
        app_say(app, STYLE_HOT, "This terminal has no clipboard; w writes the view to a file.");
    else if (copied < count)
        app_say(app, STYLE_HOT, "Copied the first %zu of %zu lines.", copied, count);
    else
        app_say(app, STYLE_PLAIN, "Copied %zu line%s.", count, plural((double)count));
    buffer_free(text);
}

void share_stack(struct app *app)
{
    if (partial_forbids(app, "copy it"))
        return;
    const struct tree *tree = app->scene->tree;
    struct buffer text = { 0 };
    size_t copied = 0, count = 0;
    for (uint32_t node = app->cursor.node; node != 0; node = tree->parent[node], count++)
        if (text.size < MOST_COPIED) {
            add_line(&text, tree_name(tree, node));
            copied++;
        }
    copy_lines(app, &text, copied, count);
}

void share_page(struct app *app, const struct page *page)
{
    if (partial_forbids(app, "copy it"))
        return;
    struct buffer text = { 0 };
    size_t copied = 0;
    for (; copied < page->entries.count && text.size < MOST_COPIED; copied++) {
        const struct entry *entry = &page->entries.items[copied];
        buffer_repeat(&text, "  ", entry->depth);
        if (entry->label) {
            text_add_printable(&text, entry->label, false);
            buffer_add_text(&text, ": ");
        }
        add_line(&text, entry->text);
    }
    copy_lines(app, &text, copied, page->entries.count);
}

static const char *command_line(struct app *app, struct arena *arena)
{
    const struct view *view = app_view(app);
    struct options options = app->options;
    options.display.view = app->view == VIEW_TREE ? NULL : view->name;
    if (app->view != VIEW_CALLERS) {
        uint32_t node = app->cursor.node;
        bool has_moved = view->shows_frames && node && node != cursor_opening_node(app->scene);
        options.display.frame = !has_moved    ? NULL
                                : view->table ? tree_name(app->scene->tree, node)
                                              : path_of_node(arena, app->scene->tree, node);
    }
    if (view->add_options)
        view->add_options(app, view->state, &options);
    options.display.by = view_order(view_orders(view), &options) ? options.display.by : NULL;

    /* A path that reads as an option or a command needs its folder. */
    bool is_clear =
        strcmp(app->path, "-") == 0 || (app->path[0] != '-' && strpbrk(app->path, "./"));
    const char *path = is_clear ? app->path : arena_format(arena, "./%s", app->path);
    struct texts arguments = options_for_command(arena, &options, 0, VIEWER_OPTIONS);
    if (app->attachment)
        return arena_format(arena, "stackdive %s", words_join(arena, arguments));
    return arena_format(arena, "stackdive %s%s%s", words_join(arena, (struct texts){ &path, 1 }),
                        arguments.count ? " " : "", words_join(arena, arguments));
}

void share_command(struct app *app)
{
    if (partial_forbids(app, "copy it"))
        return;
    struct arena arena = { 0 };
    const char *line = command_line(app, &arena);
    app_say(app, STYLE_PLAIN, "%s%s", terminal_copy(bytes_of_text(line)) ? "Copied: " : "", line);
    arena_free(&arena);
}
