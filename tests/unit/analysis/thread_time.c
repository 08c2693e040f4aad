/* The sources thread-time and ready-thread, on Windows and on Linux. */
#include "query/result.h"
#include "tests/support/source_text.h"

#define WAITING "app;11;ntdll!?;app!?;"

/* Thread 11 runs from 1 to 2 ms, and then waits. */
static struct etl_builder *etl_of_waiting_app(void)
{
    struct etl_builder *etl = etl_of_app();

    etl_context_switch(etl, 0, 11);
    etl_at(etl, 2);
    etl_context_switch(etl, 11, 0);
    return etl;
}

static void wake_at(struct etl_builder *etl, double ms)
{
    etl_at(etl, ms);
    etl_as(etl, 10, 11);
    etl_context_switch(etl, 0, 11);
    etl_stack(etl, ms, STACK(IN_APP, IN_NTDLL));
}

#define assert_thread_time(etl, wanted) \
    do { \
        struct document *built = document_of_etl(etl); \
        ck_assert_str_eq(stacks_for(built, "--source thread-time"), wanted); \
        document_close(built); \
    } while (0)

START_TEST(a_wait_is_charged_to_the_stack_that_the_thread_wakes_on)
{
    struct etl_builder *etl = etl_of_waiting_app();

    wake_at(etl, 10);
    etl_at(etl, 10.5);
    etl_sample_with_stack(etl, STACK(IN_NTDLL));
    etl_at(etl, 12);
    etl_context_switch(etl, 11, 0);
    etl_at(etl, 20);
    etl_sample(etl, 0, IN_KERNEL);
    assert_thread_time(etl, "app;11;CPU_TIME 1\n"
                            "app;11;LAST_BLOCK (Last blocking operation in trace);BLOCKED_TIME 8\n"
                            "app;11;ntdll!?;CPU_TIME 1.5\n" WAITING "BLOCKED_TIME 8\n" WAITING
                            "CPU_TIME 0.5\n");
}
END_TEST

START_TEST(only_a_read_of_about_the_same_length_explains_a_wait)
{
    struct etl_builder *etl = etl_of_waiting_app();

    etl_disk_read(etl, 1, 4096, 7.5);
    wake_at(etl, 10);
    etl_context_switch(etl, 11, 0);
    etl_disk_read(etl, 1, 4096, 1);
    wake_at(etl, 15);
    etl_file_name(etl, 1, "C:\\data.bin");
    assert_thread_time(etl, "app;11;CPU_TIME 1\n" WAITING "BLOCKED_TIME 5\n" WAITING
                            "DiskFile: C:\\data.bin;DISK_TIME 8\n");
}
END_TEST

START_TEST(a_hard_fault_renames_the_wait_before_it_and_a_packet_serves_once)
{
    struct etl_builder *etl = etl_of_waiting_app();

    etl_file_name(etl, 1, "C:\\pagefile.sys");
    wake_at(etl, 4);
    etl_kernel(etl, ETL_PERFINFO, 0x0220, 2,
               PAYLOAD(U64(0), U64(0), PTR(0), PTR(1), U32(11), U32(4096)));
    etl_context_switch(etl, 11, 0);
    etl_at(etl, 6);
    etl_kernel(etl, ETL_PERFINFO, 0x060B, 2,
               PAYLOAD(U32(10), U32(100), U32(0x0200000A), U32(0x0100000A), ZEROS(12)));
    wake_at(etl, 7);
    etl_context_switch(etl, 11, 0);
    wake_at(etl, 8);
    assert_thread_time(etl, "app;11;CPU_TIME 1\n" WAITING "BLOCKED_TIME 1\n" WAITING
                            "DiskFile: C:\\pagefile.sys;HARD_FAULT 2\n" WAITING
                            "NETWORK (probably) From: 10.0.0.1 To: "
                            "10.0.0.2;NETWORK_TIME (probably) 3\n");
}
END_TEST

START_TEST(the_waker_and_the_wait_for_a_cpu_are_told_apart)
{
    struct etl_builder *etl = etl_of_waiting_app();

    etl_at(etl, 8);
    etl_as(etl, 10, 12);
    etl_ready_thread(etl, 11);
    etl_stack(etl, 8, STACK(IN_NTDLL));
    etl_on_cpu(etl, 2);
    wake_at(etl, 10);

    struct document *document = document_of_etl(etl);
    ck_assert_str_eq(stacks_for(document, "--source ready-thread"),
                     "app;11;CPU_TIME 1\n" WAITING
                     "BLOCKED on CPU 0 UNBLOCKED on CPU 2 IDLE CPUS = "
                     "4;READIED_TIME (waiting for cpu) 2\n" WAITING
                     "READIED BY TID(12) app (10) CPU Wait < 5ms IdleCPUs 4;"
                     "ntdll!? (READIED_BY);BLOCKED_TIME 6\n");
    assert_contains(stacks_for(document, "--source thread-time"), WAITING "BLOCKED_TIME 8\n");
    document_close(document);
}
END_TEST

START_TEST(a_new_thread_waits_from_its_start_and_an_ended_one_not_at_all)
{
    struct etl_builder *etl = etl_of_app();

    etl_thread(etl, ETL_START, 10, 13);
    etl_at(etl, 4);
    etl_context_switch(etl, 0, 13);
    etl_thread(etl, ETL_END, 10, 13);
    etl_context_switch(etl, 13, 0);
    etl_at(etl, 50);
    etl_sample(etl, 0, IN_KERNEL);
    assert_thread_time(etl, "app;13;BLOCKED_TIME 3\n");
}
END_TEST

START_TEST(a_gap_in_the_switches_is_not_taken_for_cpu_time)
{
    struct etl_builder *etl = etl_of_app();

    etl_context_switch(etl, 0, 11);
    etl_at(etl, 500);
    etl_context_switch(etl, 0, 12);
    etl_sample(etl, 11, IN_APP);

    struct document *document = document_of_etl(etl);
    ck_assert_str_eq(stacks_for(document, "--source thread-time"), "app;11;CPU_TIME 1\n");
    assert_contains(warnings_for(document, "--source thread-time"), "498 ms of unknown use");
    document_close(document);
}
END_TEST

START_TEST(without_switches_it_is_the_samples_and_says_so)
{
    struct etl_builder *etl = etl_of_app();

    etl_sample_with_stack(etl, STACK(IN_NTDLL));

    struct document *document = document_of_etl(etl);
    ck_assert_str_eq(stacks_for(document, "--source thread-time"), "app;11;ntdll!? 1\n");
    assert_contains(warnings_for(document, "--source thread-time"), "no context switches");
    assert_contains(warnings_for(document, "--source ready-thread"), "no ReadyThread events");
    document_close(document);
}
END_TEST

START_TEST(a_nettrace_sample_lasts_until_the_next_and_the_last_not_at_all)
{
    struct nettrace_builder *trace = nettrace_of_app();

    nettrace_sample(trace, true, STACK(IN_PARSE, IN_MAIN));
    nettrace_at(trace, 4);
    nettrace_clr(trace, 10, 3, CLR_ALLOCATION(100000, 0, "T"), STACK(IN_LOAD, IN_MAIN));
    for (int ms = 5; ms <= 100; ms++) {
        nettrace_at(trace, ms);
        nettrace_sample(trace, false, STACK(IN_MAIN));
    }

    struct document *document = document_of_nettrace(trace);
    ck_assert_str_eq(stacks_for(document, ""), "shop;1;Shop.Main;Shop.Load;CPU_TIME 1\n"
                                               "shop;1;Shop.Main;Shop.Parse;CPU_TIME 3\n"
                                               "shop;1;Shop.Main;UNMANAGED_CODE_TIME 95\n");
    ck_assert_uint_eq(source_for(document, "")->samples.count, 3);
    ck_assert_str_eq(stacks_for(document, "--source cpu"), "shop;1;Shop.Main;Shop.Parse 1\n");
    ck_assert_str_eq(source_for(document, "--source cpu")->unit, "samples");
    assert_contains(warnings_for(document, "--source cpu"), "managed samples only");
    document_close(document);
}
END_TEST

/* One round a millisecond, from `first_ms` to `last_ms`, with these threads in Shop.Parse. */
static void sample_rounds(struct nettrace_builder *trace, int first_ms, int last_ms,
                          const char *threads)
{
    for (int ms = first_ms; ms <= last_ms; ms++) {
        nettrace_at(trace, ms);
        for (const char *thread = threads; *thread; thread++) {
            nettrace_as(trace, 100, (uint64_t)(*thread - '0'));
            nettrace_sample(trace, true, STACK(IN_PARSE));
        }
    }
}

static const char *const thread_times[] = { "--source thread-time", "--source activities" };

START_TEST(a_sample_ends_at_the_first_round_that_lacks_its_thread)
{
    struct nettrace_builder *trace = nettrace_of_app();

    sample_rounds(trace, 1, 2, "123");
    sample_rounds(trace, 3, 50, "1");
    sample_rounds(trace, 51, 51, "12");
    sample_rounds(trace, 52, 101, "1");

    struct document *document = document_of_nettrace(trace);
    const char *stacks = stacks_for(document, thread_times[_i]);
    assert_contains(stacks, ";1;Shop.Parse;CPU_TIME 100\n");
    assert_contains(stacks, ";2;Shop.Parse;CPU_TIME 3\n");
    assert_contains(stacks, ";3;Shop.Parse;CPU_TIME 2\n");
    document_close(document);
}
END_TEST

START_TEST(an_event_on_a_thread_that_no_round_holds_lasts_until_the_next_round)
{
    struct nettrace_builder *trace = nettrace_of_app();

    for (int ms = 1; ms <= 41; ms += 40) {
        sample_rounds(trace, ms, ms, "1");
        nettrace_at(trace, ms + 0.75);
        nettrace_as(trace, 100, 2);
        nettrace_clr(trace, 10, 3, CLR_ALLOCATION(100000, 0, "T"), STACK(IN_LOAD));
        sample_rounds(trace, ms + 1, ms + 39, "1");
    }

    struct document *document = document_of_nettrace(trace);
    assert_contains(stacks_for(document, thread_times[_i]), ";2;Shop.Load;CPU_TIME 0.25\n");
    document_close(document);
}
END_TEST

START_TEST(a_pause_of_the_whole_runtime_counts_but_rounds_without_samples_do_not)
{
    struct nettrace_builder *trace = nettrace_of_app();

    sample_rounds(trace, 1, 1, "1");
    sample_rounds(trace, 301, 301, "1");
    nettrace_as(trace, 100, 9);
    for (int ms = 302; ms < 400; ms++) {
        nettrace_at(trace, ms);
        nettrace_clr(trace, 9, 1, PAYLOAD(U32(0), U32(0), U16(0)), NO_STACK);
    }
    sample_rounds(trace, 400, 402, "1");

    struct document *document = document_of_nettrace(trace);
    ck_assert_str_eq(stacks_for(document, ""), "shop;1;Shop.Parse;CPU_TIME 303\n");
    document_close(document);
}
END_TEST

START_TEST(without_the_sampler_distant_events_are_not_joined)
{
    struct nettrace_builder *trace = nettrace_of_app();

    for (int ms = 1; ms <= 2001; ms += 1000) {
        nettrace_at(trace, ms);
        nettrace_clr(trace, 10, 3, CLR_ALLOCATION(100000, 0, "T"), STACK(IN_LOAD));
    }

    struct document *document = document_of_nettrace(trace);
    ck_assert_str_eq(stacks_for(document, thread_times[0]), "shop;1;Shop.Load;CPU_TIME 2\n");
    document_close(document);
}
END_TEST

START_TEST(more_running_threads_than_cores_get_a_note)
{
    struct nettrace_builder *trace = nettrace_of_app();

    sample_rounds(trace, 1, 100, _i ? "123456" : "1234");

    struct document *document = document_of_nettrace(trace);
    ck_assert_str_eq(warnings_for(document, ""),
                     _i ? "up to 6 threads ran at once on 4 cores, so their time includes waiting "
                          "for a core\n"
                        : "");
    document_close(document);
}
END_TEST

static struct result *tidied(struct document *document)
{
    struct error error;
    struct result *result = query_run(document, &(struct query){ 0 }, NULL, NULL, &error);

    ck_assert_msg(result, "%s", error.message);
    return result;
}

START_TEST(time_in_which_the_sampler_stalled_does_not_count_as_running)
{
    struct nettrace_builder *trace = nettrace_of_app();

    sample_rounds(trace, 1, 10, "1");
    sample_rounds(trace, 1010, 1020, "1");

    struct document *document = document_of_nettrace(trace);
    struct result *result = tidied(document);
    ck_assert_double_eq_tol(result->tree.cpu[0], 20, 1e-6);
    ck_assert_double_eq_tol(result->tree.unknown[0], 999, 1e-6);
    assert_contains(warnings_for(document, ""), "took no samples for 999 ms");
    result_free(result);
    document_close(document);
}
END_TEST

START_TEST(the_wait_of_main_is_idle_only_once_its_host_has_started)
{
    enum { IN_ENTRY = 0x5010, IN_WAIT = 0x6010 };
    struct nettrace_builder *trace = nettrace_of_app();

    nettrace_rundown(trace, 143, 1, CLR_METHOD(5, 7, 0x5000, 0x100, "Shop", "<Main>", "void  ()"));
    nettrace_rundown(
        trace, 143, 1,
        CLR_METHOD(6, 8, 0x6000, 0x100, "System.Threading.Monitor", "Wait", "void  ()"));
    for (int ms = 1; ms <= 101; ms++) {
        nettrace_at(trace, ms);
        nettrace_sample(trace, false, STACK(IN_WAIT, IN_ENTRY));
        if (ms == 31 && _i)
            nettrace_clr(trace, 143, 1,
                         CLR_METHOD(7, 8, 0x7000, 0x100,
                                    "Box[HostExtensions+<WaitForShutdownAsync>d__5]", ".ctor",
                                    "void  ()"),
                         NO_STACK);
    }

    struct document *document = document_of_nettrace(trace);
    struct result *result = tidied(document);
    ck_assert_double_eq_tol(result->source_total, _i ? 30 : 100, 1e-6);
    ck_assert_double_eq_tol(result->idle_hidden, _i ? 70 : 0, 1e-6);
    result_free(result);
    document_close(document);
}
END_TEST

static void universal(struct nettrace_builder *trace, uint32_t id, const char *name,
                      struct payload payload, struct addresses stack)
{
    struct nettrace_kind kind = { stack.count ? "Universal.Events" : "Universal.System", id,
                                  .name = name };

    nettrace_event(trace, kind, payload, stack);
}

START_TEST(a_machine_wide_linux_recording_has_native_names_and_waits)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .version = 6 });

    nettrace_as(trace, 7, 7);
    universal(trace, 0, "ExistingProcess", PAYLOAD(VARINT(7), COUNTED("db"), COUNTED("")),
              NO_STACK);
    universal(trace, 3, "ProcessMapping",
              PAYLOAD(VARINT(1), VARINT(0x1000), VARINT(0x3000), VARINT(0),
                      COUNTED("/lib/libc.so.6"), VARINT(0)),
              NO_STACK);
    universal(trace, 3, "ProcessMapping",
              PAYLOAD(VARINT(2), VARINT(0x3000), VARINT(0x4000), VARINT(0),
                      COUNTED("/memfd:doublemapper (deleted)"), VARINT(0)),
              NO_STACK);
    nettrace_at(trace, 1);
    universal(trace, 1, "cpu", PAYLOAD(VARINT(1)), STACK(0x3010, 0x1010));
    nettrace_at(trace, 3);
    universal(trace, 2, "cswitch", PAYLOAD(VARINT(5 * 1000000)), STACK(0x2010, 0x1010));
    nettrace_as(trace, 7, 8);
    nettrace_at(trace, 4);
    universal(trace, 1, "cpu", PAYLOAD(VARINT(2)), STACK(0x3010));
    nettrace_as(trace, 7, 7);
    nettrace_at(trace, 9);
    universal(trace, 2, "cswitch", PAYLOAD(VARINT(3 * 1000000)), STACK(0x1010));
    universal(trace, 4, "ProcessSymbol",
              PAYLOAD(VARINT(1), VARINT(1), VARINT(0x1000), VARINT(0x1010), COUNTED("start")),
              NO_STACK);
    universal(trace, 4, "ProcessSymbol",
              PAYLOAD(VARINT(2), VARINT(2), VARINT(0x3000), VARINT(0x3100),
                      COUNTED("void [Db] Db.Index::Seek(int32)[OptimizedTier1]")),
              NO_STACK);

    struct document *document = document_of_nettrace(trace);
    const char *cpu = stacks_for(document, ""),
               *time = stacks_for(document, "--source thread-time");
    ck_assert_str_eq(cpu, "db;7;libc.so.6!start;Db.Index.Seek 1\ndb;8;BROKEN;Db.Index.Seek 2\n");
    ck_assert_str_eq(time, "db;7;libc.so.6!start;BLOCKED_TIME 3\n"
                           "db;7;libc.so.6!start;Db.Index.Seek;CPU_TIME 1\n"
                           "db;7;libc.so.6!start;libc.so.6!?;BLOCKED_TIME 5\n"
                           "db;8;BROKEN;Db.Index.Seek;CPU_TIME 2\n");
    /* A wait is stamped with its start. */
    ck_assert_double_eq(source_for(document, "--source thread-time")->samples.items[1].time_ms, 3);
    document_close(document);
}
END_TEST

Suite *thread_time_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("thread_time", &tests);

    tcase_add_test(tests, a_wait_is_charged_to_the_stack_that_the_thread_wakes_on);
    tcase_add_test(tests, only_a_read_of_about_the_same_length_explains_a_wait);
    tcase_add_test(tests, a_hard_fault_renames_the_wait_before_it_and_a_packet_serves_once);
    tcase_add_test(tests, the_waker_and_the_wait_for_a_cpu_are_told_apart);
    tcase_add_test(tests, a_new_thread_waits_from_its_start_and_an_ended_one_not_at_all);
    tcase_add_test(tests, a_gap_in_the_switches_is_not_taken_for_cpu_time);
    tcase_add_test(tests, without_switches_it_is_the_samples_and_says_so);
    tcase_add_test(tests, a_nettrace_sample_lasts_until_the_next_and_the_last_not_at_all);
    tcase_add_loop_test(tests, a_sample_ends_at_the_first_round_that_lacks_its_thread, 0, 2);
    tcase_add_loop_test(tests, an_event_on_a_thread_that_no_round_holds_lasts_until_the_next_round,
                        0, 2);
    tcase_add_test(tests, a_pause_of_the_whole_runtime_counts_but_rounds_without_samples_do_not);
    tcase_add_test(tests, without_the_sampler_distant_events_are_not_joined);
    tcase_add_loop_test(tests, more_running_threads_than_cores_get_a_note, 0, 2);
    tcase_add_test(tests, time_in_which_the_sampler_stalled_does_not_count_as_running);
    tcase_add_loop_test(tests, the_wait_of_main_is_idle_only_once_its_host_has_started, 0, 2);
    tcase_add_test(tests, a_machine_wide_linux_recording_has_native_names_and_waits);
    return suite;
}
