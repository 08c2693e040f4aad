#include "formats/format.h"

const struct format *format_named(const char *name)
{
    const struct format *format;
    for (size_t i = 0; (format = format_at(i)); i++) {
        if (strcmp(format->name, name) == 0)
            break;
    }
    return format;
}

static void refuse(const struct input *input, struct error *error)
{
    const char *what = input_member_count(input) > 1
                           ? "the archive holds no trace of a known format"
                           : "not a trace of any known format";
    if (input_damage(input))
        error_set(error, ERROR_INPUT, "%s: %s", input_name(input), input_damage(input));
    else
        error_set(error, ERROR_INPUT, "%s: %s ('stackdive --help' lists the formats)",
                  input_name(input), what);
}

const struct format *format_recognise(const struct input *input, size_t *member,
                                      struct error *error)
{
    const struct format *best = NULL, *format;
    int best_bid = 0;
    for (size_t index = 0; index < input_member_count(input); index++) {
        for (size_t i = 0; (format = format_at(i)); i++) {
            int bid = format->probe ? format->probe(input_member(input, index)) : 0;
            if (bid > best_bid) {
                best = format;
                best_bid = bid;
                *member = index;
            }
        }
    }
    if (!best)
        refuse(input, error);
    return best;
}
