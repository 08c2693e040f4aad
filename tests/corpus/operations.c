/* Operations in real recordings, against what the programs measured themselves. */
#include "tests/support/support.h"

#define REQ corpus_path("incidents/req.nettrace.gz")
#define MSBUILD corpus_path("etl/msbuild.etl.zip")

static double sum_of(const char *path, const char *rows, const char *field)
{
    yajl_val table = STACKDIVE_JSON("operations", path, rows);
    double sum = 0;

    for (size_t i = 0; i < json_length(table, "rows"); i++)
        sum += json_number(table, test_format("rows/%zu/%s", i, field));
    return sum;
}

static double total_in(const char *operation, const char *frame)
{
    return json_number(STACKDIVE_JSON("top", REQ, "--operation", operation, "--rows", frame),
                       "rows/0/total");
}

START_TEST(requests_and_calls_have_the_counts_and_times_of_the_service)
{
    ck_assert(sum_of(REQ, "GET /product/{id}", "count") == 200);
    ck_assert(sum_of(REQ, "GET /stock", "count") == 30);
    ck_assert(sum_of(REQ, "http://127.0.0.1:47312/charge", "count") == 20);
    ck_assert_double_eq_tol(sum_of(REQ, "GET /checkout", "sum_ms"), 5260, 100);
    ck_assert(sum_of(REQ, "*", "unfinished") == 0);
}
END_TEST

START_TEST(what_requests_did_is_what_their_methods_measured)
{
    ck_assert_double_eq_tol(total_in("GET /product/*", "*RefreshCache*"), 804, 10);
    ck_assert_double_eq_tol(total_in("GET /product/*@instance=95", "*RefreshCache*"), 402, 5);
    ck_assert_double_eq_tol(total_in("GET /checkout", "*ChargeAsync*"), 5260, 160);
    assert_contains(
        json_text(STACKDIVE_JSON("top", REQ, "--operation=GET /checkout"), "rows/0/name"),
        "HttpClient.GetStringAsync");
    assert_lacks(STACKDIVE("top", REQ, "--source=activities", "--unlimited").out, "WriteEvent");
}
END_TEST

START_TEST(a_build_has_its_projects_targets_and_tasks)
{
    ck_assert(sum_of(MSBUILD, "BuildProject ?.csproj", "count") == 6);
    ck_assert(sum_of(MSBUILD, "Evaluate ?.csproj", "count") == 6);
    ck_assert(sum_of(MSBUILD, "Target *", "count") == 393);
    ck_assert(sum_of(MSBUILD, "ExecuteTask*", "count") == 678);
    ck_assert(sum_of(MSBUILD, "*", "unfinished") == 0);
    ck_assert_double_eq_tol(sum_of(MSBUILD, "MSBuildExe", "sum_ms"), 2194.933 - 458.5, 0.01);
    assert_lacks(STACKDIVE("operations", MSBUILD, "--by=instance", "MSBuildExe").out, "foo=bar");
}
END_TEST

START_TEST(the_findings_name_the_planted_faults_and_nothing_in_a_healthy_service)
{
    const char *summary = STACKDIVE("summary", REQ, "--format=json").out;

    assert_contains(summary, "GET /product/{id}: 2 of 200 requests");
    assert_contains(summary, "in Catalog.Get > Catalog.RefreshCache;");
    assert_contains(summary, "awaiting http://127.0.0.1:47312/charge in Payments.ChargeAsync:");
    assert_lacks(summary, "GET /stock:");
    assert_lacks(
        STACKDIVE("summary", corpus_path("incidents/healthy-light.nettrace.gz"), "--format=json")
            .out,
        "\"slow-");
}
END_TEST

Suite *operations_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("operations", &tests);

    tcase_add_test(tests, requests_and_calls_have_the_counts_and_times_of_the_service);
    tcase_add_test(tests, what_requests_did_is_what_their_methods_measured);
    tcase_add_test(tests, a_build_has_its_projects_targets_and_tasks);
    tcase_add_test(tests, the_findings_name_the_planted_faults_and_nothing_in_a_healthy_service);
    return suite;
}
