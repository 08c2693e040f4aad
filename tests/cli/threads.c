/* The tables `threads` and `waits`, and the findings that are read from them. */
#include "tests/support/etl_builder.h"
#include "tests/support/support.h"
#include "tests/support/thread_script.h"

#define ACTS(...) ((const struct act[]){ __VA_ARGS__, { 0 } })

#define IN_TASK "System.Threading.Tasks.Task.ExecuteWithThreadLocal "
#define MAIN_LOADS \
    { \
        1, .stack = "Shop.Program.Main Shop.Stock.Load" ON_TASK \
    }
#define MAIN_WAITS \
    { \
        1, .stack = "Shop.Program.Main" ON_TASK \
    }
#define HEARTBEAT \
    { \
        2, .stack = "Shop.Pulse.Beat" ASLEEP \
    }
#define HAS_RUN(method) \
    { \
        9, method, .end_ms = 5 \
    }
#define DELAYS HAS_RUN("System.Threading.Tasks.Task+DelayPromise.CompleteTimedOut")

#define READS_CHANNEL HAS_RUN("System.Threading.Channels.Reader.ReadAsync")
#define BLOCKS_ON_CHANNEL \
    READS_CHANNEL, \
    { \
        8, "System.Threading.Tasks.ValueTask`1+ValueTaskSourceAsTask.Create", .end_ms = 5 \
    }
#define ON_RESULT " System.Threading.Tasks.Task`1.get_Result System.Threading.Monitor.Wait"

/* Two threads take turns of 50 ms, and each waits while the other has its turn. */
#define TURNS(prefix, wait) \
    { 1, prefix "Shop.Stock.Reserve Shop.Stock.Audit" ASLEEP, 0, 50, .period_ms = 100 }, \
        { 1, .stack = prefix "Shop.Stock.Reserve" wait }, \
        { 2, prefix "Shop.Stock.Reserve Shop.Stock.Audit" ASLEEP, 50, 100, .period_ms = 100 }, \
    { \
        2, .stack = prefix "Shop.Stock.Reserve" wait \
    }

#define DEADLOCK(wait) \
    { 11, .stack = "Shop.Bank.Debit" wait }, \
    { \
        12, .stack = "Shop.Bank.Credit" wait \
    }

/* Each thread of the pool that comes is blocked in its turn. */
#define STARVING(wait) \
    { 1, .stack = POOL_IS_IDLE, .end_ms = 200 }, { 2, .stack = POOL_IS_IDLE, .end_ms = 200 }, \
        { 1, .stack = IN_REQUEST "Shop.Quotes.Get" wait }, \
        { 2, .stack = IN_REQUEST "Shop.Quotes.Get" wait }, \
        { 3, IN_REQUEST "Shop.Quotes.Get" wait, .start_ms = 500 }, \
        { 4, IN_REQUEST "Shop.Quotes.Get" wait, .start_ms = 800 }, \
        { 5, IN_REQUEST "Shop.Quotes.Get" wait, .start_ms = 1100 }, \
    { \
        6, IN_REQUEST "Shop.Quotes.Get" wait, .start_ms = 1400 \
    }

#define HEALTHY \
    { 21, .stack = "Shop.Program.Main Shop.Host.Serve" ON_TASK }, \
        { 22, .stack = IN_TASK "Shop.Folder.Poll" ASLEEP }, \
        { 23, .stack = "Shop.Jobs.Consume" ON_SEMAPHORE }, \
        { 24, .stack = "Shop.Mail.Pump" ON_HANDLE }, \
    { \
        25, .stack = POOL_IS_IDLE \
    }

static const char *findings_of(const char *trace)
{
    yajl_val summary = STACKDIVE_JSON("summary", trace);
    const char *all = "";

    for (size_t i = 0; i < json_length(summary, "findings"); i++) {
        yajl_val finding = json_at(summary, test_format("findings/%zu", i));
        if (strcmp(json_text(finding, "kind"), "blind-spot") != 0)
            all = test_format("%s%s: %s\n", all, json_text(finding, "kind"),
                              json_text(finding, "text"));
    }
    return all;
}

#define AUDIT_HOLDS \
    " in Stock.Reserve (40 waits, up to 50 ms). Its holder is in Stock.Audit, in Thread.Sleep.\n"

static const struct {
    const struct act *acts;
    const char *findings;
} incidents[] = {
    { ACTS(HEALTHY), "" },
    { ACTS(DEADLOCK(ON_LOCK), HEALTHY),
      "stuck: 2 threads still wait after 2.0 s: Bank.Debit and Bank.Credit on a lock. It may be a deadlock.\n" },
    { ACTS(DEADLOCK(ON_SEMAPHORE), HEALTHY),
      "stuck: 2 threads still wait after 2.0 s: Bank.Debit and Bank.Credit on a semaphore. It may be a deadlock.\n" },
    { ACTS({ 1, .stack = IN_REQUEST "Shop.Orders.Approve" ON_TASK }, HEALTHY),
      "stuck: 1 thread in a request still waits after 2.0 s: Orders.Approve on a task.\n" },
    { ACTS(
          { 1, .stack = "Shop.Log.Write" ON_LOCK },
          { 2,
            .stack =
                "Shop.Log.Write Shop.Log.Next System.Collections.Concurrent.BlockingCollection`1.Take" ON_SEMAPHORE }),
      "stuck: 1 thread still waits after 2.0 s: Log.Write on a lock. Its holder is in Log.Next, in BlockingCollection.Take.\n" },
    { ACTS(TURNS(IN_REQUEST, ON_LOCK), HEALTHY),
      "lock: Threads waited 2.0 s for a lock" AUDIT_HOLDS },
    { ACTS(TURNS("", ON_HANDLE), HEALTHY), "lock: Threads waited 2.0 s for a lock" AUDIT_HOLDS },
    { ACTS(TURNS("", ON_SEMAPHORE), HEALTHY),
      "lock: Threads waited 2.0 s for a semaphore" AUDIT_HOLDS },
    /* An await holds no thread, whatever its methods are called. */
    { ACTS({ 1, IN_REQUEST "Shop.Gate.Pass System.Threading.SemaphoreSlim.WaitAsyncCore",
             .is_managed = true },
           { 2, "Shop.Gate.Pass System.Threading.Tasks.Task.SetContinuationForAwait",
             .is_managed = true },
           { 3, "Shop.Gate.Pass System.Threading.Tasks.Task`1.TrySetResult", .is_managed = true },
           { 4,
             "Shop.Gate.Pass System.Runtime.CompilerServices.TaskAwaiter.GetResult "
             "System.Runtime.CompilerServices.TaskAwaiter.ThrowForNonSuccess",
             .is_managed = true }),
      "cpu: Running time goes to Gate.Pass (8.0 s, 100%).\n" },
    /* Taking a lock that is free is no wait. */
    { ACTS({ 1, "Shop.Cache.Get" ON_LOCK, .is_managed = true },
           { 2, "Shop.Cache.Get" ON_LOCK, .is_managed = true }),
      "cpu: Running time goes to Cache.Get (4.0 s, 100%).\n" },
    { ACTS(DEADLOCK(ON_HANDLE)), "" },
    { ACTS(DEADLOCK(ON_HANDLE), { 1, "System.Threading.Mutex.Create", .end_ms = 5 }),
      "stuck: 2 threads still wait after 2.0 s: Bank.Debit and Bank.Credit on a lock. It may be a deadlock.\n" },
    /* A reader waits for a writer in another method. */
    { ACTS({ 1, "Shop.Rates.Read System.Threading.ReaderWriterLockSlim.EnterReadLock", 0, 100,
             .period_ms = 400 },
           { 2, "Shop.Admin.Reload" ASLEEP, 0, 100, .period_ms = 400 },
           { 1, .stack = POOL_IS_IDLE }, { 2, .stack = POOL_IS_IDLE }, HEALTHY),
      "lock: Threads waited 500 ms for a lock in Rates.Read (5 waits, up to 100 ms). Its holder is probably in Admin.Reload, in Thread.Sleep.\n" },
    /* Workers on a queue look like waiters for a lock, but no number of them is steadily at work.
     */
    { ACTS({ 1, "Shop.Jobs.Work Shop.Jobs.Run" ASLEEP, 0, 150, .period_ms = 200 },
           { 2, "Shop.Jobs.Work Shop.Jobs.Run" ASLEEP, 0, 75, .period_ms = 200 },
           { 1, .stack = "Shop.Jobs.Work" ON_SEMAPHORE },
           { 2, .stack = "Shop.Jobs.Work" ON_SEMAPHORE },
           { 3, .stack = "Shop.Jobs.Work" ON_SEMAPHORE }),
      "wait: Threads slept for 2.2 s in Jobs.Run (20 times, up to 150 ms).\n" },
    /* Nor is one worker that is nearly always busy a holder, since the others wait on after it. */
    { ACTS({ 1, "Shop.Jobs.Work Shop.Jobs.Run" ASLEEP, 0, 190, .period_ms = 400 },
           { 2, "Shop.Jobs.Work Shop.Jobs.Run" ASLEEP, 200, 390, .period_ms = 400 },
           { 1, .stack = "Shop.Jobs.Work" ON_SEMAPHORE },
           { 2, .stack = "Shop.Jobs.Work" ON_SEMAPHORE }),
      "wait: Threads slept for 1.9 s in Jobs.Run (10 times, up to 190 ms).\n" },
    /* Main hangs unless tasks get done, or two things speak for a wait that is meant to last. */
    { ACTS(MAIN_WAITS), "stuck: 1 thread still waits after 2.0 s: Program.Main on a task.\n" },
    { ACTS(MAIN_LOADS, HEARTBEAT),
      "stuck: 1 thread still waits after 2.0 s: Stock.Load on a task.\n" },
    { ACTS(MAIN_LOADS, DELAYS),
      "stuck: 1 thread still waits after 2.0 s: Stock.Load on a task.\n" },
    { ACTS(MAIN_WAITS, HEARTBEAT), "" },
    { ACTS(MAIN_LOADS, HEARTBEAT, DELAYS), "" },
    { ACTS(MAIN_LOADS, HAS_RUN("System.Net.Sockets.Socket.Listen")), "" },
    { ACTS(MAIN_LOADS, { 2, IN_POOL IN_TASK "Shop.Stock.Count", 0, 5, .period_ms = 400 },
           { 2, .stack = POOL_IS_IDLE }),
      "" },
    { ACTS(MAIN_WAITS, DELAYS),
      "wait: Threads were blocked for 2.0 s on a task in Program.Main.\n" },
    { ACTS(MAIN_LOADS, HEARTBEAT, HAS_RUN("System.Threading.Channels.Channel.CreateBounded")),
      "stuck: 1 thread still waits after 2.0 s: Stock.Load on a task.\n" },
    /* A thread that blocks on an empty channel is a consumer. */
    { ACTS({ 1, .stack = "Shop.Jobs.Next" ON_RESULT }, BLOCKS_ON_CHANNEL), "" },
    { ACTS({ 1, .stack = "Shop.Jobs.Next" ON_RESULT }, READS_CHANNEL),
      "stuck: 1 thread still waits after 2.0 s: Jobs.Next on a task.\n" },
    { ACTS({ 1, .stack = "Shop.Jobs.Next" ON_RESULT }, { 2, .stack = "Shop.Mail.Send" ON_TASK },
           BLOCKS_ON_CHANNEL),
      "stuck: 1 thread still waits after 2.0 s: Mail.Send on a task.\n" },
    { ACTS({ 1, .stack = IN_REQUEST "Shop.Jobs.Next" ON_RESULT }, BLOCKS_ON_CHANNEL),
      "stuck: 1 thread in a request still waits after 2.0 s: Jobs.Next on a task.\n" },
    { ACTS({ 1, .stack = "Shop.Jobs.Next" ON_RESULT }, { 2, .stack = "Shop.Mail.Send" ON_RESULT },
           BLOCKS_ON_CHANNEL),
      "wait: Threads were blocked for 2.0 s on a task in Jobs.Next.\n" },
    { ACTS(STARVING(ON_TASK)),
      "starvation: Pool threads block in Quotes.Get, on a task: 7.8 s in all, up to 6 at once. The pool grew from 2 to 6 threads.\n" },
    { ACTS(STARVING(ASLEEP)),
      "starvation: Pool threads block in Quotes.Get, sleeping: 7.8 s in all, up to 6 at once. The pool grew from 2 to 6 threads.\n" },
    { ACTS(STARVING(" System.Net.Sockets.Socket.Receive")),
      "starvation: Pool threads block in Quotes.Get, on I/O: 7.8 s in all, up to 6 at once. The pool grew from 2 to 6 threads.\n" },
    { ACTS({ 1, "Shop.Prices.Compute System.Math.Pow", .is_managed = true },
           { 2, "Shop.Keys.Rotate System.Security.Pbkdf2.Derive", .end_ms = 1000 },
           { 3, "System.Diagnostics.Tracing.EventSource.DoCommand", 0, 1000, .is_managed = true },
           HEALTHY),
      "cpu: Running time goes to Prices.Compute (2.0 s, 50%) and Keys.Rotate (1.0 s, 25%, in native code under Pbkdf2.Derive). Native code may work or wait.\n" },
    { ACTS({ 1, .stack = "Shop.Program.Main" ASLEEP }), "" },
    { ACTS({ 1, "Shop.Program.Main", .end_ms = 60 },
           { 1, .stack = "Shop.Program.Main Shop.Store.Query" ASLEEP }),
      "wait: Threads slept for 1.9 s in Store.Query.\n" },
};

START_TEST(an_incident_gets_its_finding_and_no_other)
{
    ck_assert_str_eq(findings_of(scripted_trace(incidents[_i].acts, 2000, true)),
                     incidents[_i].findings);
}
END_TEST

START_TEST(threads_come_stuck_first_and_group_by_their_stacks)
{
    const char *trace =
        scripted_trace(ACTS(HEALTHY, TURNS("", ON_LOCK), DEADLOCK(ON_LOCK)), 2000, true);
    yajl_val rows = json_at(STACKDIVE_JSON("threads", trace), "rows");

    ck_assert_str_eq(json_text(rows, "0/state"), "stuck");
    ck_assert_str_eq(json_text(rows, "0/process"), "app");
    ck_assert_str_eq(json_text(rows, "0/frame"), "app!Shop.Bank.Debit()");
    ck_assert_double_eq(json_number(rows, "0/thread"), 11);
    ck_assert_double_eq_tol(json_number(rows, "0/total_ms"), 2000, 0.01);
    ck_assert_double_eq(json_number(rows, "0/cpu_ms"), 0);
    ck_assert_double_eq(json_number(rows, "0/count"), 1);
    ck_assert_str_eq(json_text(rows, "2/state"), "waiting");
    ck_assert_str_eq(json_text(rows, "8/state"), "idle");
    ck_assert_int_eq(STACKDIVE("threads", trace, "--fail-if", "state == stuck").status, 1);
    ck_assert_int_eq(
        STACKDIVE("threads", trace, "--thread", "22", "--fail-if", "state == stuck").status, 0);

    yajl_val groups =
        STACKDIVE_JSON("threads", scripted_trace(ACTS(STARVING(ASLEEP)), 2000, true), "--count");
    ck_assert_uint_eq(json_length(groups, "rows"), 1);
    ck_assert_double_eq(json_number(groups, "rows/0/count"), 6);
    ck_assert(YAJL_IS_NULL(json_at(groups, "rows/0/thread")));
}
END_TEST

START_TEST(in_a_moment_only_a_lock_that_nobody_is_seen_to_hold_is_stuck)
{
    const char *trace = scripted_trace(
        ACTS(DEADLOCK(ON_LOCK), HEALTHY, { 1, .stack = IN_REQUEST "Shop.Quotes.Get" ON_TASK },
             { 2, .stack = "Shop.Stock.Reserve" ON_LOCK },
             { 3, .stack = "Shop.Stock.Reserve Shop.Stock.Audit" ASLEEP }),
        300, true);

    assert_contains(STACKDIVE("threads", trace).out, "10 threads: 2 stuck, 7 waiting, 1 idle\n");
    assert_lacks(findings_of(trace), "stuck");

    trace = scripted_trace(ACTS({ 1, .stack = "Shop.Rates.Read" ON_LOCK },
                                { 2, "Shop.Admin.Reload", .is_managed = true }),
                           300, true);
    assert_contains(STACKDIVE("threads", trace).out, "2 threads: 1 running, 1 waiting\n");
}
END_TEST

START_TEST(one_site_is_one_row_however_the_runtime_inlined)
{
    yajl_val waits = STACKDIVE_JSON(
        "waits",
        scripted_trace(ACTS({ 1, "Shop.Quotes.Get System.Threading.Tasks.Task`1.get_Result" ON_TASK,
                              0, 100, .period_ms = 200 },
                            { 2, "Shop.Quotes.Get System.Threading.Tasks.Task`1.GetResultCore",
                              .end_ms = 300 },
                            { 1, .stack = POOL_IS_IDLE }, { 2, .stack = POOL_IS_IDLE }),
                       1000, true));

    ck_assert_uint_eq(json_length(waits, "rows"), 1);
    ck_assert_str_eq(json_text(waits, "rows/0/reason"), "task");
    ck_assert_double_eq(json_number(waits, "rows/0/count"), 6);
    ck_assert_double_eq_tol(json_number(waits, "rows/0/total_ms"), 800, 0.01);
    ck_assert_double_eq_tol(json_number(waits, "rows/0/max_ms"), 300, 0.01);
    ck_assert(YAJL_IS_NULL(json_at(waits, "rows/0/ended_by")));
}
END_TEST

START_TEST(the_holder_is_found_whatever_the_query_keeps)
{
    const char *trace = scripted_trace(ACTS(TURNS("", ON_LOCK), HEALTHY), 2000, true);
    yajl_val row = json_at(
        STACKDIVE_JSON("waits", trace, "--thread", "1", "--drop", "*Audit*", "--end", "1000"),
        "rows/0");

    ck_assert_double_eq_tol(json_number(row, "total_ms"), 500, 0.01);
    ck_assert_str_eq(json_text(row, "ended_by"), "app!Shop.Stock.Audit()");
    ck_assert_double_eq(json_number(row, "ended_by_thread"), 2);
}
END_TEST

START_TEST(the_runtime_names_the_owner_with_or_without_samples)
{
    const char *trace = scripted_trace(
        ACTS({ 1, "Shop.Rates.Read" ON_LOCK, 100, 400, .owner_tid = 2 },
             { 1, .stack = POOL_IS_IDLE }, { 2, .stack = "Shop.Admin.Reload" ASLEEP },
             { 3, .stack = "Shop.Rates.Read Shop.Rates.Log" ASLEEP }),
        500, _i);
    yajl_val row = json_at(STACKDIVE_JSON("waits", trace, "*Monitor*"), "rows/0");

    ck_assert_str_eq(json_text(row, "frame"), "app!Shop.Rates.Read()");
    ck_assert_str_eq(json_text(row, "reason"), "lock");
    ck_assert_double_eq_tol(json_number(row, "total_ms"), 300, 0.01);
    ck_assert_str_eq(json_text(row, "evidence"), "owner");
    ck_assert_str_eq(json_text(row, "ended_by"), _i ? "app!Shop.Admin.Reload()" : "Thread 2");
}
END_TEST

START_TEST(the_kernel_names_the_waker)
{
    enum { PID = 10, WAITER = 11, WAKER = 12, MODULE = 7, READ = 0x10000, WRITE = 0x20000 };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });

    etl_process(etl, ETL_RUNDOWN_START, PID, "app.exe", "app");
    etl_thread(etl, ETL_RUNDOWN_START, PID, WAITER);
    etl_thread(etl, ETL_RUNDOWN_START, PID, WAKER);
    etl_as(etl, PID, WAITER);
    etl_clr(etl, 152, 1, CLR_MODULE(MODULE, "C:\\app.dll"), NO_STACK);
    etl_clr(etl, 143, 1, CLR_METHOD(1, MODULE, READ, 0x100, "Pipe", "Read", "void  ()"), NO_STACK);
    etl_clr(etl, 143, 1, CLR_METHOD(2, MODULE, WRITE, 0x100, "Pipe", "Write", "void  ()"),
            NO_STACK);
    etl_at(etl, 1);
    etl_context_switch(etl, 0, WAITER);
    etl_at(etl, 10);
    etl_context_switch(etl, WAITER, WAKER);
    etl_at(etl, 50);
    etl_as(etl, PID, WAKER);
    etl_ready_thread(etl, WAITER);
    etl_stack(etl, 50, STACK(WRITE + 4));
    etl_at(etl, 53);
    etl_as(etl, PID, WAITER);
    etl_context_switch(etl, WAKER, WAITER);
    etl_stack(etl, 53, STACK(READ + 4));

    struct buffer file = etl_finish(etl);
    yajl_val rows =
        json_at(STACKDIVE_JSON("waits", scratch_file("app.etl", buffer_bytes(&file))), "rows");
    buffer_free(&file);
    ck_assert_str_eq(json_text(rows, "0/frame"), "app!Pipe.Read()");
    ck_assert_double_eq_tol(json_number(rows, "0/total_ms"), 40, 0.01);
    ck_assert_str_eq(json_text(rows, "0/ended_by"), "app!Pipe.Write()");
    ck_assert_double_eq(json_number(rows, "0/ended_by_thread"), WAKER);
    ck_assert_str_eq(json_text(rows, "1/reason"), "core");
    ck_assert_double_eq_tol(json_number(rows, "1/total_ms"), 3, 0.01);
}
END_TEST

START_TEST(the_threads_that_write_the_trace_come_after_the_programs)
{
    const char *trace = scripted_trace(
        ACTS({ 1, "System.Diagnostics.Tracing.EventSource.DoCommand", .is_managed = true },
             HEARTBEAT),
        500, true);

    ck_assert_double_eq(json_number(STACKDIVE_JSON("threads", trace), "rows/0/thread"), 2);
}
END_TEST

/* The lock is got after all in the second round, and the thread then blocks on something else. */
START_TEST(the_runtime_shows_where_a_thread_of_an_etl_is_stuck)
{
    enum { PID = 10, WAITER = 11, MODULE = 7, DEBIT = 0x10000 };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });

    etl_process(etl, ETL_RUNDOWN_START, PID, "app.exe", "app");
    etl_thread(etl, ETL_RUNDOWN_START, PID, WAITER);
    etl_as(etl, PID, WAITER);
    etl_clr(etl, 152, 1, CLR_MODULE(MODULE, "C:\\app.dll"), NO_STACK);
    etl_clr(etl, 143, 1, CLR_METHOD(1, MODULE, DEBIT, 0x100, "Bank", "Debit", "void  ()"),
            NO_STACK);
    etl_at(etl, 1);
    etl_context_switch(etl, 0, WAITER);
    etl_at(etl, 9);
    etl_clr(etl, 81, 1, PAYLOAD(U8(0), U16(0)), STACK(DEBIT + 4));
    if (_i == 1)
        etl_clr(etl, 91, 0, PAYLOAD(U8(0), U16(0)), NO_STACK);
    etl_at(etl, 10);
    etl_context_switch(etl, WAITER, 0);
    etl_at(etl, 3000);
    etl_thread(etl, ETL_RUNDOWN_START, PID, WAITER + 1);

    struct buffer file = etl_finish(etl);
    const char *findings = findings_of(scratch_file("app.etl", buffer_bytes(&file)));
    buffer_free(&file);
    if (_i == 0)
        assert_contains(findings, "stuck: 1 thread still waits after 3.0 s: Bank.Debit on a lock.");
    else
        assert_lacks(findings, "stuck");
}
END_TEST

START_TEST(samples_without_waits_list_their_threads_and_pass_no_gate_on_waits)
{
    const char *path = scratch_text("a.folded", "Thread (1);main;f 3\nThread (2);main;g 5\n");
    yajl_val rows = json_at(STACKDIVE_JSON("threads", path), "rows");

    ck_assert_double_eq(json_number(rows, "0/thread"), 2);
    ck_assert_str_eq(json_text(rows, "0/frame"), "g");
    ck_assert_double_eq(json_number(rows, "0/weight"), 5);
    ck_assert(YAJL_IS_NULL(json_at(rows, "0/total_ms")));
    ck_assert_int_eq(STACKDIVE("waits", path, "--fail-if", "rows > 0").status, 3);
    ck_assert_int_eq(STACKDIVE("threads", path, "--fail-if", "state == stuck").status, 3);
}
END_TEST

Suite *threads_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("threads", &tests);

    tcase_add_loop_test(tests, an_incident_gets_its_finding_and_no_other, 0, COUNT_OF(incidents));
    tcase_add_test(tests, threads_come_stuck_first_and_group_by_their_stacks);
    tcase_add_test(tests, in_a_moment_only_a_lock_that_nobody_is_seen_to_hold_is_stuck);
    tcase_add_test(tests, one_site_is_one_row_however_the_runtime_inlined);
    tcase_add_test(tests, the_holder_is_found_whatever_the_query_keeps);
    tcase_add_loop_test(tests, the_runtime_names_the_owner_with_or_without_samples, 0, 2);
    tcase_add_test(tests, the_kernel_names_the_waker);
    tcase_add_loop_test(tests, the_runtime_shows_where_a_thread_of_an_etl_is_stuck, 0, 2);
    tcase_add_test(tests, the_threads_that_write_the_trace_come_after_the_programs);
    tcase_add_test(tests, samples_without_waits_list_their_threads_and_pass_no_gate_on_waits);
    return suite;
}
