/* The table of reports. Each row is defined in a file of its own. */
#include "report/report.h"

static const struct report *const reports[] = {
    /* clang-format off */
    NULL,
    /* clang-format on */
};

const struct report *report_at(size_t index)
{
    return index < COUNT_OF(reports) ? reports[index] : NULL;
}
