#include "query/hot_path.h"
#include "query/waits.h"
#include "tests/support/stack_query.h"

#define CORE "System.Private.CoreLib!System.Threading."
#define UNMANAGED ";UNMANAGED_CODE_TIME "

static const char threads[] =
    "Thread (1);app!P.Main();app!P.Hot();CPU_TIME 50\n"
    "Thread (1);app!P.Main();app!P.Hot();" CORE "Thread.PollGC()" UNMANAGED "10\n"
    "Thread (1);app!P.Main();app!P.Nap();" CORE "Thread.Sleep(int32);?!?" UNMANAGED "30\n"
    "Thread (1);app!P.Main();app!P.Zip()" UNMANAGED "10\n"
    /* Parked for only part of its life. */
    "Thread (2);" CORE "LowLevelLifoSemaphore.Wait()" UNMANAGED "20\n"
    "Thread (2);app!P.Job();CPU_TIME 8\n"
    /* Long, and in the user's own code. */
    "Thread (3);app!P.Listen()" UNMANAGED "99\n"
    "Thread (3);app!P.Answer();CPU_TIME 1\n"
    /* Short: idle in the framework, but not in the user's own code. */
    "Thread (4);" CORE "Monitor.Wait()" UNMANAGED "7\n"
    "Thread (5);app!P.Lock();" CORE "Monitor.Enter()" UNMANAGED "5\n";

START_TEST(idle_time_is_hidden_and_counted)
{
    struct result *result = result_of_text(threads, "--my-code", NULL);

    ck_assert_str_eq(folded_of_tree(&result->tree), "Thread (1);app!P.Main();app!P.Hot() 60\n"
                                                    "Thread (1);app!P.Main();app!P.Nap() 30\n"
                                                    "Thread (1);app!P.Main();app!P.Zip() 10\n"
                                                    "Thread (2);app!P.Job() 8\n"
                                                    "Thread (5);app!P.Lock() 5\n"
                                                    "Thread (3);app!P.Answer() 1\n");
    ck_assert_double_eq(result->idle_hidden, 20 + 99 + 7);
    ck_assert_double_eq(result->source_total, 114);
    ck_assert_double_eq(result->tree.cpu[0], 59);
    ck_assert_str_eq(tree_name(&result->tree, hot_path_end(&result->tree, 0)), "app!P.Hot()");
    result_free(result);
}
END_TEST

START_TEST(idle_time_is_there_for_the_asking)
{
    assert_contains(folded_of_query(threads, "--idle"), "app!P.Listen() 99\n");
    assert_contains(folded_of_query(threads, "--thread 3"), "app!P.Listen() 99\n");
    assert_contains(folded_of_query(threads, "--verbatim"), "app!P.Listen()" UNMANAGED "99\n");
    assert_contains(folded_of_query(threads, "--verbatim"), "PollGC()");
    ck_assert_str_eq(warnings_of_query(threads, "--include Listen"), "");
}
END_TEST

START_TEST(a_trace_that_is_all_idle_is_shown)
{
    const char *asleep = "Thread (1);app!P.Main()" UNMANAGED "9\n";

    ck_assert_str_eq(folded_of_query(asleep, ""), "Thread (1);app!P.Main() 9\n");
    assert_contains(warnings_of_query(asleep, ""), "all of this time is idle");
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
    struct result *result =
        result_of_text(threads, "", &(struct result_extras){ .only_waits = true });
    struct waits waits = waits_of(&result->tree);

    ck_assert_uint_eq(waits.rows.count, 2);
    ck_assert_str_eq(tree_name(&result->tree, waits.rows.items[0].node), "app!P.Nap()");
    ck_assert_str_eq(frames_name(&result->tree.frames, waits.rows.items[0].callee),
                     CORE "Thread.Sleep(int32)");
    ck_assert_double_eq(waits.rows.items[0].total, 30);
    ck_assert_str_eq(frames_name(&result->tree.frames, waits.rows.items[1].caller), "app!P.Lock()");
    waits_free(&waits);
    result_free(result);
}
END_TEST

static const char machine[] = "Process64 Idle (0) Args: ;Thread (0);CPU_TIME 900\n"
                              "Process64 a (1) Args: ;Thread (10);a!Wait;BLOCKED_TIME 500\n"
                              "Process64 b (2) Args: ;Thread (20);b!Wait;BLOCKED_TIME 400\n"
                              "Process64 b (2) Args: ;Thread (21);b!Work;CPU_TIME 30\n"
                              "Process64 b (2) Args: ;Thread (21);b!Read;DISK_TIME 20\n";

START_TEST(kernel_thread_time_puts_the_busiest_first)
{
    struct result *result = result_of_text(machine, "", NULL);

    ck_assert_double_eq(result->idle_hidden, 900);
    ck_assert_double_eq(result->tree.total[0], 950);
    ck_assert_str_eq(tree_name(&result->tree, 2), "Thread (21)");
    ck_assert_str_eq(tree_name(&result->tree, hot_path_end(&result->tree, 0)), "b!Work");
    result_free(result);
    assert_lacks(folded_of_query(machine, "--no-waits"), "Wait");
    assert_contains(folded_of_query(machine, "--include DISK_TIME"), "b!Read 20\n");
    assert_contains(folded_of_query(machine, "--process 0"), "Thread (0) 900\n");
}
END_TEST

START_TEST(the_blocks_of_threads_that_hardly_run_are_no_waits_to_report)
{
    const char *blocks =
        "Thread (1);a!Load;ntdll!?;BLOCKED_TIME 40\n"
        "Thread (1);a!Work;CPU_TIME 20\n"
        "Thread (1);LAST_BLOCK (Last blocking operation in trace);BLOCKED_TIME 40\n"
        "Thread (2);a!Listen;BLOCKED_TIME 100\n"
        "Thread (3);ntdll!?;BLOCKED_TIME 50\n"
        "Thread (3);user32!?;BLOCKED_TIME 50\n";
    struct result *result =
        result_of_text(blocks, "", &(struct result_extras){ .only_waits = true });

    ck_assert_str_eq(folded_of_tree(&result->tree), "Thread (1);a!Load;ntdll!? 40\n");
    result_free(result);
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
    tcase_add_test(tests, a_trace_that_is_all_idle_is_shown);
    tcase_add_test(tests, a_loop_that_is_always_sampled_at_its_poll_is_not_idle);
    tcase_add_test(tests, no_waits_keeps_native_work);
    tcase_add_test(tests, a_wait_is_named_by_its_caller_outside_the_core_library);
    tcase_add_test(tests, kernel_thread_time_puts_the_busiest_first);
    tcase_add_test(tests, the_blocks_of_threads_that_hardly_run_are_no_waits_to_report);
    tcase_add_test(tests, throws_merge_by_type_and_lock_ids_go);
    tcase_add_test(tests, my_code_goes_by_module_unless_told_otherwise);
    tcase_add_test(tests, without_code_of_ones_own_modules_are_shown);
    return suite;
}
