/* The views of collections and of counters: their charts, and where Enter leads. */
#include "tests/support/nettrace_builder.h"
#include "tests/support/screen.h"

/* Job.Load allocates Rows before the first collection, and Job.Tidy asks for the second. */
static void write_collections(void)
{
    enum { LOAD = 0x1000, TIDY = 0x2000 };
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });

    nettrace_as(trace, 100, 101);
    nettrace_clr(trace, 152, 1, CLR_MODULE(1, "/app/Mill.dll"), NO_STACK);
    nettrace_clr(trace, 143, 1, CLR_METHOD(1, 1, LOAD, 64, "Job", "Load", "void  ()"), NO_STACK);
    nettrace_clr(trace, 143, 1, CLR_METHOD(2, 1, TIDY, 64, "Job", "Tidy", "void  ()"), NO_STACK);
    for (uint32_t i = 0; i < 2; i++) {
        nettrace_at(trace, 10 + 500 * i);
        nettrace_clr(trace, 10, 3, CLR_ALLOCATION(100000, 0, i ? "Other" : "Row"), STACK(LOAD + 8));
        nettrace_at(trace, 20 + 500 * i);
        nettrace_clr(trace, 9, 1, PAYLOAD(U32(1), U32(0), U16(0)), NO_STACK);
        nettrace_clr(trace, 35, 0, PAYLOAD(U32(i), U16(0)), STACK((i ? TIDY : LOAD) + 8));
        nettrace_clr(trace, 1, 1, CLR_GC_START(i + 1, 2, i), NO_STACK);
        nettrace_clr(trace, 4, 1, PAYLOAD(U64(40000000), ZEROS(86)), NO_STACK);
        nettrace_at(trace, 21 + 500 * i);
        nettrace_clr(trace, 3, 1, PAYLOAD(U16(0)), NO_STACK);
    }
    struct buffer file = nettrace_finish(trace);
    scratch_file("mill.nettrace", buffer_bytes(&file));
    buffer_free(&file);
}

START_TEST(the_heap_is_drawn_above_its_collections)
{
    write_collections();
    screen_open(_i ? "mill.nettrace --view gcs --ascii" : "mill.nettrace --view gcs");
    screen_wait("Heap after collections");
    screen_wait(_i ? "40 |  ########" : "40 │  ████████");
    screen_wait_cursor("AllocSmall");
    screen_quit();
}
END_TEST

START_TEST(a_collection_leads_to_its_allocations_or_to_who_asked_for_it)
{
    write_collections();
    screen_open("mill.nettrace --view gcs");
    screen_wait_cursor("AllocSmall");
    screen_keys(_i ? "j Enter" : "Enter");
    screen_wait("[1 Tree]");
    screen_wait_gone(_i ? "Job.Load" : "Other");
    assert_lacks(screen_wait(_i ? "Reason Induced" : "Type Row"), _i ? "Job.Load" : "Other");
    screen_quit();
}
END_TEST

START_TEST(a_counter_is_drawn_and_leads_to_the_time_of_its_peak)
{
    static const double means[] = { 10, 80, 10 };
    const struct nettrace_kind kind = { "Mill", 1, "EventCounters",
                                        .fields = "Name:string Mean:f64 Count:i32" };
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });

    nettrace_as(trace, 100, 101);
    for (size_t i = 0; i < COUNT_OF(means); i++) {
        nettrace_at(trace, 1000 * (double)(i + 1));
        nettrace_event(trace, kind, PAYLOAD(WSTR("queue"), F64(means[i]), U32(1)), NO_STACK);
        nettrace_sample(trace, true, STACK(0x1000));
    }
    struct buffer file = nettrace_finish(trace);
    scratch_file("mill.nettrace", buffer_bytes(&file));
    buffer_free(&file);

    screen_open("mill.nettrace --view counters");
    screen_wait("▁█▁   queue");
    screen_wait("80 │");
    screen_keys("Enter");
    screen_wait("1,000.0 ms  process 100  start 1000");
    screen_quit();
}
END_TEST

Suite *gcs_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("gcs", &tests);

    tcase_add_loop_test(tests, the_heap_is_drawn_above_its_collections, 0, 2);
    tcase_add_loop_test(tests, a_collection_leads_to_its_allocations_or_to_who_asked_for_it, 0, 2);
    tcase_add_test(tests, a_counter_is_drawn_and_leads_to_the_time_of_its_peak);
    return suite;
}
