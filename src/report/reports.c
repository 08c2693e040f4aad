/* The table of reports. Each row is defined in a file of its own. */
#include "report/report.h"

extern const struct report summary_report;
extern const struct report info_report;
extern const struct report tree_report;
extern const struct report top_report;
extern const struct report callers_report;
extern const struct report frames_report;
extern const struct report methods_report;
extern const struct report exceptions_report;
extern const struct report events_report;
extern const struct report regions_report;
extern const struct report tags_report;
extern const struct report diff_report;
extern const struct report export_report;

static const struct report *const reports[] = {
    /* clang-format off */
    &summary_report,
    &info_report,
    &tree_report,
    &top_report,
    &callers_report,
    &frames_report,
    &methods_report,
    &exceptions_report,
    &events_report,
    &regions_report,
    &tags_report,
    &diff_report,
    &export_report,
    NULL,
    /* clang-format on */
};

const struct report *report_at(size_t index)
{
    return index < COUNT_OF(reports) ? reports[index] : NULL;
}
