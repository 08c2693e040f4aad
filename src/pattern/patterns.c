#include "pattern/patterns.h"

#include "base/text.h"

#include <ctype.h>

#define REGEX_PREFIX "re:"

/* A wildcard on its way to an expression. */
struct translation {
    const char *pattern, *at;
    bool is_glob;
    bool in_generic_name; /* a lone backtick stood before a digit, as in List`1[System.Int32] */
    bool in_signature; /* after a "(", where [] is an array */
    struct buffer expression;
    struct buffer segment; /* what has come since the last star */
};

/* Takes one character, past a backtick that escapes it. */
static uint32_t take_character(struct translation *t)
{
    uint32_t character;

    if (t->at[0] == '`' && t->at[1])
        t->at++;
    t->at += utf8_decode(bytes_of(t->at, strnlen(t->at, 4)), &character);
    return character;
}

static bool translate_set(struct translation *t, struct error *error)
{
    const char *open = t->at++;

    buffer_add_char(&t->segment, '[');
    for (bool is_first = true; is_first || *t->at != ']'; is_first = false) {
        const char *item = t->at;
        if (!*item) {
            pattern_error(error, t->pattern, (size_t)(open - t->pattern),
                          "this [ is never closed; write `[ for a plain bracket");
            return false;
        }
        uint32_t low = take_character(t), high = low;
        if (t->at[0] == '-' && t->at[1] && t->at[1] != ']') {
            t->at++;
            high = take_character(t);
        }
        if (high < low) {
            pattern_error(error, t->pattern, (size_t)(item - t->pattern),
                          "this range runs backwards");
            return false;
        }
        buffer_format(&t->segment, "\\x{%X}-\\x{%X}", low, high);
    }
    t->at++;
    buffer_add_char(&t->segment, ']');
    return true;
}

static void translate_literal(struct translation *t)
{
    if (!t->is_glob && t->at[0] == '`' && t->at[1]) {
        t->at++;
        /* A digit needs no escape, so this backtick is most likely part of a generic name. */
        if (isdigit((unsigned char)*t->at)) {
            buffer_add_text(&t->segment, "`?");
            t->in_generic_name = true;
        }
    }
    t->in_signature |= *t->at == '(';
    regex_add_literal(&t->segment, *t->at++);
}

static bool starts_set(const struct translation *t)
{
    return *t->at == '[' && !t->is_glob && !t->in_generic_name &&
           !(t->in_signature && t->at[1] == ']');
}

static bool translate_segment(struct translation *t, struct error *error)
{
    buffer_truncate(&t->segment, 0);
    while (*t->at && *t->at != '*') {
        if (starts_set(t)) {
            if (!translate_set(t, error))
                return false;
        } else if (*t->at == '?') {
            buffer_add_char(&t->segment, '.');
            t->at++;
        } else {
            translate_literal(t);
        }
    }
    return true;
}

/* The first place where an inner segment fits is as good as any, so nothing backtracks into it. */
static bool translate(struct translation *t, struct error *error)
{
    if (!translate_segment(t, error))
        return false;
    buffer_format(&t->expression, "(?s)\\A%s", buffer_text(&t->segment));
    while (*t->at) {
        t->at += strspn(t->at, "*");
        if (!*t->at)
            return true;
        if (!translate_segment(t, error))
            return false;
        buffer_format(&t->expression, *t->at ? "(?>.*?%s)" : ".*%s", buffer_text(&t->segment));
    }
    buffer_add_text(&t->expression, "\\z");
    return true;
}

static bool add_expression(struct patterns *patterns, const char *pattern, const char *expression,
                           struct error *error)
{
    struct regex *regex = regex_compile_for(pattern, expression, REGEX_ANY_CASE, error);

    if (regex)
        ARRAY_PUSH(patterns->list, regex);
    return regex != NULL;
}

static bool add_wildcard(struct patterns *patterns, const char *pattern, bool is_glob,
                         struct error *error)
{
    struct translation t = { .pattern = pattern, .at = pattern, .is_glob = is_glob };
    bool ok = translate(&t, error) &&
              add_expression(patterns, pattern, buffer_text(&t.expression), error);

    buffer_free(&t.expression);
    buffer_free(&t.segment);
    return ok;
}

bool patterns_add(struct patterns *patterns, const char *pattern, struct error *error)
{
    if (text_starts_with(pattern, REGEX_PREFIX))
        return add_expression(patterns, pattern, pattern + strlen(REGEX_PREFIX), error);
    return add_wildcard(patterns, pattern, false, error);
}

bool patterns_add_all(struct patterns *patterns, struct texts texts, struct error *error)
{
    for (size_t i = 0; i < texts.count; i++)
        if (!patterns_add(patterns, texts.items[i], error))
            return false;
    return true;
}

bool patterns_add_glob(struct patterns *patterns, const char *glob, struct error *error)
{
    return add_wildcard(patterns, glob, true, error);
}

bool patterns_match(struct patterns *patterns, const char *text)
{
    for (size_t i = 0; i < patterns->list.count; i++)
        if (regex_matches(patterns->list.items[i], text))
            return true;
    return false;
}

bool patterns_ok(const struct patterns *patterns, struct error *error)
{
    for (size_t i = 0; i < patterns->list.count; i++)
        if (!regex_ok(patterns->list.items[i], error))
            return false;
    return true;
}

void patterns_free(struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->list.count; i++)
        regex_free(patterns->list.items[i]);
    ARRAY_FREE(patterns->list);
}

const char *pattern_exactly(struct arena *arena, const char *text)
{
    struct buffer escaped = { 0 };

    if (text_starts_with(text, REGEX_PREFIX))
        buffer_add_char(&escaped, '`');
    for (; *text; text++) {
        if (strchr("*?[`", *text))
            buffer_add_char(&escaped, '`');
        buffer_add_char(&escaped, *text);
    }
    return arena_take(arena, &escaped);
}

bool pattern_is_plain(const char *pattern)
{
    struct translation t = { .pattern = pattern, .at = pattern };

    if (text_starts_with(pattern, REGEX_PREFIX))
        return false;
    while (*t.at && *t.at != '*' && *t.at != '?' && !starts_set(&t))
        translate_literal(&t);
    buffer_free(&t.segment);
    return !*t.at;
}
