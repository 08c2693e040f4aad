/* Recordings with planted faults, whose first answer must be the fault. */
#include "tests/support/support.h"

static const char *incident(const char *name)
{
    return corpus_path(test_format("incidents/%s.nettrace.gz", name));
}

static const char *run_of(const char *name)
{
    return corpus_path(test_format("gates/%s.nettrace.gz", name));
}

static yajl_val last_of(yajl_val report, const char *list)
{
    return json_at(report, test_format("%s/%zu", list, json_length(report, list) - 1));
}

static yajl_val top_row(const char *path, const char *name)
{
    return json_at(STACKDIVE_JSON("top", path, "--rows", name), "rows/0");
}

START_TEST(a_deadlock_is_the_hot_path_and_the_longest_waits)
{
    yajl_val summary = STACKDIVE_JSON("summary", incident("hung"));

    assert_contains(STACKDIVE("summary", incident("hung"), "--unlimited").out,
                    "Ledger > Monitor.Enter >");
    for (size_t i = 0; i < 3; i++) {
        assert_contains(json_text(summary, test_format("waits/%zu/name", i)), "Background.");
        ck_assert_double_eq_tol(json_number(summary, test_format("waits/%zu/total_ms", i)), 5034,
                                1);
    }
    summary = STACKDIVE_JSON("summary", run_of("dead"));
    assert_contains(json_text(summary, "waits/0/name"), "P.Transfer");
    ck_assert_double_eq_tol(json_number(summary, "waits/0/total_ms"), 2979, 1);
}
END_TEST

START_TEST(a_call_that_grew_long_fails_the_gate)
{
    ck_assert_int_eq(
        STACKDIVE("diff", run_of("hash1"), run_of("hash2"), "--fail-if", "delta > 10%").status, 1);
    ck_assert_int_eq(STACKDIVE("diff", run_of("db50"), run_of("db4000"), "--by", "total", "--rows",
                               "*QueryDatabase*", "--fail-if", "delta > 10%")
                         .status,
                     1);
}
END_TEST

START_TEST(the_hot_path_of_a_starved_pool_holds_nearly_all_the_time)
{
    yajl_val summary = STACKDIVE_JSON("summary", incident("starve"));

    ck_assert_double_gt(json_number(last_of(summary, "hot_path"), "total"),
                        0.96 * json_number(summary, "source/total"));
    assert_contains(STACKDIVE("summary", incident("starve"), "--unlimited").out,
                    "Legacy.GetQuote >");
}
END_TEST

START_TEST(a_healthy_service_is_idle_and_has_no_hot_path)
{
    const char *path = incident(_i ? "healthy-light" : "healthy-idle");

    ck_assert_uint_eq(json_length(STACKDIVE_JSON("summary", path), "hot_path"), 0);
    assert_contains(STACKDIVE("summary", path).out, "the process was idle");
}
END_TEST

START_TEST(the_watcher_and_the_finalizer_take_no_time)
{
    ck_assert_double_lt(json_number(top_row(incident("mix"), "RunFinalizers"), "total"), 100);
    assert_lacks(STACKDIVE("top", incident("mix")).out, "FileSystemWatcher");
}
END_TEST

START_TEST(native_work_is_of_unknown_kind_and_goes_to_its_named_caller)
{
    yajl_val keys = top_row(incident("native"), "RotateKeys");
    struct run cpu = STACKDIVE("top", incident("cpu"), "--limit", "1");

    ck_assert(YAJL_IS_NULL(json_at(keys, "on_cpu")));
    ck_assert_double_gt(json_number(keys, "unknown"), 5000);
    assert_contains(cpu.out, "?  Deflater.Deflate");
    assert_contains(cpu.err, "on 2 cores, so their time includes waiting for a core");
}
END_TEST

START_TEST(a_whole_machine_opens_on_the_process_that_worked)
{
    yajl_val summary =
        STACKDIVE_JSON("summary", corpus_path("etl/slow-ppt-trace.zip"), "--source", "thread-time");

    assert_contains(json_text(summary, "hot_path/0/name"), "POWERPNT");
    ck_assert_str_eq(json_text(summary, "hottest/0/name"), "windowscodecs!?");
    assert_contains(json_text(summary, "waits/0/name"), "Thread (3308)");
    ck_assert_double_gt(json_number(summary, "source/idle"), json_number(summary, "source/total"));
}
END_TEST

START_TEST(trust_is_that_of_the_stacks_which_are_shown)
{
    const char *path = corpus_path("other/perf-system.txt");

    assert_contains(STACKDIVE("summary", path, "--idle").out, "80.0% unnamed frames");
    assert_lacks(STACKDIVE("summary", path).out, "80.0% unnamed frames");
}
END_TEST

START_TEST(a_wait_on_linux_starts_at_its_time_stamp)
{
    const char *path = corpus_path("readers/cswitch.nettrace");
    const char *top =
        STACKDIVE("top", path, "--source", "thread-time", "--my-code", "--format", "csv").out;
    yajl_val nap = STACKDIVE_JSON("top", path, "--source", "thread-time", "--start", "150", "--end",
                                  "850", "--rows", "long_nap");

    assert_contains(top, "!work,750,750,");
    assert_contains(top, "!long_nap,2100,2100,");
    assert_contains(top, "!short_nap,150,150,");
    ck_assert_double_eq_tol(json_number(nap, "rows/0/total"), 700, 0.01);
}
END_TEST

Suite *incidents_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("incidents", &tests);

    tcase_add_test(tests, a_deadlock_is_the_hot_path_and_the_longest_waits);
    tcase_add_test(tests, a_call_that_grew_long_fails_the_gate);
    tcase_add_test(tests, the_hot_path_of_a_starved_pool_holds_nearly_all_the_time);
    tcase_add_loop_test(tests, a_healthy_service_is_idle_and_has_no_hot_path, 0, 2);
    tcase_add_test(tests, the_watcher_and_the_finalizer_take_no_time);
    tcase_add_test(tests, native_work_is_of_unknown_kind_and_goes_to_its_named_caller);
    tcase_add_test(tests, a_whole_machine_opens_on_the_process_that_worked);
    tcase_add_test(tests, trust_is_that_of_the_stacks_which_are_shown);
    tcase_add_test(tests, a_wait_on_linux_starts_at_its_time_stamp);
    return suite;
}
