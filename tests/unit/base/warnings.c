#include "base/error.h"
#include "tests/support/support.h"

START_TEST(only_a_subject_is_left_out_of_a_warning)
{
    struct warnings warnings = { 0 };

    warn_file(&warnings, WARNING_DAMAGE, "a.etl", "cut at byte %d", 7);
    warn_file(&warnings, WARNING_NOTE, "a.etl", " has no stacks");
    warn(&warnings, WARNING_PLAIN, "a.etl: not about the file");
    const struct warning *list = warnings.list.items;
    ck_assert_str_eq(list[0].message, "a.etl: cut at byte 7");
    ck_assert_str_eq(warning_text(&list[0], "a.etl"), "cut at byte 7");
    ck_assert_str_eq(warning_text(&list[0], "b.etl"), "a.etl: cut at byte 7");
    ck_assert_str_eq(warning_text(&list[1], "a.etl"), "a.etl has no stacks");
    ck_assert_str_eq(warning_text(&list[2], "a.etl"), "a.etl: not about the file");
    warnings_free(&warnings);
}
END_TEST

START_TEST(an_unmatched_pattern_is_one_warning_whatever_the_advice)
{
    struct warnings before = { 0 }, after = { 0 };

    warn_about(&before, WARNING_PLAIN, TOPIC_UNMATCHED_PATTERN, "--drop 'a'", " try b");
    warn_about(&after, WARNING_PLAIN, TOPIC_UNMATCHED_PATTERN, "--drop 'a'", " try c");
    warn_about(&after, WARNING_PLAIN, TOPIC_UNMATCHED_PATTERN, "--drop 'ab'", " try b");
    ck_assert(warnings_have(&before, &after.list.items[0]));
    ck_assert(!warnings_have(&before, &after.list.items[1]));
    warnings_free(&before);
    warnings_free(&after);
}
END_TEST

Suite *warnings_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("warnings", &tests);
    tcase_add_test(tests, only_a_subject_is_left_out_of_a_warning);
    tcase_add_test(tests, an_unmatched_pattern_is_one_warning_whatever_the_advice);
    return suite;
}
