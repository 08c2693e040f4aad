/* Recovers a frame's kind and parts from its name, for files that hold nothing else. */
#include "model/frames.h"

#include "base/text.h"
#include "model/command_line.h"
#include "model/symbol_names.h"

#include <ctype.h>

static const char *slice(struct arena *arena, const char *start, const char *end)
{
    return arena_copy(arena, bytes_of(start, (size_t)(end - start)));
}

/* Reads " (123)" and returns what follows it, or NULL. */
static const char *parse_id(const char *text, int64_t *id)
{
    if (!text_starts_with(text, " ("))
        return NULL;
    char *end;
    long long value = strtoll(text + 2, &end, 10);
    if (end == text + 2 || *end != ')')
        return NULL;
    *id = value;
    return end + 1;
}

/* Moves a process's arguments out of its name. `rest` points at ARGUMENTS_MARK in that name. */
static void set_arguments_aside(struct arena *arena, struct frame *frame, const char *rest)
{
    struct buffer text = { 0 };

    process_name_add(&text, bytes_of_text(frame->method), rest + strlen(ARGUMENTS_MARK));
    frame->method = arena_copy(arena, buffer_bytes(&text));
    frame->with_arguments = frame->name;
    frame->stem = slice(arena, frame->name, rest);
    buffer_truncate(&text, 0);
    buffer_add_text(&text, frame->stem);
    frame_add_assembly(&text, frame->method);
    frame->name = arena_copy(arena, buffer_bytes(&text));
    buffer_free(&text);
}

/* Parses "Process64 NAME (PID) Args: ARGS" or "Process NAME (PID)". */
static bool parse_process(struct arena *arena, struct frame *frame)
{
    const char *name = frame->name;
    if (!text_starts_with(name, "Process ") && !text_starts_with(name, "Process32 ") &&
        !text_starts_with(name, "Process64 "))
        return false;

    const char *start = strchr(name, ' ') + 1;
    for (const char *at = strstr(start - 1, " ("); at; at = strstr(at + 1, " (")) {
        int64_t pid;
        const char *rest = parse_id(at, &pid);
        if (rest && (!*rest || text_starts_with(rest, ARGUMENTS_MARK))) {
            frame->kind = FRAME_PROCESS;
            frame->id = pid;
            frame->method = slice(arena, MIN(start, at), at);
            frame->is_unnamed = text_starts_with(frame->method, "Process(");
            if (*rest)
                set_arguments_aside(arena, frame, rest);
            return true;
        }
    }
    return false;
}

/* Parses the `process PID:"COMMAND LINE"` that py-spy writes. */
static bool parse_python_process(struct arena *arena, struct frame *frame)
{
    if (!text_starts_with(frame->name, "process "))
        return false;
    const char *digits = frame->name + strlen("process ");
    const char *mark = digits + strspn(digits, "0123456789");
    if (mark == digits || !text_starts_with(mark, ":\""))
        return false;

    const char *line = mark + 2, *program = slice(arena, line, line + strcspn(line, " \""));
    frame->kind = FRAME_PROCESS;
    frame->id = strtoll(digits, NULL, 10);
    frame->method = path_base_name(program);
    frame->stem = slice(arena, frame->name, mark + 1);
    frame->with_arguments = frame->name;
    frame->name = arena_format(arena, "%s%s\"", slice(arena, frame->name, line), program);
    return true;
}

/* Parses "Thread (TID) CPU=3ms (ROLE)", of which the last two parts are optional. */
static bool parse_thread(struct arena *arena, struct frame *frame)
{
    if (!text_starts_with(frame->name, "Thread ("))
        return false;
    const char *rest = parse_id(frame->name + strlen("Thread"), &frame->id);
    if (!rest)
        return false;

    frame->kind = FRAME_THREAD;
    const char *role = strstr(rest, " (");
    if (role && text_ends_with(role, ")"))
        frame->method = slice(arena, role + 2, role + strlen(role) - 1);
    return true;
}

static bool parse_throw(struct arena *arena, struct frame *frame)
{
    const char *close = strchr(frame->name, ')');
    if (!text_starts_with(frame->name, "Throw(") || !close || (close[1] && close[1] != ' '))
        return false;
    frame->kind = FRAME_THROW;
    frame->type = slice(arena, frame->name + strlen("Throw("), close);
    return true;
}

static bool starts_parameters(const char *symbol, const char *at)
{
    /* Go writes a receiver as ".(*T)", and C++ has "(anonymous namespace)::" and "operator()". */
    if (at == symbol || at[-1] == '.' || at[-1] == ':')
        return false;
    return !(at - symbol >= 8 && text_starts_with(at - 8, "operator()"));
}

/* Splits at the last "." or "::" that lies outside brackets and before the parameters. */
static void split_symbol(struct arena *arena, const char *symbol, struct frame *frame)
{
    const char *type_end = symbol, *method = symbol, *at = symbol;
    for (size_t depth = 0; *at && !(depth == 0 && *at == '(' && starts_parameters(symbol, at));
         at++) {
        if (strchr("<[({", *at)) {
            depth++;
        } else if (strchr(">])}", *at)) {
            if (*at == '>' && depth > 0 && at - symbol >= 2 && text_starts_with(at - 2, " ->"))
                continue; /* the arrow in a function's type closes nothing */
            depth -= depth > 0;
        } else if (depth == 0 && at > method && at[0] == '.' && at[1]) {
            /* A dot at the start of the method is no separator, so ".ctor" keeps its dot. */
            type_end = at;
            method = at + 1;
            frame->has_colons = false;
        } else if (depth == 0 && at > method && at[0] == ':' && at[1] == ':' && at[2]) {
            type_end = at;
            method = ++at + 1;
            frame->has_colons = true;
        } else if (depth == 0 && at[0] == ' ' && at[1] && strchr("/.", at[1])) {
            break; /* a source file follows the name */
        }
    }
    while (at > method && at[-1] == ' ')
        at--;
    frame->type = slice(arena, symbol, type_end);
    frame->method = slice(arena, method, at);
}

/* Returns the "!" after a module, as against one among parameters or in an operator. */
static const char *find_module_end(const char *name)
{
    const char *mark = strchr(name, '!');
    if (!mark || !mark[1] || (mark - name >= 8 && text_starts_with(mark - 8, "operator!")))
        return NULL;

    int depth = 0;
    for (const char *at = name; at < mark; at++)
        depth += (strchr("<[(", *at) != NULL) - (strchr(">])", *at) != NULL);
    return depth > 0 ? NULL : mark;
}

static bool is_address(struct bytes symbol)
{
    size_t digits = 2;
    while (digits < symbol.size && isxdigit(symbol.data[digits]))
        digits++;
    return bytes_start_with(symbol, "0x") && digits == symbol.size;
}

static void parse_code(struct arena *arena, struct frame *frame, bool has_directory)
{
    const char *start = frame->name;
    const char *mark = find_module_end(frame->name);
    if (mark) {
        const char *path = slice(arena, frame->name, mark);
        frame->module = path_base_name(path);
        if (frame->module != path)
            frame->path = path;
        if (has_directory)
            frame->name += frame->module - path;
        start = mark + 1;
    }
    frame->is_waker = text_ends_with(start, WAKER_SUFFIX);
    const char *suffix = frame->is_waker ? WAKER_SUFFIX : "";
    struct bytes symbol = bytes_of(start, strlen(start) - strlen(suffix));

    /* perf writes "unknown" or "[unknown]" where PerfView writes "?". */
    if (mark && (bytes_are(symbol, "?") || bytes_are(symbol, "unknown"))) {
        frame->kind = FRAME_NATIVE;
        return;
    }
    if (mark && is_address(symbol))
        frame->stem = arena_format(arena, "%s?%s", slice(arena, frame->name, start), suffix);
    split_symbol(arena, arena_copy(arena, rust_name_without_hash(symbol)), frame);
    frame->is_unnamed = !*frame->type && (strcmp(frame->method, "unknown") == 0 ||
                                          strcmp(frame->name, "[unknown]") == 0);
}

uint32_t frames_add_label(struct frames *frames, const char *name)
{
    struct arena arena = { 0 };
    struct frame frame = marker_frame(MARKER_LABEL);

    frame.name = name;
    marker_parse(&arena, &frame, MARKER_BROKEN); /* a label is never a kind of time */
    uint32_t id = frames_add(frames, &frame);
    arena_free(&arena);
    return id;
}

uint32_t frames_add_name(struct frames *frames, struct bytes name, bool has_directory)
{
    struct buffer text = { 0 };
    struct arena arena = { 0 };
    utf8_add_repaired(&text, name);

    struct frame frame = { .kind = FRAME_CODE, .name = buffer_text(&text) };
    if (!parse_process(&arena, &frame) && !parse_python_process(&arena, &frame) &&
        !parse_thread(&arena, &frame) && !parse_throw(&arena, &frame) &&
        !marker_parse(&arena, &frame, MARKER_CPU_TIME))
        parse_code(&arena, &frame, has_directory);

    uint32_t id = frames_add(frames, &frame);
    arena_free(&arena);
    buffer_free(&text);
    return id;
}
