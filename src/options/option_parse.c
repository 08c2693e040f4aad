/*
 * Turns arguments into options and back. It reads both GNU's spelling (--called-from a) and
 * PowerShell's (-CalledFrom a,b).
 */
#include "options/options.h"

#include "base/decimal.h"
#include "base/number.h"
#include "base/text.h"
#include "options/words.h"
#include "pattern/patterns.h"
#include "symbols/symbol_path.h"

#include <ctype.h>
#include <math.h>

/* The first functions store an option's text in its field. */

_Static_assert(sizeof(enum uniqueness) == sizeof(unsigned), "a choice is stored as unsigned");

int option_choice(const struct option *option, const char *value)
{
    const char *rest = option->choices;
    for (int index = 0; *rest; index++) {
        struct bytes choice = choices_next(&rest);
        if (strlen(value) == choice.size &&
            compare_any_case_n(value, (const char *)choice.data, choice.size) == 0)
            return index;
    }
    return -1;
}

static bool apply_choice(struct arena *arena, const struct option *option, const char *value,
                         struct options *options, struct error *error)
{
    int index = value ? option_choice(option, value) : 1;
    if (index < 0)
        return FAIL(error, ERROR_USAGE, "--%s: '%s' is not one of %s", option->name, value,
                    choices_listed(arena, option->choices));
    *(unsigned *)(void *)((char *)options + option->offset) = (unsigned)index;
    if (index == 0)
        options->settings.stated_defaults |= option_default_bit(option);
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

static bool apply_time(struct arena *arena, const struct option *option, const char *value,
                       struct optional *field, struct error *error)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = { { "ms", 1 }, { "s", 1000 }, { "m", 60 * 1000 }, { "", 1 } };
    size_t unit = 0;
    while (!text_ends_with(value, units[unit].name))
        unit++;
    struct bytes digits = bytes_of(value, strlen(value) - strlen(units[unit].name));
    double number;
    if (!parse_real(arena_copy(arena, digits), &number) || number < 0 ||
        !isfinite(number * units[unit].ms))
        return FAIL(error, ERROR_USAGE,
                    "--%s: '%s' is not a number of 0 or more, alone or with ms, s or m",
                    option->name, value);
    *field = (struct optional){ true, number * units[unit].ms };
    return true;
}

/*
 * Sets each flag and choice that a shorthand stands for to its first meaning, unless it is set
 * already.
 */
static void apply_shorthand(struct arena *arena, const struct option *option,
                            struct options *options)
{
    for (const char *rest = option->choices; *rest;) {
        const struct option *part = option_named(arena_copy(arena, choices_next(&rest)));
        void *field = (char *)options + part->offset;
        if (part->kind == OPTION_FLAG)
            *(bool *)field = true;
        else
            *(unsigned *)field = MAX(*(unsigned *)field, 1);
    }
}

bool option_apply(struct arena *arena, const struct option *option, const char *value,
                  struct options *options, struct error *error)
{
    if (value && !option->value)
        return FAIL(error, ERROR_USAGE, "--%s takes no value", option->name);
    if (option->kind == OPTION_FLAG) {
        *(bool *)((char *)options + option->offset) = true;
        return true;
    }
    if (option->kind == OPTION_SHORTHAND) {
        apply_shorthand(arena, option, options);
        return true;
    }

    void *field = (char *)options + option->offset;
    if (option->kind == OPTION_CHOICE && (value || option->traits & OPTION_VALUE_OPTIONAL))
        return apply_choice(arena, option, value, options, error);
    if (!value)
        return FAIL(error, ERROR_USAGE, "--%s needs a value: --%s %s", option->name, option->name,
                    option->value);
    if (option->kind == OPTION_TEXT)
        *(const char **)field = arena_text(arena, value);
    else if (option->kind == OPTION_LIST)
        *(struct texts *)field = texts_with(arena, *(struct texts *)field, value);
    else if (option->kind == OPTION_TIME)
        return apply_time(arena, option, value, field, error);
    else
        return apply_number(option, value, field, error);
    return true;
}

const char *pattern_of_word(struct arena *arena, const char *word)
{
    return pattern_is_plain(word) ? arena_format(arena, "*%s*", word) : arena_text(arena, word);
}

struct parser {
    struct arena *arena;
    struct texts arguments;
    size_t next;
    struct options *options;
    struct error *error;
};

static const char *take(struct parser *parser)
{
    return parser->next < parser->arguments.count ? parser->arguments.items[parser->next++] : NULL;
}

/* Returns the value that stands as the next argument, if the option wants one. */
static const char *take_value(struct parser *parser, const struct option *option)
{
    if (!option->value)
        return NULL;
    const char *value = take(parser);
    if (value && option->traits & OPTION_VALUE_OPTIONAL && option_choice(option, value) < 0) {
        parser->next--;
        return NULL;
    }
    return value;
}

static bool refuse(const char *dashes, const char *name, struct error *error)
{
    struct nearest nearest = { .word = name };
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        nearest_consider(&nearest, option->name);
    if (nearest.best)
        return FAIL(error, ERROR_USAGE, "unknown option '%s%s'; did you mean '--%s'?", dashes, name,
                    nearest.best);
    return FAIL(error, ERROR_USAGE, "unknown option '%s%s'; 'stackdive --help' lists them", dashes,
                name);
}

static bool parse_long(struct parser *parser, const char *text)
{
    size_t size = strcspn(text, "=");
    const char *name = arena_copy(parser->arena, bytes_of(text, size));
    const struct option *option = option_named(name);
    if (!option)
        return refuse("--", name, parser->error);
    const char *value = text[size] ? text + size + 1 : take_value(parser, option);
    return option_apply(parser->arena, option, value, parser->options, parser->error);
}

static bool spells(const char *word, const char *name)
{
    for (; *name; name++) {
        if (*name != '-' && tolower((unsigned char)*word++) != *name)
            return false;
    }
    return !*word;
}

static const struct option *find_spelled(const char *word)
{
    static const char *const letters[][2] = { { "o", "output" },
                                              { "h", "help" },
                                              { "V", "version" } };
    for (size_t i = 0; i < COUNT_OF(letters); i++) {
        if (strcmp(word, letters[i][0]) == 0)
            return option_named(letters[i][1]);
    }
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)) && !spells(word, option->name); i++)
        continue;
    return option;
}

/* A shell cuts "a, b" after the comma, so a trailing one takes the next argument too. */
static bool apply_comma_list(struct parser *parser, const struct option *option, const char *list)
{
    for (;;) {
        size_t size = strcmp(list, ",") == 0 ? 1 : strcspn(list, ",");
        if (!option_apply(parser->arena, option, arena_copy(parser->arena, bytes_of(list, size)),
                          parser->options, parser->error))
            return false;
        if (!list[size])
            return true;
        list += size + 1;
        list += strspn(list, " ");
        if (!*list && !(list = take(parser)))
            return FAIL(parser->error, ERROR_USAGE, "--%s: the list ends in a comma", option->name);
    }
}

static bool parse_powershell(struct parser *parser, const char *text)
{
    size_t size = strcspn(text, ":");
    const char *name = arena_copy(parser->arena, bytes_of(text, size));
    const struct option *option = find_spelled(name);
    if (!option)
        return refuse("-", name, parser->error);

    const char *value = text[size] && text[size + 1] ? text + size + 1 : take_value(parser, option);
    bool is_switch = !option->value || option->traits & OPTION_VALUE_OPTIONAL;
    if (value && is_switch && compare_any_case(value, "$false") == 0)
        return true;
    if (value && is_switch && compare_any_case(value, "$true") == 0)
        value = NULL;
    if (value && option->kind == OPTION_LIST)
        return apply_comma_list(parser, option, value);
    return option_apply(parser->arena, option, value, parser->options, parser->error);
}

bool options_parse(struct arena *arena, struct texts arguments, struct options *options,
                   struct texts *words, struct error *error)
{
    struct parser parser = { arena, arguments, 0, options, error };
    bool only_words = false;
    for (const char *argument; (argument = take(&parser));) {
        if (only_words || argument[0] != '-' || !argument[1])
            *words = texts_with(arena, *words, argument);
        else if (strcmp(argument, "--") == 0)
            only_words = true;
        else if (!(argument[1] == '-' ? parse_long(&parser, argument + 2)
                                      : parse_powershell(&parser, argument + 1)))
            return false;
    }
    return true;
}

/* The next functions turn options back into the arguments that set them. */

static bool is_set(const struct option *option, const struct options *options)
{
    const void *field = (const char *)options + option->offset;
    switch (option->kind) {
    case OPTION_FLAG:
        return *(const bool *)field;
    case OPTION_TEXT:
        return *(const char *const *)field != NULL;
    case OPTION_LIST:
        return ((const struct texts *)field)->count > 0;
    case OPTION_NUMBER:
    case OPTION_WHOLE_NUMBER:
    case OPTION_TIME:
        return ((const struct optional *)field)->is_set;
    case OPTION_CHOICE:
        /* Only against a preset does it matter that the default was asked for. */
        return *(const unsigned *)field != 0 ||
               (options->settings.presets.count &&
                options->settings.stated_defaults & option_default_bit(option));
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
    return arena_take(arena, &digits);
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

static struct texts list_options(struct arena *arena, const struct options *options,
                                 unsigned leave_out, unsigned groups)
{
    struct texts arguments = { 0 };
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        if (!(option->traits & (leave_out | OPTION_ALIAS)) && is_set(option, options) &&
            option_serves(option, groups))
            arguments =
                add_option(arena, arguments, option, (const char *)options + option->offset);
    }
    return arguments;
}

struct texts options_as_arguments(struct arena *arena, const struct options *options,
                                  unsigned leave_out)
{
    return list_options(arena, options, leave_out, ~0U);
}

struct texts options_for_command(struct arena *arena, const struct options *options,
                                 unsigned leave_out, unsigned groups)
{
    struct options shown = *options;
    shown.settings.force = false;
    shown.query.shape.symbol_paths = (struct texts){ 0 };
    for (size_t i = 0; i < options->query.shape.symbol_paths.count; i++)
        shown.query.shape.symbol_paths = texts_with(
            arena, shown.query.shape.symbol_paths,
            symbol_path_without_secrets(arena, options->query.shape.symbol_paths.items[i]));
    return list_options(arena, &shown, leave_out, groups);
}

const struct option *options_find_outside(const struct options *options, unsigned groups)
{
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (is_set(option, options) && !option_serves(option, groups))
            break;
    return option;
}
