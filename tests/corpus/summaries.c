/* `summary` and `info` on real recordings. */
#include "base/text.h"
#include "tests/support/event_log.h"
#include "tests/support/support.h"

#include <glob.h>

/* As a terminal of 80 columns shows it, under a short name. */
static const char *summary_of(const char *path)
{
    struct run run = run_shell("ln -sf '%s' trace; $STACKDIVE summary trace >out && cat out", path);

    ck_assert_msg(run.status == 0, "%s: %s", path, run.err);
    ck_assert_msg(count_lines(run.out) <= 23, "%s", run.out);
    for (const char *line = run.out; *line; line += strcspn(line, "\n") + 1) {
        const char *text = test_format("%.*s", (int)strcspn(line, "\n"), line);
        ck_assert_msg(text_width(text) <= 80 || strstr(text, " stackdive "), "%s", text);
    }
    return run.out;
}

START_TEST(the_summary_of_a_start_up_shows_its_sleep)
{
    assert_contains(summary_of(corpus_path("recorded/pwsh-startup.nettrace.gz")),
                    "74.9 ms  AnalysisCacheData.Get in Thread.Sleep");
}
END_TEST

START_TEST(the_summary_of_a_crash_leads_to_the_fatal_exception)
{
    const char *path = corpus_path("recorded/crash.nettrace");
    const char *next = json_text(STACKDIVE_JSON("summary", path), "next/0");

    assert_contains(summary_of(path),
                    "Findings    exceptions: Unhandled InvalidOperationException, "
                    "thrown in\n              Billing.Charge: ledger is closed.");
    assert_contains(run_shell("stackdive() { $STACKDIVE \"$@\"; }; %s", next).out,
                    "Billing.Checkout");
}
END_TEST

START_TEST(a_trace_without_stacks_leads_to_the_table_that_has_its_content)
{
    const char *build = summary_of(corpus_path("etl/msbuild.etl.zip"));

    assert_contains(build, "\nOperations  2,826; ");
    assert_contains(build, "\nNext        stackdive operations trace\n");
    assert_contains(summary_of(corpus_path("etl/GCAnalysisExamples.etl.zip")),
                    "\nNext        stackdive gcs trace\n");
}
END_TEST

START_TEST(a_sleep_that_has_lost_its_name_is_no_running_time)
{
    assert_contains(summary_of(corpus_path("recorded/killed.nettrace")),
                    "Running time goes to Work.Hot (1.3 s, 96%).\n");
}
END_TEST

static const char *const recordings[] = { "etl/*.etl", "etl/*.zip", "etl/*.7z", "etl/made/*.etl",
                                          "recorded/*.nettrace*" };

START_TEST(every_recording_has_an_info_and_a_summary_of_one_screen)
{
    glob_t found;

    ck_assert_int_eq(glob(corpus_path(recordings[_i]), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        ck_assert_double_gt(json_number(STACKDIVE_JSON("info", found.gl_pathv[i]), "events"), 0);
        const char *next = strstr(summary_of(found.gl_pathv[i]), "\nNext        ");
        assert_contains(next ? next : "", "   stackdive ");
    }
    globfree(&found);
}
END_TEST

Suite *summaries_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("summaries", &tests);

    tcase_add_test(tests, the_summary_of_a_start_up_shows_its_sleep);
    tcase_add_test(tests, the_summary_of_a_crash_leads_to_the_fatal_exception);
    tcase_add_test(tests, a_trace_without_stacks_leads_to_the_table_that_has_its_content);
    tcase_add_test(tests, a_sleep_that_has_lost_its_name_is_no_running_time);
    tcase_add_loop_test(tests, every_recording_has_an_info_and_a_summary_of_one_screen, 0,
                        COUNT_OF(recordings));
    return suite;
}
