#include "tui/app/prompt.h"

#include "tui/app/app.h"

static const char *const history_keys[PROMPT_KIND_COUNT] = {
    [PROMPT_FILTER] = "filter",
    [PROMPT_SEARCH] = "search",
    [PROMPT_FILE] = "file",
};

void prompt_load_history(struct prompt *prompt)
{
    struct arena arena = { 0 };
    struct prompt_history history = { 0 };
    state_load_history(&arena, &history);
    for (size_t i = 0; i < history.lines.count; i++)
        for (size_t kind = 0; kind < PROMPT_KIND_COUNT; kind++)
            if (strcmp(history.lines.items[i].prompt, history_keys[kind]) == 0)
                ARRAY_PUSH(prompt->editors[kind].history, copy_text(history.lines.items[i].text));
    ARRAY_FREE(history.lines);
    arena_free(&arena);
}

void prompt_open(struct app *app, const struct prompt_type *type, const char *text, void *context)
{
    struct prompt *prompt = &app->prompt;
    prompt->type = type;
    prompt->context = context;
    prompt_note(prompt, false, "");
    editor_begin(&prompt->editors[type->kind], text);
}

static void close_prompt(struct prompt *prompt)
{
    free(prompt->context);
    prompt->context = NULL;
    prompt->type = NULL;
}

static void complete(struct app *app, struct editor *editor)
{
    struct prompt *prompt = &app->prompt;
    if (prompt->tabs > 0)
        editor_replace(editor, 0, buffer_bytes(&prompt->stem));
    size_t choices = prompt->type->complete(app, editor, prompt->tabs);
    if (prompt->tabs == 0) {
        buffer_truncate(&prompt->stem, 0);
        buffer_add(&prompt->stem, buffer_text(&editor->text), editor->point);
    }
    prompt->tabs = choices > 1 ? prompt->tabs + 1 : 0;
}

void prompt_press(struct app *app, int key)
{
    struct prompt *prompt = &app->prompt;
    const struct prompt_type *type = prompt->type;
    struct editor *editor = &prompt->editors[type->kind];
    enum action action = action_of_key(KEYS_PROMPT, key);

    if (action != ACTION_COMPLETE)
        prompt->tabs = 0;
    if (action == ACTION_ENTER) {
        editor_remember(editor);
        if (editor->text.size > 0)
            state_add_history((struct history_line){ history_keys[type->kind], editor->text.data });
        if (type->accept(app, buffer_text(&editor->text)))
            close_prompt(prompt);
    } else if (action == ACTION_CANCEL) {
        if (type->cancel)
            type->cancel(app);
        close_prompt(prompt);
    } else if (action == ACTION_COMPLETE ? type->complete != NULL
                                         : editor_press(editor, action, key)) {
        prompt_note(prompt, false, "");
        if (action == ACTION_COMPLETE)
            complete(app, editor);
        if (type->changed)
            type->changed(app, buffer_text(&editor->text));
    }
}

void prompt_note(struct prompt *prompt, bool is_wrong, const char *text)
{
    /* The choices that Tab steps through stay in sight. */
    if (prompt->tabs > 0 && prompt->note.size > 0 && *text)
        return;
    prompt->is_wrong = is_wrong;
    buffer_truncate(&prompt->note, 0);
    buffer_add_text(&prompt->note, text);
}

int prompt_draw(const struct prompt *prompt, struct line *line)
{
    line_format(line, STYLE_HEADING, " %s ", prompt->type->label);
    return editor_draw(&prompt->editors[prompt->type->kind], line);
}

void prompt_free(struct prompt *prompt)
{
    close_prompt(prompt);
    for (size_t i = 0; i < COUNT_OF(prompt->editors); i++)
        editor_free(&prompt->editors[i]);
    buffer_free(&prompt->note);
    buffer_free(&prompt->stem);
}
