#include "tui/terminal/windows/guest.h"

#include "base/text.h"
#include "os/path.h"
#include "os/win32.h"

#include <errno.h>

/* Windows by itself would look in the current folder first, among whatever came with a trace. */
static const char *find_program(struct arena *arena, const char *name)
{
    static const char *const extensions[] = { ".exe", ".cmd", ".bat", "" };
    const char *rest = path_last_part(name) == name && getenv("PATH") ? getenv("PATH") : "";
    do {
        int size = (int)strcspn(rest, ";");
        for (size_t i = 0; i < COUNT_OF(extensions); i++) {
            const char *path = arena_format(arena, "%.*s%s%s%s", size, rest, size ? "\\" : "", name,
                                            extensions[i]);
            if (path_last_part(path) != path && path_is_file(path))
                return path_resolved(arena, path);
        }
        rest += size;
    } while (*rest++);
    return NULL;
}

/* Backslashes count double only before a quote. */
static void add_argument(struct buffer *line, const char *argument)
{
    size_t backslashes = 0;
    buffer_add_text(line, line->size ? " \"" : "\"");
    for (const char *at = argument; *at; at++) {
        if (*at == '"')
            buffer_repeat(line, "\\", backslashes + 1);
        backslashes = *at == '\\' ? backslashes + 1 : 0;
        buffer_add_char(line, *at);
    }
    buffer_repeat(line, "\\", backslashes);
    buffer_add_char(line, '"');
}

static bool start(struct arena *arena, struct texts command, HANDLE keyboard,
                  PROCESS_INFORMATION *guest, struct error *error)
{
    const char *name = command.items[0], *program = find_program(arena, name);
    if (!program)
        return FAIL(error, ERROR_USAGE, "%s cannot be started: %s", name, strerror(ENOENT));

    struct buffer line = { 0 };
    bool has_syntax = false;
    for (size_t i = 0; i < command.count; i++) {
        add_argument(&line, i ? command.items[i] : program);
        has_syntax |= i > 0 && strpbrk(command.items[i], "\"%!^&|<>\r\n");
    }
    wchar_t *wide_line = wide_text(arena, buffer_text(&line));
    buffer_free(&line);
    /* Windows hands a batch file, such as code.cmd, to cmd, from which no quoting is safe. */
    if (has_syntax && !text_ends_with_any_case(program, ".exe"))
        return FAIL(error, ERROR_USAGE,
                    "%s is a batch file, which could take this path for commands", name);

    STARTUPINFOW startup = { .cb = sizeof startup,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = keyboard,
                             .hStdOutput = stream_handle(stdout),
                             .hStdError = stream_handle(stderr) };
    SetHandleInformation(keyboard, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return CreateProcessW(NULL, wide_line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, guest) ||
           take_last_error() ||
           FAIL(error, ERROR_USAGE, "%s cannot be started: %s", name, cause_text(errno));
}

bool guest_run(struct texts command, void *keyboard, struct error *error)
{
    struct arena arena = { 0 };
    PROCESS_INFORMATION guest;
    bool is_started = start(&arena, command, keyboard, &guest, error);
    arena_free(&arena);
    if (!is_started)
        return false;

    DWORD status = 0;
    /* Wine gives no handle for a Unix program. */
    if (guest.hProcess) {
        WaitForSingleObject(guest.hProcess, INFINITE);
        GetExitCodeProcess(guest.hProcess, &status);
        CloseHandle(guest.hProcess);
        CloseHandle(guest.hThread);
    }
    return status == 0 ||
           FAIL(error, ERROR_INPUT, "%s ended with status %lu", command.items[0], status);
}
