#include "pattern/perfview.h"

#include <ctype.h>

/* PerfView has code of its own for this one item, in which ? is no part of a module's name. */
#define MODULE_ENTRIES "{%}!=>module $1"
#define MODULE_ENTRIES_EXPRESSION "@([\\w.]*)!"

struct group_rule {
    enum group_kind kind;
    char *name; /* with $1 to $9 and $&; empty to leave the frame ungrouped */
};

static const char *trim(struct arena *arena, const char *text, size_t size)
{
    while (size > 0 && isspace((unsigned char)text[size - 1]))
        size--;
    for (; size > 0 && isspace((unsigned char)*text); size--)
        text++;
    return arena_copy(arena, bytes_of(text, size));
}

/* The next item that is not empty, or NULL. */
static const char *next_item(struct arena *arena, const char **list)
{
    while (**list) {
        size_t size = strcspn(*list, ";");
        const char *item = trim(arena, *list, size);

        *list += size + ((*list)[size] == ';');
        if (*item)
            return item;
    }
    return NULL;
}

static bool check_braces(const char *item, struct error *error)
{
    const char *outermost = NULL;
    size_t depth = 0;

    for (const char *at = item; *at; at++) {
        if (*at == '{' && depth++ == 0)
            outermost = at;
        if (*at == '}' && depth-- == 0) {
            pattern_error(error, item, (size_t)(at - item), "this } has no {");
            return false;
        }
    }
    if (depth > 0)
        pattern_error(error, item, (size_t)(outermost - item), "this { is never closed");
    return depth == 0;
}

/* Translates the star at `at`, and returns the last character that it used. */
static const char *translate_star(struct buffer *out, const char *at, bool needs_captures)
{
    at += strspn(at, "*") - 1;
    size_t size = strcspn(at + 1, "*%^|{}");

    /*
     * Unless captures show it, plain text between two stars may as well match at its first place.
     */
    if (needs_captures || at[1 + size] != '*') {
        buffer_add_text(out, ".*");
        return at;
    }
    buffer_add_text(out, "(?>.*?");
    for (size_t i = 1; i <= size; i++)
        regex_add_literal(out, at[i]);
    buffer_add_char(out, ')');
    return at + size;
}

static void translate(struct buffer *out, const char *item, bool needs_captures)
{
    buffer_add_text(out, "(?s)");
    for (const char *at = item; *at; at++) {
        if (*at == '*')
            at = translate_star(out, at, needs_captures);
        else if (*at == '%')
            buffer_add_text(out, "[\\w.?]*");
        else if (*at == '{' || *at == '}')
            buffer_add_char(out, *at == '{' ? '(' : ')');
        else if (*at == '^' || *at == '|')
            buffer_add_char(out, *at);
        else
            regex_add_literal(out, *at);
    }
}

static bool add_item(struct patterns *patterns, const char *item, bool needs_captures,
                     struct error *error)
{
    struct buffer expression = { 0 };

    if (*item == '@')
        buffer_add_text(&expression, item + 1);
    else if (check_braces(item, error))
        translate(&expression, item, needs_captures);
    else
        return false;

    struct regex *regex = regex_compile_for(item, buffer_text(&expression), REGEX_ANY_CASE, error);
    buffer_free(&expression);
    if (regex)
        ARRAY_PUSH(patterns->list, regex);
    return regex != NULL;
}

bool perfview_add_all(struct patterns *patterns, struct texts lists, struct error *error)
{
    struct arena arena = { 0 };
    bool ok = true;

    for (size_t i = 0; i < lists.count; i++) {
        const char *list = lists.items[i], *item;
        while (ok && (item = next_item(&arena, &list)))
            ok = add_item(patterns, item, false, error);
    }
    arena_free(&arena);
    return ok;
}

static bool add_rule(struct groups *groups, struct arena *arena, const char *item,
                     struct error *error)
{
    const char *entry_arrow = strstr(item, "=>");
    const char *arrow = entry_arrow ? entry_arrow : strstr(item, "->");
    const char *pattern = arrow ? arena_copy(arena, bytes_of(item, (size_t)(arrow - item))) : item;
    const char *name = arrow ? trim(arena, arrow + 2, strlen(arrow + 2)) : "$&";

    if (strcmp(item, MODULE_ENTRIES) == 0)
        pattern = MODULE_ENTRIES_EXPRESSION;
    if (!add_item(&groups->patterns, pattern, strchr(name, '$') != NULL, error))
        return false;
    ARRAY_PUSH(groups->rules,
               (struct group_rule){ entry_arrow ? GROUP_ENTRY : GROUP_PLAIN, copy_text(name) });
    return true;
}

static const char *skip_comment(const char *list)
{
    list += strspn(list, " \t");
    const char *close = *list == '[' ? strchr(list, ']') : NULL;

    return close ? close + 1 : list;
}

bool groups_add_all(struct groups *groups, struct texts lists, struct error *error)
{
    struct arena arena = { 0 };
    bool ok = true;

    for (size_t i = 0; i < lists.count; i++) {
        const char *list = skip_comment(lists.items[i]), *item;
        while (ok && (item = next_item(&arena, &list)))
            ok = add_rule(groups, &arena, item, error);
    }
    arena_free(&arena);
    return ok;
}

/* The captures may lie in the present name, so the next one is built beside it. */
static void rename_by(struct groups *groups, const char *template, const struct regex *regex)
{
    struct buffer name = groups->next_name;

    buffer_truncate(&name, 0);
    for (const char *at = template; *at; at++) {
        if (at[0] == '$' && (at[1] == '&' || isdigit((unsigned char)at[1]))) {
            at++;
            struct bytes part = regex_capture(regex, *at == '&' ? 0 : (unsigned)(*at - '0'));
            buffer_add(&name, part.data, part.size);
        } else {
            buffer_add_char(&name, *at);
        }
    }
    groups->next_name = groups->name;
    groups->name = name;
}

enum group_kind groups_apply(struct groups *groups, const char *long_name)
{
    enum group_kind kind = GROUP_NONE;

    for (size_t i = 0; i < groups->rules.count && kind != GROUP_ENTRY; i++) {
        const struct group_rule *rule = &groups->rules.items[i];
        struct regex *regex = groups->patterns.list.items[i];

        if (!regex_matches(regex, kind == GROUP_NONE ? long_name : buffer_text(&groups->name)))
            continue;
        if (!*rule->name)
            return GROUP_NONE;
        rename_by(groups, rule->name, regex);
        kind = rule->kind;
    }
    return kind;
}

void groups_free(struct groups *groups)
{
    for (size_t i = 0; i < groups->rules.count; i++)
        free(groups->rules.items[i].name);
    ARRAY_FREE(groups->rules);
    patterns_free(&groups->patterns);
    buffer_free(&groups->name);
    buffer_free(&groups->next_name);
}
