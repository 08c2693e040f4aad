/* An excerpt of a real recording agrees with the whole on where the time goes. */
#include "io/input.h"
#include "tests/support/stack_query.h"

static const char *unpacked(const char *archive)
{
    struct error error = { 0 };
    struct warnings warnings = { 0 };
    struct input *input = input_open(corpus_path(archive), NULL, &error);
    ck_assert_msg(input, "%s", error.message);
    struct file *file = input_file(input, 0, &warnings, NULL, &error);
    ck_assert_msg(file, "%s", error.message);
    uint8_t *bytes = allocate(file_size(file), 1);
    const char *path =
        scratch_file("trace.etl", bytes_of(bytes, file_read_at(file, 0, bytes, file_size(file))));

    free(bytes);
    file_close(file);
    input_close(input);
    return path;
}

static double percent_in(struct document *document, const char *name)
{
    struct error error = { 0 };
    struct result *result = query_run(document, &(struct query){ 0 },
                                      &(struct result_extras){ .top = true }, NULL, &error);
    double percent = 0;

    ck_assert_msg(result, "%s", error.message);
    for (size_t i = 0; i < result->top.rows.count; i++)
        if (strcmp(result->top.rows.items[i].name, name) == 0)
            percent = 100 * result->top.rows.items[i].self / result->tree.total[0];
    result_free(result);
    return percent;
}

/* The whole file has 36.1% and 27.9% in these. */
START_TEST(an_excerpt_has_the_names_and_about_the_shares_of_the_whole)
{
    struct document *document =
        document_open_excerpt(unpacked("etl/slow-ppt-trace.zip"), NULL, 256 * 1024, NULL);

    ck_assert(document && !document->excerpt.is_of_end);
    ck_assert_double_eq_tol(percent_in(document, "windowscodecs!?"), 36.1, 5);
    ck_assert_double_eq_tol(percent_in(document, "gdiplus!?"), 27.9, 5);
    document_close(document);
}
END_TEST

START_TEST(perfviews_cached_stacks_are_noticed)
{
    struct document *document =
        document_open_excerpt(unpacked("etl/net.4.5.2.x64.etl.zip"), NULL, 256 * 1024, NULL);

    ck_assert(document && document->excerpt.is_of_end);
    document_close(document);
}
END_TEST

Suite *excerpts_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("excerpts", &tests);
    tcase_add_test(tests, an_excerpt_has_the_names_and_about_the_shares_of_the_whole);
    tcase_add_test(tests, perfviews_cached_stacks_are_noticed);
    return suite;
}
