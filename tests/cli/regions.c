#include "tests/support/etl_builder.h"
#include "tests/support/support.h"
#include "tests/support/wpa_samples.h"

static void save_trace(struct buffer trace)
{
    scratch_file("trace", buffer_bytes(&trace));
    buffer_free(&trace);
}

#define SAVE_STEPS(...) \
    save_trace(nettrace_of_steps((const struct step[]){ __VA_ARGS__ }, \
                                 COUNT_OF(((const struct step[]){ __VA_ARGS__ }))))

/* `body` is the content of the root, or NULL for the built-in regions. */
static struct run regions(const char *body, const char *options)
{
    scratch_text("r.xml", test_format(REGIONS_FILE("%s"), body ? body : ""));
    return run_shell("\"$STACKDIVE\" regions trace %s %s", body ? "--regions r.xml" : "", options);
}

/* The rows but the root's, as "name count sum wall unmatched; ...". */
static const char *rows(const char *body, const char *options)
{
    yajl_val json = json_of(regions(body, test_format("--format json %s", options)));
    const char *text = "";
    for (size_t i = 0; i < json_length(json, "rows"); i++) {
        yajl_val row = json_at(json, test_format("rows/%zu", i));
        if (strchr(json_text(row, "path"), '/'))
            text =
                test_format("%s%s%s %g %g %g %g", text, *text ? "; " : "", json_text(row, "name"),
                            json_number(row, "count"), json_number(row, "sum_ms"),
                            json_number(row, "wall_ms"), json_number(row, "unmatched"));
    }
    return text;
}

#define PER_THREAD \
    REGION(1, "Work", STEP_ENDS(1, 2) NAMED_BY_TEXT "<Match><Event TID='true'/></Match>")

/* Two threads overlap, one of them nests, and a last start never stops. */
static void save_overlapping_work(void)
{
    SAVE_STEPS(STEP(10, 7, 1, "a"), STEP(15, 8, 1, "b"), STEP(16, 7, 1, "b"), STEP(18, 7, 2),
               STEP(20, 7, 2), STEP(35, 8, 2), STEP(36, 8, 2), STEP(40, 7, 1, "c"));
}

START_TEST(sum_and_wall_time_stand_side_by_side)
{
    save_overlapping_work();
    ck_assert_str_eq(rows(PER_THREAD, ""), "Work 4 32 25 1");
    struct run run = regions(PER_THREAD, "");
    assert_contains(run.out, "No region covers 15.0 of 40.0 ms");
    assert_contains(run.out, "Work: 1 start never stopped");
}
END_TEST

START_TEST(a_region_splits_by_name_thread_and_instance)
{
    save_overlapping_work();
    ck_assert_str_eq(rows(PER_THREAD, "--by name"), "b 2 22 20 0; a 1 10 10 0; c 1 0 0 1");
    ck_assert_str_eq(rows(PER_THREAD, "--by thread"), "Thread 8 1 20 20 0; Thread 7 3 12 10 1");
    ck_assert_str_eq(rows(PER_THREAD, "--by instance --limit 3"),
                     "a 1 10 10 0; b 1 20 20 0; b 1 2 2 0");
    assert_contains(regions(PER_THREAD, "--by instance").out, "c (never stopped)");
    ck_assert_int_eq(regions(PER_THREAD, "--by colour").status, 2);
}
END_TEST

START_TEST(threads_times_and_regions_narrow_the_figures)
{
    save_overlapping_work();
    ck_assert_str_eq(rows(PER_THREAD, "--thread 8"), "Work 1 20 20 0");
    ck_assert_str_eq(rows(PER_THREAD, "--process 100 --start 19 --end 30"), "Work 2 12 11 0");
    ck_assert_str_eq(rows(PER_THREAD, "--region Work@name=a"), "Work 2 12 10 0");
    assert_contains(regions(PER_THREAD, "--process 5").out, "no instance in the chosen");
}
END_TEST

START_TEST(a_gate_judges_the_figures_and_never_passes_on_nothing)
{
    save_overlapping_work();
    ck_assert_int_eq(regions(PER_THREAD, "Work --fail-if 'sum_ms > 30'").status, 1);
    ck_assert_int_eq(regions(PER_THREAD, "Work --fail-if 'wall_ms > 30'").status, 0);
    ck_assert_int_eq(regions(NULL, "--fail-if 'wall_ms > 30'").status, 3);
}
END_TEST

#define WHEN(field, relation, value) \
    REGION(1, "R", \
           "<Start>" STEP_EVENT(1) "<PayloadIdentifier FieldName='" field \
                                   "' FieldValueRelationship='" relation "' FieldValue='" value \
                                   "'/></Start><Stop>" STEP_EVENT(2) "</Stop>")
#define MATCHING(payload) \
    REGION(1, "R", STEP_ENDS(1, 2) "<Match><Event><Payload " payload "/></Event></Match>")
#define FILTERED(id, type) \
    REGION(1, "R", \
           STEP_ENDS(1, 2) "<Filter><Event Provider='" STEP_GUID "' Id='" #id "' Type='" type \
                           "'/></Filter>")
#define DURATION(id) \
    "<Duration Provider='" STEP_GUID "' Id='" #id "' Duration='Number' Multiplier='500000'/>"
#define BORROWED(attributes) "<Region RegionGuid='" REGION_GUID(2) "' " attributes "/>"

static const struct {
    const char *body, *rows;
} language[] = {
    { WHEN("Text", "IsEqual", "Load.dll"), "R 1 1 1 0" },
    { WHEN("text", "Equal", "load.dll"), "R 0 0 0 0" },
    { WHEN("Number", "Equal", "0x0000000a"), "R 1 1 1 0" },
    { WHEN("Number", "Equal", "0xFFFFFFFE"), "R 1 2 2 0" },
    { WHEN("Text", "Contains", "oad"), "R 1 1 1 0" },
    { WHEN("Text", "DoesNotContain", "oad"), "R 2 6 6 0" },
    { WHEN("Text", "RegEx", "R.n|oad"), "R 1 2 2 0" },
    { MATCHING("FieldName='Text'"), "R 3 30 24 2" },
    { MATCHING("FieldName='Text' TargetFieldName='Number'"), "R 3 42 24 2" },
    { MATCHING("FieldName='Text' FieldValueRegEx='^(\\w+)\\.'"), "R 3 19 15 2" },
    { FILTERED(3, "Out"), "R 0 0 0 0" },
    { FILTERED(3, "In"), "R 3 7 7 0" },
    { FILTERED(9, "In"), "R 0 0 0 0" },
    { FILTERED(3, "OutPrev"), "R 2 6 6 0" },
    { FILTERED(3, "InPrev"), "R 1 1 1 0" },
    { FILTERED(3, "OutPost"), "R 2 3 3 0" },
    { FILTERED(3, "InPost"), "R 1 4 4 0" },
    /* An event that is both ends closes one instance and opens the next. */
    { REGION(1, "R", STEP_ENDS(1, 1)), "R 3 24 24 1" },
    { REGION(1, "R", "<Start>" DURATION(3) "</Start><Stop>" STEP_EVENT(3) "</Stop>"), "R 2 4 4 0" },
    { REGION(1, "R", "<Start>" STEP_EVENT(1) "</Start><Stop>" DURATION(3) "</Stop>"), "R 3 7 7 0" },
    { REGION(1, "R", "<Start>" BORROWED("") "</Start><Stop>" BORROWED("") "</Stop>")
          REGION(2, "S", STEP_ENDS(1, 2)),
      "R 3 17 17 1; S 3 7 7 0" },
    { REGION(1, "R",
             "<Start>" BORROWED("Endpoint='Start'") "</Start><Stop>" BORROWED(
                 "Endpoint='Stop'") "</Stop>") REGION(2, "Box", REGION(3, "S", STEP_ENDS(1, 2))),
      "R 1 24 24 0; Box 3 7 7 0; S 3 7 7 0" },
};

START_TEST(the_definition_language_is_understood)
{
    SAVE_STEPS(STEP(10, 7, 1, "Load.dll", 10), STEP(11, 7, 2, "Load.exe"), STEP(14, 7, 3, "", 2),
               STEP(20, 7, 1, "Run", -2), STEP(22, 7, 2, "Run"), STEP(25, 7, 3, "", 6),
               STEP(30, 7, 1, "5"), STEP(34, 7, 2, "", 5));
    ck_assert_str_eq(rows(language[_i].body, ""), language[_i].rows);
}
END_TEST

START_TEST(what_never_stopped_lasts_to_the_end_of_the_trace)
{
    SAVE_STEPS(STEP(10, 7, 1, "a"), STEP(12, 7, 2), STEP(20, 7, 1, "b"), STEP(90, 7, 3),
               STEP(100, 8, 3));
    ck_assert_str_eq(rows(PER_THREAD, "--by name"), "b 1 80 80 1; a 1 2 2 0");
    ck_assert_str_eq(rows(PER_THREAD, "--start 50"), "Work 1 50 50 1");
    ck_assert_int_eq(regions(PER_THREAD, "Work --fail-if 'max_ms > 79'").status, 1);
    struct run inside =
        run_shell("$STACKDIVE events trace --regions r.xml --region b --format json");
    ck_assert_double_eq(json_number(json_of(inside), "total"), 2);
}
END_TEST

START_TEST(a_stop_in_a_version_that_was_not_foreseen_still_ends_its_start)
{
    SAVE_STEPS(STEP(10, 7, 1), STEP(13, 7, 2, .version = 2), STEP(100, 7, 3));
    ck_assert_str_eq(rows(REGION(1, "R",
                                 "<Start>" STEP_EVENT(1) "</Start><Stop><Event Provider='" STEP_GUID
                                                         "' Id='2' Version='0'/></Stop>"),
                          ""),
                     "R 1 3 3 1");
}
END_TEST

START_TEST(a_compilation_that_fails_ends_at_its_exception)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    nettrace_at(trace, 10);
    nettrace_clr(trace, 145, 1,
                 PAYLOAD(U64(1), U64(1), U32(1), U32(1), WSTR("T"), WSTR("M"), WSTR(""), U16(0)),
                 NO_STACK);
    nettrace_at(trace, 14);
    nettrace_clr(trace, 80, 1, CLR_EXCEPTION("FileNotFoundException", "", 16), NO_STACK);
    nettrace_at(trace, 500);
    nettrace_sample(trace, true, STACK(0x1000));
    save_trace(nettrace_finish(trace));
    ck_assert_str_eq(rows(NULL, "JIT"), "JIT 1 4 4 1");
}
END_TEST

START_TEST(a_name_from_a_command_line_has_no_arguments)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    struct nettrace_kind launch = { STEP_SOURCE, 1, "Launch", .fields = "CommandLine:string" };
    nettrace_event(trace, launch, PAYLOAD(WSTR("tool --password=S3CRET")), NO_STACK);
    save_trace(nettrace_finish(trace));
    const char *body =
        REGION(1, "R", STEP_ENDS(1, 2) "<Naming><PayloadBased NameField='CommandLine'/></Naming>");
    ck_assert_str_eq(rows(body, "--by name"), "tool 1 0 0 1");
    assert_contains(rows(body, "--by name --arguments"), "S3CRET");
}
END_TEST

START_TEST(one_start_logged_in_two_versions_counts_once)
{
    SAVE_STEPS(STEP(1, 7, 1, .version = 1), STEP(2, 7, 1, .version = 2), STEP(5, 7, 2));
    ck_assert_str_eq(rows(REGION(1, "R", STEP_ENDS(1, 2)), ""), "R 1 4 4 0");
}
END_TEST

START_TEST(names_may_come_from_the_stop_or_from_another_region)
{
    SAVE_STEPS(STEP(1, 7, 1, "first"), STEP(5, 7, 2, "last"));
    ck_assert_str_eq(
        rows(REGION(
                 1, "R",
                 STEP_ENDS(
                     1,
                     2) "<Naming><PayloadBased NameField='Text' InstanceEndpoint='Stop'/></Naming>")
                 REGION(2, "S",
                        STEP_ENDS(1, 2) "<Naming><RegionBased RegionGuid='" REGION_GUID(
                            1) "' Relation='IsPresent' "
                               "IfRelationTrue='with' IfRelationFalse='without'/></Naming>"),
             "--by name"),
        "last 1 4 4 0; with 1 4 4 0");
}
END_TEST

#define STOP_VERSION_0 "<Stop><Event Provider='" STEP_GUID "' Id='2' Version='0'/></Stop>"

static const struct {
    const char *body, *why;
} reasons[] = {
    { REGION(1, "R", "<Start><Event Provider='" REGION_GUID(9) "'/></Start>" STOP_VERSION_0),
      "provider 00000000-0000-0000-0000-000000000009 is not in the trace" },
    { REGION(1, "R", STEP_ENDS(8, 2)), "the start, event 8 of StackDive-Demo, was never seen" },
    { REGION(1, "R", STEP_ENDS(1, 8)),
      "2 starts never stopped; the stop, event 8 of StackDive-Demo, was never seen" },
    { REGION(1, "R", "<Start>" STEP_EVENT(1) "</Start>" STOP_VERSION_0),
      "was also seen in version 2" },
    { REGION(1, "R",
             "<Start><Event Provider='" STEP_GUID "' Id='1' Version='3'/></Start>" STOP_VERSION_0),
      "was seen only in version 0, not in version 3" },
    { WHEN("Text", "Equal", "z"), "never seen with the wanted payload" },
    { WHEN("Colour", "Equal", "z"), "has no field Colour" },
    { MATCHING("FieldName='Colour'"), "the events have no field Colour" },
    { FILTERED(1, "Out"), "a Filter removed every instance" },
    { REGION(1, "R", STEP_ENDS(1, 2) "<Naming><PayloadBased NameField='Colour'/></Naming>"),
      "instances have no name" },
    { REGION(1, "R", "<Start>" BORROWED("") "</Start>" STOP_VERSION_0),
      "a region that is not defined" },
    { REGION(1, "R", STOP_VERSION_0), "the definition has no start" },
};

START_TEST(an_empty_or_unfinished_region_says_why)
{
    SAVE_STEPS(STEP(1, 7, 1), STEP(2, 7, 2), STEP(3, 7, 1), STEP(4, 7, 2, .version = 2));
    assert_contains(json_text(json_of(regions(reasons[_i].body, "--format json")), "rows/1/reason"),
                    reasons[_i].why);
}
END_TEST

static const struct {
    const char *body, *message;
} malformed[] = {
    { "<Region>", "r.xml: line 3: " },
    { "<Region Name='R'/>", "r.xml: line 3: <Region> lacks the attribute Guid" },
    { "\n<Region Guid='7' Name='R'/>",
      "r.xml: line 4: <Region> has Guid=\"7\", which is not a GUID" },
    { REGION(1, "R", STEP_ENDS(x, 2)), "line 3: <Event> has Id=\"x\"" },
    { WHEN("Text", "Rhymes", "a"), "not one of: IsEqual" },
    { WHEN("Text", "RegEx", "("), "line 3: <PayloadIdentifier> has a bad FieldValue" },
    { REGION(2, "R", "<Start>" BORROWED("") "</Start>" STOP_VERSION_0),
      "which in turn depends on it" },
};

START_TEST(a_malformed_file_gets_its_name_line_and_cause)
{
    SAVE_STEPS(STEP(1, 7, 1));
    struct run run = regions(malformed[_i].body, "");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, malformed[_i].message);
}
END_TEST

START_TEST(unknown_words_are_warned_of_and_skipped)
{
    SAVE_STEPS(STEP(1, 7, 1), STEP(3, 7, 2));
    const char *body =
        REGION(1, "R", STEP_ENDS(1, 2) "<Colour><Start/></Colour><Match Loose='1'/>");
    ck_assert_str_eq(rows(body, "--regions ./r.xml"), "R 1 2 2 0");
    assert_contains(regions(body, "").err, "r.xml: line 3: <Colour> is an unknown element");
    assert_contains(regions(body, "").err, "unknown attribute Loose");
}
END_TEST

static void clr_event(struct nettrace_builder *trace, double ms, uint32_t tid, uint32_t id,
                      uint8_t version, struct payload payload)
{
    nettrace_at(trace, ms);
    nettrace_as(trace, 100, tid);
    nettrace_clr(trace, id, version, payload, NO_STACK);
}

#define SUSPEND(reason) 9, 1, PAYLOAD(U32(reason), U32(0), U16(0))
#define RESTART 3, 1, PAYLOAD(U16(0))
#define JIT_START(id) \
    145, 1, PAYLOAD(U64(id), U64(1), U32(0), U32(0), WSTR("App"), WSTR("Run"), WSTR(""), U16(0))
#define JIT_STOP(id, version) 143, version, CLR_METHOD(id, 1, 0x1000, 16, "App", "Run", "")

START_TEST(built_in_regions_see_through_tiering_and_the_sampler)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    clr_event(trace, 1, 7, JIT_START(1));
    clr_event(trace, 2, 7, JIT_STOP(2, 1)); /* precompiled code, which no start announces */
    clr_event(trace, 4, 7, JIT_STOP(1, 2));
    clr_event(trace, 10, 9, SUSPEND(0));
    clr_event(trace, 11, 7, SUSPEND(1)); /* it waits for the sampler */
    clr_event(trace, 12, 9, RESTART);
    clr_event(trace, 16, 7, RESTART);
    clr_event(trace, 20, 7, SUSPEND(1)); /* a background collection */
    clr_event(trace, 21, 9, SUSPEND(0));
    clr_event(trace, 22, 8, RESTART);
    clr_event(trace, 29, 9, RESTART);
    save_trace(nettrace_finish(trace));

    ck_assert_str_eq(rows(NULL, ""), "JIT 1 3 3 0; GC pauses 2 7 7 0; Assembly loading 0 0 0 0");
    ck_assert_str_eq(rows(NULL, "--by name JIT"), "App.Run 1 3 3 0");
    assert_contains(
        regions(
            REGION(1, "R",
                   "<Start><Event Provider='e13c0d23-ccbc-4e12-931b-d9cc2eee27e4' Id='9'/></Start>"
                   "<Stop><Event Provider='e13c0d23-ccbc-4e12-931b-d9cc2eee27e4' Id='3'/></Stop>"),
            "")
            .out,
        "includes 2 suspensions");
}
END_TEST

START_TEST(kernel_events_go_by_opcode_and_name_their_process)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    etl_at(etl, 2);
    etl_process(etl, ETL_START, 44, "app.exe", "app");
    etl_at(etl, 9);
    etl_process(etl, ETL_END, 44, "app.exe", "app");
    save_trace(etl_finish(etl));
    ck_assert_str_eq(
        rows(
            REGION(
                1, "Life",
                "<Start><Event Provider='3d6fa8d0-fe05-11d0-9dda-00c04fd7ba7c' Opcode='1'/></Start>"
                "<Stop><Event Provider='3d6fa8d0-fe05-11d0-9dda-00c04fd7ba7c' Id='2'/></Stop>"
                "<Match><Event PID='true'/></Match><Naming><PayloadBased NameField='ProcessID' Type='PID'/></Naming>"),
            "--by name --process app"),
        "app (44) 1 7 7 0");
}
END_TEST

/* Threads 7 and 8 are sampled every millisecond; 7 works from 2.5 to 6 and from 8 to 9. */
static void save_sampled_work(void)
{
    const struct step steps[] = { STEP(2.5, 7, 1, "a"), STEP(6, 7, 2), STEP(8, 7, 1, "b"),
                                  STEP(9, 7, 2) };
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    size_t next = 0;
    for (int ms = 1; ms <= 12; ms++) {
        if (next < COUNT_OF(steps) && steps[next].ms <= ms)
            nettrace_step(trace, steps[next++]);
        for (uint32_t tid = 7; tid <= 8; tid++) {
            nettrace_at(trace, ms);
            nettrace_as(trace, 100, tid);
            nettrace_sample(trace, true, STACK(0x1000));
        }
    }
    save_trace(nettrace_finish(trace));
    scratch_text("r.xml", REGIONS_FILE(PER_THREAD REGION(2, "Idle", STEP_ENDS(8, 9))));
}

static const struct {
    const char *pattern;
    double ms;
    const char *warning;
} selections[] = {
    { "work", 4.5, "" },
    { "All", 4.5, "" },
    { "All/W*@thread=7", 4.5, "" },
    { REGION_GUID(1) "@instance=2", 1, "" },
    { "a", 3.5, "" },
    { "@name=b", 1, "" },
    { "Idle", 0, "matches no instance: the start, event 8" },
    { "Play", 0, "there are: Work" },
};

START_TEST(a_region_chooses_the_stacks_on_its_threads_and_in_its_spans)
{
    save_sampled_work();
    struct run run =
        STACKDIVE("top", scratch_path("trace"), "--regions", scratch_path("r.xml"), "--region",
                  selections[_i].pattern, "--verbatim", "--format", "json");
    ck_assert_double_eq_tol(json_number(json_of(run), "total"), selections[_i].ms, 1e-6);
    assert_contains(run.err, selections[_i].warning);
}
END_TEST

Suite *regions_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("regions", &tests);
    tcase_add_test(tests, sum_and_wall_time_stand_side_by_side);
    tcase_add_test(tests, a_region_splits_by_name_thread_and_instance);
    tcase_add_test(tests, threads_times_and_regions_narrow_the_figures);
    tcase_add_test(tests, a_gate_judges_the_figures_and_never_passes_on_nothing);
    tcase_add_loop_test(tests, the_definition_language_is_understood, 0, COUNT_OF(language));
    tcase_add_test(tests, what_never_stopped_lasts_to_the_end_of_the_trace);
    tcase_add_test(tests, a_stop_in_a_version_that_was_not_foreseen_still_ends_its_start);
    tcase_add_test(tests, a_compilation_that_fails_ends_at_its_exception);
    tcase_add_test(tests, a_name_from_a_command_line_has_no_arguments);
    tcase_add_test(tests, one_start_logged_in_two_versions_counts_once);
    tcase_add_test(tests, names_may_come_from_the_stop_or_from_another_region);
    tcase_add_loop_test(tests, an_empty_or_unfinished_region_says_why, 0, COUNT_OF(reasons));
    tcase_add_loop_test(tests, a_malformed_file_gets_its_name_line_and_cause, 0,
                        COUNT_OF(malformed));
    tcase_add_test(tests, unknown_words_are_warned_of_and_skipped);
    tcase_add_test(tests, built_in_regions_see_through_tiering_and_the_sampler);
    tcase_add_test(tests, kernel_events_go_by_opcode_and_name_their_process);
    tcase_add_loop_test(tests, a_region_chooses_the_stacks_on_its_threads_and_in_its_spans, 0,
                        COUNT_OF(selections));
    return suite;
}
