/* info --wprp, through the findings that it prints. */
#include "tables/wprp_check.h"

#include "tests/support/etl_builder.h"
#include "tests/support/support.h"
#include "tests/support/wpa_samples.h"

/* A line for each finding: "kind name: status". */
static const char *findings_of(struct buffer trace)
{
    struct error error = { 0 };
    struct warnings warnings = { 0 };
    struct wprp_findings findings;
    struct document *document =
        document_open(scratch_file("trace", buffer_bytes(&trace)), NULL, NULL, &error);
    buffer_free(&trace);
    ck_assert_msg(document &&
                      wprp_check(document, scratch_text("app.wprp", wpa_sample(SAMPLE_WPRP)),
                                 test_arena(), &findings, &warnings, NULL, &error),
                  "%s", error.message);
    ck_assert_str_eq(findings.profile, "App.Verbose.File");
    ck_assert_uint_eq(warnings.list.count, 0);

    const char *text = "";
    for (size_t i = 0; i < findings.count; i++) {
        const struct wprp_finding *finding = &findings.items[i];
        ck_assert((finding->cost == NULL) == (finding->events > 0));
        text = test_format("%s%s %s: %s\n", text, finding->kind, finding->name, finding->status);
    }
    document_close(document);
    return text;
}

START_TEST(an_etl_is_held_against_the_profile)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    etl_as(etl, 44, 7);
    etl_at(etl, 1);
    etl_sample_with_stack(etl, STACK(0x1000));
    etl_at(etl, 2);
    etl_context_switch(etl, 7, 8);
    etl_at(etl, 3);
    etl_event(etl, &(struct etl_event){
                       .provider = GUID(0xe13c0d23, 0xccbc, 0x4e12, 0x931b, 0xd9cc2eee27e4),
                       .id = 80,
                       .version = 1,
                       .keywords = 0x8000,
                       .payload = CLR_EXCEPTION("Error", "", 0) });
    etl_clr_stack_walk(etl, STACK(0x1000));

    ck_assert_str_eq(findings_of(etl_finish(etl)),
                     "keyword ProcessThread: not seen\n"
                     "keyword SampledProfile: seen\n"
                     "keyword CSwitch: seen\n"
                     "keyword WDFDPC: unknown\n"
                     "stack SampledProfile: seen\n"
                     "stack CSwitch: not seen\n"
                     "provider StackDive-Demo: not seen\n"
                     "provider Microsoft-Windows-DotNETRuntime: seen\n"
                     "keyword CLR JIT (0x10): not seen\n"
                     "keyword CLR Exception (0x8000): seen\n"
                     "stack Microsoft-Windows-DotNETRuntime: seen\n"
                     "provider Contoso-Shell: unknown\n");
    struct run run = run_shell("\"$STACKDIVE\" info trace --wprp app.wprp");
    assert_contains(run.out, "thread-time cannot say where a thread waited");
}
END_TEST

START_TEST(a_nettrace_has_a_sampler_in_place_of_the_kernel)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    nettrace_step(trace, STEP(1, 7, 1));
    nettrace_sample(trace, true, STACK(0x1000));

    ck_assert_str_eq(findings_of(nettrace_finish(trace)),
                     "keyword ProcessThread: impossible\n"
                     "keyword SampledProfile: seen\n"
                     "keyword CSwitch: impossible\n"
                     "keyword WDFDPC: impossible\n"
                     "stack SampledProfile: seen\n"
                     "stack CSwitch: impossible\n"
                     "provider StackDive-Demo: seen\n"
                     "provider Microsoft-Windows-DotNETRuntime: not seen\n"
                     "provider Contoso-Shell: impossible\n");
}
END_TEST

static const struct {
    const char *profiles, *message;
    int status;
} faults[] = {
    { "<Profile Id='A' Base='General.Light.File'/>",
      "line 2: <Profile> refers to General.Light.File", 0 },
    { "<Profile Id='A' Base='B'/><Profile Id='B' Base='A'/>", "a Base that leads back to itself",
      3 },
    { "<Profile Id='A'><Collectors><EventCollectorId Value='C'><EventProviders><EventProvider Name='*A'>"
      "<Keywords><Keyword Value='all'/></Keywords></EventProvider></EventProviders></EventCollectorId></Collectors></Profile>",
      "line 2: <Keyword> has Value=\"all\", which is not hexadecimal", 3 },
    { "", "holds no Profiles/Profile", 3 },
};

START_TEST(faults_in_the_file_are_placed)
{
    scratch_text("stacks", "main 1\n");
    scratch_text(
        "a.wprp",
        test_format(
            "<WindowsPerformanceRecorder><Profiles>\n%s</Profiles></WindowsPerformanceRecorder>",
            faults[_i].profiles));
    struct run run = run_shell("\"$STACKDIVE\" info stacks --wprp a.wprp 2>&1");
    ck_assert_int_eq(run.status, faults[_i].status);
    assert_contains(run.out, faults[_i].message);
}
END_TEST

Suite *wprp_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("wprp", &tests);
    tcase_add_test(tests, an_etl_is_held_against_the_profile);
    tcase_add_test(tests, a_nettrace_has_a_sampler_in_place_of_the_kernel);
    tcase_add_loop_test(tests, faults_in_the_file_are_placed, 0, COUNT_OF(faults));
    return suite;
}
