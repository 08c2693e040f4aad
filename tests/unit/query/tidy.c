#include "query/cpu_share.h"
#include "query/hot_path.h"
#include "tests/support/stack_query.h"

#include <math.h>

#define CORE "System.Private.CoreLib!System.Threading."
#define UNMANAGED ";UNMANAGED_CODE_TIME "

static const char threads[] =
    "Thread (1);app!P.Main();app!P.Hot();CPU_TIME 50\n"
    "Thread (1);app!P.Main();app!P.Hot();" CORE "Thread.PollGC()" UNMANAGED "10\n"
    "Thread (1);app!P.Main();app!P.Nap();" CORE "Thread.Sleep(int32);?!?" UNMANAGED "30\n"
    "Thread (1);app!P.Main();app!P.Zip()" UNMANAGED "10\n"
    "Thread (2);" CORE "LowLevelLifoSemaphore.Wait()" UNMANAGED "20\n"
    "Thread (2);app!P.Job();CPU_TIME 8\n"
    "Thread (3);app!P.Listen();System.Net.Sockets!System.Net.Sockets.Socket.Accept()" UNMANAGED
    "99\n"
    "Thread (3);app!P.Answer();CPU_TIME 1\n"
    "Thread (4);System.Private.CoreLib!System.GC.RunFinalizers();CPU_TIME 7\n"
    "Thread (5);app!P.Lock();" CORE "Monitor.Enter()" UNMANAGED "5\n";

START_TEST(idle_time_is_hidden_and_counted)
{
    struct result *result = result_of_text(threads, "--my-code", NULL);

    ck_assert_str_eq(folded_of_tree(&result->tree), "Thread (1);app!P.Main();app!P.Hot() 60\n"
                                                    "Thread (1);app!P.Main();app!P.Nap() 30\n"
                                                    "Thread (1);app!P.Main();app!P.Zip() 10\n"
                                                    "Thread (2);app!P.Job() 8\n"
                                                    "Thread (4);(framework) 7\n"
                                                    "Thread (5);app!P.Lock() 5\n"
                                                    "Thread (3);app!P.Answer() 1\n");
    ck_assert_double_eq(result->idle_hidden, 20 + 99);
    ck_assert_double_eq(result->source_total, 121);
    ck_assert_double_eq(result->tree.cpu[0], 76);
    ck_assert_double_eq(result->tree.unknown[0], 10);
    ck_assert_str_eq(tree_name(&result->tree, hot_path_end(&result->tree, 0)), "app!P.Hot()");
    result_free(result);
}
END_TEST

START_TEST(idle_time_is_there_for_the_asking)
{
    assert_contains(folded_of_query(threads, "--idle"), "Socket.Accept() 99\n");
    assert_contains(folded_of_query(threads, "--verbatim"), "Socket.Accept()" UNMANAGED "99\n");
    assert_contains(folded_of_query(threads, "--verbatim"), "PollGC()");
    ck_assert_str_eq(warnings_of_query(threads, "--include Listen"), "");
}
END_TEST

#define WORKER CORE "PortableThreadPool+WorkerThread.WorkerThreadStart();"
#define TASK_WAIT CORE "Tasks.Task.InternalWait();" CORE "ManualResetEventSlim.Wait()"
#define HOST \
    "app!P.Main();Microsoft.Extensions.Hosting.Abstractions!" \
    "Microsoft.Extensions.Hosting.HostingAbstractionsHostExtensions.Run();"
#define LOGGER \
    "Microsoft.Extensions.Logging.Console!" \
    "Microsoft.Extensions.Logging.Console.ConsoleLoggerProcessor.ProcessLogQueue();"
#define QUEUE \
    "app!P.Consume();System.Collections.Concurrent!System.Collections.Concurrent.BlockingCollection`1[int]."
#define WATCHER \
    "System.IO.FileSystem.Watcher!System.IO.FileSystemWatcher+RunningInstance.ProcessEvents();"

static const struct {
    const char *stack;
    bool is_idle;
} waits[] = {
    { WORKER CORE "LowLevelLifoSemaphore.Wait();" CORE "Thread.UninterruptibleSleep0()", true },
    { WORKER "?!?", true },
    { WORKER "?!?;?!?;" CORE "Monitor.Wait()", false },
    { WORKER CORE "ThreadPoolWorkQueue.Dispatch();" TASK_WAIT, false },
    { WORKER "app!P.GetQuote();" TASK_WAIT, false },
    { HOST TASK_WAIT, true },
    { HOST "app!P.Migrate();" TASK_WAIT, false },
    { HOST "System.Security.Cryptography!Interop+Crypto.Load();System.IO!System.IO.File.Read()",
      false },
    { "app!P.<Main>();" TASK_WAIT, false },
    { "Microsoft.AspNetCore.Routing!Microsoft.AspNetCore.Routing.EndpointMiddleware.Invoke();" QUEUE
      "Take();" CORE "SemaphoreSlim.Wait()",
      false },
    { LOGGER CORE "Monitor.Wait()", true },
    { LOGGER CORE "Monitor.Enter()", false },
    { LOGGER "System.Console!System.ConsolePal.Write()", false },
    { QUEUE "Take();" CORE "SemaphoreSlim.Wait()", true },
    { QUEUE "Take();" CORE "SemaphoreSlim.Wait();" CORE "Monitor.Enter()", false },
    { QUEUE "Add();" CORE "SemaphoreSlim.Wait()", false },
    { WATCHER "System.IO.FileSystem.Watcher!Interop+Sys.Read()", true },
    { WATCHER CORE "Thread.Sleep()", false },
    { "app!P.Main();" CORE "Thread.Sleep()", false },
    { "app!P.Main();" CORE "Monitor.Enter()", false },
    { "app!P.Main();app!P.Hash()", false },
    { CORE "Thread.StartCallback();" CORE "WaitHandle.WaitOne()", false },
};

START_TEST(a_stack_is_idle_by_its_frames_whatever_its_length)
{
    for (int ms = 1; ms <= 1000000; ms *= 1000) {
        const char *stacks = test_format("Thread (1);app!P.Work();CPU_TIME 100\n"
                                         "Thread (2);%s" UNMANAGED "%d\n",
                                         waits[_i].stack, ms);
        struct result *result = result_of_text(stacks, "", NULL);
        ck_assert_double_eq(result->idle_hidden, waits[_i].is_idle ? ms : 0);
        result_free(result);
    }
}
END_TEST

START_TEST(a_trace_that_is_all_idle_says_so_and_shows_nothing)
{
    struct result *result = result_of_text("Thread (1);" HOST TASK_WAIT UNMANAGED "9\n", "", NULL);

    ck_assert_uint_eq(result->tree.count, 1);
    ck_assert(result->is_idle);
    result_free(result);
}
END_TEST

START_TEST(an_async_main_is_idle_beside_a_running_server)
{
    const char *stacks = "Thread (1);app!P.<Main>();" TASK_WAIT UNMANAGED "9\n"
                         "Thread (2);Microsoft.AspNetCore.Server.Kestrel.Core!Microsoft.AspNetCore."
                         "Server.Kestrel.Core.Heartbeat.TimerLoop()" UNMANAGED "9\n";

    ck_assert_str_eq(folded_of_query(stacks, ""), "");
}
END_TEST

START_TEST(the_pool_spins_idly_but_a_poll_of_a_queue_runs)
{
    const char *left =
        folded_of_query("Thread (1);" QUEUE "TryTake();" CORE "SemaphoreSlim.Wait();CPU_TIME 5\n"
                        "Thread (2);" WORKER CORE "LowLevelLifoSemaphore.Wait();CPU_TIME 7\n",
                        "");

    assert_contains(left, "SemaphoreSlim.Wait() 5\n");
    assert_lacks(left, "Thread (2)");
}
END_TEST

START_TEST(the_idle_task_of_linux_and_of_v8_is_idle)
{
    const char *stacks = "swapper;do_idle 50\nswapper/3;do_idle 20\n(idle) 5\napp;swapper 2\n";

    ck_assert_str_eq(folded_of_query(stacks, ""), "app;swapper 2\n");
    assert_contains(folded_of_query(stacks, "--idle"), "swapper;do_idle 50\n");
}
END_TEST

START_TEST(an_event_that_finds_the_idle_task_running_is_not_idle)
{
    const char *sample = "swapper 0 [000] 1.000000: %s:\n\tffff do_idle (vmlinux)\n\n";

    assert_contains(folded_of_query(test_format(sample, "block:block_rq_complete"), ""), "do_idle");
    ck_assert_str_eq(folded_of_query(test_format(sample, "cycles"), ""), "");
}
END_TEST

START_TEST(unnamed_leaves_of_thread_time_go_to_their_named_caller)
{
    const char *stacks = "Thread (1);app!P.Zip();?!?;?!?" UNMANAGED "5\n"
                         "Thread (1);app!P.Zip();?!?;app!P.Back();CPU_TIME 2\n"
                         "Thread (2);?!?" UNMANAGED "1\n";

    ck_assert_str_eq(folded_of_query(stacks, ""), "Thread (1);app!P.Zip() 5\n"
                                                  "Thread (1);app!P.Zip();?!?;app!P.Back() 2\n"
                                                  "Thread (2);?!? 1\n");
    assert_contains(folded_of_query(stacks, "--verbatim"), "Zip();?!?" UNMANAGED "5\n");
}
END_TEST

START_TEST(my_code_ranks_no_thread)
{
    struct result *result =
        result_of_text(threads, "--my-code", &(struct result_extras){ .top = true });
    double self = 0;

    for (size_t i = 0; i < result->top.rows.count; i++) {
        assert_lacks(result->top.rows.items[i].name, "Thread (");
        self += result->top.rows.items[i].self;
    }
    ck_assert_double_eq(self, result->tree.total[0]);
    result_free(result);
}
END_TEST

START_TEST(native_time_outside_a_wait_has_no_cpu_share)
{
    ck_assert_str_eq(cpu_share_percent((struct cpu_share){ 1, 999, 1000 }, 1).text, "?");
    ck_assert_str_eq(cpu_share_percent((struct cpu_share){ 605, 200, 1000 }, 1).text, "60+");
    ck_assert_str_eq(cpu_share_percent((struct cpu_share){ 605, 20, 1000 }, 1).text, "60.5");
    ck_assert_str_eq(cpu_share_percent((struct cpu_share){ 0, 20, 1000 }, 1).text, "0.0");
    ck_assert(isnan(cpu_share_time((struct cpu_share){ 1, 999, 1000 })));
}
END_TEST

START_TEST(the_hot_path_follows_code_across_threads_and_framework_variants)
{
    struct buffer stacks = { 0 };

    buffer_add_text(&stacks, "Thread (99);app!P.Main();app!P.Spin();CPU_TIME 100\n");
    for (int thread = 1; thread <= 30; thread++)
        buffer_format(&stacks,
                      "Thread (%d);" WORKER CORE "Way%d.Run();app!P.GetQuote();" CORE
                      "Tasks.Task`1.Result%d();" TASK_WAIT UNMANAGED "%d\n",
                      thread, thread % 3, thread % 2, thread == 7 ? 30 : 20);

    struct result *result = result_of_text(test_keep(&stacks), "", NULL);
    struct hot_path path = hot_path_of(&result->tree, 0);
    ck_assert_uint_eq(path.steps.count, 2);
    ck_assert_str_eq(tree_name(&result->tree, path.steps.items[0].node), "app!P.GetQuote()");
    ck_assert_str_eq(tree_name(&result->tree, path.steps.items[1].node),
                     CORE "ManualResetEventSlim.Wait()");
    ck_assert_double_eq(path.steps.items[1].total, 610);
    ck_assert_double_eq(result->tree.total[path.steps.items[1].node], 30);
    ck_assert_uint_eq(path.thread_count, 30);
    hot_path_free(&path);
    result_free(result);
}
END_TEST

START_TEST(the_hot_path_of_samples_adds_up_threads)
{
    struct result *result = result_of_text("Thread (1);run;a 10\nThread (2);run;b 6\n"
                                           "Thread (3);run;b 7\n",
                                           "", NULL);
    struct hot_path path = hot_path_of(&result->tree, 0);

    ck_assert_str_eq(tree_name(&result->tree, ARRAY_LAST(path.steps).node), "b");
    ck_assert_double_eq(ARRAY_LAST(path.steps).total, 13);
    ck_assert_double_eq(path.steps.items[0].total, 23);
    hot_path_free(&path);
    result_free(result);
}
END_TEST

START_TEST(a_loop_that_is_always_sampled_at_its_poll_is_not_idle)
{
    const char *busy = "Thread (1);app!P.Loop();" CORE "Thread.PollGC()" UNMANAGED "99\n"
                       "Thread (1);app!P.Loop();CPU_TIME 1\n";

    ck_assert_str_eq(folded_of_query(busy, ""), "Thread (1);app!P.Loop() 100\n");
}
END_TEST

START_TEST(no_waits_keeps_native_work)
{
    const char *left = folded_of_query(threads, "--no-waits");

    assert_contains(left, "app!P.Zip() 10\n");
    assert_lacks(left, "Nap");
    assert_lacks(left, "Lock");
}
END_TEST

START_TEST(a_wait_is_named_by_its_caller_outside_the_core_library)
{
    yajl_val found = STACKDIVE_JSON("waits", scratch_text("threads.folded", threads));

    ck_assert_uint_eq(json_length(found, "rows"), 2);
    ck_assert_str_eq(json_text(found, "rows/0/frame"), "app!P.Nap()");
    ck_assert_str_eq(json_text(found, "rows/0/call"), CORE "Thread.Sleep(int32)");
    ck_assert_double_eq(json_number(found, "rows/0/total_ms"), 30);
    ck_assert_str_eq(json_text(found, "rows/1/frame"), "app!P.Lock()");
}
END_TEST

static const char machine[] = "Process64 Idle (0) Args: ;Thread (0);CPU_TIME 900\n"
                              "Process64 a (1) Args: ;Thread (10);a!Wait;BLOCKED_TIME 500\n"
                              "Process64 b (2) Args: ;Thread (20);b!?;BLOCKED_TIME 400\n"
                              "Process64 b (2) Args: ;Thread (20);b!?;CPU_TIME 1\n"
                              "Process64 b (2) Args: ;Thread (21);b!Work;CPU_TIME 30\n"
                              "Process64 b (2) Args: ;Thread (21);b!Read;DISK_TIME 20\n";

START_TEST(kernel_thread_time_puts_the_busiest_first)
{
    struct result *result = result_of_text(machine, "", NULL);

    ck_assert_double_eq(result->idle_hidden, 900);
    ck_assert_double_eq(result->tree.total[0], 951);
    ck_assert_str_eq(tree_name(&result->tree, 2), "Thread (21)");
    ck_assert_str_eq(tree_name(&result->tree, hot_path_end(&result->tree, 0)), "b!Work");
    result_free(result);
    assert_lacks(folded_of_query(machine, "--no-waits"), "Wait");
    assert_contains(folded_of_query(machine, "--include DISK_TIME"), "b!Read 20\n");
    assert_contains(folded_of_query(machine, "--process 0"), "Thread (0) 900\n");
}
END_TEST

START_TEST(a_thread_that_never_ran_is_idle_unless_its_frames_say_otherwise)
{
    const char *blocks =
        "Thread (1);a!Work;CPU_TIME 20\n"
        "Thread (1);LAST_BLOCK (Last blocking operation in trace);BLOCKED_TIME 4000\n"
        "Thread (1);ntdll!NtWaitForWorkViaWorkerFactory;BLOCKED_TIME 7\n"
        "Thread (2);a!Listen;BLOCKED_TIME 100\n"
        "Thread (3);ntdll!?;BLOCKED_TIME 50\n"
        "Thread (3);ntdll!?;READIED BY TID(1);a!Work (READIED_BY);BLOCKED_TIME 3\n"
        "Thread (4);BLOCKED_TIME 50\n"
        "Thread (5);ntdll!RtlEnterCriticalSection;BLOCKED_TIME 40\n";

    ck_assert_str_eq(folded_of_query(blocks, ""), "Thread (1);NO_STACK 4000\n"
                                                  "Thread (1);a!Work 20\n"
                                                  "Thread (2);a!Listen 100\n"
                                                  "Thread (5);ntdll!RtlEnterCriticalSection 40\n");
}
END_TEST

START_TEST(throws_merge_by_type_and_lock_ids_go)
{
    const char *throws = "f;Throw(E) one 1\nf;Throw(E) two 2\n";

    ck_assert_str_eq(folded_of_query(throws, ""), "f;Throw(E) 3\n");
    ck_assert_str_eq(folded_of_query(throws, "--include '*two'"), "f;Throw(E) 2\n");
    ck_assert_str_eq(folded_of_query(throws, "--verbatim"), "f;Throw(E) two 2\nf;Throw(E) one 1\n");
    ck_assert_str_eq(folded_of_query("f;EventData LockID 1;EventData DurationNs 5 1\n", ""),
                     "f 1\n");
}
END_TEST

START_TEST(my_code_goes_by_module_unless_told_otherwise)
{
    const char *stack = "ntdll!Start;System.Management.Automation!A.Run();System.Linq!L.Sum();"
                        "Microsoft.Extensions.Http!H.Get();app!P.Each();clr!? 1\n";

    ck_assert_str_eq(folded_of_query(stack, "--my-code"),
                     "System.Management.Automation!A.Run();app!P.Each() 1\n");
    ck_assert_str_eq(folded_of_query(stack, "--mine System.Linq --mine Each"),
                     "System.Linq!L.Sum();app!P.Each() 1\n");
    ck_assert_str_eq(folded_of_query(stack, "--my-code --focus Sum"),
                     "System.Linq!L.Sum();app!P.Each() 1\n");
}
END_TEST

START_TEST(without_code_of_ones_own_modules_are_shown)
{
    const char *stack = "mscorlib!A.B();mscorlib!A.C();clr!? 1\n";

    ck_assert_str_eq(folded_of_query(stack, "--my-code"), "module mscorlib;module clr 1\n");
    assert_contains(warnings_of_query(stack, "--my-code"), "grouped by module");
    assert_contains(warnings_of_query(stack, "--mine app"), "--mine matches no frame");
}
END_TEST

Suite *tidy_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("tidy", &tests);

    tcase_add_test(tests, idle_time_is_hidden_and_counted);
    tcase_add_test(tests, idle_time_is_there_for_the_asking);
    tcase_add_loop_test(tests, a_stack_is_idle_by_its_frames_whatever_its_length, 0,
                        COUNT_OF(waits));
    tcase_add_test(tests, a_trace_that_is_all_idle_says_so_and_shows_nothing);
    tcase_add_test(tests, an_async_main_is_idle_beside_a_running_server);
    tcase_add_test(tests, the_pool_spins_idly_but_a_poll_of_a_queue_runs);
    tcase_add_test(tests, the_idle_task_of_linux_and_of_v8_is_idle);
    tcase_add_test(tests, an_event_that_finds_the_idle_task_running_is_not_idle);
    tcase_add_test(tests, unnamed_leaves_of_thread_time_go_to_their_named_caller);
    tcase_add_test(tests, my_code_ranks_no_thread);
    tcase_add_test(tests, native_time_outside_a_wait_has_no_cpu_share);
    tcase_add_test(tests, the_hot_path_follows_code_across_threads_and_framework_variants);
    tcase_add_test(tests, the_hot_path_of_samples_adds_up_threads);
    tcase_add_test(tests, a_loop_that_is_always_sampled_at_its_poll_is_not_idle);
    tcase_add_test(tests, no_waits_keeps_native_work);
    tcase_add_test(tests, a_wait_is_named_by_its_caller_outside_the_core_library);
    tcase_add_test(tests, kernel_thread_time_puts_the_busiest_first);
    tcase_add_test(tests, a_thread_that_never_ran_is_idle_unless_its_frames_say_otherwise);
    tcase_add_test(tests, throws_merge_by_type_and_lock_ids_go);
    tcase_add_test(tests, my_code_goes_by_module_unless_told_otherwise);
    tcase_add_test(tests, without_code_of_ones_own_modules_are_shown);
    return suite;
}
