/* What all the comparisons of `diff` share: two sides, and a table of changes, largest first. */
#ifndef STACKDIVE_REPORT_DIFF_TABLE_H
#define STACKDIVE_REPORT_DIFF_TABLE_H

#include "report/report.h"

/* The two sides' totals before frame filters, and how weights become the table's numbers. */
struct comparison {
    const char *subject; /* for the heading: "cpu by self weight" */
    const char *unit;
    double whole_before, whole_after;
    double shown_before, shown_after; /* the totals that are left after filters */
};

/* Multiplies a weight of the side with this `whole`: by 1, or under --normalize to a percentage. */
double comparison_scale(const struct options *options, double whole);
struct table_layout comparison_layout(struct report_run *run, const struct comparison *comparison,
                                      const struct column *columns, size_t column_count);
/* `after` less `before`, which is 0 where only rounding sets them apart. */
double change_between(double before, double after);

struct change {
    const char *name;
    const char *other_name; /* as in struct cell */
    uint32_t frame; /* in `changes.frames`, if there are any */
    double before, after; /* already scaled */
    double count_before, count_after;
};

struct changes {
    ARRAY(struct change) rows;
    const struct frames *frames; /* NULL when the names are not frames */
    bool has_counts;
};

/* Sorts the rows and writes them. Those that did not change are shown only when asked for. */
bool changes_write(struct report_run *run, const struct comparison *comparison,
                   struct changes *changes, struct error *error);
/* Notes both sides' warnings, saying which side each is about unless both have it. */
void add_warnings_of_both(struct report_run *run, const struct warnings *before,
                          const struct warnings *after);

#endif
