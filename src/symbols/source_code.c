#include "symbols/source_code.h"

#include "base/text.h"
#include "io/filters.h"
#include "os/path.h"

#include <ctype.h>

enum { LARGEST_FILE_MIB = 16, MOST_LINES = 1000000, MOST_TAILS = 32, TAB_WIDTH = 4 };

struct hunt {
    const struct source_file *file;
    struct source_code *code;
    struct buffer content; /* of the best copy so far */
};

static bool is_settled(const struct source_code *code)
{
    return code->path && code->match != SOURCE_DIFFERS;
}

/* The kernel's files, which may block or hold secrets, claim to be empty, and so are never opened.
 */
static bool read_copy(struct source_code *code, const char *path, struct buffer *content)
{
    const size_t limit = (size_t)LARGEST_FILE_MIB << 20;
    struct error error = { 0 };
    struct file *file = NULL;

    if (!path_exists(path))
        return false;
    if (!path_is_file(path))
        error_set(&error, ERROR_INPUT, "%s is not a regular file", path);
    else if (path_size(path) == 0)
        error_set(&error, ERROR_INPUT, "%s is empty", path);
    else if (path_size(path) > limit)
        error_set(&error, ERROR_INPUT, "%s is larger than the limit of %d MiB", path,
                  LARGEST_FILE_MIB);
    else
        file = file_open(path, &error);
    if (!file) {
        code->trouble = code->trouble ? code->trouble : arena_text(&code->arena, error.message);
        return false;
    }
    struct stream *stream = stream_of_file(file);
    bool is_whole = stream_read_all(stream, content, limit);
    stream_close(stream);
    file_close(file);
    return is_whole;
}

static void try_copy(struct hunt *hunt, const char *path, bool is_in_folders)
{
    struct source_code *code = hunt->code;
    struct buffer content = { 0 };

    if (!is_settled(code) && read_copy(code, path, &content)) {
        enum source_match match = source_file_compare(hunt->file, buffer_bytes(&content));
        if (!code->path || match == SOURCE_SAME) {
            struct buffer worse = hunt->content;
            hunt->content = content;
            content = worse;
            code->path = arena_text(&code->arena, path);
            code->match = match;
            code->is_in_folders = is_in_folders;
        }
    }
    buffer_free(&content);
}

/* No tail holds "..", so none leads out of the folder. */
static void try_tails(struct hunt *hunt, const char *folder, const char *path, bool is_in_folders)
{
    const char *tails[MOST_TAILS];
    struct buffer whole = { 0 };
    size_t count = 0;

    for (const char *at = path + strlen(path); at-- > path && count < MOST_TAILS;) {
        if (*at == '/' || (at > path && at[-1] != '/'))
            continue;
        if (text_starts_with(at, "../") || strcmp(at, "..") == 0)
            break;
        tails[count++] = at;
    }
    while (count-- > 0) {
        buffer_truncate(&whole, 0);
        buffer_format(&whole, "%s%s%s", folder, !*folder || text_ends_with(folder, "/") ? "" : "/",
                      tails[count]);
        try_copy(hunt, buffer_text(&whole), is_in_folders);
    }
    buffer_free(&whole);
}

/* A path may be of Windows, or the URL by which V8 knows a script. */
static void add_local_path(struct buffer *out, const char *path)
{
    bool is_url = strstr(path, "://") != NULL;
    size_t end = is_url ? strcspn(path, "?#") : strlen(path);

    for (size_t i = text_starts_with(path, "file://") ? strlen("file://") : 0; i < end; i++) {
        char c = path[i];
        if (is_url && c == '%' && isxdigit((unsigned char)path[i + 1]) &&
            isxdigit((unsigned char)path[i + 2])) {
            c = (char)strtol((char[]){ path[i + 1], path[i + 2], '\0' }, NULL, 16);
            i += 2;
        }
        buffer_add_char(out, (char)(c == '\\' ? '/' : c));
    }
}

static const char *without_tabs(struct arena *arena, struct bytes line, struct buffer *scratch)
{
    size_t column = 0;

    buffer_truncate(scratch, 0);
    for (;;) {
        const uint8_t *tab = line.size ? memchr(line.data, '\t', line.size) : NULL;
        size_t start = scratch->size, size = tab ? (size_t)(tab - line.data) : line.size;
        utf8_add_repaired(scratch, bytes_of(line.data, size));
        if (!tab)
            return arena_copy(arena, buffer_bytes(scratch));
        column += text_width(buffer_text(scratch) + start);
        buffer_repeat(scratch, " ", TAB_WIDTH - column % TAB_WIDTH);
        column = 0;
        line = bytes_of(tab + 1, line.size - size - 1);
    }
}

static void split_lines(struct source_code *code, struct bytes content)
{
    struct stream *text = stream_as_text(stream_of_bytes(content));
    struct buffer scratch = { 0 };

    for (struct bytes line; code->lines.count <= MOST_LINES && stream_line(text, &line);)
        ARRAY_PUSH(code->lines, without_tabs(&code->arena, line, &scratch));
    if (code->lines.count > MOST_LINES) {
        code->trouble = "the file has more than the limit of a million lines";
        code->has_text = false;
        ARRAY_FREE(code->lines);
    }
    buffer_free(&scratch);
    stream_close(text);
}

struct source_code source_code_find(const struct source_file *file, struct texts folders)
{
    struct source_code code = { 0 };
    struct hunt hunt = { .file = file, .code = &code };
    struct buffer path = { 0 }, embedded = { 0 };

    add_local_path(&path, file->path);
    for (size_t i = 0; i < folders.count; i++)
        try_tails(&hunt, folders.items[i], buffer_text(&path), true);
    /* A path that names a host must not make us call it. */
    if (!text_starts_with(buffer_text(&path), "//"))
        try_copy(&hunt, buffer_text(&path), false);
    try_tails(&hunt, "", buffer_text(&path), false);

    code.is_embedded = source_file_unpack(file, &embedded);
    struct bytes content = buffer_bytes(code.is_embedded ? &embedded : &hunt.content);
    code.has_text = code.is_embedded || code.path;
    if (code.has_text && is_unmarked_utf16(content)) {
        code.trouble =
            arena_format(&code.arena, "%s is " UNMARKED_UTF16, code.path ? code.path : file->path);
        code.has_text = false;
    }
    if (code.has_text)
        split_lines(&code, content);
    buffer_free(&embedded);
    buffer_free(&path);
    buffer_free(&hunt.content);
    return code;
}

void source_code_free(struct source_code *code)
{
    ARRAY_FREE(code->lines);
    arena_free(&code->arena);
}
