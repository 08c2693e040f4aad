/* Text is UTF-8 unless a byte-order mark says otherwise. */
#include "tests/support/support.h"

static const char *const orders[] = { "UTF-16LE", "UTF-16BE" };

START_TEST(a_trace_in_utf16_needs_its_mark)
{
    const char *command = "printf '%smain;work 3\\n' | iconv -f UTF-8 -t %s >in; "
                          "$STACKDIVE export in --to folded";
    struct run marked = run_shell(command, "\\357\\273\\277", orders[_i]);
    ck_assert_str_eq(marked.out, "main;work 3\n");
    struct run unmarked = run_shell(command, "", orders[_i]);
    ck_assert_int_eq(unmarked.status, 3);
    assert_contains(unmarked.err, "UTF-16 text without a byte-order mark");
}
END_TEST

START_TEST(a_config_file_in_utf16_without_a_mark_is_refused_for_that)
{
    struct run run = run_shell("echo 'main 1' >in; echo '# nothing' | iconv -f UTF-8 -t %s >conf; "
                               "$STACKDIVE top in --config conf",
                               orders[_i]);
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, "conf: is UTF-16 text without a byte-order mark");
}
END_TEST

Suite *encodings_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("encodings", &tests);
    tcase_add_loop_test(tests, a_trace_in_utf16_needs_its_mark, 0, COUNT_OF(orders));
    tcase_add_loop_test(tests, a_config_file_in_utf16_without_a_mark_is_refused_for_that, 0,
                        COUNT_OF(orders));
    return suite;
}
