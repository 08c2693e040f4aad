/* Reads arguments, in GNU's spelling (--called-from a) and in PowerShell's (-CalledFrom a,b). */
#include "options/options.h"

#include "base/text.h"
#include "options/nearest.h"

#include <ctype.h>
#include <strings.h>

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

/* The value that stands as the next argument, if the option wants one. */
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
    if (value && is_switch && strcasecmp(value, "$false") == 0)
        return true;
    if (value && is_switch && strcasecmp(value, "$true") == 0)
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
