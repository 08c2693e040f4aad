/* The view of operations, from a route down to what one request did. */
#include "tests/support/screen.h"
#include "tests/support/service_trace.h"

START_TEST(enter_leads_to_the_slowest_instance_and_then_to_its_stacks)
{
    service_with_an_await(true);
    screen_open("service.nettrace --view operations");
    screen_wait("GET /cart/{id}");
    screen_keys("Enter");
    screen_wait("GET /cart/2");
    screen_wait_cursor("GET /cart/1");
    screen_keys("Enter");
    screen_wait("Shop.Load");
    screen_wait("activities 43 ms");
    screen_keys("Y");
    screen_wait("Copied");
    screen_wait_in(SCREEN_CLIPBOARD, "--operation 'GET /cart/{id}@instance=1'");
    screen_keys("BSpace");
    screen_wait("GET /cart/2");
    screen_quit();
}
END_TEST

Suite *operations_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("operations", &tests);

    tcase_add_test(tests, enter_leads_to_the_slowest_instance_and_then_to_its_stacks);
    return suite;
}
