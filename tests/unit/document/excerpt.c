/* A document of a small part of a large file. */
#include "tests/support/long_trace.h"
#include "tests/support/stack_query.h"

enum { BYTES = 72 * 1024 };

/* The percentages of self weight. */
struct profile {
    double warm, price, read, total;
    const char *folded;
};

static struct profile profile_of(struct document *document)
{
    struct query query = query_of_line("");
    struct error error = { 0 };
    struct result *result =
        query_run(document, &query, &(struct result_extras){ .top = true }, NULL, &error);
    ck_assert_msg(result, "%s", error.message);
    struct profile profile = { .total = result->tree.total[0],
                               .folded = folded_of_tree(&result->tree) };

    for (size_t i = 0; i < result->top.rows.count; i++) {
        const struct top_row *row = &result->top.rows.items[i];
        double percent = 100 * row->self / profile.total;
        profile.warm += strstr(row->name, "Shop.Warm") ? percent : 0;
        profile.price += strstr(row->name, "Shop.Price") ? percent : 0;
        profile.read += strstr(row->name, "Shop.Read") ? percent : 0;
    }
    result_free(result);
    return profile;
}

START_TEST(an_excerpt_weighs_all_of_the_time_alike_and_has_the_names_that_come_last)
{
    const char *path = long_trace("long.etl", _i ? XCA_XPRESS : XCA_NONE, false);
    struct document *document = document_open_excerpt(path, NULL, BYTES, NULL);
    ck_assert(document && document_is_excerpt(document) && !document->excerpt.is_of_end);
    struct profile profile = profile_of(document);

    ck_assert_double_eq_tol(profile.warm, 20, 4);
    ck_assert_double_eq_tol(profile.price, 60, 6);
    ck_assert_double_eq_tol(profile.read, 20, 6);
    ck_assert_double_lt(document->excerpt.share, 1.0 / 25);
    ck_assert_double_eq_tol(profile.total / LONG_TRACE_SAMPLES, document->excerpt.share, 0.005);
    ck_assert_double_ge(document->trace.duration_ms, LONG_TRACE_SAMPLES);
    assert_contains(profile.folded, "shop (40)");
    assert_lacks(profile.folded, "?!?");
    assert_lacks(profile.folded, "NO_STACK");
    document_close(document);
}
END_TEST

START_TEST(a_key_that_is_used_again_gets_no_wrong_stack)
{
    struct document *document =
        document_open_excerpt(long_trace("keys.etl", XCA_NONE, true), NULL, BYTES, NULL);
    ck_assert(document && document->excerpt.is_of_end);
    struct profile profile = profile_of(document);
    const struct source *cpu = trace_find_source(&document->trace, "cpu");

    ck_assert_double_gt(cpu->samples.items[0].time_ms, 0.8 * LONG_TRACE_SAMPLES);
    ck_assert_double_eq_tol(profile.price, 75, 1);
    ck_assert_double_eq_tol(profile.read, 25, 1);
    assert_contains(profile.folded, "Shop.Main();shop!Shop.Load();shop!Shop.Read()");
    document_close(document);
}
END_TEST

START_TEST(what_is_small_packed_or_of_another_source_has_no_excerpt)
{
    const char *path = long_trace("long.etl", XCA_NONE, false);
    struct progress cancelled = { .cancelled = true };
    ck_assert_int_eq(run_shell("gzip -1 -k long.etl").status, 0);

    ck_assert_ptr_null(document_open_excerpt(path, NULL, 4 * BYTES, NULL));
    ck_assert_ptr_null(document_open_excerpt(scratch_path("long.etl.gz"), NULL, 1024, NULL));
    ck_assert_ptr_null(document_open_excerpt(scratch_text("a.folded", "a;b 1\n"), NULL, 0, NULL));
    ck_assert_ptr_null(document_open_excerpt(scratch_path("missing.etl"), NULL, BYTES, NULL));
    ck_assert_ptr_null(document_open_excerpt(path, NULL, BYTES, &cancelled));
    ck_assert_ptr_null(
        document_open_excerpt(path, &(struct source_choice){ .name = "thread-time" }, BYTES, NULL));
}
END_TEST

START_TEST(a_file_that_is_cut_and_damaged_still_gives_its_samples)
{
    struct bytes file = read_whole_file(long_trace("long.etl", _i ? XCA_XPRESS : XCA_NONE, false));
    uint8_t *bytes = (uint8_t *)arena_copy(test_arena(), file);
    uint64_t seed = 1;

    for (int round = 0; round < 8; round++) {
        for (int i = 0; i < 100; i++)
            bytes[1024 + random_below(&seed, (uint32_t)file.size - 1024)] ^= 0xFF;
        file = bytes_of(bytes, file.size - random_below(&seed, 5000));
        struct document *document =
            document_open_excerpt(scratch_file("bad.etl", file), NULL, BYTES / 2, NULL);
        ck_assert_ptr_nonnull(document);
        ck_assert_double_gt(profile_of(document).total, 100);
        document_close(document);
    }
}
END_TEST

Suite *excerpt_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("excerpt", &tests);
    tcase_add_loop_test(
        tests, an_excerpt_weighs_all_of_the_time_alike_and_has_the_names_that_come_last, 0, 2);
    tcase_add_test(tests, a_key_that_is_used_again_gets_no_wrong_stack);
    tcase_add_test(tests, what_is_small_packed_or_of_another_source_has_no_excerpt);
    tcase_add_loop_test(tests, a_file_that_is_cut_and_damaged_still_gives_its_samples, 0, 2);
    return suite;
}
