/* The sources that weigh single events: alloc, contention, any, and those that a user chooses. */
#include "document/overview.h"
#include "tests/support/source_text.h"

static struct document *document_of_collections(void)
{
    struct nettrace_builder *trace = nettrace_of_app();

    nettrace_clr(trace, 1, 1, CLR_GC_START(1, 0, 0), STACK(IN_LOAD));
    nettrace_clr(trace, 1, 1, CLR_GC_START(2, 2, 1), STACK(IN_MAIN));
    nettrace_clr(trace, 1, 1, CLR_GC_START(16, 2, 1), NO_STACK);
    return document_of_nettrace(trace);
}

START_TEST(an_allocation_weighs_its_bytes_under_its_type)
{
    struct nettrace_builder *trace = nettrace_of_app();

    nettrace_clr(trace, 10, 3, CLR_ALLOCATION(102400, 0, "String"), STACK(IN_LOAD));
    nettrace_clr(trace, 10, 3, CLR_ALLOCATION(5000000000, 1, "Byte[]"), STACK(IN_LOAD));
    nettrace_clr(trace, 10, 1, PAYLOAD(U32(-5), U32(0), U16(0)), STACK(IN_MAIN));

    struct document *document = document_of_nettrace(trace);
    ck_assert_str_eq(stacks_for(document, "--source alloc"),
                     "shop;1;Shop.Load;Type Byte[];LargeObject 5000000000\n"
                     "shop;1;Shop.Load;Type String 102400\n"
                     "shop;1;Shop.Main 90000\n");
    assert_contains(warnings_for(document, "--source alloc"), "impossible allocation sizes");
    document_close(document);
}
END_TEST

START_TEST(a_lock_wait_has_the_runtimes_duration_or_else_lasts_until_its_stop_or_the_end)
{
    struct nettrace_builder *trace = nettrace_of_app();

    nettrace_clr(trace, 81, 2, PAYLOAD(U8(0), U16(0), PTR(7), PTR(8), U64(9)), STACK(IN_LOAD));
    nettrace_at(trace, 4);
    nettrace_clr(trace, 91, 1, PAYLOAD(U8(0), U16(0), F64(2500000)), NO_STACK);
    nettrace_clr(trace, 91, 1, PAYLOAD(U8(0), U16(0), F64(9000000)), NO_STACK);
    nettrace_clr(trace, 81, 1, PAYLOAD(U8(1), U16(0)), STACK(IN_MAIN));
    nettrace_clr(trace, 81, 1, PAYLOAD(U8(1), U16(0)), STACK(IN_PARSE));
    nettrace_at(trace, 10);
    nettrace_clr(trace, 91, 0, PAYLOAD(U8(1), U16(0)), NO_STACK);
    nettrace_clr(trace, 81, 1, PAYLOAD(U8(1), U16(0)), STACK(IN_MAIN));
    nettrace_at(trace, 30);
    nettrace_sample(trace, false, NO_STACK);

    struct document *document = document_of_nettrace(trace);
    ck_assert_str_eq(
        stacks_for(document, "--source contention"),
        "shop;1;Shop.Load;EventData ContentionFlags Managed;EventData LockID 7;EventData "
        "AssociatedObjectID 8;EventData LockOwnerThreadID 9;EventData DurationNs 2,500,000 2.5\n"
        "shop;1;Shop.Main;EventData ContentionFlags Native;EventData LockID 0;EventData "
        "AssociatedObjectID 0;EventData LockOwnerThreadID 0;EventData DurationNs 20,000,000 20\n"
        "shop;1;Shop.Parse;EventData ContentionFlags Native;EventData LockID 0;EventData "
        "AssociatedObjectID 0;EventData LockOwnerThreadID 0;EventData DurationNs 6,000,000 6\n");
    document_close(document);
}
END_TEST

START_TEST(chosen_events_are_filtered_named_and_weighed_by_their_fields)
{
    struct document *document = document_of_collections();

    ck_assert_str_eq(stacks_for(document, "--event GC/Start --leaf Gen{Depth}:{reason}"),
                     "shop;1;Gen2:Induced 1\n"
                     "shop;1;Shop.Load;Gen0:AllocSmall 1\n"
                     "shop;1;Shop.Main;Gen2:Induced 1\n");
    ck_assert_str_eq(stacks_for(document, "--event */GC/St* --where Reason=1 --weight Count "
                                          "--where HasStack=true --leaf x"),
                     "shop;1;Shop.Main;x 2\n");
    ck_assert_str_eq(
        stacks_for(document, "--event *Runtime --where Count=0x10 --where Reason=ind*"),
        "shop;1;Event Microsoft-Windows-DotNETRuntime/GC/Start 1\n");
    document_close(document);
}
END_TEST

START_TEST(a_choice_that_finds_nothing_says_why)
{
    struct document *document = document_of_collections();

    assert_contains(warnings_for(document, "--event Nope"), "no recorded event matches 'Nope'");
    assert_contains(warnings_for(document, "--event GC/Start --where Dept=1"), "field 'Dept'");
    assert_contains(warnings_for(document, "--event GC/Start --leaf {Dept}"), "field 'Dept'");
    assert_contains(warnings_for(document, "--event GC/Start --weight Dept"), "left out 3 events");
    assert_contains(
        warnings_for(document, "--event GC/Start --where Count=16 --where HasStack=true"),
        "recorded without stacks");
    assert_contains(warnings_for(document, "--source alloc"), "the GC keyword");
    assert_contains(usage_error_for(document, "--source event"), "needs --event");
    assert_contains(usage_error_for(document, "--event GC/Start --leaf {Depth"), "between { and }");
    assert_contains(usage_error_for(document, "--source cup"), "choose from: cpu, thread-time");
    document_close(document);
}
END_TEST

START_TEST(a_disk_read_has_the_stack_that_asked_for_it)
{
    struct etl_builder *etl = etl_of_app();
    const char *options = "--event DiskIO/Read --leaf {FileName} --weight TransferSize";

    etl_kernel(etl, ETL_SYSTEM, 0x010C, 3, PAYLOAD(PTR(0), U32(11)));
    etl_stack(etl, 1, STACK(IN_APP, IN_NTDLL));
    etl_at(etl, 2);
    etl_disk_read(etl, 1, 4096, 1);
    etl_disk_read(etl, 1, 512, 1);
    etl_file_name(etl, 1, "C:\\data.bin");

    struct document *document = document_of_etl(etl);
    ck_assert_str_eq(stacks_for(document, options), "app;11;C:\\data.bin 512\n"
                                                    "app;11;ntdll!?;app!?;C:\\data.bin 4096\n");
    ck_assert_str_eq(source_for(document, options)->unit, "bytes");
    document_close(document);
}
END_TEST

START_TEST(a_missing_rundown_is_explained_where_names_are_missing)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });

    nettrace_as(trace, 100, 1);
    nettrace_clr(trace, 143, 1, CLR_METHOD(1, 7, 0x1000, 64, "Shop", "Main", "()"), NO_STACK);
    nettrace_clr(trace, 80, 1, CLR_EXCEPTION("A", "", 0), STACK(IN_MAIN));
    nettrace_sample(trace, true, STACK(IN_LOAD, IN_MAIN));

    struct document *document = document_of_nettrace(trace);
    struct flaws flaws = overview_flaws(document, source_for(document, "--source cpu"), NULL);
    ck_assert_str_eq(stacks_for(document, "--source cpu"), "Process(100);1;Shop.Main;?!? 1\n");
    assert_contains(warnings_for(document, "--source cpu"), "no rundown");
    assert_contains(flaws.items[FLAW_UNNAMED_FRAMES].cause, "no rundown");
    ck_assert_str_eq(warnings_for(document, "--source exceptions"), "");
    document_close(document);
}
END_TEST

START_TEST(a_method_is_listed_once_however_often_it_was_compiled)
{
    struct nettrace_builder *trace = nettrace_of_app();

    nettrace_clr(trace, 143, 1, CLR_METHOD(1, 7, 0x9000, 64, "Shop", "Main", "void  ()"), NO_STACK);
    nettrace_rundown(trace, 144, 1, CLR_METHOD(1, 7, 0x9000, 64, "Shop", "Main", "void  ()"));

    struct document *document = document_of_nettrace(trace);
    ck_assert_uint_eq(document->trace.methods.count, 4);
    ck_assert_str_eq(document->trace.methods.items[0].module, "App");
    assert_contains(warnings_for(document, ""), "has no stacks");
    document_close(document);
}
END_TEST

START_TEST(a_cut_recording_is_not_also_blamed_for_its_rundown)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .killed = true });

    nettrace_as(trace, 100, 1);
    nettrace_sample(trace, true, STACK(IN_MAIN));

    struct document *document = document_of_nettrace(trace);
    ck_assert_str_eq(stacks_for(document, "--source cpu"), "Process(100);1;?!? 1\n");
    assert_lacks(warnings_for(document, "--source cpu"), "no rundown");
    document_close(document);
}
END_TEST

Suite *event_sources_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("event_sources", &tests);

    tcase_add_test(tests, an_allocation_weighs_its_bytes_under_its_type);
    tcase_add_test(tests,
                   a_lock_wait_has_the_runtimes_duration_or_else_lasts_until_its_stop_or_the_end);
    tcase_add_test(tests, chosen_events_are_filtered_named_and_weighed_by_their_fields);
    tcase_add_test(tests, a_choice_that_finds_nothing_says_why);
    tcase_add_test(tests, a_disk_read_has_the_stack_that_asked_for_it);
    tcase_add_test(tests, a_missing_rundown_is_explained_where_names_are_missing);
    tcase_add_test(tests, a_method_is_listed_once_however_often_it_was_compiled);
    tcase_add_test(tests, a_cut_recording_is_not_also_blamed_for_its_rundown);
    return suite;
}
