/* Opens a file at a line in the user's editor. */
#include "base/text.h"
#include "options/words.h"
#include "os/path.h"
#include "os/process.h"
#include "tui/commands/commands.h"

static const char *editor_setting(void)
{
    static const char *const names[] = { "EDITOR", "VISUAL" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value && value[strspn(value, " \t")])
            return value;
    }
    return standard_editor();
}

/* Most editors take "+LINE FILE". These would make a file of the first word. */
static struct texts with_place(struct arena *arena, struct texts command, const char *path,
                               uint32_t line)
{
    static const char *const with_goto[] = { "code", "code-insiders", "codium", "cursor" };
    static const char *const with_colon[] = { "subl", "zed" };
    const char *program = path_base_name(command.items[0]);
    bool needs_goto = texts_contain((struct texts){ with_goto, COUNT_OF(with_goto) }, program);

    if (compare_any_case(program, "notepad") == 0 || compare_any_case(program, "notepad.exe") == 0)
        return texts_with(arena, command, path);
    if (needs_goto)
        command = texts_with(arena, command, "--goto");
    if (needs_goto || texts_contain((struct texts){ with_colon, COUNT_OF(with_colon) }, program))
        return texts_with(arena, command, arena_format(arena, "%s:%u", path, line));
    return texts_with(arena, texts_with(arena, command, arena_format(arena, "+%u", line)), path);
}

static bool run_editor(struct app *app, struct arena *arena, const char *path, uint32_t line,
                       struct error *error)
{
    /* A path that starts at the root can be taken for neither an option nor a command. */
    const char *whole = path_resolved(arena, path);
    struct texts command = { 0 };

    if (!whole || !path_is_file(whole))
        return FAIL(error, ERROR_INPUT, "%s is no longer there", path);
    if (!words_split(arena, editor_setting(), &command, error) || command.count == 0)
        return FAIL(error, ERROR_USAGE, "EDITOR is not a command with its arguments: %s",
                    editor_setting());
    return terminal_run(&app->terminal, with_place(arena, command, whole, line), error);
}

bool edit_file(struct app *app, const char *path, uint32_t line)
{
    struct arena arena = { 0 };
    struct error error = { 0 };
    bool ok = run_editor(app, &arena, path, line, &error);

    if (!ok)
        app_say(app, STYLE_BAD, "%s%s.", error.message,
                error.kind == ERROR_USAGE ? "; set EDITOR to your editor" : "");
    arena_free(&arena);
    return ok;
}
