/* A recording that was sampled in bursts, as the live viewer saves it. */
#include "events/own_events.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

enum { DEBIT = 0x1000, ENTER = 0x2000, PRICE = 0x3000, SIZE = 0x100 };
enum { THROW = 80, CATCH = 250, CATCH_END };
enum { WAITER = 11, OTHER_WAITER, WORKER };
enum { LENGTH_MS = 4000, PERIOD_MS = 400, BURST_MS = 20, READING_MS = 100 };

static void add_reading(struct nettrace_builder *trace, uint64_t tid, uint64_t cpu_ns)
{
    nettrace_event(
        trace,
        (struct nettrace_kind){ "Stackdive", 1, "ThreadCpu",
                                .fields = "Thread:u64 Cpu:u64 Ready:u64 Interval:u64 Name:string" },
        PAYLOAD(U64(tid), U64(cpu_ns), U64(0), U64(READING_MS * 1000000), WSTR("teller")),
        NO_STACK);
}

static void add_round(struct nettrace_builder *trace)
{
    for (uint64_t tid = WAITER; tid <= WORKER; tid++) {
        nettrace_as(trace, 100, tid);
        nettrace_sample(trace, tid == WORKER,
                        tid == WORKER ? STACK(PRICE + 4) : STACK(ENTER + 4, DEBIT + 4));
    }
}

/* Every burst finds two threads at a lock, and a third at work. */
static const char *recording(bool waiters_run)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    for (int ms = 0; ms <= LENGTH_MS; ms++) {
        nettrace_at(trace, ms);
        for (uint64_t tid = WAITER; ms > 0 && ms % READING_MS == 0 && tid <= WORKER; tid++)
            add_reading(trace, tid, tid == WORKER ? READING_MS * 1000000 : waiters_run ? 50000 : 0);
        if (ms < LENGTH_MS && ms % PERIOD_MS == 0)
            nettrace_event(trace,
                           (struct nettrace_kind){ "Stackdive", OWN_BURST, "Burst",
                                                   .fields = "Nanoseconds:u64" },
                           PAYLOAD(U64(BURST_MS * 1000000)), NO_STACK);
        if (ms < LENGTH_MS && ms % PERIOD_MS <= BURST_MS)
            add_round(trace);
    }
    nettrace_clr(trace, THROW, 1, CLR_EXCEPTION("Caught", "", 0), STACK(PRICE + 4));
    nettrace_clr(trace, CATCH, 0, PAYLOAD(U64(0), U64(0), WSTR("Bank::Price()")), NO_STACK);
    nettrace_clr(trace, CATCH_END, 0, (struct payload){ 0 }, NO_STACK);
    nettrace_clr(trace, THROW, 1, CLR_EXCEPTION("InFlight", "", 0), STACK(PRICE + 4));
    nettrace_rundown(trace, 144, 1, CLR_METHOD(1, 7, DEBIT, SIZE, "Bank", "Debit", "void  ()"));
    nettrace_rundown(trace, 144, 1, CLR_METHOD(2, 7, PRICE, SIZE, "Bank", "Price", "void  ()"));
    nettrace_rundown(
        trace, 144, 1,
        CLR_METHOD(3, 8, ENTER, SIZE, "System.Threading.Monitor", "Enter", "void  ()"));
    nettrace_rundown(trace, 154, 1, CLR_MODULE(7, "/srv/bank.dll"));
    nettrace_rundown(trace, 154, 1, CLR_MODULE(8, "/srv/System.Private.CoreLib.dll"));
    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file("bursts.nettrace", buffer_bytes(&file));
    buffer_free(&file);
    return path;
}

START_TEST(the_time_between_bursts_counts_for_no_thread)
{
    const char *path = recording(true);
    struct run run = STACKDIVE("top", path, "--rows", "*Price*", "--format", "json");
    ck_assert_double_eq_tol(json_number(json_of(run), "rows/0/total"), 200, 1e-6);
    ck_assert_double_eq_tol(json_number(json_of(run), "rows/0/on_cpu"), 200, 1e-6);
    assert_contains(run.err, "sampled in bursts, for 200 of 4,000 ms");
    assert_lacks(run.err, "took no samples");

    yajl_val worker = STACKDIVE_JSON("threads", path, "--thread", "13");
    ck_assert_double_eq_tol(json_number(worker, "rows/0/total_ms"), 200, 1e-6);
    ck_assert_double_eq_tol(json_number(worker, "rows/0/cpu_ms"), 200, 1e-6);
}
END_TEST

START_TEST(threads_that_ran_between_bursts_are_not_stuck)
{
    const char *summary = STACKDIVE("summary", recording(true), "--format", "json").out;
    assert_lacks(summary, "\"stuck\"");
    assert_contains(summary, "Threads waited about 8.0 s for a lock in Bank.Debit");
    assert_contains(summary, "Bank.Price (about 4.0 s, 100%)");
}
END_TEST

START_TEST(threads_that_never_ran_between_bursts_are_stuck)
{
    assert_contains(STACKDIVE("summary", recording(false), "--format", "json").out,
                    "2 threads still wait after 3.6 s: Bank.Debit on a lock");
}
END_TEST

START_TEST(a_throw_that_the_window_cuts_off_is_not_unhandled)
{
    yajl_val rows = STACKDIVE_JSON("exceptions", recording(true));
    ck_assert_str_eq(json_text(rows, "rows/0/status"), "Caught");
    ck_assert_ptr_null(json_text(rows, "rows/1/status"));
}
END_TEST

Suite *bursts_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("bursts", &tests);
    tcase_add_test(tests, the_time_between_bursts_counts_for_no_thread);
    tcase_add_test(tests, threads_that_ran_between_bursts_are_not_stuck);
    tcase_add_test(tests, threads_that_never_ran_between_bursts_are_stuck);
    tcase_add_test(tests, a_throw_that_the_window_cuts_off_is_not_unhandled);
    return suite;
}
