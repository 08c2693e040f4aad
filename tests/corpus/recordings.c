/* The right values for recordings of collect-linux, of allocations, and of a secret argument. */
#include "tests/support/support.h"

#define CHILDREN "readers/real-collect-linux-children.nettrace.xz"

static double value_of(yajl_val report, const char *part_of_name, const char *field)
{
    for (size_t i = 0; i < json_length(report, "rows"); i++)
        if (strstr(json_text(report, test_format("rows/%zu/name", i)), part_of_name))
            return json_number(report, test_format("rows/%zu/%s", i, field));
    ck_abort_msg("no row for %s", part_of_name);
    return 0;
}

START_TEST(methods_of_collect_linux_are_the_users_code)
{
    yajl_val top =
        STACKDIVE_JSON("top", corpus_path("readers/real-collect-linux.nettrace"), "--my-code");

    ck_assert_double_eq(value_of(top, "app!P::Spin", "self"), 548);
    ck_assert_double_eq(value_of(top, "app!P::MakeList", "self"), 357);
}
END_TEST

START_TEST(linux_processes_keep_their_names_and_their_whole_stacks)
{
    yajl_val info = STACKDIVE_JSON("info", corpus_path(CHILDREN));
    yajl_val top = STACKDIVE_JSON("top", corpus_path(CHILDREN), "--process", "my worker",
                                  "--verbatim", "--unlimited");
    yajl_val names = STACKDIVE_JSON("info", corpus_path("readers/comm.nettrace"));

    ck_assert_double_eq_tol(json_number(info, "trust/broken_stacks/share"), 0.11, 0.005);
    ck_assert_double_eq(value_of(top, "Process64 my worker", "total"), 193);
    ck_assert_str_eq(json_text(names, "processes/0/name"), "Web Content");
    ck_assert_str_eq(json_text(names, "processes/1/name"), "kworker/0:1");
    ck_assert_str_eq(json_text(names, "processes/2/name"), ".NET TP Worker");
    ck_assert_uint_eq(json_length(names, "warnings"), 0);
}
END_TEST

START_TEST(samples_of_process_0_take_no_kernel_names_away)
{
    yajl_val top = STACKDIVE_JSON("top", corpus_path("readers/kernel_pid0.nettrace"));

    ck_assert_double_eq(value_of(top, "vmlinux!vfs_read", "self"), 10);
}
END_TEST

START_TEST(process_0_is_idle_in_a_source_of_cpu_time)
{
    const char *path = corpus_path("readers/kernel_pid0.nettrace");

    ck_assert_ptr_null(strstr(STACKDIVE("top", path).out, "do_idle"));
    ck_assert_double_eq(value_of(STACKDIVE_JSON("top", path, "--idle"), "vmlinux!do_idle", "self"),
                        1);
}
END_TEST

START_TEST(recordings_of_the_collector_open_on_what_they_hold)
{
    yajl_val sampled = STACKDIVE_JSON("top", corpus_path("readers/alloc303.nettrace"));
    yajl_val ticks = STACKDIVE_JSON("top", corpus_path("incidents/gcv.nettrace.gz"));
    yajl_val collections = STACKDIVE_JSON("top", corpus_path("incidents/gcc.nettrace.gz"));

    /* The standard error of 1,020 samples is 3%. */
    ck_assert_double_eq_tol(value_of(sampled, "System.Byte[]", "self"), 103e6, 3e6);
    ck_assert_str_eq(json_text(ticks, "rows/0/name"), "Type System.Byte[]");
    ck_assert_double_eq(value_of(ticks, "Reports.Render", "total"), 121635512);
    ck_assert_double_eq(value_of(collections, "AllocLarge", "self"), 3);
}
END_TEST

START_TEST(trust_tells_missing_stacks_from_broken_ones_in_the_selection)
{
    yajl_val info = STACKDIVE_JSON("info", corpus_path("readers/stackless-a.etl"));
    yajl_val shop =
        STACKDIVE_JSON("summary", corpus_path("readers/trust-filter-a.etl"), "--process", "shop");

    ck_assert_double_eq_tol(json_number(info, "trust/missing_stacks/share"), 0.4, 1e-9);
    ck_assert_double_eq(json_number(info, "trust/broken_stacks/share"), 0);
    ck_assert_double_eq(json_number(shop, "trust/broken_stacks/share"), 0);
}
END_TEST

static const char *const writers[] = {
    "export --to folded",
    "export --to perfview",
    "export --to speedscope",
    "export --to pprof --raw",
    "export --to svg",
    "summary --format json",
    "info --format json",
    "tree --format json",
    "top --unlimited --fail-if 'total > 0' --format csv",
};

START_TEST(a_password_on_the_command_line_is_not_written)
{
    const char *out = run_shell("$STACKDIVE %s '%s' 2>&1 | tr -d '\\0'", writers[_i],
                                corpus_path("gates/sec.nettrace.gz"))
                          .out;

    assert_contains(out, "app.dll");
    assert_lacks(out, "S3CRET");
}
END_TEST

Suite *corpus_recordings_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("corpus_recordings", &tests);

    tcase_add_test(tests, methods_of_collect_linux_are_the_users_code);
    tcase_add_test(tests, linux_processes_keep_their_names_and_their_whole_stacks);
    tcase_add_test(tests, samples_of_process_0_take_no_kernel_names_away);
    tcase_add_test(tests, process_0_is_idle_in_a_source_of_cpu_time);
    tcase_add_test(tests, recordings_of_the_collector_open_on_what_they_hold);
    tcase_add_test(tests, trust_tells_missing_stacks_from_broken_ones_in_the_selection);
    tcase_add_loop_test(tests, a_password_on_the_command_line_is_not_written, 0, COUNT_OF(writers));
    return suite;
}
