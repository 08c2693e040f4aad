/* Reading and exporting other profilers' formats with the real binary. */
#include "tests/support/samples.h"
#include "tests/support/support.h"

static const char *sample_path(const struct sample_file *sample)
{
    struct buffer content = sample_file_content(sample);
    const char *path = scratch_file("misleading.txt", buffer_bytes(&content));
    buffer_free(&content);
    return path;
}

static const char *path_of_sample_named(const char *name)
{
    size_t index = 0;
    while (strcmp(sample_file_at(index)->name, name) != 0)
        ck_assert_uint_lt(++index, sample_file_count());
    return sample_path(sample_file_at(index));
}

START_TEST(every_format_is_known_by_content_and_survives_every_export)
{
    const struct sample_file *sample = sample_file_at((size_t)_i);
    const char *path = sample_path(sample);
    ck_assert_str_eq(json_text(STACKDIVE_JSON("info", path), "format"), sample->format);

    struct run direct = run_shell("$STACKDIVE export - --to folded <%s", path);
    struct run chained =
        run_shell("$STACKDIVE export %s --to perfview | $STACKDIVE export - --to pprof | "
                  "$STACKDIVE export - --to speedscope | $STACKDIVE export - --to folded",
                  path);
    ck_assert_str_ne(direct.out, "");
    ck_assert_str_eq(chained.out, direct.out);
}
END_TEST

static const char *const text_samples[] = { "stacks.folded", "perf.txt", "perfview.xml",
                                            "speedscope.json", "trace.json" };

START_TEST(text_saved_on_windows_reads_the_same)
{
    const char *path = path_of_sample_named(text_samples[_i]);
    struct buffer wide = { 0 };
    buffer_add_text(&wide, "\xFF\xFE");
    for (const char *at = (const char *)read_whole_file(path).data; *at; at++) {
        if (*at == '\n')
            buffer_add(&wide, "\r\0\n\0\r", 6);
        buffer_add(&wide, (char[]){ *at, '\0' }, 2);
    }
    struct run saved =
        STACKDIVE("export", scratch_file("wide", buffer_bytes(&wide)), "--to", "folded");
    ck_assert_int_eq(saved.status, 0);
    ck_assert_str_eq(saved.out, STACKDIVE("export", path, "--to", "folded").out);
    buffer_free(&wide);
}
END_TEST

START_TEST(perf_samples_are_picked_by_event_and_weighed_by_period)
{
    const char *path = path_of_sample_named("perf.txt");
    ck_assert_double_eq(json_number(STACKDIVE_JSON("top", path), "total"), 0.001);
    ck_assert_double_eq(json_number(STACKDIVE_JSON("top", path, "--weight", "samples"), "total"),
                        1);
    ck_assert_double_eq(json_number(STACKDIVE_JSON("top", path, "--weight", "period"), "total"),
                        1000);
    assert_contains(
        STACKDIVE("export", path, "--to", "folded", "--source", "sched:sched_switch").out,
        "Process shop (30);Thread (32) (io 2);kernel.kallsyms!unknown 1\n");
}
END_TEST

START_TEST(trace_events_are_picked_by_thread_and_time)
{
    const char *path = scratch_text(
        "trace", "[{\"ph\":\"X\",\"pid\":1,\"tid\":2,\"name\":\"a\",\"ts\":0,\"dur\":4000},"
                 "{\"ph\":\"X\",\"pid\":1,\"tid\":3,\"name\":\"b\",\"ts\":0,\"dur\":5000}]");
    ck_assert_str_eq(STACKDIVE("export", path, "--to", "folded", "--thread", "3").out, "b 5\n");
    ck_assert_double_eq_tol(json_number(STACKDIVE_JSON("top", path, "--start", "3"), "total"), 3,
                            0.01);
}
END_TEST

START_TEST(perfview_xml_keeps_the_time_of_each_sample)
{
    const char *xml =
        STACKDIVE("export", path_of_sample_named("perfview.json"), "--to", "perfview").out;
    ck_assert_str_eq(
        STACKDIVE("export", scratch_text("copy", xml), "--to", "folded", "--start", "3").out,
        "a!root 1\n");
}
END_TEST

START_TEST(a_flame_graph_shows_the_filtered_stacks)
{
    struct run run = STACKDIVE("export", scratch_text("stacks", "main;<b> 3\nmain;other 1\n"),
                               "--to", "svg", "--exclude", "other");
    assert_contains(run.out, "<title>&lt;b&gt; (3 samples, 100.00%)</title>");
    assert_lacks(run.out, "<title>other");
}
END_TEST

START_TEST(a_gate_does_not_pass_on_a_cut_file)
{
    struct run run =
        STACKDIVE("top", scratch_text("cut", "main;a 3\nmain;b"), "--fail-if", "total > 9");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "line 2 is not a folded stack");
}
END_TEST

Suite *formats_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("formats", &tests);
    tcase_add_loop_test(tests, every_format_is_known_by_content_and_survives_every_export, 0,
                        (int)sample_file_count());
    tcase_add_loop_test(tests, text_saved_on_windows_reads_the_same, 0,
                        (int)COUNT_OF(text_samples));
    tcase_add_test(tests, perf_samples_are_picked_by_event_and_weighed_by_period);
    tcase_add_test(tests, trace_events_are_picked_by_thread_and_time);
    tcase_add_test(tests, perfview_xml_keeps_the_time_of_each_sample);
    tcase_add_test(tests, a_flame_graph_shows_the_filtered_stacks);
    tcase_add_test(tests, a_gate_does_not_pass_on_a_cut_file);
    return suite;
}
