/* Turns options back into the arguments that set them. */
#include "options/options.h"

#include "base/decimal.h"
#include "symbols/symbol_path.h"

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
