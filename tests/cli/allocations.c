/* The source "alloc", and when a recording opens on it. */
#include "tests/support/source_text.h"

enum { SMALL, LARGE };

static void tick(struct nettrace_builder *trace, uint32_t kind, const char *type, uint32_t amount)
{
    nettrace_clr(
        trace, 10, 3,
        PAYLOAD(U32(amount), U32(kind), U16(0), U64(amount), U64(1), WSTR(type), U32(0), U64(0)),
        STACK(IN_LOAD, IN_MAIN));
}

static void sampled(struct nettrace_builder *trace, const char *type, uint64_t size)
{
    nettrace_clr(trace, 303, 0,
                 PAYLOAD(U32(SMALL), U16(0), U64(1), WSTR(type), U64(0), U64(size), U64(0)),
                 STACK(IN_LOAD, IN_MAIN));
}

static const char *file_of(struct nettrace_builder *trace)
{
    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file("a.nettrace", buffer_bytes(&file));

    buffer_free(&file);
    return path;
}

START_TEST(a_sampled_object_weighs_its_size_over_its_chance_and_ticks_add_nothing)
{
    struct nettrace_builder *trace = nettrace_of_app();

    tick(trace, SMALL, "Counted", 100000);
    sampled(trace, "Byte", 1);
    sampled(trace, "Mean", 102400);
    sampled(trace, "Huge", 50000000);

    struct document *document = document_of_nettrace(trace);
    ck_assert_str_eq(stacks_for(document, "--source alloc"),
                     "shop;1;Shop.Main;Shop.Load;Type Byte 102400\n"
                     "shop;1;Shop.Main;Shop.Load;Type Huge 50000000\n"
                     "shop;1;Shop.Main;Shop.Load;Type Mean 161994\n");
    document_close(document);
}
END_TEST

START_TEST(a_recording_of_allocations_opens_on_their_types)
{
    struct nettrace_builder *trace = nettrace_of_app();

    tick(trace, LARGE, "System.Byte[]", 4000000);
    tick(trace, SMALL, "Session", 100000);
    nettrace_clr(trace, 80, 1, PAYLOAD(WSTR("Oops"), WSTR("no"), U64(0), U32(0), U16(0), U16(0)),
                 STACK(IN_MAIN));

    const char *path = file_of(trace);
    struct run run = STACKDIVE("top", path, "--format", "json");
    ck_assert_str_eq(json_text(json_of(run), "unit"), "bytes");
    ck_assert_str_eq(json_text(json_of(run), "rows/0/name"), "Type System.Byte[]");
    assert_lacks(run.out, "LargeObject");
    assert_lacks(run.err, "--source");
    assert_contains(STACKDIVE("top", path, "--verbatim").out, "LargeObject");
}
END_TEST

START_TEST(a_profile_that_is_mostly_allocations_says_so)
{
    struct nettrace_builder *trace = nettrace_of_app();

    for (int ms = 1; ms <= 3; ms++) {
        nettrace_at(trace, ms);
        nettrace_sample(trace, true, STACK(IN_MAIN));
        tick(trace, SMALL, "Session", 100000);
        tick(trace, SMALL, "Session", 100000);
    }
    const char *path = file_of(trace);
    assert_contains(STACKDIVE("top", path).err,
                    "the file also holds 6 allocation events; --source alloc shows them");
    assert_lacks(STACKDIVE("tags", path).err, "also holds");
    assert_lacks(STACKDIVE("diff", path, path).err, "also holds");
    assert_lacks(STACKDIVE("top", path, "--fail-if", "self > 99").err, "also holds");
}
END_TEST

START_TEST(samples_that_weigh_nothing_are_not_the_default)
{
    struct nettrace_builder *trace = nettrace_of_app();

    nettrace_sample(trace, false, NO_STACK);
    tick(trace, SMALL, "Session", 100000);
    ck_assert_str_eq(json_text(STACKDIVE_JSON("info", file_of(trace)), "source"), "alloc");
}
END_TEST

Suite *allocations_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("allocations", &tests);

    tcase_add_test(tests, a_sampled_object_weighs_its_size_over_its_chance_and_ticks_add_nothing);
    tcase_add_test(tests, a_recording_of_allocations_opens_on_their_types);
    tcase_add_test(tests, samples_that_weigh_nothing_are_not_the_default);
    tcase_add_test(tests, a_profile_that_is_mostly_allocations_says_so);
    return suite;
}
