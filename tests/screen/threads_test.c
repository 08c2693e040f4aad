/* The keys that lead from the tables of waits and threads to stacks. */
#include "tests/support/screen.h"
#include "tests/support/thread_script.h"

static void open_view(const char *view)
{
    static const struct act acts[] = {
        { 1, "Shop.Stock.Reserve" ON_LOCK, .start_ms = 100, .end_ms = 400 },
        { 2, "Shop.Stock.Reserve Shop.Stock.Audit" ASLEEP, .start_ms = 150, .end_ms = 400 },
        { 1, .stack = POOL_IS_IDLE },
        { 2, .stack = POOL_IS_IDLE },
        { 0 },
    };

    screen_start((struct screen_setup){ 0 },
                 test_format("%s --view %s", scripted_trace(acts, 500, true), view));
    screen_wait_cursor("Stock.Reserve");
}

START_TEST(w_goes_to_the_holder_during_the_wait)
{
    open_view(_i ? "threads" : "waits");
    screen_keys("W");
    screen_wait_cursor("Stock.Audit");
    screen_wait("Thread 2");
    screen_wait("thread 2  start 150  end 400");
    screen_keys("W");
    screen_wait("W works on a row of the tables waits and threads");
    screen_quit();
}
END_TEST

START_TEST(enter_goes_to_the_stacks_of_a_row)
{
    open_view(_i ? "threads" : "waits");
    screen_keys("Enter");
    screen_wait("[1 Tree]");
    screen_wait_cursor("Stock.Reserve");
    screen_wait(_i ? "thread 1" : "through Stock.Reserve");
    screen_quit();
}
END_TEST

START_TEST(a_long_name_stays_whole_beside_the_reason_of_its_wait)
{
    static const struct act acts[] = {
        { 1, "Shop.WarehouseInventory.ReserveEveryItemNow" ON_LOCK, .start_ms = 0, .end_ms = 500 },
        { 0 },
    };

    screen_start((struct screen_setup){ 0 },
                 test_format("%s --view threads", scripted_trace(acts, 500, true)));
    const char *row = screen_wait_cursor("WarehouseInventory.ReserveEveryItemNow");
    assert_contains(row, " lock");
    screen_quit();
}
END_TEST

Suite *threads_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("threads", &tests);

    tcase_add_loop_test(tests, w_goes_to_the_holder_during_the_wait, 0, 2);
    tcase_add_loop_test(tests, enter_goes_to_the_stacks_of_a_row, 0, 2);
    tcase_add_test(tests, a_long_name_stays_whole_beside_the_reason_of_its_wait);
    return suite;
}
