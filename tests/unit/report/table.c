#include "report/printer.h"
#include "report/report.h"
#include "tests/support/support.h"

START_TEST(a_cancelled_table_takes_no_more_rows_unless_it_follows_a_file)
{
    static const struct column column = { "name", "Name", COLUMN_TEXT, 0, IS_NAME };
    bool is_live = _i;
    struct options options = { .display.format = OUTPUT_CSV };
    struct progress progress = { 0 };
    struct report_request request = { .options = &options,
                                      .progress = &progress,
                                      .out = fopen(scratch_path("out"), "w") };
    struct table_layout layout = { &column, 1, .unit = "count", .live = is_live };
    struct report_outcome outcome = { 0 };
    struct error error = { 0 };
    struct printer *table = printer_new(&request);
    struct cell early = cell_text("early"), late = cell_text("late");

    ck_assert(printer_begin(table, &layout, &error) && printer_add(table, &early));
    progress.cancelled = true;
    ck_assert(printer_add(table, &late) == is_live);
    ck_assert(printer_end(table, &outcome, &error) == is_live);
    ck_assert_int_eq(error.kind, is_live ? ERROR_NONE : ERROR_CANCELLED);
    printer_free(table);
    report_outcome_free(&outcome);
    fclose(request.out);
}
END_TEST

Suite *table_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("table", &tests);
    tcase_add_loop_test(tests, a_cancelled_table_takes_no_more_rows_unless_it_follows_a_file, 0, 2);
    return suite;
}
