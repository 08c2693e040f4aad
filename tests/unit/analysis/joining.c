/* Which stack an ETL event gets, and what its addresses and ids meant at the time. */
#include "analysis/recording.h"
#include "document/lookup.h"
#include "document/overview.h"
#include "tests/support/source_text.h"

#define assert_cpu(etl, wanted) \
    do { \
        struct document *built = document_of_etl(etl); \
        ck_assert_str_eq(stacks_for(built, "--source cpu"), wanted); \
        document_close(built); \
    } while (0)

static void sample_in_kernel(struct etl_builder *etl, double ms)
{
    etl_at(etl, ms);
    etl_sample_with_stack(etl, STACK(IN_KERNEL));
}

static void idle_for(struct etl_builder *etl, double from_ms, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        etl_at(etl, from_ms + i * 0.001);
        etl_sample(etl, 0, IN_KERNEL);
    }
}

START_TEST(one_user_half_completes_every_waiting_kernel_half_of_its_thread)
{
    struct etl_builder *etl = etl_of_app();

    sample_in_kernel(etl, 1);
    sample_in_kernel(etl, 2);
    etl_as(etl, 10, 12);
    sample_in_kernel(etl, 3);
    etl_as(etl, 10, 11);
    etl_stack(etl, 2, STACK(IN_APP, IN_NTDLL));
    assert_cpu(etl, "app;11;ntdll!?;app!?;ntoskrnl!? 2\n"
                    "app;12;BROKEN;ntoskrnl!? 1\n");
}
END_TEST

START_TEST(a_user_half_may_come_any_number_of_events_later)
{
    struct etl_builder *etl = etl_of_app();

    sample_in_kernel(etl, 1);
    idle_for(etl, 2, 40000);
    sample_in_kernel(etl, 50);
    etl_stack_key(etl, 1, false, 5);
    etl_define_stack_key(etl, 5, STACK(IN_APP, IN_NTDLL));
    assert_cpu(etl, "app;11;ntdll!?;app!?;ntoskrnl!? 2\n");
}
END_TEST

START_TEST(a_key_means_its_next_definition_in_its_own_table)
{
    struct etl_builder *etl = etl_of_app();

    etl_sample(etl, 11, IN_KERNEL);
    etl_stack_key(etl, 1, true, 5);
    etl_stack_key(etl, 1, false, 5);
    etl_define_stack_key(etl, 5, STACK(IN_APP, IN_NTDLL));
    etl_define_stack_key(etl, 5, STACK(IN_KERNEL));
    etl_at(etl, 2);
    etl_sample(etl, 11, IN_NTDLL);
    etl_stack_key(etl, 2, false, 5);
    etl_define_stack_key(etl, 5, STACK(IN_NTDLL));
    assert_cpu(etl, "app;11;ntdll!? 1\n"
                    "app;11;ntdll!?;app!?;ntoskrnl!? 1\n");
}
END_TEST

START_TEST(a_sample_without_a_stack_is_broken_at_its_own_address)
{
    struct etl_builder *etl = etl_of_app();

    etl_sample_interval(etl, 2.5);
    etl_sample(etl, 11, IN_APP);
    etl_at(etl, 2);
    etl_sample(etl, 11, IN_NTDLL);
    etl_stack_key(etl, 2, false, 9);
    assert_cpu(etl, "app;11;BROKEN;app!? 2.5\n"
                    "app;11;BROKEN;ntdll!? 2.5\n");
}
END_TEST

START_TEST(a_stack_goes_to_the_event_of_its_thread_among_those_of_one_time)
{
    struct etl_builder *etl = etl_of_app();

    etl_sample(etl, 11, IN_APP);
    etl_sample(etl, 12, IN_NTDLL);
    etl_stack(etl, 1, STACK(IN_APP, IN_NTDLL));
    assert_cpu(etl, "app;11;ntdll!?;app!? 1\n"
                    "app;12;BROKEN;ntdll!? 1\n");
}
END_TEST

START_TEST(a_clr_stack_goes_to_the_last_runtime_event_of_its_thread)
{
    struct etl_builder *etl = etl_of_app();

    etl_clr(etl, 80, 1, CLR_EXCEPTION("Oops", "first", 0), NO_STACK);
    etl_clr(etl, 80, 1, CLR_EXCEPTION("Oops", "second", 0), NO_STACK);
    etl_sample(etl, 11, IN_APP);
    etl_clr_stack_walk(etl, STACK(IN_APP, IN_NTDLL));
    etl_clr_stack_walk(etl, STACK(IN_NTDLL));
    etl_kernel(etl, ETL_SYSTEM, 0x020F, 2, PAYLOAD(PTR(0x2a), PTR(IN_APP)));

    struct document *document = document_of_etl(etl);
    ck_assert_str_eq(stacks_for(document, "--source exceptions"),
                     "app;11;AccessViolation(ADDR=2a) 1\n"
                     "app;11;Throw(Oops) first 1\n"
                     "app;11;ntdll!?;app!?;Throw(Oops) second 1\n");
    ck_assert_str_eq(
        stacks_for(document, "--source any"),
        "app;11;ntdll!?;app!?;Event Microsoft-Windows-DotNETRuntime/Exception/Start 1\n");
    ck_assert_uint_eq(document->trace.exceptions.count, 3);
    document_close(document);
}
END_TEST

START_TEST(an_access_violation_is_listed_unless_it_became_a_managed_exception)
{
    struct etl_builder *etl = etl_of_app();

    etl_kernel(etl, ETL_SYSTEM, 0x020F, 2, PAYLOAD(PTR(0x2a), PTR(IN_APP)));
    etl_clr(etl, 80, 1, CLR_EXCEPTION("System.NullReferenceException", "null", 0), NO_STACK);
    etl_kernel(etl, ETL_SYSTEM, 0x020F, 2, PAYLOAD(PTR(0x2b), PTR(IN_APP)));

    struct document *document = document_of_etl(etl);
    const struct exception *listed = document->trace.exceptions.items;
    ck_assert_uint_eq(document->trace.exceptions.count, 2);
    ck_assert_str_eq(listed[0].type, "System.NullReferenceException");
    ck_assert_str_eq(listed[1].type, "AccessViolation");
    ck_assert_str_eq(listed[1].message, "ADDR=2b");
    ck_assert_int_eq(listed[1].sequence, 0);
    document_close(document);
}
END_TEST

START_TEST(one_raw_stack_follows_the_code_that_lay_there_at_the_time)
{
    struct etl_builder *etl = etl_of_app();

    etl_clr(etl, 152, 1, CLR_MODULE(7, "C:\\App\\Lib.dll"), NO_STACK);
    for (int turn = 0; turn < 3; turn++) {
        const char *name = test_format("Run%d", turn);
        etl_at(etl, 10 * turn + 2);
        etl_clr(etl, 143, 1, CLR_METHOD(turn, 7, 0x1000, 0x40, "Job", name, "void ()"), NO_STACK);
        etl_image(etl, ETL_START, 10, 0x50000, 0x1000, test_format("C:\\Plugin%d.dll", turn));
        etl_at(etl, 10 * turn + 3);
        etl_sample_with_stack(etl, STACK(0x50010, IN_MAIN, IN_NTDLL));
        etl_at(etl, 10 * turn + 4);
        etl_clr(etl, 144, 1, CLR_METHOD(turn, 7, 0x1000, 0x40, "Job", name, "void ()"), NO_STACK);
        etl_image(etl, ETL_END, 10, 0x50000, 0x1000, test_format("C:\\Plugin%d.dll", turn));
    }
    assert_cpu(etl, "app;11;ntdll!?;Job.Run0;plugin0!? 1\n"
                    "app;11;ntdll!?;Job.Run1;plugin1!? 1\n"
                    "app;11;ntdll!?;Job.Run2;plugin2!? 1\n");
}
END_TEST

START_TEST(reused_ids_are_new_processes_and_threads_on_every_pass)
{
    struct etl_builder *etl = etl_of_app();

    etl_sample(etl, 11, IN_APP);
    etl_at(etl, 2);
    etl_process(etl, ETL_END, 10, "app.exe", "app.exe -x");
    etl_at(etl, 3);
    etl_process(etl, ETL_START, 10, "C:\\next.exe", "\"C:\\next.exe\" 1");
    etl_thread(etl, ETL_START, 10, 11);
    etl_at(etl, 4);
    etl_sample_with_stack(etl, STACK(IN_APP));

    struct document *document = document_of_etl(etl);
    const struct trace *trace = &document->trace;
    struct owner before = lookup_owner(document, NO_ID, 11, 1);
    struct owner after = lookup_owner(document, NO_ID, 11, 4);
    ck_assert_str_eq(stacks_for(document, ""), "app;11;BROKEN;app!? 1\nnext;11;BROKEN;?!? 1\n");
    assert_contains(stacks_for(document, "--source all-events"),
                    "app;11;Event Windows Kernel/PerfInfo/Sample 1\n");
    ck_assert_double_eq_tol(trace->processes.items[before.process].end_ms, 2, 1e-6);
    ck_assert_uint_eq(trace->processes.items[after.process].samples, 1);
    ck_assert_str_eq(trace->threads.items[after.thread].name, "Startup Thread");
    ck_assert_uint_eq(lookup_owner(document, 77, 78, 4).process, NONE);
    document_close(document);
}
END_TEST

START_TEST(processes_and_threads_are_named_as_in_perfview)
{
    struct etl_builder *etl = etl_of_app();

    etl_thread_name(etl, 10, 11, "ui");
    etl_sample(etl, 11, IN_APP);
    for (uint32_t heap = 0; heap < 2; heap++) {
        etl_as(etl, 20, 21 + heap);
        etl_clr(etl, 202, 0, PAYLOAD(U32(heap), U16(0), U32(2), U64(0)), NO_STACK);
    }
    etl_image(etl, ETL_RUNDOWN_END, 20, 0x400000, 0x1000, "C:\\Old.exe");
    etl_sample(etl, 22, 0x400010);
    etl_sample(etl, 99, IN_APP);

    struct buffer file = etl_finish(etl);
    struct run run = STACKDIVE("export", scratch_file("a.etl", buffer_bytes(&file)), "--to",
                               "folded", "--arguments");
    ck_assert_str_eq(run.out,
                     "Process32 Old (20) Args: ;Thread (22) CPU=1ms (.NET Server GC Thread(1));"
                     "BROKEN;old!? 1\n"
                     "Process64  (-1) Args: ;Thread (99) CPU=1ms;BROKEN;?!? 1\n"
                     "Process64 app (10) Args: -x;Thread (11) CPU=1ms (ui);BROKEN;app!? 1\n");
    buffer_free(&file);
}
END_TEST

START_TEST(a_native_frame_carries_what_symbols_need)
{
    const struct guid guid = GUID(1, 2, 3, 4, 5);
    struct etl_builder *etl = etl_of_app();

    etl_image_pdb(etl, 10, 0x50000, guid, 3, "early.pdb");
    etl_image(etl, ETL_START, 10, 0x50000, 0x1000, "C:\\early.dll");
    etl_image(etl, ETL_START, 10, 0x60000, 0x1000, "C:\\late.dll");
    etl_image_pdb(etl, 10, 0x60000, guid, 4, "late.pdb");
    etl_sample_with_stack(etl, STACK(IN_KERNEL, 0x50010, 0x60020));

    struct document *document = document_of_etl(etl);
    const struct trace *trace = &document->trace;
    const struct source *cpu = source_for(document, "");
    struct stack inner =
        stacks_get(&cpu->stacks, stacks_get(&cpu->stacks, cpu->samples.items[0].stack).caller);
    struct frame interrupted = frames_get(&trace->frames, inner.frame);
    struct frame caller = frames_get(&trace->frames, stacks_get(&cpu->stacks, inner.caller).frame);
    ck_assert_int_eq(interrupted.id, 0x50010);
    ck_assert(!interrupted.is_return_address && caller.is_return_address);
    ck_assert_str_eq(trace->images.items[interrupted.image - 1].pdb_name, "early.pdb");
    ck_assert_uint_eq(trace->images.items[caller.image - 1].pdb_age, 4);
    document_close(document);
}
END_TEST

static bool find_first_sample(void *number, const struct event *event)
{
    *(uint64_t *)number = event->number;
    return strcmp(event->type->name, "PerfInfo/Sample") != 0;
}

START_TEST(the_stack_of_one_event_waits_for_its_late_half)
{
    struct etl_builder *etl = etl_of_app();
    struct event_frames frames = { 0 };
    struct error error;
    uint64_t number = 0;

    sample_in_kernel(etl, 1);
    idle_for(etl, 2, 40000);
    etl_stack(etl, 1, STACK(IN_APP));

    struct document *document = document_of_etl(etl);
    ck_assert(
        document_scan(document, (struct event_sink){ find_first_sample, &number }, NULL, &error));
    ck_assert(lookup_event_stack(document, number, &frames, NULL, &error));
    ck_assert_uint_eq(frames.list.count, 2);
    ck_assert_str_eq(frames_name(&document->trace.frames, frames.list.items[0]), "app!?");
    ck_assert_str_eq(frames_name(&document->trace.frames, frames.list.items[1]), "ntoskrnl!?");
    ARRAY_FREE(frames.list);
    document_close(document);
}
END_TEST

START_TEST(the_overview_weighs_broken_stacks_and_unnamed_frames)
{
    struct etl_builder *etl = etl_of_app();

    etl_clr_rundown(etl, 143, 1, CLR_METHOD(1, 7, 0x1000, 0x40, "Job", "Run", "void ()"));
    for (int ms = 1; ms <= 3; ms++) {
        etl_at(etl, ms);
        etl_sample_with_stack(etl, STACK(IN_MAIN, IN_NTDLL));
    }
    etl_at(etl, 4);
    etl_sample_with_stack(etl, STACK(IN_MAIN, IN_MAIN));
    etl_at(etl, 9);
    etl_thread(etl, ETL_RUNDOWN_END, 10, 11);

    struct document *document = document_of_etl(etl);
    struct flaws flaws = overview_flaws(document, source_for(document, ""), NULL);
    const struct event_stats *stats = &document->recording->stats;
    ck_assert_double_eq(flaws.items[FLAW_BROKEN_STACKS].share, 1.0 / 4);
    ck_assert_double_eq(flaws.items[FLAW_UNNAMED_FRAMES].share, 3.0 / 8);
    assert_contains(flaws.items[FLAW_UNNAMED_FRAMES].cure, "--symbols");
    ck_assert_ptr_null(flaws.items[FLAW_LOST_EVENTS].cause);
    ck_assert_double_eq_tol(stats->last_sample_ms, 4, 1e-6);
    ck_assert_double_eq_tol(event_stats_shutdown_ms(stats), 9, 1e-6);
    document_close(document);
}
END_TEST

START_TEST(a_cancelled_source_can_be_asked_for_again)
{
    struct etl_builder *etl = etl_of_app();
    struct progress progress = { .cancelled = true };
    struct error error = { 0 };

    etl_sample_with_stack(etl, STACK(IN_NTDLL));

    struct document *document = document_of_etl(etl);
    ck_assert_ptr_null(
        document_source(document, &(struct source_choice){ .name = "any" }, &progress, &error));
    ck_assert_int_eq(error.kind, ERROR_CANCELLED);
    ck_assert_str_eq(stacks_for(document, "--source any"),
                     "app;11;ntdll!?;Event Windows Kernel/PerfInfo/Sample 1\n");
    ck_assert_ptr_eq(source_for(document, "--source any"), source_for(document, "--source any"));
    document_close(document);
}
END_TEST

Suite *joining_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("joining", &tests);

    tcase_add_test(tests, one_user_half_completes_every_waiting_kernel_half_of_its_thread);
    tcase_add_test(tests, a_user_half_may_come_any_number_of_events_later);
    tcase_add_test(tests, a_key_means_its_next_definition_in_its_own_table);
    tcase_add_test(tests, a_sample_without_a_stack_is_broken_at_its_own_address);
    tcase_add_test(tests, a_stack_goes_to_the_event_of_its_thread_among_those_of_one_time);
    tcase_add_test(tests, a_clr_stack_goes_to_the_last_runtime_event_of_its_thread);
    tcase_add_test(tests, an_access_violation_is_listed_unless_it_became_a_managed_exception);
    tcase_add_test(tests, one_raw_stack_follows_the_code_that_lay_there_at_the_time);
    tcase_add_test(tests, reused_ids_are_new_processes_and_threads_on_every_pass);
    tcase_add_test(tests, processes_and_threads_are_named_as_in_perfview);
    tcase_add_test(tests, a_native_frame_carries_what_symbols_need);
    tcase_add_test(tests, the_stack_of_one_event_waits_for_its_late_half);
    tcase_add_test(tests, the_overview_weighs_broken_stacks_and_unnamed_frames);
    tcase_add_test(tests, a_cancelled_source_can_be_asked_for_again);
    return suite;
}
