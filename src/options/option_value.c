/* Between an option's text and its field in a query. */
#include "options/options.h"

#include "base/decimal.h"
#include "base/number.h"
#include "pattern/patterns.h"

#include <math.h>
#include <strings.h>

_Static_assert(sizeof(enum uniqueness) == sizeof(unsigned), "a choice is stored as unsigned");

int option_choice(const struct option *option, const char *value)
{
    const char *rest = option->choices;
    for (int index = 0; *rest; index++) {
        struct bytes choice = choices_next(&rest);
        if (strlen(value) == choice.size &&
            strncasecmp(value, (const char *)choice.data, choice.size) == 0)
            return index;
    }
    return -1;
}

static const char *listed(struct arena *arena, const char *choices)
{
    const char *text = "";
    while (*choices) {
        struct bytes choice = choices_next(&choices);
        const char *joint = !*text ? "" : *choices ? ", " : " or ";
        text = arena_format(arena, "%s%s%.*s", text, joint, (int)choice.size,
                            (const char *)choice.data);
    }
    return text;
}

static bool apply_choice(struct arena *arena, const struct option *option, const char *value,
                         unsigned *field, struct error *error)
{
    int index = value ? option_choice(option, value) : 1;
    if (index < 0)
        return FAIL(error, ERROR_USAGE, "--%s: '%s' is not one of %s", option->name, value,
                    listed(arena, option->choices));
    *field = (unsigned)index;
    return true;
}

static bool apply_number(const struct option *option, const char *value, struct optional *field,
                         struct error *error)
{
    bool is_whole = option->kind == OPTION_WHOLE_NUMBER;
    double number;
    if (!parse_real(value, &number) || number < 0 || (is_whole && number != floor(number)))
        return FAIL(error, ERROR_USAGE, "--%s: '%s' is not a %snumber of 0 or more", option->name,
                    value, is_whole ? "whole " : "");
    *field = (struct optional){ true, is_whole ? MIN(number, INT32_MAX) : number };
    return true;
}

/* Its parts are flags and choices, which are set to their first meaning unless already set. */
static void apply_shorthand(struct arena *arena, const struct option *option, struct query *query)
{
    for (const char *rest = option->choices; *rest;) {
        const struct option *part = option_named(arena_copy(arena, choices_next(&rest)));
        void *field = (char *)query + part->offset;
        if (part->kind == OPTION_FLAG)
            *(bool *)field = true;
        else
            *(unsigned *)field = MAX(*(unsigned *)field, 1);
    }
}

bool option_apply(struct arena *arena, const struct option *option, const char *value,
                  struct query *query, struct error *error)
{
    if (value && !option->value)
        return FAIL(error, ERROR_USAGE, "--%s takes no value", option->name);
    if (option->kind == OPTION_FLAG) {
        *(bool *)((char *)query + option->offset) = true;
        return true;
    }
    if (option->kind == OPTION_SHORTHAND) {
        apply_shorthand(arena, option, query);
        return true;
    }

    void *field = (char *)query + option->offset;
    if (option->kind == OPTION_CHOICE && (value || option->traits & OPTION_VALUE_OPTIONAL))
        return apply_choice(arena, option, value, field, error);
    if (!value)
        return FAIL(error, ERROR_USAGE, "--%s needs a value: --%s %s", option->name, option->name,
                    option->value);
    if (option->kind == OPTION_TEXT)
        *(const char **)field = arena_text(arena, value);
    else if (option->kind == OPTION_LIST)
        *(struct texts *)field = texts_with(arena, *(struct texts *)field, value);
    else
        return apply_number(option, value, field, error);
    return true;
}

static bool is_set(const struct option *option, const struct query *query)
{
    const void *field = (const char *)query + option->offset;
    switch (option->kind) {
    case OPTION_FLAG:
        return *(const bool *)field;
    case OPTION_TEXT:
        return *(const char *const *)field != NULL;
    case OPTION_LIST:
        return ((const struct texts *)field)->count > 0;
    case OPTION_NUMBER:
    case OPTION_WHOLE_NUMBER:
        return ((const struct optional *)field)->is_set;
    case OPTION_CHOICE:
        return *(const unsigned *)field != 0;
    default:
        return false;
    }
}

static const char *choice_at(struct arena *arena, const struct option *option, unsigned index)
{
    const char *rest = option->choices;
    while (index--)
        choices_next(&rest);
    return arena_copy(arena, choices_next(&rest));
}

static const char *number_of(struct arena *arena, const struct optional *number)
{
    struct buffer digits = { 0 };
    decimal_add(&digits, number->value);
    const char *text = arena_text(arena, buffer_text(&digits));
    buffer_free(&digits);
    return text;
}

static struct texts add_option(struct arena *arena, struct texts arguments,
                               const struct option *option, const void *field)
{
    const char *name = arena_format(arena, "--%s", option->name), *single;
    struct texts values = { &single, 1 };
    if (option->kind == OPTION_FLAG)
        return texts_with(arena, arguments, name);
    if (option->kind == OPTION_LIST)
        values = *(const struct texts *)field;
    else if (option->kind == OPTION_TEXT)
        single = *(const char *const *)field;
    else if (option->kind == OPTION_CHOICE)
        single = choice_at(arena, option, *(const unsigned *)field);
    else
        single = number_of(arena, field);

    if (option->traits & OPTION_VALUE_OPTIONAL)
        return texts_with(arena, arguments, arena_format(arena, "%s=%s", name, values.items[0]));
    for (size_t i = 0; i < values.count; i++)
        arguments = texts_with(arena, texts_with(arena, arguments, name), values.items[i]);
    return arguments;
}

struct texts options_for_command(struct arena *arena, const struct query *query, unsigned leave_out,
                                 const char *command)
{
    struct texts arguments = { 0 };
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        if (!(option->traits & (leave_out | OPTION_ALIAS)) && is_set(option, query) &&
            (!command || option_serves(option, command)))
            arguments = add_option(arena, arguments, option, (const char *)query + option->offset);
    }
    return arguments;
}

struct texts options_of_query(struct arena *arena, const struct query *query, unsigned leave_out)
{
    return options_for_command(arena, query, leave_out, NULL);
}

bool options_check_command(const struct query *query, const char *command, struct error *error)
{
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        if (is_set(option, query) && !option_serves(option, command)) {
            struct arena arena = { 0 };
            error_set(error, ERROR_USAGE, "--%s has no meaning for %s%s; it is for %s",
                      option->name, strcmp(command, "viewer") == 0 ? "the " : "", command,
                      listed(&arena, option->commands));
            arena_free(&arena);
            return false;
        }
    }
    return true;
}

const char *pattern_of_word(struct arena *arena, const char *word)
{
    return pattern_is_plain(word) ? arena_format(arena, "*%s*", word) : arena_text(arena, word);
}
