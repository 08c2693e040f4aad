/* Changing the query: the prompt, the keys that stand for options, the pickers, and undo. */
#include "tests/screen/traces.h"
#include "tests/support/screen.h"

START_TEST(a_filter_applies_as_it_is_typed_and_leaves_folds_and_cursor_alone)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("j j j l k k");
    screen_wait_cursor("Math.Round");
    const char *before = screen_read(SCREEN_TEXT);

    screen_keys("f file.re");
    screen_wait("240 of 1,000 samples  include *file.re*");
    screen_wait_cursor("File.Read");
    screen_keys("Escape");
    screen_wait(before);

    screen_keys("f file.re Enter");
    screen_wait_gone("Cart.Total");
    screen_keys("BSpace");
    screen_wait(before);
    screen_wait_cursor("Math.Round");
    screen_keys("C-r f");
    screen_wait("filter: file.re");
    screen_keys("Escape");
    screen_quit();
}
END_TEST

START_TEST(a_bad_pattern_is_shown_in_place_and_the_last_result_stays)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("f re:Load");
    screen_wait("290 of 1,000");
    screen_keys("(");
    screen_wait("parenthesis");
    screen_wait("Store.Load");
    screen_keys("Enter BSpace");
    screen_wait("filter: re:Load\n");
    screen_type("\025--nonsense\r");
    screen_wait("unknown option");
    screen_wait("filter: --nonsense");
    screen_keys("Escape");
    screen_quit();
}
END_TEST

START_TEST(a_query_that_fails_after_enter_is_taken_back)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_type("f--baseline missing.folded\r");
    screen_wait("missing.folded: ");
    screen_wait("Cart.Price");
    screen_keys("BSpace");
    screen_wait("nothing to undo");
    screen_quit();
}
END_TEST

START_TEST(escape_cancels_slow_work_and_keys_work_meanwhile)
{
    write_shop_stacks();
    run_shell("mkfifo endless");
    screen_open("shop.folded");
    screen_tmux("new-session -d 'while echo a 1; do sleep 0.02; done >endless'");
    screen_type("f--baseline endless\r");
    screen_wait("Esc cancel");
    screen_keys("j");
    screen_wait_cursor("Math.Round");
    screen_keys("Escape");
    screen_wait("cancelled");
    screen_keys("x");
    screen_wait("910 of 1,000 samples");
    screen_quit();
}
END_TEST

START_TEST(a_key_goes_on_from_what_a_preset_set_or_says_that_it_cannot)
{
    write_shop_stacks();
    scratch_text("config", "[preset mine]\nunique = adopt\nmerge-threads\n");
    screen_open("shop.folded --config config --preset mine");
    screen_keys("T");
    screen_wait("A preset asks for this");
    screen_keys("u");
    screen_wait("Every frame is shown");
    screen_keys("u");
    screen_wait("first: only");
    screen_quit();
}
END_TEST

START_TEST(the_prompt_completes_edits_and_recalls)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("f --thr Tab");
    screen_wait("--through");
    screen_keys("o Tab");
    screen_wait("--through PATTERN: ");
    screen_keys("log. Tab Tab");
    screen_wait("filter: --through Log.");
    screen_keys("C-w Rep Tab Enter");
    screen_wait("100 of 1,000 samples  through Report.Print");

    screen_keys("F f Up");
    screen_wait("filter: --through Report.Print");
    screen_keys("C-a Right Right DC DC DC DC DC DC DC drop C-e");
    screen_wait("900 of 1,000 samples  drop Report.Print");
    screen_keys("Left Left C-k C-u --recursion=k Tab");
    screen_wait("filter: --recursion=keep");
    screen_keys("Escape");
    screen_quit();
}
END_TEST

START_TEST(keys_stand_for_options_on_the_cursors_frame)
{
    static const char *const steps[][3] = {
        { "o", "600 of 1,000 samples  through Cart.Price", "Store.Load" },
        { "x", "400 of 1,000 samples  drop Cart.Price", "─ Cart.Price" },
        { "-", "60.0     600   510", "─ Cart.Price" },
        { "i", "Name, then its callers", "hottest" },
        { "u", "unique first", "nothing" },
        { "r", "recursion keep", "nothing" },
        { "T", "merge-threads", "nothing" },
    };
    write_shop_stacks();
    const char *before = screen_open("shop.folded");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        screen_keys(steps[i][0]);
        screen_wait(steps[i][1]);
        screen_wait_gone(steps[i][2]);
        screen_keys("BSpace");
        screen_wait(before);
    }
    screen_quit();
}
END_TEST

START_TEST(zooming_keeps_the_folds_below)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("j j l j j l K h z");
    screen_wait("100.0 ");
    screen_wait_gone("Program.Main");
    screen_wait("Path.Check");
    screen_wait_cursor("▾ Store.Load");
    screen_quit();
}
END_TEST

START_TEST(an_empty_view_says_why_and_which_key_undoes_it)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("g x");
    screen_wait("No stacks pass the filters. Backspace undoes");
    screen_keys("5");
    screen_wait("There are no exceptions here");
    screen_keys("6");
    screen_wait("only ETL and nettrace files");
    screen_keys("t");
    screen_wait("This trace has no times");
    screen_keys("1 BSpace");
    screen_wait_cursor("Program.Main");
    screen_quit();
}
END_TEST

START_TEST(pickers_offer_the_users_own_sources_and_presets)
{
    write_shop_events(7);
    scratch_text("config", "[source orders]\ndescription = who orders\nevent = Order\n"
                           "[preset cheap]\ndescription = no prices\ndrop = *Price*\n");
    screen_open("shop.nettrace --config config");
    screen_keys("m / cheap Enter Enter");
    screen_wait("preset cheap");
    screen_wait_gone("Cart.Price");
    screen_keys("Escape m Enter s");
    screen_wait("who orders");
    screen_keys("/ orders Enter Enter");
    screen_wait("orders 7");

    screen_keys("Escape p");
    screen_wait("100.0%  shop (100)");
    screen_keys("j j Space Enter");
    screen_wait("thread 1\n");
    screen_quit();
}
END_TEST

START_TEST(the_marks_show_when_a_frame_with_thousands_of_samples_ran)
{
    write_shop_events(5000);
    screen_open("shop.nettrace --source any --frame Cart.Price");
    screen_wait("\n here                 -------------------------------------------------=\n");
    screen_keys("J");
    screen_wait("\n here ================");
    screen_quit();
}
END_TEST

START_TEST(a_time_range_is_picked_on_the_strip_and_every_view_follows)
{
    write_shop_events(0);
    assert_contains(screen_open("shop.nettrace"), "\n here                 =====");
    screen_keys("t Space g L l");
    screen_wait("0 to 61 ms holds");
    screen_keys("Enter");
    screen_wait("end 61");
    screen_wait_gone("Cart.Price");
    screen_keys("5");
    screen_wait("MissingFile");
    screen_wait_gone("BadPrice");
    screen_keys("t a");
    screen_wait("BadPrice");
    screen_quit();
}
END_TEST

START_TEST(an_option_that_the_prompt_cannot_act_on_is_refused)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("f");
    screen_type("--config other");
    screen_keys("Enter");
    screen_wait("only on the command line");
}
END_TEST

Suite *filter_screen_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("filter", &tests);
    tcase_add_test(tests, a_filter_applies_as_it_is_typed_and_leaves_folds_and_cursor_alone);
    tcase_add_test(tests, a_bad_pattern_is_shown_in_place_and_the_last_result_stays);
    tcase_add_test(tests, a_query_that_fails_after_enter_is_taken_back);
    tcase_add_test(tests, escape_cancels_slow_work_and_keys_work_meanwhile);
    tcase_add_test(tests, a_key_goes_on_from_what_a_preset_set_or_says_that_it_cannot);
    tcase_add_test(tests, the_prompt_completes_edits_and_recalls);
    tcase_add_test(tests, keys_stand_for_options_on_the_cursors_frame);
    tcase_add_test(tests, zooming_keeps_the_folds_below);
    tcase_add_test(tests, an_empty_view_says_why_and_which_key_undoes_it);
    tcase_add_test(tests, pickers_offer_the_users_own_sources_and_presets);
    tcase_add_test(tests, the_marks_show_when_a_frame_with_thousands_of_samples_ran);
    tcase_add_test(tests, a_time_range_is_picked_on_the_strip_and_every_view_follows);
    tcase_add_test(tests, an_option_that_the_prompt_cannot_act_on_is_refused);
    return suite;
}
