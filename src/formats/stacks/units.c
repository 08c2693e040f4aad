#include "formats/stacks/units.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdbool.h>
#include <string.h>

/* These are the spellings that pprof knows. */
static const struct {
    const char *names[4];
    struct unit unit;
} known[] = {
    { { "nanosecond", "ns" }, { "ms", 1, 1e6 } },
    { { "microsecond", "us", "\u03BCs", "\u00B5s" }, { "ms", 1, 1e3 } },
    { { "millisecond", "ms" }, { "ms", 1, 1 } },
    { { "second", "sec", "s" }, { "ms", 1e3, 1 } },
    { { "hour", "hr" }, { "ms", 3.6e6, 1 } },
    { { "byte", "b" }, { "bytes", 1, 1 } },
    { { "kilobyte", "kbyte", "kb" }, { "bytes", 0x1p10, 1 } },
    { { "megabyte", "mbyte", "mb" }, { "bytes", 0x1p20, 1 } },
    { { "gigabyte", "gbyte", "gb" }, { "bytes", 0x1p30, 1 } },
    { { "terabyte", "tbyte", "tb" }, { "bytes", 0x1p40, 1 } },
    { { "petabyte", "pbyte", "pb" }, { "bytes", 0x1p50, 1 } },
};

static bool is_spelling_of(const char *name, const char *singular)
{
    size_t size = strlen(singular);
    return compare_any_case_n(name, singular, size) == 0 &&
           (name[size] == '\0' || (size > 1 && compare_any_case(name + size, "s") == 0));
}

struct unit unit_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        for (size_t k = 0; k < COUNT_OF(known[i].names) && known[i].names[k]; k++)
            if (is_spelling_of(name, known[i].names[k]))
                return known[i].unit;
    bool is_unnamed = *name == '\0' || strcmp(name, "none") == 0;
    return (struct unit){ is_unnamed ? "count" : name, 1, 1 };
}
