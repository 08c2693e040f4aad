/* The table of formats. Each row is defined in a file of its own. */
#include "formats/format.h"

extern const struct format debugtools_format;
extern const struct format folded_format;

static const struct format *const formats[] = {
    /* clang-format off */
    &debugtools_format,
    &folded_format,
    NULL,
    /* clang-format on */
};

const struct format *format_at(size_t index)
{
    return index < COUNT_OF(formats) ? formats[index] : NULL;
}
