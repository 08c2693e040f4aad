/* From an option's text to its field in a query. */
#include "options/options.h"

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

/* Its parts are flags and choices, which are set to their first meaning unless already set. */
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
    else
        return apply_number(option, value, field, error);
    return true;
}

const char *pattern_of_word(struct arena *arena, const char *word)
{
    return pattern_is_plain(word) ? arena_format(arena, "*%s*", word) : arena_text(arena, word);
}
