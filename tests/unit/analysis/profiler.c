#include "analysis/calls/profiler.h"
#include "query/calls/label.h"
#include "tests/support/payload.h"
#include "tests/support/support.h"

enum { ENTER = 1, LEAVE, TAIL_CALL, ENTER_DETAILED, LEAVE_DETAILED, TO_NATIVE = 7, TO_MANAGED };
enum { THROWN = 9, UNWOUND, COMPLETED, METHOD = 13, CREATED = 16, DESTROYED, NAMED };

/* Each event comes a millisecond after the one before. */
struct session {
    struct trace trace;
    struct profiler *profiler;
    int64_t pid, tid;
    double now;
    uint32_t sequence[4]; /* by thread id */
};

static void send(struct session *session, uint32_t id, struct payload payload)
{
    struct buffer bytes = { 0 };
    put_payload(&bytes, payload, 8);
    struct event_type type = { .provider = PROVIDER_DEBUGTOOLS, .id = id };
    struct event event = { .type = &type,
                           .time_ms = session->now++,
                           .pid = session->pid,
                           .tid = session->tid,
                           .payload = buffer_bytes(&bytes) };
    struct record record;
    record_read(&record, &event, record_type_of(&type), ALL_KINDS);
    profiler_take(session->profiler, &record);
    buffer_free(&bytes);
}

static void step(struct session *session, uint32_t id, char method, uint32_t code)
{
    send(session, id, PAYLOAD(U64(method), U64(++session->sequence[session->tid]), U32(code)));
}

/* A call or return with one byte value. */
static void step_with(struct session *session, uint32_t id, char method, uint8_t byte)
{
    uint32_t sequence = ++session->sequence[session->tid];
    if (id == ENTER_DETAILED)
        send(session, id,
             PAYLOAD(U64(method), U64(sequence), U32(0), U32(6), U32(1), U8(5), U8(byte)));
    else
        send(session, id, PAYLOAD(U64(method), U64(sequence), U32(0), U32(2), U8(5), U8(byte)));
}

static void name_method(struct session *session, char method, const char *type)
{
    char name[] = { method, '\0' };
    send(session, METHOD, PAYLOAD(U64(method), WSTR(name), WSTR(type), WSTR("C:\\m.dll")));
}

static void begin(struct session *session)
{
    *session = (struct session){ .pid = 9, .tid = 1 };
    session->profiler = profiler_new(&session->trace);
    for (const char *method = "abc"; *method; method++)
        name_method(session, *method, "T");
}

/* A line for each call with its duration, indented; then the exceptions and the warnings. */
static const char *finish(struct session *session)
{
    struct trace *trace = &session->trace;
    profiler_finish(session->profiler, "t.etl");
    profiler_free(session->profiler);
    struct buffer text = { 0 };
    struct call_label label = { .trace = trace };
    for (uint32_t call = 0; trace->calls && call < trace->calls->count; call++) {
        for (uint32_t up = trace->calls->parent[call]; up != NONE; up = trace->calls->parent[up])
            buffer_add_char(&text, ' ');
        call_label_set(&label, call);
        double ms = calls_duration_ms(trace->calls, call);
        buffer_format(&text, "%s%s\n", buffer_text(&label.text),
                      ms >= 0 ? test_format(" %g", ms) : "");
    }
    for (size_t i = 0; i < trace->exceptions.count; i++) {
        const struct exception *it = &trace->exceptions.items[i];
        buffer_format(&text, "%s %s %s %s\n", it->type, exception_status_name(it->status),
                      it->thrown_frame ? it->thrown_frame : "-",
                      it->handled_frame ? it->handled_frame : "-");
    }
    for (size_t i = 0; i < trace->warnings.list.count; i++)
        buffer_format(&text, "%s\n", trace->warnings.list.items[i].message);
    const char *kept = test_format("%s", buffer_text(&text));
    call_label_free(&label);
    buffer_free(&text);
    trace_free(trace);
    return kept;
}

START_TEST(interleaved_threads_become_trees_with_durations)
{
    struct session s;
    begin(&s);
    step(&s, LEAVE, 'c', 0);
    step(&s, ENTER, 'a', 0);
    s.tid = 2;
    step_with(&s, ENTER_DETAILED, 'c', 4);
    s.tid = 1;
    step(&s, ENTER, 'b', 0);
    step(&s, TAIL_CALL, 'b', 0);
    step(&s, TO_NATIVE, 'c', 0);
    step(&s, TO_MANAGED, 'c', 1);
    s.tid = 2;
    step_with(&s, LEAVE_DETAILED, 'c', 8);
    send(&s, NAMED, PAYLOAD(U32(70), WSTR("worker")));
    send(&s, CREATED, PAYLOAD(U32(70), U32(2)));
    ck_assert_str_eq(finish(&s), "1\n T.a\n  T.b 1\n  M2U T.c 1\nworker 2\n 8 T.c(4) 5\n");
}
END_TEST

START_TEST(exceptions_have_their_status_and_frames)
{
    struct session s;
    begin(&s);
    send(&s, THROWN, PAYLOAD(U64(1), WSTR("Early")));
    step(&s, ENTER, 'a', 0);
    step(&s, ENTER, 'b', 0);
    send(&s, THROWN, PAYLOAD(U64(2), WSTR("Outer")));
    send(&s, THROWN, PAYLOAD(U64(3), WSTR("Inner")));
    send(&s, COMPLETED, PAYLOAD(U64(2), U32(3)));
    step(&s, UNWOUND, 'b', 0);
    send(&s, COMPLETED, PAYLOAD(U64(3), U32(1)));
    send(&s, COMPLETED, PAYLOAD(U64(44), U32(1)));
    ck_assert_str_eq(finish(&s),
                     "1\n T.a\n  T.b 4\n"
                     "Early Incomplete - -\nOuter Superseded T.b T.b\nInner Caught T.b T.a\n");
}
END_TEST

START_TEST(a_gap_is_a_warning_and_the_stack_recovers)
{
    struct session s;
    begin(&s);
    step(&s, ENTER, 'a', 0);
    step(&s, ENTER, 'b', 0);
    s.sequence[1] += 2;
    step(&s, LEAVE, 'c', 0);
    step(&s, LEAVE, 'a', 0);
    step(&s, ENTER, 'c', 0);
    const char *text = finish(&s);
    assert_contains(text,
                    "1\n T.a 3\n  T.b\n T.c\nt.etl: 1 gap in the profiler's sequence numbers, "
                    "the first on thread 1 at 5.000 ms");
    assert_contains(text, "2 returns did not match");
}
END_TEST

START_TEST(nameless_methods_show_by_id_and_their_transitions_not_at_all)
{
    struct session s;
    begin(&s);
    step(&s, TO_NATIVE, 'x', 0);
    step(&s, ENTER, 'y', 0);
    step(&s, ENTER, 'z', 0);
    name_method(&s, 'z', "Late");
    const char *text = finish(&s);
    assert_contains(text,
                    "1\n 0x79\n  Late.z\nt.etl: 1 method compiled before the recording began");
    assert_contains(text, "1 transition through nameless stubs");
}
END_TEST

START_TEST(processes_and_reused_thread_ids_are_kept_apart)
{
    struct session s;
    begin(&s);
    step(&s, ENTER, 'a', 0);
    send(&s, DESTROYED, PAYLOAD(U32(70), U32(1)));
    s.sequence[1] = 0;
    step(&s, ENTER, 'b', 0);
    s.pid = 10;
    name_method(&s, 'a', "Other");
    step(&s, ENTER, 'a', 0);
    ck_assert_str_eq(finish(&s), "1\n T.a\n1\n T.b\n1\n Other.a\n");
}
END_TEST

START_TEST(a_short_event_of_any_kind_is_reported_as_damage)
{
    static const uint32_t ids[] = {
        ENTER, ENTER_DETAILED, THROWN, COMPLETED, METHOD, CREATED, NAMED
    };
    struct session s;
    begin(&s);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        send(&s, ids[i], PAYLOAD(U32(1), U8(1)));
    ck_assert_str_eq(finish(&s), "t.etl: 7 profiler events could not be read\n");
}
END_TEST

START_TEST(a_late_name_serves_only_its_own_process)
{
    struct session s;
    begin(&s);
    step(&s, ENTER, 'z', 0);
    s.pid = 10;
    step(&s, ENTER, 'z', 0);
    name_method(&s, 'z', "Late");
    assert_contains(finish(&s), "1\n 0x7A\n1\n Late.z\nt.etl: 1 method compiled before");
}
END_TEST

Suite *profiler_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("profiler", &tests);
    tcase_add_test(tests, interleaved_threads_become_trees_with_durations);
    tcase_add_test(tests, exceptions_have_their_status_and_frames);
    tcase_add_test(tests, a_gap_is_a_warning_and_the_stack_recovers);
    tcase_add_test(tests, nameless_methods_show_by_id_and_their_transitions_not_at_all);
    tcase_add_test(tests, processes_and_reused_thread_ids_are_kept_apart);
    tcase_add_test(tests, a_short_event_of_any_kind_is_reported_as_damage);
    tcase_add_test(tests, a_late_name_serves_only_its_own_process);
    return suite;
}
