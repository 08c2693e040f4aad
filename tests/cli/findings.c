/* The findings of `summary` as a whole, and the kinds exceptions, jit and blind-spot. */
#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/shop_trace.h"
#include "tests/support/support.h"

enum { PID = 100, MAIN_THREAD = 101, OTHER_THREAD = 102, SHOP = 7, CORE = 8 };
enum { MAIN = 0x10000, PARSE = 0x20000, HELPER = 0x30000, SET_UP = 0x40000, PARKED = 0x50000 };
enum { THROW = 80, METHOD_LOAD = 143, METHOD_RUNDOWN = 144, JIT_START = 145, MODULE_RUNDOWN = 154 };
enum { CATCH = 250, CATCH_STOP = 251, CLS_COMPLIANT = 16 };
enum { JITTED = 8, TIER_0 = 3 << 7, TIER_1 = 4 << 7 };

static void name_method(struct nettrace_builder *trace, uint64_t address, uint64_t module,
                        const char *type, const char *name)
{
    nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                     CLR_METHOD(address, module, address, 0x100, type, name, "void  ()"));
}

static struct nettrace_builder *begin(void)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });

    nettrace_as(trace, PID, MAIN_THREAD);
    nettrace_process_info(trace, "/opt/shop");
    return trace;
}

static void sample(struct nettrace_builder *trace, int from_ms, int to_ms, uint64_t leaf)
{
    for (int ms = from_ms; ms < to_ms; ms++) {
        nettrace_at(trace, ms);
        if (leaf == PARKED)
            nettrace_sample(trace, false, STACK(PARKED + 4));
        else
            nettrace_sample(trace, true, STACK(leaf + 4, MAIN + 4));
    }
}

static const char *saved(struct buffer file)
{
    const char *path = scratch_file("trace", buffer_bytes(&file));

    buffer_free(&file);
    return path;
}

static const char *finish(struct nettrace_builder *trace)
{
    name_method(trace, MAIN, SHOP, "Shop.Rows", "Import");
    name_method(trace, PARSE, SHOP, "Shop.Rows", "Parse");
    name_method(trace, SET_UP, SHOP, "Shop.Rows", "SetUp");
    name_method(trace, HELPER, CORE, "System.Number", "ThrowFormatException");
    name_method(trace, PARKED, CORE, "System.Threading.LowLevelLifoSemaphore", "Wait");
    nettrace_rundown(trace, MODULE_RUNDOWN, 1, CLR_MODULE(SHOP, "/opt/shop.dll"));
    nettrace_rundown(trace, MODULE_RUNDOWN, 1, CLR_MODULE(CORE, "/opt/System.Private.CoreLib.dll"));
    return saved(nettrace_finish(trace));
}

/* Returns the first finding of that kind, or NULL. */
static yajl_val finding_of(yajl_val summary, const char *kind)
{
    for (size_t i = 0; i < json_length(summary, "findings"); i++)
        if (strcmp(json_text(summary, test_format("findings/%zu/kind", i)), kind) == 0)
            return json_at(summary, test_format("findings/%zu", i));
    return NULL;
}

static const char *evidence_of(yajl_val finding)
{
    struct run run =
        run_shell("stackdive() { $STACKDIVE \"$@\"; }; %s", json_text(finding, "command"));

    ck_assert_msg(run.status == 0, "%s", run.err);
    return run.out;
}

/* One throw every `gap_ms` for a second. The 40th and the last have no event of their catch. */
static const char *throwing_trace(int gap_ms)
{
    struct nettrace_builder *trace = begin();

    for (int ms = 0; ms < 1000; ms += gap_ms) {
        sample(trace, ms, ms + gap_ms, PARSE);
        nettrace_clr(trace, THROW, 1, CLR_EXCEPTION("System.FormatException", "bad", CLS_COMPLIANT),
                     STACK(HELPER + 4, PARSE + 4, MAIN + 4));
        if (gap_ms < 25 && (ms == 40 * gap_ms || ms + gap_ms >= 1000))
            continue;
        nettrace_clr(trace, CATCH, 0, CLR_CATCH(MAIN + 4, MAIN, "Shop.Rows::Import"), NO_STACK);
        nettrace_clr(trace, CATCH_STOP, 0, PAYLOAD(U16(0)), NO_STACK);
    }
    return finish(trace);
}

START_TEST(a_storm_is_named_by_the_users_method_and_is_no_crash)
{
    yajl_val storm = finding_of(STACKDIVE_JSON("summary", throwing_trace(10)), "exceptions");

    assert_contains(json_text(storm, "text"), "100 FormatExceptions in ");
    assert_contains(json_text(storm, "text"), "thrown in Rows.Parse and caught in Rows.Import");
    ck_assert_str_eq(json_text(storm, "frame"), "shop!Shop.Rows.Parse()");
    assert_contains(evidence_of(storm), "100  System.FormatException");
    assert_lacks(STACKDIVE("summary", scratch_path("trace")).out, "\nExceptions ");
}
END_TEST

START_TEST(a_few_caught_exceptions_raise_no_alarm)
{
    const char *text = STACKDIVE("summary", throwing_trace(100)).out;

    assert_contains(text, "\nFindings    No alarm.");
    assert_contains(text, "\nExceptions  10 FormatException from Rows.Parse: bad\n");
}
END_TEST

START_TEST(findings_and_their_commands_follow_the_selection)
{
    const char *path = throwing_trace(10);
    yajl_val late = finding_of(STACKDIVE_JSON("summary", path, "--start", "400"), "exceptions");

    assert_contains(json_text(late, "text"), "60 FormatExceptions");
    assert_contains(evidence_of(late), "60  System.FormatException");
    ck_assert_ptr_null(finding_of(STACKDIVE_JSON("summary", path, "--end", "200"), "exceptions"));
}
END_TEST

START_TEST(a_cut_recording_or_an_empty_selection_is_not_called_healthy)
{
    assert_lacks(STACKDIVE("summary", shop_trace("cut", true), "--end", "40").out, "No alarm");
    assert_contains(STACKDIVE("summary", shop_trace("whole", false), "--end", "40").out,
                    "No alarm");
    assert_lacks(STACKDIVE("summary", scratch_path("whole"), "--process", "none").out, "No alarm");
    assert_lacks(STACKDIVE("summary", scratch_path("whole"), "--start", "900").out, "No alarm");
}
END_TEST

static const struct {
    const char *type;
    uint32_t tier;
    bool is_blamed;
} compilations[] = { { "Shop.Rows", TIER_0, true },
                     { "Shop.Rows", TIER_1, false },
                     { "System.Diagnostics.Tracing.EventSource", TIER_0, false } };

START_TEST(only_compiling_that_the_program_waits_for_is_blamed)
{
    struct nettrace_builder *trace = begin();
    const char *type = compilations[_i].type;

    for (int ms = 0; ms < 500; ms += 100) {
        nettrace_as(trace, PID, OTHER_THREAD);
        nettrace_at(trace, ms);
        nettrace_clr(
            trace, JIT_START, 1,
            PAYLOAD(U64(ms), U64(SHOP), U32(1), U32(1), WSTR(type), WSTR("M"), WSTR(""), U16(0)),
            NO_STACK);
        nettrace_at(trace, ms + 60);
        nettrace_clr(trace, METHOD_LOAD, 1,
                     PAYLOAD(U64(ms), U64(SHOP), U64(0x900000 + ms), U32(8), U32(1),
                             U32(JITTED | compilations[_i].tier), WSTR(type), WSTR("M"), WSTR(""),
                             U16(0)),
                     NO_STACK);
    }
    nettrace_as(trace, PID, MAIN_THREAD);
    sample(trace, 500, 510, PARSE);
    yajl_val jit = finding_of(STACKDIVE_JSON("summary", finish(trace)), "jit");

    ck_assert_int_eq(jit != NULL, compilations[_i].is_blamed);
    if (!jit) {
        assert_contains(STACKDIVE("summary", scratch_path("trace")).out, "300 in tiering and");
        return;
    }
    assert_contains(json_text(jit, "text"), "waited 300 ms for the JIT to compile 5 methods");
    assert_contains(evidence_of(jit), "Thread 102");
}
END_TEST

static const struct {
    const char *provider;
    bool is_blind;
} services[] = { { "Shop", true },
                 { "Microsoft.AspNetCore.Hosting", false },
                 { "System.Runtime", false } };

START_TEST(a_quiet_service_without_its_requests_is_a_blind_spot)
{
    struct nettrace_builder *trace = begin();

    nettrace_event(trace, (struct nettrace_kind){ services[_i].provider, 9, .name = "Note" },
                   NO_PAYLOAD, NO_STACK);
    sample(trace, 0, 300, PARKED);
    name_method(trace, 0x60000, CORE, "System.Threading.ThreadPoolWorkQueue", "Dispatch");
    name_method(trace, 0x70000, CORE, "System.Net.Http.HttpClient", "SendAsync");
    yajl_val spot = finding_of(STACKDIVE_JSON("summary", finish(trace)), "blind-spot");

    ck_assert_int_eq(spot != NULL, services[_i].is_blind);
    if (spot)
        ck_assert_str_eq(json_text(spot, "command"), "stackdive record --pid 100 --duration 10s");
}
END_TEST

static void mark_iteration(struct nettrace_builder *trace, double ms, bool starts)
{
    nettrace_as(trace, PID, OTHER_THREAD);
    nettrace_at(trace, ms);
    nettrace_event(trace,
                   (struct nettrace_kind){ "BenchmarkDotNet.EngineEventSource", starts ? 15 : 16,
                                           starts ? "WorkloadActualStart" : "WorkloadActualStop",
                                           .opcode = starts ? 1 : 2 },
                   NO_PAYLOAD, NO_STACK);
    nettrace_as(trace, PID, MAIN_THREAD);
}

START_TEST(a_benchmark_is_summarised_over_its_measured_iterations_on_every_thread)
{
    struct nettrace_builder *trace = begin();

    for (int ms = 0; ms < 200; ms += 100) {
        sample(trace, ms, ms + 80, SET_UP);
        mark_iteration(trace, ms + 80, true);
        sample(trace, ms + 80, ms + 100, PARSE);
        mark_iteration(trace, ms + 100, false);
    }
    sample(trace, 200, 210, SET_UP);
    const char *path = finish(trace), *text = STACKDIVE("summary", path).out;

    assert_contains(text, "\nScope       only the benchmark's 2 measured iterations");
    assert_contains(text, "thread-time: 40 ms");
    assert_lacks(text, "SetUp");
    assert_contains(STACKDIVE("summary", path, "--start", "0").out, "Rows.SetUp");
}
END_TEST

/* The recorder is the busiest, then a process that was there before, then one that is launched. */
static const char *machine_trace(void)
{
    static const char *const images[] = { "PerfView.exe", "scanner.exe", "shop.exe" };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    double ms = 0;

    for (uint32_t i = 0; i < COUNT_OF(images); i++) {
        uint32_t pid = 100 * (i + 1);
        etl_process(etl, i < 2 ? ETL_RUNDOWN_START : ETL_START, pid, images[i], images[i]);
        etl_thread(etl, ETL_START, pid, pid + 4);
        etl_as(etl, pid, pid + 4);
        for (uint32_t k = 0; k < 40 - 10 * i; k++) {
            etl_at(etl, ms += 10);
            etl_sample_with_stack(etl, STACK(0x1000));
        }
    }
    return saved(etl_finish(etl));
}

START_TEST(in_a_trace_of_a_machine_findings_are_about_the_likeliest_process)
{
    const char *path = machine_trace();
    yajl_val summary = STACKDIVE_JSON("summary", path);

    assert_contains(json_text(summary, "scope"), "about shop (300)");
    assert_contains(json_text(finding_of(summary, "blind-spot"), "command"), "/threadTime");
    ck_assert_ptr_null(json_text(STACKDIVE_JSON("summary", path, "--process", "200"), "scope"));
}
END_TEST

Suite *findings_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("findings", &tests);

    tcase_add_test(tests, a_storm_is_named_by_the_users_method_and_is_no_crash);
    tcase_add_test(tests, a_few_caught_exceptions_raise_no_alarm);
    tcase_add_test(tests, findings_and_their_commands_follow_the_selection);
    tcase_add_test(tests, a_cut_recording_or_an_empty_selection_is_not_called_healthy);
    tcase_add_loop_test(tests, only_compiling_that_the_program_waits_for_is_blamed, 0,
                        COUNT_OF(compilations));
    tcase_add_loop_test(tests, a_quiet_service_without_its_requests_is_a_blind_spot, 0,
                        COUNT_OF(services));
    tcase_add_test(tests, a_benchmark_is_summarised_over_its_measured_iterations_on_every_thread);
    tcase_add_test(tests, in_a_trace_of_a_machine_findings_are_about_the_likeliest_process);
    return suite;
}
