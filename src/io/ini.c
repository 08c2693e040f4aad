#include "io/ini.h"

#include "io/stream.h"

enum { LONGEST_LINE = 64 * 1024 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct reader {
    ini_visitor *visit;
    void *context;
    struct buffer line, section;
};

static char *trim(char *text)
{
    static const char spaces[] = " \t\v\f";
    size_t size = strlen(text);
    while (size > 0 && strchr(spaces, text[size - 1]))
        text[--size] = '\0';
    return text + strspn(text, spaces);
}

/* Whatever follows the closing bracket is a comment. */
static bool read_section(struct reader *reader, const char *name, struct error *error)
{
    const char *end = strchr(name, ']');
    if (!end)
        return FAIL(error, ERROR_INPUT, "expected [section], key or key = value");
    buffer_truncate(&reader->section, 0);
    buffer_add(&reader->section, name, (size_t)(end - name));
    return true;
}

static bool read_entry(struct reader *reader, char *line, struct error *error)
{
    struct ini_entry entry = { .section = buffer_text(&reader->section) };
    char *separator = strpbrk(line, "=:");
    if (separator) {
        *separator = '\0';
        entry.value = trim(separator + 1);
    }
    entry.key = trim(line);
    return reader->visit(reader->context, &entry, error);
}

static bool read_line(struct reader *reader, struct bytes text, struct error *error)
{
    if (text.size > LONGEST_LINE)
        return FAIL(error, ERROR_INPUT, "the line is longer than the limit of %d KiB",
                    LONGEST_LINE / 1024);
    if (text.size == 0)
        return true;
    buffer_truncate(&reader->line, 0);
    buffer_add(&reader->line, text.data, text.size);

    /* Files that were joined have a mark at each seam. */
    size_t mark = bytes_start_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    char *line = trim(reader->line.data + mark);
    if (!*line || *line == '#' || *line == ';')
        return true;
    return *line == '[' ? read_section(reader, line + 1, error) : read_entry(reader, line, error);
}

bool ini_read(struct bytes text, ini_visitor *visit, void *context, struct error *error)
{
    struct reader reader = { .visit = visit, .context = context };
    struct stream *lines = stream_of_bytes(text);
    size_t number = 0;
    bool ok = true;
    for (struct bytes line; ok && stream_line(lines, &line); number++)
        ok = read_line(&reader, line, error);
    if (!ok)
        error_set(error, ERROR_INPUT, "line %zu: %s", number, error->message);
    stream_close(lines);
    buffer_free(&reader.line);
    buffer_free(&reader.section);
    return ok;
}
