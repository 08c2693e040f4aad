/* The findings of whole recordings: the planted faults, in order, and no false alarm. */
#include "tests/support/event_log.h"
#include "tests/support/support.h"

#include <glob.h>

static const struct incident {
    const char *name;
    const char *alarms; /* all of them, in order */
    const char *texts[5][2]; /* a kind, and what its text names */
} incidents[] = {
    { "hung",
      "stuck",
      { { "stuck", "PostLedger" }, { "stuck", "AuditLedger" }, { "stuck", "HangRequest" } } },
    { "spin", "stuck", { { "cpu", "PollOutbox" } } },
    { "native", "stuck", { { "cpu", "RotateKeys" }, { "cpu", "in native code" } } },
    { "mix",
      "stuck starvation lock gc exceptions heap-growth",
      { { "lock", "Inventory.Reserve" },
        { "exceptions", "FormatException" },
        { "exceptions", "Importer.Import" },
        { "starvation", "Legacy.GetQuote" } } },
    { "starve", "starvation", { { "starvation", "Legacy.GetQuote" } } },
    { "req",
      "slow-call lock slow-request",
      { { "slow-request", "/product" },
        { "slow-request", "Catalog.RefreshCache" },
        { "slow-call", "/checkout" },
        { "lock", "Inventory.WriteAudit" } } },
    { "down", "", { { "blind-spot", "Requests and awaits were not recorded" } } },
    { "cpu", "", { { "cpu", "Pricing.Compute" }, { "cpu", "Archive.Export" } } },
    { "gcv",
      "gc heap-growth",
      { { "gc", "generation 2" }, { "gc", "Byte[]" }, { "gc", "Reports.Render" } } },
    { "bdn", "", { { "cpu", "Work.Heavy (582 ms, 74%)" } } },
    { "healthy-idle", "", { { 0 } } },
    { "healthy-light", "", { { 0 } } },
};

static const char *field_of(yajl_val summary, size_t index, const char *name)
{
    return json_text(summary, test_format("findings/%zu/%s", index, name));
}

static const char *alarms_of(yajl_val summary)
{
    const char *alarms = "";

    for (size_t i = 0; i < json_length(summary, "findings"); i++) {
        const char *kind = field_of(summary, i, "kind");
        if (!strstr(" cpu wait jit blind-spot ", test_format(" %s ", kind)))
            alarms = test_format("%s%s%s", alarms, *alarms ? " " : "", kind);
    }
    return alarms;
}

static const char *text_of(yajl_val summary, const char *kind)
{
    const char *text = "";

    for (size_t i = 0; i < json_length(summary, "findings"); i++)
        if (!kind || strcmp(field_of(summary, i, "kind"), kind) == 0)
            text = test_format("%s%s\n", text, field_of(summary, i, "text"));
    return text;
}

static const char *incident_path(const char *name)
{
    return corpus_path(test_format("incidents/%s.nettrace.gz", name));
}

START_TEST(an_incident_has_its_planted_faults_and_no_other_alarm)
{
    const struct incident *incident = &incidents[_i];
    yajl_val summary = STACKDIVE_JSON("summary", incident_path(incident->name));

    ck_assert_str_eq(alarms_of(summary), incident->alarms);
    for (size_t i = 0; incident->texts[i][0]; i++)
        assert_contains(text_of(summary, incident->texts[i][0]), incident->texts[i][1]);
    if (!incident->texts[0][0])
        ck_assert_str_eq(text_of(summary, NULL), "");
    assert_lacks(text_of(summary, NULL), "Watcher");
    assert_lacks(text_of(summary, NULL), "Finalizer");
}
END_TEST

/* Between them these have every kind but jit. */
static const char *const varied[] = { "mix", "req", "gcv" };

START_TEST(every_command_shows_rows_and_the_summary_fits_a_screen)
{
    run_shell("zcat <'%s' >trace", incident_path(varied[_i]));
    yajl_val summary = json_of(run_shell("$STACKDIVE summary trace --format json"));

    for (size_t i = 0; i < json_length(summary, "findings"); i++) {
        if (strcmp(field_of(summary, i, "kind"), "blind-spot") == 0)
            continue;
        yajl_val evidence =
            json_of(run_shell("stackdive() { $STACKDIVE \"$@\"; }; %s --format json",
                              field_of(summary, i, "command")));
        ck_assert_uint_gt(json_length(evidence, "rows"), 0);
    }
    ck_assert_uint_le(count_lines(run_shell("$STACKDIVE summary trace | fold -w 80").out), 23);
}
END_TEST

static const char *const without_faults[] = {
    "etl/net.4.5*",         "etl/msbuild*",
    "etl/slow-ppt*",        "nettrace/dotnetdiag*",
    "nettrace/shop-async*", "nettrace/HeartRate*",
    "recorded/pipeline*",   "recorded/pwsh*",
    "recorded/truth.net*",  "readers/real-collect-linux.nettrace",
};

START_TEST(an_ordinary_recording_raises_no_alarm)
{
    glob_t found;

    ck_assert_int_eq(glob(corpus_path(without_faults[_i]), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        ck_assert_str_eq(alarms_of(STACKDIVE_JSON("summary", found.gl_pathv[i])), "");
    globfree(&found);
}
END_TEST

START_TEST(lost_catches_make_no_crash)
{
    yajl_val summary = STACKDIVE_JSON("summary", corpus_path("gates/lost.nettrace.gz"));

    assert_contains(text_of(summary, "exceptions"), "29,915 InvalidOperationExceptions");
}
END_TEST

Suite *findings_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("findings", &tests);

    tcase_add_loop_test(tests, an_incident_has_its_planted_faults_and_no_other_alarm, 0,
                        COUNT_OF(incidents));
    tcase_add_loop_test(tests, every_command_shows_rows_and_the_summary_fits_a_screen, 0,
                        COUNT_OF(varied));
    tcase_add_loop_test(tests, an_ordinary_recording_raises_no_alarm, 0, COUNT_OF(without_faults));
    tcase_add_test(tests, lost_catches_make_no_crash);
    return suite;
}
