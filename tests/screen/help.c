/* `stackdive help` on a terminal, where it uses a pager. */
#include "tests/support/screen.h"

#include <stdlib.h>

START_TEST(the_pager_gets_the_page_with_its_bold_text)
{
    setenv("PAGER", test_format("cat >'%s'", scratch_path("paged")), 1);
    screen_start((struct screen_setup){ 0 }, "help viewer");
    ck_assert_int_eq(screen_ending().status, 0);
    assert_contains((const char *)read_whole_file(scratch_path("paged")).data,
                    "N\bNA\bAM\bME\bE\n");
    assert_lacks(screen_read(SCREEN_TEXT), "MORE HELP");
}
END_TEST

START_TEST(without_a_pager_the_page_is_printed_as_wide_as_the_terminal)
{
    setenv("PAGER", "no-such-pager", 1);
    screen_start((struct screen_setup){ .columns = 50 }, "help viewer");
    screen_wait("MORE HELP\n    stackdive help topic prints another page:\n    calls, ");
    ck_assert_int_eq(screen_ending().status, 0);
}
END_TEST

Suite *help_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("help", &tests);
    tcase_add_test(tests, the_pager_gets_the_page_with_its_bold_text);
    tcase_add_test(tests, without_a_pager_the_page_is_printed_as_wide_as_the_terminal);
    return suite;
}
