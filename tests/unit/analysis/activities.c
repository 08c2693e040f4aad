/* The source activities: tasks under their creators, awaits, and start-stop activities. */
#include "decode/activity_path.h"
#include "tests/support/source_text.h"

#define OUTSIDE "shop;(Non-Activities);Threads;"
#define INSIDE "shop;(Activities);Activity Request(/#100/1/,/url=/a);"

enum { SCHEDULED = 7, STARTED = 8, COMPLETED = 9, WAIT_BEGIN = 10, WAIT_END = 11 };
enum { BLOCKING = 1, AWAITING = 2 };

static struct guid path_id(const char *bytes, uint32_t pid)
{
    uint32_t words[4] = { 0 };
    struct guid id;

    memcpy(words, bytes, strlen(bytes));
    words[3] = (words[0] + words[1] + words[2] + 0x599D99AD) ^ pid;
    memcpy(id.bytes, words, sizeof words);
    return id;
}

static void at(struct nettrace_builder *trace, double ms, uint64_t tid)
{
    nettrace_at(trace, ms);
    nettrace_as(trace, 100, tid);
}

static void task(struct nettrace_builder *trace, uint32_t event, uint32_t id, uint32_t manner,
                 struct addresses stack)
{
    struct nettrace_kind kind = { "System.Threading.Tasks.TplEventSource", event, .name = "Task" };

    nettrace_event(trace, kind, PAYLOAD(U32(0), U32(0), U32(id), U32(manner)), stack);
}

static void request(struct nettrace_builder *trace, const char *name, struct addresses stack)
{
    struct nettrace_kind kind = { "Shop", strcmp(name, "RequestStop") ? 1 : 2, name,
                                  .fields = "url:string" };

    nettrace_activity(trace, path_id("\x10", 100), (struct guid){ 0 });
    nettrace_event(trace, kind, PAYLOAD(WSTR("/a")), stack);
}

static const char *activities_of(struct nettrace_builder *trace)
{
    struct document *document = document_of_nettrace(trace);
    const char *stacks = stacks_for(document, "--source activities");

    document_close(document);
    return stacks;
}

START_TEST(a_task_continues_the_stack_that_created_it_until_it_ends)
{
    struct nettrace_builder *trace = nettrace_of_app();

    task(trace, SCHEDULED, 5, 0, STACK(IN_LOAD, IN_MAIN));
    at(trace, 2, 2);
    task(trace, STARTED, 5, 0, STACK(IN_PARSE, IN_RUNNER, IN_MAIN));
    at(trace, 5, 2);
    task(trace, COMPLETED, 5, 0, NO_STACK);
    nettrace_sample(trace, true, STACK(IN_PARSE, IN_RUNNER));
    at(trace, 6, 2);
    nettrace_sample(trace, true, NO_STACK);
    ck_assert_str_eq(activities_of(trace),
                     OUTSIDE "1;Shop.Main;Shop.Load;STARTING TASK;Shop.Parse;CPU_TIME 3\n" OUTSIDE
                             "2;System.Threading.ExecutionContext.Run;Shop.Parse;CPU_TIME 1\n");
}
END_TEST

START_TEST(an_asynchronous_loop_stays_flat)
{
    struct nettrace_builder *trace = nettrace_of_app();

    for (uint32_t turn = 1; turn <= 50; turn++) {
        task(trace, WAIT_BEGIN, turn, AWAITING,
             turn == 1 ? STACK(IN_MAIN) : STACK(IN_LOAD, IN_RUNNER));
        at(trace, 1 + turn, 2);
        task(trace, WAIT_END, turn, 0, NO_STACK);
    }
    ck_assert_str_eq(activities_of(trace),
                     OUTSIDE "1;Shop.Main;STARTING TASK;AWAIT_TIME 1\n" OUTSIDE
                             "1;Shop.Main;STARTING TASK;Shop.Load;CPU_TIME 49\n" OUTSIDE
                             "1;Shop.Main;STARTING TASK;Shop.Load;STARTING TASK;AWAIT_TIME 49\n");
}
END_TEST

START_TEST(a_chain_of_tasks_that_never_repeats_stays_under_its_origin)
{
    struct nettrace_builder *trace = nettrace_of_app();

    for (uint32_t turn = 1; turn <= 1000; turn++) {
        task(trace, WAIT_BEGIN, turn, AWAITING,
             turn == 1 ? STACK(IN_MAIN) : STACK(turn % 2 ? IN_LOAD : IN_PARSE, IN_RUNNER));
        at(trace, 1 + turn, 1);
        task(trace, WAIT_END, turn, 0, NO_STACK);
    }

    struct document *document = document_of_nettrace(trace);
    ck_assert_uint_lt(stacks_count(&source_for(document, "--source activities")->stacks), 2500);
    assert_contains(warnings_for(document, "--source activities"), "its middle is left out");
    assert_lacks(stacks_for(document, "--source activities"), "Threads;1;System.Threading");
    document_close(document);
}
END_TEST

/* The path is the number `step` under /1/. */
static void step_event(struct nettrace_builder *trace, const char *name, uint32_t step,
                       uint32_t parent)
{
    struct nettrace_kind kind = { "Shop", strstr(name, "Stop") ? 2 : 1, .name = name };
    char paths[2][5] = { 0 };

    for (int i = 0; i < 2; i++) {
        uint32_t number = i ? parent : step;
        paths[i][0] = 0x1E;
        for (int byte = 1; byte <= 3; byte++, number /= 255)
            paths[i][byte] = (char)(1 + number % 255);
    }
    nettrace_activity(trace, path_id(paths[0], 100),
                      parent ? path_id(paths[1], 100) : (struct guid){ 0 });
    nettrace_event(trace, kind, NO_PAYLOAD, NO_STACK);
}

START_TEST(activities_that_are_started_side_by_side_do_not_nest)
{
    struct nettrace_builder *trace = nettrace_of_app();

    step_event(trace, "FirstStart", 1, 0);
    step_event(trace, "SecondStart", 2, 0);
    nettrace_sample(trace, true, STACK(IN_MAIN));
    at(trace, 3, 1);
    nettrace_sample(trace, true, STACK(IN_MAIN));
    assert_contains(activities_of(trace), "(Activities);Activity Second(");
}
END_TEST

START_TEST(an_await_finds_its_live_activity_above_any_number_that_have_stopped)
{
    enum { DEPTH = 1500 };
    struct nettrace_builder *trace = nettrace_of_app();

    step_event(trace, "RootStart", 1, 0);
    for (uint32_t step = 2; step <= DEPTH; step++)
        step_event(trace, "StepStart", step, step - 1);
    task(trace, SCHEDULED, 1, 0, NO_STACK);
    for (uint32_t step = DEPTH; step >= 2; step--)
        step_event(trace, "StepStop", step, 0);
    at(trace, 2, 2);
    task(trace, STARTED, 1, 0, NO_STACK);
    task(trace, WAIT_BEGIN, 2, AWAITING, NO_STACK);
    at(trace, 9, 3);
    task(trace, WAIT_END, 2, 0, NO_STACK);

    const char *stacks = activities_of(trace);
    assert_contains(stacks, "AWAIT_TIME 7\n");
    assert_lacks(stacks, "(Non-Activities)");
}
END_TEST

START_TEST(awaits_side_by_side_count_once)
{
    struct nettrace_builder *trace = nettrace_of_app();

    task(trace, WAIT_BEGIN, 1, AWAITING, STACK(IN_LOAD));
    task(trace, WAIT_BEGIN, 2, BLOCKING, STACK(IN_PARSE));
    at(trace, 11, 2);
    task(trace, WAIT_END, 1, 0, NO_STACK);
    task(trace, WAIT_END, 2, 0, NO_STACK);
    ck_assert_str_eq(activities_of(trace), OUTSIDE "1;Shop.Load;STARTING TASK;AWAIT_TIME 10\n");
}
END_TEST

START_TEST(an_activity_follows_its_tasks_and_owns_the_time_between_them)
{
    struct nettrace_builder *trace = nettrace_of_app();

    task(trace, SCHEDULED, 1, 0, STACK(IN_MAIN));
    at(trace, 1, 2);
    task(trace, STARTED, 1, 0, NO_STACK);
    request(trace, "RequestStart", STACK(IN_LOAD, IN_RUNNER));
    at(trace, 3, 2);
    task(trace, SCHEDULED, 2, 0, STACK(IN_LOAD, IN_RUNNER));
    task(trace, COMPLETED, 1, 0, NO_STACK);
    at(trace, 10, 3);
    task(trace, STARTED, 2, 0, STACK(IN_PARSE, IN_RUNNER));
    at(trace, 14, 3);
    request(trace, "RequestStop", NO_STACK);
    nettrace_sample(trace, true, STACK(IN_MAIN));
    at(trace, 15, 3);
    nettrace_sample(trace, true, NO_STACK);
    ck_assert_str_eq(
        activities_of(trace), INSIDE
        "Threads;1;Shop.Main;STARTING TASK;Shop.Load;EventData: url=/a;"
        "EventName: Shop/Request/Start;UNMANAGED_CODE_TIME 2\n" INSIDE
        "Threads;1;Shop.Main;STARTING TASK;Shop.Load;STARTING TASK;Shop.Parse;CPU_TIME 4\n" INSIDE
        "UNKNOWN_ASYNC 7\n" OUTSIDE "3;Shop.Main;CPU_TIME 1\n");
}
END_TEST

START_TEST(a_catch_block_that_is_left_by_a_throw_does_not_last_for_ever)
{
    struct nettrace_builder *trace = nettrace_of_app();

    nettrace_clr(trace, 250, 0, CLR_CATCH(0, 0, "Inner"), NO_STACK);
    nettrace_clr(trace, 250, 0, CLR_CATCH(0, 0, "Outer"), NO_STACK);
    nettrace_sample(trace, true, STACK(IN_LOAD));
    at(trace, 2, 1);
    nettrace_clr(trace, 251, 0, NO_PAYLOAD, NO_STACK);
    nettrace_sample(trace, true, STACK(IN_MAIN));
    at(trace, 9, 1);
    nettrace_sample(trace, true, NO_STACK);
    ck_assert_str_eq(activities_of(trace),
                     "shop;(Activities);Activity ExceptionHandling(00000000-0000-0000-0000-"
                     "000000000000,Outer);Threads;1;Shop.Load;CPU_TIME 1\n" OUTSIDE
                     "1;Shop.Main;CPU_TIME 7\n");
}
END_TEST

static void sample_in_task(struct etl_builder *etl, double ms)
{
    etl_at(etl, ms);
    etl_sample_with_stack(etl, STACK(IN_APP, IN_RUNNER, IN_NTDLL));
    etl_at(etl, ms + 1);
    etl_context_switch(etl, 12, 0);
}

START_TEST(on_windows_parking_in_the_pool_ends_a_work_item)
{
    enum { IN_CLR = 0x50010, IN_LOGGER = 0x5010 };
    struct etl_builder *etl = etl_of_app();

    etl_image(etl, ETL_START, 10, 0x50000, 0x1000, "C:\\Framework\\clr.dll");
    etl_clr(etl, 152, 1, CLR_MODULE(8, "C:\\mscorlib.dll"), NO_STACK);
    etl_clr_rundown(etl, 143, 1,
                    CLR_METHOD(1, 8, 0x4000, 64, "System.Threading.ExecutionContext", "Run", "()"));
    etl_clr_rundown(etl, 143, 1,
                    CLR_METHOD(2, 8, 0x5000, 64, "System.Threading.Tasks.TplEtwProvider",
                               "TaskScheduled", "()"));
    etl_clr(etl, 61, 0, PAYLOAD(PTR(77), U16(0)), STACK(IN_CLR, IN_LOGGER, IN_NTDLL));
    etl_as(etl, 10, 12);
    etl_context_switch(etl, 0, 12);
    etl_clr(etl, 62, 0, PAYLOAD(PTR(77), U16(0)), NO_STACK);
    sample_in_task(etl, 2);
    etl_at(etl, 10);
    etl_context_switch(etl, 0, 12);
    etl_stack(etl, 10, STACK(IN_KERNEL, IN_NTDLL, IN_CLR, IN_NTDLL));
    sample_in_task(etl, 11);

    struct document *document = document_of_etl(etl);
    const char *stacks = stacks_for(document, "--source activities");
    assert_contains(stacks, "Threads;11;ntdll!?;STARTING TASK;app!?;CPU_TIME 1\n");
    assert_contains(stacks, "12;ntdll!?;System.Threading.ExecutionContext.Run;app!?;CPU_TIME 1\n");
    document_close(document);
}
END_TEST

static const char *path_text(const char *bytes, uint32_t mixed_in)
{
    struct buffer text = { 0 };
    struct guid id = path_id(bytes, mixed_in);

    activity_add_path(&text, &id, 100);
    const char *copy = test_format("%s", buffer_text(&text));
    buffer_free(&text);
    return copy;
}

START_TEST(a_path_is_read_nibble_by_nibble)
{
    ck_assert_str_eq(path_text("\x1A\x20", 100), "/#100/1/10/2/");
    ck_assert_str_eq(path_text("\x1C\x45", 0), "//1/69/");
    ck_assert_str_eq(path_text("\xC1\x02\x30", 100), "/#100/258/3/");
    ck_assert_str_eq(path_text("\xBD\x01\x02", 100), "/#100$513/");
    ck_assert_str_eq(path_text("\x11\x11\x11\x11\x11\x11\x11\x11\x11\x11\x11\x1F", 100),
                     "/#100/1/1/1/1/1/1/1/1/1/1/1/1/1/1/1/1/1/1/1/1/1/1/1/");
    ck_assert_str_eq(path_text("\x10", 5), "00000010-0000-0000-0000-0000b8999d59");
}
END_TEST

START_TEST(the_end_of_a_task_spares_a_newer_one_with_its_id)
{
    struct nettrace_builder *trace = nettrace_of_app();

    task(trace, WAIT_BEGIN, 1, AWAITING, STACK(IN_MAIN));
    at(trace, 2, 2);
    task(trace, WAIT_END, 1, 0, NO_STACK);
    task(trace, WAIT_BEGIN, 1, AWAITING, STACK(IN_LOAD, IN_RUNNER));
    at(trace, 9, 2);
    task(trace, WAIT_END, 1, 0, NO_STACK);
    assert_contains(activities_of(trace), "Shop.Load;STARTING TASK;AWAIT_TIME 7\n");
}
END_TEST

START_TEST(an_activity_is_named_by_a_command_line_only_on_request)
{
    struct nettrace_builder *trace = nettrace_of_app();
    struct nettrace_kind kind = { "Build", 1, "MainStart", .fields = "commandLine:string" };

    nettrace_activity(trace, path_id("\x10", 100), (struct guid){ 0 });
    nettrace_event(trace, kind, PAYLOAD(WSTR("build -p:Key=S3CRET")), STACK(IN_MAIN));
    for (int ms = 2; ms < 5; ms++) {
        at(trace, ms, 1);
        nettrace_sample(trace, true, STACK(IN_MAIN));
    }

    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file("a", buffer_bytes(&file));
    buffer_free(&file);
    assert_contains(STACKDIVE("export", path, "--source=activities", "--to=folded").out,
                    ";Activity Main(/#100/1/);");
    assert_contains(
        STACKDIVE("export", path, "--source=activities", "--to=folded", "--arguments").out,
        "S3CRET");
}
END_TEST

START_TEST(the_frames_of_an_event_hold_no_secret)
{
    struct nettrace_builder *trace = nettrace_of_app();
    struct nettrace_kind kind = { "Web", 1, "FetchStart",
                                  .fields = "url:string path:string commandLine:string" };

    nettrace_activity(trace, path_id("\x10", 100), (struct guid){ 0 });
    nettrace_event(
        trace, kind,
        PAYLOAD(WSTR("http://u:S3CRET@shop/a?k=S3CRET"), WSTR("/b?k=S3CRET"), WSTR("x S3CRET")),
        STACK(IN_MAIN));
    for (int ms = 2; ms < 5; ms++) {
        at(trace, ms, 1);
        nettrace_sample(trace, true, STACK(IN_MAIN));
    }

    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file("a", buffer_bytes(&file));
    const char *out = STACKDIVE("export", path, "--source=activities", "--to=folded").out;
    buffer_free(&file);
    assert_contains(out, "url=http://shop/a;");
    assert_contains(out, "path=/b;");
    assert_lacks(out, "S3CRET");
}
END_TEST

Suite *activities_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("activities", &tests);

    tcase_add_test(tests, a_task_continues_the_stack_that_created_it_until_it_ends);
    tcase_add_test(tests, an_asynchronous_loop_stays_flat);
    tcase_add_test(tests, a_chain_of_tasks_that_never_repeats_stays_under_its_origin);
    tcase_add_test(tests, activities_that_are_started_side_by_side_do_not_nest);
    tcase_add_test(tests, an_await_finds_its_live_activity_above_any_number_that_have_stopped);
    tcase_add_test(tests, awaits_side_by_side_count_once);
    tcase_add_test(tests, an_activity_follows_its_tasks_and_owns_the_time_between_them);
    tcase_add_test(tests, a_catch_block_that_is_left_by_a_throw_does_not_last_for_ever);
    tcase_add_test(tests, on_windows_parking_in_the_pool_ends_a_work_item);
    tcase_add_test(tests, a_path_is_read_nibble_by_nibble);
    tcase_add_test(tests, the_end_of_a_task_spares_a_newer_one_with_its_id);
    tcase_add_test(tests, an_activity_is_named_by_a_command_line_only_on_request);
    tcase_add_test(tests, the_frames_of_an_event_hold_no_secret);
    return suite;
}
