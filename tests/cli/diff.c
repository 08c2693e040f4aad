#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

static const char *before_file(void)
{
    return scratch_text("before",
                        "main;parse;check 10\nmain;parse 30\nmain;draw 50\nmain;old 10\n");
}

static const char *after_file(void)
{
    return scratch_text("after", "main;parse;check 90\nmain;parse 30\nmain;draw 75\nmain;new 5\n");
}

#define DIFF(...) STACKDIVE("diff", before_file(), after_file(), __VA_ARGS__)
#define DIFF_JSON(...) STACKDIVE_JSON("diff", before_file(), after_file(), __VA_ARGS__)

/* "name before after delta" for each row. */
static const char *rows_of(yajl_val json)
{
    const char *rows = "";

    for (size_t i = 0; i < json_length(json, "rows"); i++) {
        yajl_val row = json_at(json, test_format("rows/%zu", i));
        rows =
            test_format("%s%s %g %g %g\n", rows, json_text(row, "name"), json_number(row, "before"),
                        json_number(row, "after"), json_number(row, "delta"));
    }
    return rows;
}

START_TEST(the_largest_change_comes_first)
{
    ck_assert_str_eq(rows_of(DIFF_JSON("--by", "self")),
                     "check 10 90 80\ndraw 50 75 25\nold 10 0 -10\nnew 0 5 5\n");
    ck_assert_str_eq(rows_of(DIFF_JSON("--by", "total", "--limit", "3")),
                     "main 100 200 100\ncheck 10 90 80\nparse 40 120 80\n");
    assert_contains(rows_of(DIFF_JSON("--unlimited")), "parse 30 30 0\n");

    struct run run = DIFF("--by", "self");
    assert_contains(run.out, "100 samples before, 200 after (+100.0%)");
    assert_contains(run.out, "+800%");
    assert_contains(run.out, "gone");
    assert_contains(run.out, "1 row did not change");
}
END_TEST

START_TEST(shares_are_of_each_side_before_filters)
{
    yajl_val json = DIFF_JSON("--normalize", "--include", "parse");

    ck_assert_str_eq(json_text(json, "unit"), "percent");
    ck_assert_str_eq(rows_of(json), "check 10 45 35\nparse 30 15 -15\n");
}
END_TEST

START_TEST(the_tree_leads_to_what_changed)
{
    yajl_val json = DIFF_JSON("--tree", "--min-percent", "10");

    ck_assert_str_eq(rows_of(json),
                     "main 100 200 100\nparse 40 120 80\ncheck 10 90 80\ndraw 50 75 25\n");
    ck_assert_double_eq(json_number(json, "rows/2/depth"), 2);
    ck_assert_str_eq(rows_of(DIFF_JSON("--tree", "--depth", "0")), "main 100 200 100\n");
    assert_contains(DIFF("--tree", "--min-percent", "10").out, "2 rows left out");
}
END_TEST

START_TEST(a_gate_takes_its_share_of_the_baseline)
{
    ck_assert_int_eq(DIFF("--fail-if", "delta > 79%").status, 1);
    ck_assert_int_eq(DIFF("--fail-if", "delta > 81%").status, 0);
    ck_assert_int_eq(DIFF("--tree", "--depth", "0", "--fail-if", "delta < 0").status, 1);
}
END_TEST

static const char *run_with_ids(const char *file, unsigned id, const char *module)
{
    return scratch_text(
        file, test_format("Process64 app (%1$u) Args: -n %1$u;(Activities);Activity Get(/#%1$u/1/);"
                          "Activity Query(/#%1$u/1/2/,/table=a);Thread (%1$u) CPU=%1$ums;"
                          "%2$s!T.Run(pMT: 00AB%1$u);ntdll!0x7ff%1$u;"
                          "READIED BY TID(%1$u) app (%1$u) CPU Wait < 1ms IdleCPUs %1$u;"
                          "EventData LockID %1$u;thunk_at 0x7ffe00%1$u 3\n",
                          id, module));
}

START_TEST(ids_and_addresses_make_no_difference)
{
    const char *before = run_with_ids("a", 111, "App"), *after = run_with_ids("b", 2222, "app.ni");

    ck_assert_str_eq(rows_of(STACKDIVE_JSON("diff", before, after, "--verbatim", "--by", "total")),
                     "");
    const char *tree = rows_of(STACKDIVE_JSON("diff", before, after, "--tree", "--unlimited"));
    assert_contains(tree, "Process app 3 3 0\n(Activities) 3 3 0\nActivity Get 3 3 0\n"
                          "Activity Query(/table=a) 3 3 0\nThread 3 3 0\n");
}
END_TEST

START_TEST(a_frame_that_only_one_side_has_is_no_fault)
{
    ck_assert_int_eq(DIFF("--include", "new", "--strict").status, 0);

    struct run run = DIFF("--include", "neither", "--strict");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "'neither' matches no frame");
}
END_TEST

START_TEST(unlike_things_are_not_compared)
{
    const char *in_ms = scratch_text(
        "ms.json", "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                   "\"shared\":{\"frames\":[{\"name\":\"main\"}]},\"profiles\":[{\"type\":"
                   "\"sampled\",\"name\":\"p\",\"unit\":\"milliseconds\",\"startValue\":0,"
                   "\"endValue\":1,\"samples\":[[0]],\"weights\":[1]}]}");
    struct run run = STACKDIVE("diff", before_file(), in_ms);

    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, "cannot compare stacks in samples with stacks in ms");
    ck_assert_int_eq(DIFF("--by", "size").status, 2);
    ck_assert_int_eq(DIFF("--by", "regions", "--tree").status, 2);
}
END_TEST

START_TEST(a_gate_on_events_that_neither_file_could_hold_does_not_pass)
{
    ck_assert_int_eq(DIFF("--by", "exceptions", "--fail-if", "delta > 0").status, 3);
    ck_assert_int_eq(DIFF("--by", "regions", "--fail-if", "delta > 0").status, 3);
}
END_TEST

/* Each job takes `job_ms` and throws a Slow; one Rare is thrown in all. */
static const char *recording_of_jobs(const char *file, int jobs, double job_ms)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });

    nettrace_as(trace, 100, 1);
    nettrace_clr(trace, 80, 1, CLR_EXCEPTION("Rare", "", 0), STACK(0x1000));
    for (int job = 0; job < jobs; job++) {
        nettrace_at(trace, 100 * job + 1);
        nettrace_clr(trace, 1, 1, CLR_GC_START(job, 0, 0), NO_STACK);
        nettrace_at(trace, 100 * job + 1 + job_ms);
        nettrace_clr(trace, 80, 1, CLR_EXCEPTION("Slow", "", 0), STACK(0x1000));
    }
    struct buffer bytes = nettrace_finish(trace);
    const char *path = scratch_file(file, buffer_bytes(&bytes));
    buffer_free(&bytes);
    return path;
}

START_TEST(exceptions_are_compared_by_type)
{
    const char *before = recording_of_jobs("a", 1, 10), *after = recording_of_jobs("b", 3, 10);

    ck_assert_str_eq(
        rows_of(STACKDIVE_JSON("diff", before, after, "--by", "exceptions", "--unlimited")),
        "Slow 1 3 2\nRare 1 1 0\n");
    ck_assert_str_eq(rows_of(STACKDIVE_JSON("diff", before, after, "--by", "exceptions", "--type",
                                            "Rare", "--normalize")),
                     "Rare 50 25 -25\n");
}
END_TEST

#define RUNTIME_EVENT(id) \
    "<Event Provider='{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4}' Id='" id "' Version='1'/>"

START_TEST(regions_are_compared_by_duration_and_count)
{
    const char *definitions = scratch_text(
        "regions.xml",
        "<InstrumentationManifest><Instrumentation><Regions>"
        "<RegionRoot Guid='{00000000-0000-0000-0000-000000000001}' Name='App'>"
        "<Region Guid='{00000000-0000-0000-0000-000000000002}' Name='Job'>"
        "<Start>" RUNTIME_EVENT("1") "</Start><Stop>" RUNTIME_EVENT(
            "80") "</Stop>"
                  "</Region></RegionRoot></Regions></Instrumentation></InstrumentationManifest>");
    yajl_val json =
        STACKDIVE_JSON("diff", recording_of_jobs("a", 2, 10), recording_of_jobs("b", 3, 20), "--by",
                       "regions", "--regions", definitions, "--rows", "*Job");

    ck_assert_str_eq(rows_of(json), "App/Job 20 60 40\n");
    ck_assert_double_eq(json_number(json, "rows/0/count_before"), 2);
    ck_assert_double_eq(json_number(json, "rows/0/count_after"), 3);
}
END_TEST

Suite *diff_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("diff", &tests);

    tcase_add_test(tests, the_largest_change_comes_first);
    tcase_add_test(tests, shares_are_of_each_side_before_filters);
    tcase_add_test(tests, the_tree_leads_to_what_changed);
    tcase_add_test(tests, a_gate_takes_its_share_of_the_baseline);
    tcase_add_test(tests, ids_and_addresses_make_no_difference);
    tcase_add_test(tests, a_frame_that_only_one_side_has_is_no_fault);
    tcase_add_test(tests, exceptions_are_compared_by_type);
    tcase_add_test(tests, regions_are_compared_by_duration_and_count);
    tcase_add_test(tests, unlike_things_are_not_compared);
    tcase_add_test(tests, a_gate_on_events_that_neither_file_could_hold_does_not_pass);
    return suite;
}
