/* What tidying, presets and diff make of real recordings. */
#include "query/hot_path.h"
#include "tests/support/stack_query.h"

struct opened {
    struct document *document;
    struct result *result;
};

static struct opened open_recording(const char *file)
{
    struct error error = { 0 };
    struct opened opened = { .document = document_open(corpus_path(file), NULL, NULL, &error) };

    ck_assert_msg(opened.document, "%s", error.message);
    opened.result = query_run(opened.document, &(struct query){ 0 }, NULL, NULL, &error);
    ck_assert_msg(opened.result, "%s", error.message);
    return opened;
}

static void close_recording(struct opened opened)
{
    result_free(opened.result);
    document_close(opened.document);
}

static const char *hot_path_text(const char *file)
{
    struct opened opened = open_recording(file);
    const struct tree *tree = &opened.result->tree;
    const char *path = "";

    for (uint32_t node = hot_path_end(tree, 0); node != 0; node = tree->parent[node])
        path = test_format("%s;%s", tree_name(tree, node), path);
    close_recording(opened);
    return path;
}

START_TEST(a_nettrace_opens_on_its_work_and_not_on_an_idle_thread)
{
    const char *file = "recorded/truth.nettrace.gz";

    assert_contains(hot_path_text(file), "Demo.Work.Hot");
    assert_contains(json_text(STACKDIVE_JSON("top", corpus_path(file)), "rows/0/name"), "Work.Hot");
}
END_TEST

START_TEST(an_etl_opens_on_its_hot_path)
{
    const char *file = "etl/net.4.5.2.x64.etl.zip";

    assert_contains(hot_path_text(file), "TimeZoneInfo.GetIsDaylightSavingsFromUtc");
    assert_contains(json_text(STACKDIVE_JSON("top", corpus_path(file)), "rows/0/name"),
                    "DateTime.GetDatePart");
}
END_TEST

START_TEST(the_sleep_in_a_start_up_is_among_the_longest_waits)
{
    yajl_val waits = STACKDIVE_JSON("summary", corpus_path("recorded/pwsh-startup.nettrace.gz"));

    assert_contains(json_text(waits, "waits/1/name"), "AnalysisCacheData.Get");
    assert_contains(json_text(waits, "waits/1/waits_in"), "Thread.Sleep");
    ck_assert_double_eq_tol(json_number(waits, "waits/1/total_ms"), 75, 3);
}
END_TEST

START_TEST(the_presets_leave_own_work)
{
    const char *file = corpus_path("recorded/truth.nettrace.gz");
    const char *own = STACKDIVE("top", file, "--preset", "my-code", "--format", "csv").out;
    const char *work = STACKDIVE("top", file, "--preset", "no-waits", "--unlimited").out;

    assert_contains(own, "Work.Nap");
    assert_lacks(own, "System.Private.CoreLib!");
    assert_contains(work, "Work.Hot");
    assert_lacks(work, "Work.Nap");
}
END_TEST

START_TEST(the_slower_method_leads_a_diff)
{
    yajl_val json = STACKDIVE_JSON("diff", corpus_path("recorded/pipeline-before.nettrace"),
                                   corpus_path("recorded/pipeline-after.nettrace"));

    assert_contains(json_text(json, "rows/0/name"), "Pipeline.Checksum");
    ck_assert_double_eq_tol(json_number(json, "rows/0/delta"), 300, 5);
}
END_TEST

Suite *first_answer_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("first_answer", &tests);

    tcase_add_test(tests, a_nettrace_opens_on_its_work_and_not_on_an_idle_thread);
    tcase_add_test(tests, an_etl_opens_on_its_hot_path);
    tcase_add_test(tests, the_sleep_in_a_start_up_is_among_the_longest_waits);
    tcase_add_test(tests, the_presets_leave_own_work);
    tcase_add_test(tests, the_slower_method_leads_a_diff);
    return suite;
}
