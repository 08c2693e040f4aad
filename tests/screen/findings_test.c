/* The banner of findings, and the key that shows their evidence. */
#include "tests/screen/traces.h"
#include "tests/support/screen.h"
#include "tests/support/shop_trace.h"

#define CRASH "Unhandled FatalException, thrown in Cart.Save: disk full."

START_TEST(the_first_screen_names_the_cause_and_a_key_shows_its_evidence)
{
    shop_trace("shop", false);
    screen_open("shop");
    assert_contains(screen_wait(CRASH), "X shows the evidence");
    screen_wait_cursor("Cart.Total");
    screen_keys("X");
    assert_contains(screen_wait("shop  exceptions 1"), CRASH);
    screen_wait("Throw(");
    screen_keys("BSpace");
    assert_lacks(screen_wait("shop  thread-time"), CRASH);
    screen_quit();
}
END_TEST

START_TEST(the_evidence_keeps_the_folder_of_the_source)
{
    shop_trace("shop", false);
    screen_open("shop --sources work");
    screen_wait(CRASH);
    screen_keys("X");
    screen_wait("Throw(");
    screen_keys("Y");
    assert_contains(screen_wait_in(SCREEN_CLIPBOARD, "stackdive "), "--sources work");
    screen_quit();
}
END_TEST

START_TEST(a_healthy_trace_says_so_until_that_is_put_away)
{
    write_shop_events(0);
    screen_open("shop.nettrace");
    screen_wait("No alarm");
    screen_keys("Escape");
    screen_wait_gone("No alarm");
    screen_quit();
}
END_TEST

START_TEST(the_key_seeks_findings_where_none_was_shown)
{
    shop_trace("shop", false);
    assert_lacks(screen_open("shop --view top --exclude '*Save*'"), CRASH);
    screen_keys("X");
    screen_wait(CRASH);
    screen_wait("Throw(");
    screen_quit();
}
END_TEST

START_TEST(a_finding_in_the_info_view_leads_to_its_evidence)
{
    shop_trace("shop", false);
    screen_open("shop --view info");
    screen_wait("exceptions: Unhandled");
    screen_keys("j Enter");
    screen_wait("Throw(");
    screen_quit();
}
END_TEST

Suite *findings_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("findings", &tests);

    tcase_add_test(tests, the_first_screen_names_the_cause_and_a_key_shows_its_evidence);
    tcase_add_test(tests, the_evidence_keeps_the_folder_of_the_source);
    tcase_add_test(tests, a_healthy_trace_says_so_until_that_is_put_away);
    tcase_add_test(tests, the_key_seeks_findings_where_none_was_shown);
    tcase_add_test(tests, a_finding_in_the_info_view_leads_to_its_evidence);
    return suite;
}
