/* `summary` and `info`. */
#include "tests/support/event_log.h"
#include "tests/support/samples.h"
#include "tests/support/shop_trace.h"
#include "tests/support/support.h"

START_TEST(a_summary_leads_from_the_trace_to_its_fatal_exception)
{
    shop_trace("shop", false);
    ck_assert_str_eq(
        run_shell("$STACKDIVE summary shop").out,
        "Trace       shop: nettrace, 50 ms, 65 events\n"
        "Findings    exceptions: Unhandled FatalException, thrown in Cart.Save:\n"
        "              disk full.\n"
        "Source      thread-time: 50 ms\n"
        "Processes   shop (100) 100%\n"
        "Hot path    shop (100) > Thread 101 > Cart.Main > Cart.Total (60%)\n"
        "Hottest     60.0%  30  Cart.Total\n"
        "            40.0%  20  Thread.Sleep\n"
        "Waits       20 ms  Cart.Save in Thread.Sleep\n"
        "Exceptions  2 EmptyException from Cart.Total: no items\n"
        "Trust       no lost events, no broken stacks, no unnamed frames\n"
        "Next        stackdive tree shop --source exceptions --include '*FatalException*'\n"
        "            stackdive callers shop Cart.Total\n"
        "            stackdive top shop --no-waits\n"
        "            stackdive exceptions shop --count\n"
        "            stackdive shop\n");
}
END_TEST

START_TEST(a_summary_in_json_agrees_with_the_other_commands)
{
    const char *shop = shop_trace("shop", false);
    yajl_val summary = STACKDIVE_JSON("summary", shop), top = STACKDIVE_JSON("top", shop);

    ck_assert_double_eq(json_number(summary, "source/total"), json_number(top, "total"));
    ck_assert_str_eq(json_text(summary, "hottest/0/name"), json_text(top, "rows/0/name"));
    ck_assert_double_eq(json_number(summary, "hottest/0/self"), json_number(top, "rows/0/self"));
    ck_assert_str_eq(json_text(summary, "waits/0/name"), "shop!Shop.Cart.Save()");
    ck_assert_double_eq(json_number(summary, "waits/0/total_ms"), 20);
    ck_assert_double_eq(json_number(summary, "exceptions/0/unhandled"), 1);
    ck_assert_double_eq(json_number(summary, "exceptions/1/count"), 2);
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("summary", shop, "--end", "15"), "exceptions"), 1);
}
END_TEST

START_TEST(a_summary_in_markdown_is_one_list_in_which_a_message_stays_text)
{
    const char *text =
        STACKDIVE("summary", shop_trace("shop", false), "--start", "15", "--format", "markdown")
            .out;

    assert_contains(text, "### shop: nettrace, 50 ms");
    assert_contains(text, "\n- **Processes:** shop (100) 100%\n");
    assert_contains(text,
                    "exceptions: Unhandled FatalException, thrown in Cart.Save: disk full.\n");
    assert_contains(text, "\n- **Hottest:**\n  - 57.1%");
    assert_contains(text, "no &lt;b&gt;cart&lt;/b&gt;\n");
    assert_contains(text, "\n- **Next:**\n\n      stackdive tree ");
}
END_TEST

static const char *const summary_options[] = {
    "",
    "--include '*Total*'",
    "--preset my-code --names full",
    "--event Exception/Start --where 'ExceptionType=*' --leaf {ExceptionType} --weight ExceptionFlags",
    "--source cpu --focus Cart.Main --invert --thread 101",
};

START_TEST(every_suggested_command_runs)
{
    shop_trace("-a shop's", false);
    yajl_val json = json_of(
        run_shell("$STACKDIVE summary --format json %s -- \"-a shop's\"", summary_options[_i]));

    ck_assert_uint_ge(json_length(json, "next"), 3);
    for (size_t i = 0; i < json_length(json, "next"); i++) {
        const char *line = json_text(json, test_format("next/%zu", i));
        struct run run = run_shell("stackdive() { $STACKDIVE \"$@\"; }; %s", line);
        ck_assert_msg(run.status == 0 && !strstr(run.err, "matches no"), "%s: %s", line, run.err);
    }
}
END_TEST

START_TEST(a_crowded_summary_gives_up_lesser_lines_to_fit_a_screen)
{
    const char *demo = project_path("data/demo.nettrace");
    const char *fitted =
        run_shell("cp '%s' d; $STACKDIVE summary d --exclude none | fold -w 80", demo).out;
    const char *whole =
        run_shell("$STACKDIVE summary d --exclude none --unlimited | fold -w 80").out;

    ck_assert_uint_le(count_lines(fitted), 23);
    ck_assert_uint_gt(count_lines(whole), 23);
    assert_contains(fitted, "\nWarnings ");
    assert_contains(fitted, "\nNext ");
}
END_TEST

START_TEST(much_damage_does_not_crowd_a_summary_out)
{
    run_shell("cp '%s' d; chmod u+w d; for at in $(seq 20 20 400); do "
              "dd if=/dev/zero of=d bs=1024 seek=$at count=10 conv=notrunc; done",
              project_path("data/demo.nettrace"));
    const char *count = "| grep -c 'damaged .*at byte'";
    ck_assert_str_eq(run_shell("$STACKDIVE summary d %s", count).out, "2\n");
    assert_contains(run_shell("$STACKDIVE summary d").out, "and more damage");
    ck_assert_str_ne(run_shell("$STACKDIVE info d %s", count).out, "2\n");
    assert_lacks(run_shell("$STACKDIVE summary d --unlimited").out, "and more damage");
}
END_TEST

START_TEST(a_cut_nettrace_may_have_lost_its_fatal_exception)
{
    struct run cut = STACKDIVE("summary", shop_trace("cut", true), "--end", "40");

    assert_contains(cut.out, "a fatal one may be missing");
    assert_contains(cut.out, "Warnings    truncated at byte");
    assert_contains(cut.err, "cut: truncated at byte");
    assert_lacks(STACKDIVE("summary", shop_trace("whole", false), "--end", "40").out, "missing");
    ck_assert_int_eq(STACKDIVE("summary", scratch_path("cut"), "--strict").status, 3);
}
END_TEST

START_TEST(info_lists_what_the_file_holds)
{
    const char *shop = shop_trace("shop", false);
    yajl_val info = STACKDIVE_JSON("info", shop);

    ck_assert_str_eq(json_text(info, "format"), "nettrace");
    ck_assert_double_eq(json_number(info, "duration_ms"), 50);
    ck_assert_double_eq(json_number(info, "events"),
                        json_number(STACKDIVE_JSON("events", shop, "--count"), "total"));
    ck_assert_double_eq(json_number(info, "events_lost"), 0);
    ck_assert_str_eq(json_text(info, "source"), "thread-time");
    ck_assert_double_eq(json_number(info, "processes/0/pid"), 100);
    ck_assert_str_eq(json_text(info, "processes/0/name"), "shop");
    ck_assert_double_eq(json_number(info, "processes/0/samples"), 51);
    ck_assert_uint_eq(json_length(info, "warnings"), 0);
    assert_contains(STACKDIVE("info", shop).out, "thread-time   * ms");
    assert_contains(STACKDIVE("info", shop, "--source", "cpu").out, "cpu           * samples");
}
END_TEST

START_TEST(what_a_file_cannot_know_is_null)
{
    yajl_val info = STACKDIVE_JSON("info", scratch_text("p", "a;b 1\n"));

    ck_assert_ptr_null(json_text(info, "duration_ms"));
    ck_assert_ptr_null(json_text(info, "events_lost"));
    ck_assert_str_eq(json_text(info, "sources/0"), "stacks");
}
END_TEST

START_TEST(every_format_has_a_summary_and_an_info_whose_sources_open)
{
    const struct sample_file *sample = sample_file_at((size_t)_i);
    struct buffer content = sample_file_content(sample);
    const char *path = scratch_file("file", buffer_bytes(&content));
    buffer_free(&content);
    yajl_val info = STACKDIVE_JSON("info", path);

    ck_assert_str_eq(json_text(info, "format"), sample->format);
    ck_assert_str_eq(json_text(STACKDIVE_JSON("summary", path), "source/name"),
                     json_text(info, "source"));
    for (size_t i = 0; i < json_length(info, "sources"); i++) {
        const char *source = json_text(info, test_format("sources/%zu", i));
        ck_assert_int_eq(STACKDIVE("summary", path, "--source", source).status, 0);
    }
}
END_TEST

Suite *summary_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("summary", &tests);

    tcase_add_test(tests, a_summary_leads_from_the_trace_to_its_fatal_exception);
    tcase_add_test(tests, a_summary_in_json_agrees_with_the_other_commands);
    tcase_add_test(tests, a_summary_in_markdown_is_one_list_in_which_a_message_stays_text);
    tcase_add_loop_test(tests, every_suggested_command_runs, 0, COUNT_OF(summary_options));
    tcase_add_test(tests, a_crowded_summary_gives_up_lesser_lines_to_fit_a_screen);
    tcase_add_test(tests, a_cut_nettrace_may_have_lost_its_fatal_exception);
    tcase_add_test(tests, info_lists_what_the_file_holds);
    tcase_add_test(tests, what_a_file_cannot_know_is_null);
    tcase_add_loop_test(tests, every_format_has_a_summary_and_an_info_whose_sources_open, 0,
                        (int)sample_file_count());
    tcase_add_test(tests, much_damage_does_not_crowd_a_summary_out);
    return suite;
}
