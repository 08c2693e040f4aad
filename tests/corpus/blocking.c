/* What the tables and findings about threads say of recordings with planted faults. */
#include "tests/support/support.h"

static const char *recording(const char *name)
{
    return corpus_path(test_format("%s.nettrace.gz", name));
}

/* A kind without words must not be found. */
static const struct {
    const char *file;
    const char *stuck, *starvation, *lock, *cpu, *wait;
} truths[] = {
    { "incidents/hung", .stuck = "Background.HangRequest on a lock" },
    { "incidents/spin", .stuck = "Background.PostLedger", .cpu = "Background.PollOutbox" },
    { "incidents/native", .stuck = "Background.AuditLedger",
      .cpu = "Background.RotateKeys (5.0 s, 100%, in native code" },
    { "incidents/mix", "3 threads", "Legacy.GetQuote", "Inventory.Reserve", "Pricing.Compute",
      "Catalog.RefreshCache" },
    { "incidents/starve", .starvation = "Legacy.GetQuote" },
    { "incidents/cpu", .cpu = "Archive.Export" },
    { "incidents/healthy-idle", .stuck = NULL },
    { "incidents/healthy-light", .stuck = NULL },
    { "gates/dead", .stuck = "P.Transfer on a lock. It may be a deadlock.", .cpu = "P.Work" },
    { "gates/db4000", .wait = "P.QueryDatabase" },
};

static void assert_finding(yajl_val summary, const char *kind, const char *words)
{
    const char *text = NULL;

    for (size_t i = 0; i < json_length(summary, "findings"); i++)
        if (strcmp(json_text(summary, test_format("findings/%zu/kind", i)), kind) == 0)
            text = json_text(summary, test_format("findings/%zu/text", i));
    ck_assert_msg(!text == !words, "%s: %s", kind, text ? text : "is missing");
    if (words)
        assert_contains(text, words);
}

START_TEST(each_fault_is_named_and_no_other)
{
    yajl_val summary = STACKDIVE_JSON("summary", recording(truths[_i].file));

    assert_finding(summary, "stuck", truths[_i].stuck);
    assert_finding(summary, "starvation", truths[_i].starvation);
    assert_finding(summary, "lock", truths[_i].lock);
    assert_finding(summary, "cpu", truths[_i].cpu);
    assert_finding(summary, "wait", truths[_i].wait);
}
END_TEST

/* The service measured 1,368 ms with its own clock. */
START_TEST(a_lock_has_its_time_and_its_holder)
{
    yajl_val row = json_at(STACKDIVE_JSON("waits", recording("incidents/req")), "rows/0");

    assert_contains(json_text(row, "frame"), "Inventory.Reserve");
    assert_contains(json_text(row, "ended_by"), "Inventory.WriteAudit");
    ck_assert_double_eq_tol(json_number(row, "total_ms"), 1368, 30);
    assert_finding(STACKDIVE_JSON("summary", recording("incidents/req")), "lock",
                   "Its holder is in Inventory.WriteAudit");
}
END_TEST

/* It measured 60 calls and 87,867 ms. Samples take a few that follow at once for one. */
START_TEST(a_blocking_call_is_one_row)
{
    yajl_val waits = STACKDIVE_JSON("waits", recording("incidents/starve"), "--rows", "*GetQuote*");

    ck_assert_str_eq(json_text(waits, "rows/0/reason"), "task");
    ck_assert_double_eq_tol(json_number(waits, "rows/0/total_ms"), 87867, 1000);
    ck_assert_double_le(json_number(waits, "rows/0/count"), 60);
    ck_assert_double_ge(json_number(waits, "rows/0/count"), 54);
}
END_TEST

Suite *blocking_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("blocking", &tests);

    tcase_add_loop_test(tests, each_fault_is_named_and_no_other, 0, COUNT_OF(truths));
    tcase_add_test(tests, a_lock_has_its_time_and_its_holder);
    tcase_add_test(tests, a_blocking_call_is_one_row);
    return suite;
}
