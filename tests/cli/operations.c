/* The table `operations`, what --operation selects, and the findings about requests and calls. */
#include "tests/support/service_trace.h"

#define REQUEST "(Activities);GET /cart/{id};"
#define SERVING REQUEST "Microsoft.AspNetCore!Microsoft.AspNetCore.Server.Http.ProcessRequests();"

static void job(struct nettrace_builder *trace, double ms, uint64_t tid, bool starts, uint32_t id)
{
    struct nettrace_kind kind = { "Shop", starts ? 1 : 2, starts ? "JobStart" : "JobStop",
                                  .fields = "jobId:i32" };

    service_at(trace, ms, tid);
    nettrace_event(trace, kind, PAYLOAD(U32(id)), NO_STACK);
}

static void step(struct nettrace_builder *trace, double ms, bool starts, uint32_t id)
{
    struct nettrace_kind kind = { "Shop", starts ? 3 : 4,
                                  .name = starts ? "StepStart" : "StepStop" };

    service_at(trace, ms, 1);
    service_ids(trace, id, 0);
    nettrace_event(trace, kind, NO_PAYLOAD, NO_STACK);
}

static void request(struct nettrace_builder *trace, uint32_t id, double start_ms, double ms)
{
    service_at(trace, start_ms, 1);
    service_request(trace, id, test_format("/cart/%u", id));
    service_at(trace, start_ms + ms, 1);
    service_answer(trace, id, POOLED(IN_SERVER));
}

static const char *durations_in(const char *path)
{
    yajl_val table = STACKDIVE_JSON("operations", path, "--by", "instance");
    struct buffer text = { 0 };

    for (size_t i = 0; i < json_length(table, "rows"); i++)
        buffer_format(&text, "%g ", json_number(table, test_format("rows/%zu/duration_ms", i)));
    return test_keep(&text);
}

static const char *stacks_of(const char *path, const char *operation)
{
    return STACKDIVE("export", path, "--to", "folded", "--operation", operation).out;
}

START_TEST(a_row_has_the_figures_of_a_route_and_counts_what_never_stopped)
{
    struct nettrace_builder *trace = service_begin();

    service_answer(trace, 999, NO_STACK);
    service_at(trace, 2, 2);
    service_request(trace, 500, "/hang?token=S3CRET");
    for (uint32_t i = 1; i <= 200; i++)
        request(trace, i, 300 * i, i);

    const char *path = service_finish(trace);
    yajl_val table = STACKDIVE_JSON("operations", path);
    ck_assert_str_eq(json_text(table, "rows/0/name"), "GET /hang");
    ck_assert(json_number(table, "rows/0/unfinished") == 1);
    ck_assert(json_number(table, "rows/0/max_ms") == 60198);
    ck_assert_str_eq(json_text(table, "rows/1/name"), "GET /cart/{id}");
    ck_assert_str_eq(json_text(table, "rows/1/provider"), "Microsoft.AspNetCore.Hosting");
    ck_assert(json_number(table, "rows/1/count") == 200);
    ck_assert(json_number(table, "rows/1/sum_ms") == 20100);
    ck_assert(json_number(table, "rows/1/p50_ms") == 100);
    ck_assert(json_number(table, "rows/1/p99_ms") == 198);
    assert_contains(STACKDIVE("operations", path).out, "1 Stop event whose Start is not");
    assert_lacks(STACKDIVE("operations", path, "--by=instance", "--format=json").out, "S3CRET");
    ck_assert_int_eq(STACKDIVE("operations", path, "--fail-if", "unfinished > 0").status, 1);
    ck_assert_int_eq(STACKDIVE("operations", path, "*cart*", "--fail-if", "max_ms > 200").status,
                     0);
    ck_assert(json_number(STACKDIVE_JSON("operations", path, "*cart*", "--end=950"),
                          "rows/0/count") == 3);
}
END_TEST

START_TEST(without_activity_ids_a_stop_goes_by_its_field_and_then_by_its_thread)
{
    struct nettrace_builder *trace = service_begin();

    job(trace, 10, 1, true, 7);
    job(trace, 11, 1, true, 8);
    job(trace, 30, 2, false, 7);
    job(trace, 35, 1, false, 6);
    job(trace, 51, 3, false, 8);
    step(trace, 60, true, 0);
    step(trace, 61, true, 0);
    step(trace, 63, false, 0);
    step(trace, 65, false, 0);

    const char *path = service_finish(trace);
    ck_assert_str_eq(durations_in(path), "40 20 5 2 ");
    ck_assert_str_eq(STACKDIVE("operations", path).err, "");
    assert_contains(stacks_of(path, "Step@instance=1"),
                    "(Activities);Step;Step;UNMANAGED_CODE_TIME 2\n");
}
END_TEST

START_TEST(a_step_inside_its_namesake_does_not_leave_that_unfinished)
{
    struct nettrace_builder *trace = service_begin();

    step(trace, 10, true, 1);
    step(trace, 11, true, 2);
    step(trace, 13, false, 2);
    step(trace, 19, false, 0);
    job(trace, 50, 1, false, 1);
    ck_assert_str_eq(durations_in(service_finish(trace)), "9 2 ");
}
END_TEST

START_TEST(a_step_without_a_stop_ends_with_the_operation_around_it)
{
    struct nettrace_builder *trace = service_begin();

    job(trace, 10, 1, true, 7);
    step(trace, 12, true, 0);
    job(trace, 15, 1, false, 7);
    job(trace, 900, 1, true, 8);
    job(trace, 901, 1, false, 8);

    const char *path = service_finish(trace);
    ck_assert_str_eq(durations_in(path), "5 3 1 ");
    ck_assert(json_number(STACKDIVE_JSON("operations", path, "Step"), "rows/0/unfinished") == 1);
    ck_assert(json_number(STACKDIVE_JSON("top", path, "--source=activities"), "total") == 6);
}
END_TEST

START_TEST(pairs_that_are_guesses_pass_no_gate)
{
    struct nettrace_builder *trace = service_begin();

    service_request(trace, 0, "/a");
    service_request(trace, 0, "/b");
    service_at(trace, 5, 2);
    service_answer(trace, 0, NO_STACK);
    service_answer(trace, 0, NO_STACK);

    struct run run = STACKDIVE("operations", service_finish(trace), "--fail-if", "max_ms > 99");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "times are guesses");
}
END_TEST

START_TEST(a_trace_without_operations_says_how_to_record_them)
{
    struct run run =
        STACKDIVE("operations", service_finish(service_begin()), "--fail-if", "count > 0");

    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "Record Microsoft.AspNetCore.Hosting");
}
END_TEST

START_TEST(one_request_has_its_own_work_and_awaits_and_adds_up_to_its_duration)
{
    const char *path = service_with_an_await(true), *stacks = stacks_of(path, "GET*@instance=1");

    assert_contains(stacks, SERVING "App!Shop.Load();CPU_TIME 5\n");
    assert_contains(stacks, SERVING "App!Shop.Load();AWAIT_TIME 30\n");
    assert_contains(stacks, SERVING "App!Shop.Load();App!Shop.Parse(bool);CPU_TIME 8\n");
    ck_assert(json_number(STACKDIVE_JSON("top", path, "--operation=GET*@instance=1"), "total") ==
              43);
    ck_assert(json_number(STACKDIVE_JSON("top", path, "--operation=GET*"), "total") == 50);
    ck_assert(json_number(STACKDIVE_JSON("top", path, "--operation=GET*@instance=2",
                                         "--source=thread-time"),
                          "total") == 7);
    assert_contains(STACKDIVE("top", path, "--operation=GET*@instance=3").err,
                    "matches no operation");
    ck_assert_int_eq(STACKDIVE("top", path, "--operation=GET*@instance=x").status, 2);
}
END_TEST

START_TEST(without_events_of_tasks_the_stop_claims_the_work_before_it)
{
    const char *stacks = stacks_of(service_with_an_await(false), "GET*@instance=1");

    assert_contains(stacks, REQUEST "UNKNOWN_ASYNC 30\n");
    assert_contains(stacks, REQUEST "App!Shop.Load();App!Shop.Parse(bool);CPU_TIME 8\n");
    assert_lacks(stacks, "Shop.Main");
}
END_TEST

START_TEST(only_verbatim_activities_have_the_frames_of_tracing)
{
    struct nettrace_builder *trace = service_begin();

    service_request(trace, 1, "/cart/1");
    service_run(trace, 2, 9, 1, POOLED(IN_WRITER, IN_LOAD, IN_SERVER));

    const char *path = service_finish(trace);
    const char *tidy = STACKDIVE("tree", path, "--source=activities").out;
    assert_contains(tidy, "GET /cart/{id}");
    assert_lacks(tidy, "WriteEventCore");
    assert_contains(STACKDIVE("tree", path, "--source=activities", "--verbatim").out,
                    "WriteEventCore");
}
END_TEST

static void add_random_event(struct nettrace_builder *trace, uint64_t *seed, uint32_t *starts)
{
    uint32_t id = random_below(seed, 6), other = random_below(seed, 6),
             kind = random_below(seed, 9);

    *starts += kind < 2;
    if (kind == 0)
        service_request(trace, id, "/cart/1");
    else if (kind == 1)
        service_call(trace, id, other, "/pay");
    else if (kind == 2)
        service_answer(trace, id, POOLED(IN_SERVER, IN_LOAD));
    else if (kind == 3)
        service_reply(trace, id);
    else if (kind == 4)
        service_await(trace, id, other, POOLED(IN_WRITER, IN_LOAD));
    else if (kind == 5)
        service_resume(trace, other);
    else
        nettrace_sample(trace, true, kind == 6 ? PARKED : POOLED(kind == 7 ? IN_LOAD : IN_SERVER));
}

START_TEST(events_in_any_order_give_each_start_a_row_and_no_negative_time)
{
    struct nettrace_builder *trace = service_begin();
    uint64_t seed = (uint64_t)_i + 1;
    uint32_t starts = 0;

    for (int ms = 1; ms <= 2000; ms++) {
        service_at(trace, ms, 1 + random_below(&seed, 3));
        add_random_event(trace, &seed, &starts);
    }
    const char *path = service_finish(trace);
    struct run stacks = STACKDIVE("export", path, "--to=folded", "--operation=*");
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("operations", path, "--by=instance"), "rows"),
                      starts);
    assert_contains(stacks.out, "AWAIT_TIME");
    assert_lacks(stacks.out, " -");
    ck_assert_int_eq(STACKDIVE("summary", path).status, 0);
}
END_TEST

/* Returns the text of the finding of that kind, or "". */
static const char *finding_in(const char *path, const char *kind)
{
    yajl_val summary = STACKDIVE_JSON("summary", path);

    for (size_t i = 0; i < json_length(summary, "findings"); i++)
        if (strcmp(json_text(summary, test_format("findings/%zu/kind", i)), kind) == 0)
            return json_text(summary, test_format("findings/%zu/text", i));
    return "";
}

/* Of 20 requests, one spends 400 ms in Shop.Parse and has that many methods compiled. */
static const char *one_slow_request(uint32_t slow, uint32_t compiled)
{
    struct nettrace_builder *trace = service_begin();
    int ms = 2;

    for (uint32_t id = 1; id <= 20; id++) {
        int end_ms = ms + (id == slow ? 400 : 2);
        service_at(trace, ms, 1);
        service_request(trace, id, "/cart/1");
        for (uint32_t i = 0; id == slow && i < compiled; i++)
            nettrace_clr(trace, 143, 1,
                         CLR_METHOD(99 + i, 7, 0x100000 + 16 * i, 16, "A", "B", "()"), NO_STACK);
        service_run(trace, ms, end_ms, 1, POOLED(IN_PARSE, IN_LOAD, IN_SERVER));
        service_at(trace, ms = end_ms, 1);
        service_answer(trace, id, POOLED(IN_SERVER));
    }
    return service_finish(trace);
}

START_TEST(a_slow_request_is_an_alarm_unless_it_is_warm_up)
{
    ck_assert_str_eq(
        finding_in(one_slow_request(9, 2), "slow-request"),
        "GET /cart/{id}: 1 of 20 requests took 400 ms, in Shop.Load > Shop.Parse; the median is 2.0 ms.");
    ck_assert_str_eq(finding_in(one_slow_request(1, 0), "slow-request"), "");
    ck_assert_str_eq(finding_in(one_slow_request(9, 90), "slow-request"), "");
}
END_TEST

static const char *calls_of(double ms, bool in_requests)
{
    struct nettrace_builder *trace = service_begin();

    for (uint32_t id = 1; id <= 50; id++) {
        double start_ms = id * ms * 1.25;
        service_at(trace, start_ms, 1);
        if (in_requests)
            service_request(trace, id, "/pay");
        service_call(trace, 100 + id, id, test_format("/charge/%u?key=S3CRET", id));
        nettrace_sample(trace, true, PARKED);
        service_at(trace, start_ms + ms, 1);
        service_reply(trace, 100 + id);
        service_at(trace, start_ms + ms * 1.25, 1);
        if (in_requests)
            service_answer(trace, id, NO_STACK);
    }
    return service_finish(trace);
}

START_TEST(a_slow_call_is_named_with_who_awaits_it)
{
    ck_assert_str_eq(finding_in(calls_of(200, true), "slow-call"),
                     "GET /pay spends 80% of its time awaiting https://bank/charge/{id} in "
                     "Shop.Load: 50 calls, median 200 ms.");
    assert_contains(finding_in(calls_of(200, false), "slow-call"), "The program spends 79%");
    ck_assert_str_eq(finding_in(calls_of(40, true), "slow-call"), "");
}
END_TEST

Suite *operations_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("operations", &tests);

    tcase_add_test(tests, a_row_has_the_figures_of_a_route_and_counts_what_never_stopped);
    tcase_add_test(tests, without_activity_ids_a_stop_goes_by_its_field_and_then_by_its_thread);
    tcase_add_test(tests, a_step_inside_its_namesake_does_not_leave_that_unfinished);
    tcase_add_test(tests, a_step_without_a_stop_ends_with_the_operation_around_it);
    tcase_add_test(tests, pairs_that_are_guesses_pass_no_gate);
    tcase_add_test(tests, a_trace_without_operations_says_how_to_record_them);
    tcase_add_test(tests, one_request_has_its_own_work_and_awaits_and_adds_up_to_its_duration);
    tcase_add_test(tests, without_events_of_tasks_the_stop_claims_the_work_before_it);
    tcase_add_test(tests, only_verbatim_activities_have_the_frames_of_tracing);
    tcase_add_test(tests, a_slow_request_is_an_alarm_unless_it_is_warm_up);
    tcase_add_test(tests, a_slow_call_is_named_with_who_awaits_it);
    tcase_add_loop_test(tests, events_in_any_order_give_each_start_a_row_and_no_negative_time, 0,
                        4);
    return suite;
}
