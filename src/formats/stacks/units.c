#include "formats/stacks/units.h"

#include "base/memory.h"

#include <stdbool.h>
#include <string.h>

struct unit unit_named(const char *name)
{
    static const struct unit times[] = {
        { "nanoseconds", 1, 1e6 },
        { "microseconds", 1, 1e3 },
        { "milliseconds", 1, 1 },
        { "seconds", 1e3, 1 },
    };
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        if (strcmp(name, times[i].name) == 0)
            return (struct unit){ "ms", times[i].multiplier, times[i].divisor };
    }
    bool is_unnamed = *name == '\0' || strcmp(name, "none") == 0;
    return (struct unit){ is_unnamed ? "count" : name, 1, 1 };
}
