/* A gate passes only when the trace could have failed it. */
#include "tests/support/etl_builder.h"
#include "tests/support/pack.h"
#include "tests/support/support.h"
#include "tests/support/wpa_samples.h"

enum { IN_MAIN = 0x1010, IN_PARSE = 0x2010, NOWHERE = 0x9999 };
enum {
    CREATE_SEGMENT = 5,
    THROW = 80,
    METHOD_LOAD = 143,
    METHOD_RUNDOWN = 144,
    RUNTIME_START = 187
};
enum { CATCH = 250, CATCH_END };

/* What a made recording holds, beside samples of Main and Parse. */
enum part {
    GC_EVENTS = 1 << 0,
    JIT_EVENTS = 1 << 1,
    FROM_START = 1 << 2,
    THROWS = 1 << 3, /* two from one place, of which only the first is caught */
    RAN_DISPATCH = 1 << 4, /* the rundown has the runtime's code for throwing */
    WHOLE_RUNDOWN = 1 << 5, /* of .NET 10, with its precompiled code */
    LOSES_EVENTS = 1 << 6,
    STEPS = 1 << 7, /* one start and stop of the program's own provider */
    IS_CUT = 1 << 8,
    NO_SAMPLES = 1 << 9,
    CLEAN = GC_EVENTS | JIT_EVENTS | FROM_START,
};

#define RUNTIME_10 PAYLOAD(U16(0), U16(2), U16(10), ZEROS(6), U16(10), ZEROS(32))

static void add_throws(struct nettrace_builder *trace)
{
    for (int i = 0; i < 2; i++) {
        nettrace_clr(trace, THROW, 1,
                     CLR_EXCEPTION("Shop.Errors.BadPrice", i ? "late" : "early", 16),
                     STACK(IN_PARSE, IN_MAIN));
        if (i == 0) {
            nettrace_clr(trace, CATCH, 0, CLR_CATCH(0, 0, "void [App] Shop.App::Main()"), NO_STACK);
            nettrace_clr(trace, CATCH_END, 0, NO_PAYLOAD, NO_STACK);
        }
    }
}

static void add_rundown(struct nettrace_builder *trace, unsigned parts)
{
    nettrace_process_info(trace, "/bin/shop");
    nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                     CLR_METHOD(1, 8, 0x1000, 64, "Shop.App", "Main", "()"));
    nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                     CLR_METHOD(2, 8, 0x2000, 64, "Shop.Catalog", "Parse", "()"));
    if (parts & RAN_DISPATCH)
        nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                         CLR_METHOD(3, 8, 0x3000, 64, "System.Runtime.EH", "DispatchEx", "()"));
    if (parts & WHOLE_RUNDOWN) {
        nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                         CLR_METHOD(4, 8, 0x4000, 64, "System.AppContext", "Setup", "()"));
        nettrace_rundown(trace, RUNTIME_START, 0, RUNTIME_10);
    }
    nettrace_rundown(trace, 154, 1, CLR_MODULE(8, "/app/App.dll"));
}

static struct buffer recording_of(unsigned parts)
{
    struct nettrace_builder *trace =
        nettrace_begin((struct nettrace_options){ .killed = parts & IS_CUT });
    nettrace_as(trace, 100, 7);
    if (parts & FROM_START)
        nettrace_clr(trace, RUNTIME_START, 0, RUNTIME_10, NO_STACK);
    if (parts & GC_EVENTS)
        nettrace_clr(trace, CREATE_SEGMENT, 1, PAYLOAD(ZEROS(22)), NO_STACK);
    if (parts & JIT_EVENTS)
        nettrace_clr(trace, METHOD_LOAD, 1, CLR_METHOD(1, 8, 0x1000, 64, "Shop.App", "Main", "()"),
                     NO_STACK);
    for (int ms = 1; ms <= 10 && !(parts & NO_SAMPLES); ms++) {
        nettrace_at(trace, ms);
        if (parts & LOSES_EVENTS)
            nettrace_lose(trace, 5);
        nettrace_sample(trace, true, ms <= 5 ? STACK(IN_PARSE, IN_MAIN) : STACK(NOWHERE, IN_MAIN));
    }
    if (parts & THROWS)
        add_throws(trace);
    if (parts & STEPS) {
        nettrace_step(trace, STEP(11, 7, 1));
        nettrace_step(trace, STEP(12, 7, 2));
    }
    add_rundown(trace, parts);
    return nettrace_finish(trace);
}

static void save(const char *name, struct buffer file)
{
    scratch_file(name, buffer_bytes(&file));
    buffer_free(&file);
}

static void assert_gate(const char *command, int status, const char *message)
{
    struct run run = run_shell("\"$STACKDIVE\" %s", command);
    ck_assert_msg(run.status == status, "%s gave %d: %s", command, run.status, run.err);
    assert_contains(run.err, message);
    if (status != 3)
        return;
    assert_contains(run.err, "--allow-incomplete");
    ck_assert_int_eq(run_shell("\"$STACKDIVE\" %s --allow-incomplete", command).status, 0);
}

#define NO_THROWS "exceptions t --fail-if 'rows > 0'"

/* The recording is called "t", and a clean one beside it "clean". */
static const struct {
    unsigned parts;
    int status;
    const char *command, *message;
} recordings[] = {
    /* Whether exceptions were recorded. */
    { CLEAN, 0, NO_THROWS " --strict", "" },
    { CLEAN | THROWS, 1, NO_THROWS, "gate failed" },
    { 0, 3, NO_THROWS, "no events of the .NET runtime's provider" },
    { FROM_START, 0, NO_THROWS, "" },
    { JIT_EVENTS | FROM_START, 3, NO_THROWS, "0x8000" },
    { JIT_EVENTS | FROM_START | WHOLE_RUNDOWN, 0, NO_THROWS, "" },
    { CLEAN | WHOLE_RUNDOWN | RAN_DISPATCH, 3, NO_THROWS, "ran the code that throws" },
    { GC_EVENTS | WHOLE_RUNDOWN | RAN_DISPATCH, 0, NO_THROWS, "" },
    { 0, 3, "diff t clean --by exceptions --fail-if 'delta > 0'", "t: the source exceptions" },
    { 0, 3, "diff clean t --by exceptions --fail-if 'delta > 0'", "t: the source exceptions" },

    /* Other sources and events. */
    { THROWS | NO_SAMPLES, 3, "top t --fail-if 'total > 9'", "has no samples" },
    { THROWS | NO_SAMPLES, 0, "top t --source exceptions --fail-if 'total > 9'", "" },
    { CLEAN, 0, "top t --source exceptions --process shop --fail-if 'total > 0'", "" },
    { CLEAN, 0, "top t --source contention --fail-if 'total > 0'", "" },
    { GC_EVENTS, 3, "top t --source contention --fail-if 'total > 0'", "0x4000" },
    { GC_EVENTS, 3, "top t --source alloc --fail-if 'total > 0'", "level 5" },
    { CLEAN, 0, "top t --source gc-triggered --fail-if 'total > 0'", "" },
    { JIT_EVENTS, 3, "top t --source gc-triggered --fail-if 'total > 0'", "GC keyword" },
    { CLEAN, 0, "events t GC/Start --fail-if 'rows > 0'", "" },
    { JIT_EVENTS, 3, "events t GC/Start --fail-if 'rows > 0'", "GC keyword" },
    { JIT_EVENTS, 3, "events t --count --fail-if 'name == GC/Start'", "GC keyword" },
    { CLEAN, 3, "events t OrderFailed --fail-if 'rows > 0'", "provider" },
    { CLEAN | STEPS, 0, "events t OrderFailed --fail-if 'rows > 0'", "" },
    { CLEAN | STEPS, 0, "events t " STEP_SOURCE "/OrderFailed --fail-if 'rows > 0'", "" },
    { CLEAN | STEPS, 3, "events t Other/OrderFailed --fail-if 'rows > 0'", "provider" },
    { CLEAN | STEPS, 3, "events t " STEP_SOURCE " --where Txet=a --fail-if 'rows > 0'", "Txet" },

    /* Regions and tags. */
    { CLEAN, 0, "regions t 'GC pauses' --fail-if 'wall_ms > 0'", "" },
    { JIT_EVENTS, 3, "regions t 'GC pauses' --fail-if 'wall_ms > 0'", "region GC pauses" },
    { JIT_EVENTS, 3, "diff t clean --by regions --rows 'GC pauses' --fail-if 'delta > 0'", "t: " },
    { CLEAN, 3, "regions t JTI --fail-if 'wall_ms > 0'", "no region is called" },
    { CLEAN, 3, "regions t --regions r.xml Work --fail-if 'wall_ms > 5'", "not in the trace" },
    { CLEAN | STEPS, 0, "regions t --regions r.xml Work --fail-if 'wall_ms > 5'", "" },
    { CLEAN | STEPS, 3, "regions t --regions r.xml Retry --fail-if 'wall_ms > 5'", "never ran" },
    { CLEAN | STEPS, 0, "regions t --regions r.xml Retry --fail-if 'count > 0'", "" },
    { CLEAN, 0, "tags t Locks --fail-if 'total > 0'", "" },
    { CLEAN, 3, "tags t Lokcs --fail-if 'total > 0'", "no tag is called" },

    /* What was chosen is not there. */
    { CLEAN, 0, NO_THROWS " --process shop --thread 7", "" },
    { CLEAN, 3, NO_THROWS " --process nope", "matches no process" },
    { CLEAN, 3, NO_THROWS " --thread 8", "matches no thread" },
    { CLEAN, 3, NO_THROWS " --region Nope", "matches no region" },
    { CLEAN, 3, NO_THROWS " --start 5000", "outside the trace" },
    { CLEAN, 3, "events t --process nope --fail-if 'rows > 0'", "matches no process" },
    { CLEAN, 3, "top t --rows Nope --fail-if 'total < 5'", "rows == 0" },
    { CLEAN, 0, "top t --rows '*Nope*' --fail-if 'total > 0'", "" },
    { CLEAN, 3, "top t --fold-frame Parse --rows Parse --fail-if 'total > 1'", "has no row" },

    /* Losses and damage, on either side and while following. */
    { CLEAN | LOSES_EVENTS, 3, "top t --fail-if 'total > 99'", "lost" },
    { CLEAN | LOSES_EVENTS, 1, "top t --fail-if 'total > 1'", "gate failed" },
    { CLEAN | LOSES_EVENTS, 3, "diff t clean --fail-if 'delta > 99'", "lost" },
    { CLEAN | IS_CUT, 3, "diff t clean --fail-if 'delta > 99'", "damaged" },
    { CLEAN, 0, NO_THROWS " --follow", "" },
    { 0, 3, NO_THROWS " --follow", "0x8000" },
    { CLEAN | LOSES_EVENTS, 3, NO_THROWS " --follow", "lost" },
    { CLEAN, 3, NO_THROWS " --follow --process nope", "matches no process" },
    { JIT_EVENTS, 3, "events t GC/Start --follow --fail-if 'rows > 0'", "GC keyword" },
    { CLEAN, 1, "events t Thread/Sample --follow --process shop --fail-if 'rows > 0'", "10 rows" },

    /* Text matches as the screen shows it, and a group fails where a member does. */
    { THROWS, 1, "exceptions t --fail-if 'type == BadPrice'", "" },
    { THROWS, 0, "exceptions t --fail-if 'type != BadPrice'", "" },
    { THROWS, 0, "exceptions t --fail-if 'type == Price'", "" },
    { THROWS, 1, "exceptions t --names full --fail-if 'thrown_frame == Catalog.Parse'", "" },
    { THROWS, 0, "exceptions t --fail-if 'thrown_frame != Parse'", "" },
    { THROWS, 1, "exceptions t --count --fail-if 'status == Incomplete'", "" },
    { THROWS, 1, "exceptions t --count --fail-if 'message == late'", "" },
    { THROWS, 1, "exceptions t --count --fail-if 'handled_frame == App.Main'", "" },
    { THROWS, 0, "exceptions t --count --fail-if 'handled_frame == Other'", "" },
    { THROWS, 1, "diff clean t --by exceptions --fail-if 'name == BadPrice'", "" },
    { CLEAN, 1, "tree t --fail-if 'name == Catalog.Parse'", "" },
    { CLEAN, 1, "callers t Main --fail-if 'name == Catalog.Parse'", "" },
    { CLEAN, 1, "methods t --fail-if 'type == Catalog'", "" },
    { CLEAN | THROWS, 1, "events t --format json --fail-if 'fields == *ExceptionMessage=late*'",
      "" },
    { CLEAN, 3, "methods t --fail-if 'calls > 0'", "calls is null" },

    /* Conditions that could never hold. */
    { THROWS, 2, "exceptions t --fail-if 'type == A or type == B'", "one condition" },
    { THROWS, 2, "exceptions t --fail-if 'type == A && thread > 1'", "one condition" },
    { THROWS, 0, "exceptions t --fail-if 'message == this or that'", "" },
    { THROWS, 2, "exceptions t --fail-if 'type =~ Bad'", "expected a pattern" },
    { CLEAN, 2, "tree t --fail-if 'adopted == yes'", "true, false" },
};

START_TEST(a_gate_on_a_recording_gives_the_right_status)
{
    save("t", recording_of(recordings[_i].parts));
    save("clean", recording_of(CLEAN));
    scratch_text("r.xml", REGIONS_FILE(REGION(1, "Work", STEP_ENDS(1, 2))
                                           REGION(2, "Retry", STEP_ENDS(3, 4))));
    assert_gate(recordings[_i].command, recordings[_i].status, recordings[_i].message);
}
END_TEST

static const struct {
    int status;
    const char *command;
} unnamed[] = {
    /* No row could be heavier than 30, in zlib. */
    { 3, "top t --rows '*inflate*' --fail-if 'total > 29'" },
    { 0, "top t --rows '*inflate*' --fail-if 'total > 30'" },
    { 3, "top t --rows '*inflate*' --fail-if 'self > 19'" },
    { 0, "top t --rows '*inflate*' --fail-if 'self > 20'" },
    { 3, "top t --fail-if 'name == inflate'" },
    { 0, "top t --fail-if 'total > 100'" },
    /* A filter could choose the stacks of both modules. */
    { 3, "top t inflate --fail-if 'total > 39'" },
    { 0, "top t inflate --fail-if 'total > 40'" },
    /* The pattern says or shows which module it is about. */
    { 0, "top t --rows 'app!*inflate*' --fail-if 'total > 0'" },
    { 3, "top t --rows 'zlib!inflate' --fail-if 'total > 0'" },
    { 0, "top t --rows '*draw*' --fail-if 'total > 25'" },
    { 3, "diff named t --rows '*inflate*' --fail-if 'delta > 15'" },
    { 0, "diff t named --rows '*inflate*' --fail-if 'delta > 15'" },
    { 3, "diff t named --rows '*inflate*' --fail-if 'delta < -15'" },
    /* A broken stack may have lost any caller. */
    { 3, "top broken --rows main --fail-if 'total > 80'" },
    { 0, "top broken --rows main --fail-if 'self > 80'" },
};

START_TEST(unnamed_frames_count_only_where_they_could_fail_the_gate)
{
    scratch_text(
        "t",
        "app!main 50\napp!main;app!draw 10\napp!main;zlib!? 20\napp!main;zlib!?;app!read 10\napp!main;png!? 10\n");
    scratch_text("named", "app!main 100\n");
    scratch_text("broken", "app!main 70\nBROKEN;app!draw 30\n");
    assert_gate(unnamed[_i].command, unnamed[_i].status, "");
}
END_TEST

START_TEST(every_cause_is_told)
{
    struct buffer first = recording_of(LOSES_EVENTS), second = recording_of(CLEAN | THROWS);
    const struct packed_file files[] = { { "a.nettrace", buffer_bytes(&first) },
                                         { "b.nettrace", buffer_bytes(&second) } };
    save("t", pack_files(PACK_TAR_GZ, files, COUNT_OF(files)));
    buffer_free(&first);
    buffer_free(&second);

    static const char *const causes[] = { "lost", "b.nettrace", "0x8000", "matches no process" };
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        assert_gate(NO_THROWS " --process nope", 3, causes[i]);
}
END_TEST

START_TEST(an_etl_file_says_what_was_lost_and_what_was_on)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ .buffers_lost = (uint32_t)_i });
    etl_kernel(etl, ETL_SYSTEM, 0x0005, 2, PAYLOAD(U32(0x2000), ZEROS(28)));
    etl_event(etl, &(struct etl_event){
                       .provider = GUID(0xa8a71ac1, 0x040f, 0x54a2, 0x07ca, 0x00a89b5ab761),
                       .id = 13,
                       .payload = PAYLOAD(U64(0x4011), U32(5)) });
    etl_clr(etl, 1, 1, CLR_GC_START(1, 2, 1), NO_STACK);
    etl_clr(etl, METHOD_LOAD, 1, CLR_METHOD(1, 8, 0x1000, 64, "Shop.App", "Main", "()"), NO_STACK);
    save("t", etl_finish(etl));

    assert_gate(NO_THROWS, 3, "keyword was off");
    assert_gate("events t DiskIO/Read --fail-if 'rows > 0'", 3, "keyword DiskIO");
    assert_gate("events t HardFault --fail-if 'rows > 0'", _i ? 3 : 0, "");
    assert_gate("events t Contention/Start --follow --fail-if 'rows > 0'", _i ? 3 : 0, "");
}
END_TEST

START_TEST(following_that_is_stopped_early_has_not_judged_the_rest)
{
    save("t", recording_of(CLEAN | IS_CUT));
    struct run run = run_shell("\"$STACKDIVE\" events t --follow --fail-if 'rows > 999' >out & "
                               "until grep -q Sample out; do sleep 0.05; done; kill $!; wait $!");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "stopped before the recording ended");
}
END_TEST

Suite *gates_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("gates", &tests);
    tcase_add_loop_test(tests, a_gate_on_a_recording_gives_the_right_status, 0,
                        COUNT_OF(recordings));
    tcase_add_loop_test(tests, unnamed_frames_count_only_where_they_could_fail_the_gate, 0,
                        COUNT_OF(unnamed));
    tcase_add_test(tests, every_cause_is_told);
    tcase_add_loop_test(tests, an_etl_file_says_what_was_lost_and_what_was_on, 0, 2);
    tcase_add_test(tests, following_that_is_stopped_early_has_not_judged_the_rest);
    return suite;
}
