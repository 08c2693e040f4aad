#include "report/markup.h"

#include "base/text.h"

void csv_add_text(struct buffer *out, const char *text)
{
    struct buffer printable = { 0 };
    text_add_printable(&printable, text, false);
    const char *at = buffer_text(&printable);

    /* Some locales split at ";", which would let a formula start in the middle of a name. */
    bool quoted = strpbrk(at, ",;\"") != NULL;
    char first = at[strspn(at, " ")];
    buffer_add_text(out, quoted ? "\"" : "");
    buffer_add_text(out, first && strchr("=+-@", first) ? "'" : "");
    for (; *at; at++)
        buffer_add(out, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
    buffer_add_text(out, quoted ? "\"" : "");
    buffer_free(&printable);
}

/* Where the text has what would make a list item or a rule of it, after any indent; or NULL. */
static const char *block_marker(const char *text)
{
    text += strspn(text, " ");
    size_t digits = strspn(text, "0123456789");
    const char *at = text + digits;
    if (!*at || !strchr(digits ? ".)" : "-+=", *at))
        return NULL;
    return !digits || at[1] == ' ' || !at[1] ? at : NULL;
}

/* Beside the markup itself: what would start a link, a mention, an emoji or a formula. */
static bool needs_backslash(const char *text, const char *at)
{
    if (*at == '.')
        return at - text >= 3 && compare_any_case_n(at - 3, "www", 3) == 0;
    if (*at == ':')
        return at[1] && at[1] != ' ' && at[1] != ':' && (at == text || at[-1] != ':');
    return strchr("\\`*_[]|~$@#", *at) != NULL;
}

void markdown_add_text(struct buffer *out, const char *text)
{
    struct buffer printable = { 0 };
    text_add_printable(&printable, text, false);
    const char *marker = block_marker(buffer_text(&printable));
    for (const char *at = buffer_text(&printable); *at; at++) {
        const char *entity = *at == '<'   ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '&' ? "&amp;"
                                          : NULL;
        if (entity)
            buffer_add_text(out, entity);
        else
            buffer_format(out, "%s%c",
                          at == marker || needs_backslash(printable.data, at) ? "\\" : "", *at);
    }
    buffer_free(&printable);
}
