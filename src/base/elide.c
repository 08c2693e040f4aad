#include "base/elide.h"

#include "base/text.h"

/* Returns the separator before the file's name, or NULL. One slash, as in "I/O", makes no path. */
static const char *find_file_name(const char *text)
{
    const char *last = NULL;
    size_t count = 0;

    for (const char *at = strpbrk(text, "/\\"); at; at = strpbrk(at + 1, "/\\"))
        if (at[1] && !strchr(" /", at[1]) && (at == text || at[-1] != '/')) {
            last = at;
            count++;
        }
    return count > 1 || (last && last[strcspn(last, ". ")] == '.') ? last : NULL;
}

static void add_start(struct buffer *out, const char *text, size_t columns, const char *ellipsis)
{
    if (text_width(text) <= columns) {
        buffer_add_text(out, text);
    } else if (columns > 0) {
        buffer_add(out, text, text_fit(text, columns - 1));
        buffer_add_text(out, ellipsis);
    }
}

void text_add_elided(struct buffer *out, const char *text, size_t columns, const char *ellipsis)
{
    const char *name = text_width(text) > columns && columns > 2 ? find_file_name(text) : NULL;
    size_t width = name ? text_width(name) : 0;

    /* Where words follow a URL, or many follow a path, the text is not about the file. */
    const char *words = name ? strchr(name, ' ') : NULL;
    if (!name ||
        (words && strchr(words + 1, ' ') && (width > columns * 2 / 3 || strstr(text, "://")))) {
        add_start(out, text, columns, ellipsis);
        return;
    }
    size_t head = columns - 1 - MIN(width, columns - 1);
    buffer_add(out, text, head ? text_fit(text, head) : 0);
    buffer_add_text(out, ellipsis);
    add_start(out, name, columns - 1 - head, ellipsis);
}
