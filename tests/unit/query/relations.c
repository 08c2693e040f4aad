/* Callers and callees that unfold. */
#include "query/relations.h"
#include "query/top.h"
#include "tests/support/stack_query.h"

static struct relations unfolded(const struct tree *tree, const double *before, const char *word)
{
    struct relations relations;
    struct error error = { 0 };

    ck_assert_msg(relations_of(tree, before, word, &relations, &error), "%s", error.message);
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
        for (size_t i = 0; i < relations.rows[direction].count; i++)
            relations_unfold(&relations, direction, i);
    return relations;
}

static const char *spelled(const struct relations *relations, enum direction direction)
{
    struct buffer text = { 0 };

    for (size_t i = 0; i < relations->rows[direction].count; i++) {
        const struct relation_row *row = &relations->rows[direction].items[i];
        buffer_format(&text, "%*s%s %g\n", (int)row->depth, "", row->name, row->total);
    }
    return test_keep(&text);
}

START_TEST(only_the_stacks_through_the_frame_count_at_every_depth)
{
    struct result *result = result_of_text("main;a;f;g;x 4\nmain;b;a;f;g;y 2\nmain;b;f 1\n"
                                           "main;a;g;x 100\na;f 1\n",
                                           "", NULL);
    struct relations relations = unfolded(&result->tree, NULL, "f");

    ck_assert_str_eq(spelled(&relations, TO_CALLERS),
                     "a 7\n main 4\n b 2\n  main 2\n ROOT 1\nb 1\n main 1\n");
    ck_assert_str_eq(spelled(&relations, TO_CALLEES), "g 6\n x 4\n y 2\n");
    relations_fold(&relations, TO_CALLERS, 0);
    ck_assert_str_eq(spelled(&relations, TO_CALLERS), "a 7\nb 1\n main 1\n");
    relations_free(&relations);
    result_free(result);
}
END_TEST

static void assert_rows_add_up(const struct relations *relations, enum direction direction)
{
    const struct relation_row *rows = relations->rows[direction].items;
    size_t count = relations->rows[direction].count;

    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t j = i + 1; j < count && rows[j].depth > rows[i].depth; j++)
            sum += rows[j].depth == rows[i].depth + 1 ? rows[j].total : 0;
        if (direction == TO_CALLERS && rows[i].has_more)
            ck_assert_double_eq_tol(sum, rows[i].total, 1e-6);
        ck_assert_double_le(sum, rows[i].total + 1e-6);
        ck_assert_double_eq_tol(rows[i].before, 2 * rows[i].total, 1e-6);
    }
}

static void assert_first_rows(const struct relations *relations, enum direction direction,
                              const struct relative *printed, size_t count)
{
    for (size_t i = 0; i < relations->rows[direction].count; i++) {
        const struct relation_row *row = &relations->rows[direction].items[i];
        if (row->depth > 0)
            continue;
        ck_assert_uint_gt(count--, 0);
        ck_assert_double_eq_tol(row->total, printed++->total, 1e-6);
    }
    ck_assert_uint_eq(count, 0);
}

START_TEST(rows_agree_with_the_report_and_add_up_under_recursion)
{
    uint64_t seed = 1;

    for (int round = 0; round < 20; round++) {
        struct result *result = result_of_text(random_folded(&seed), "--recursion keep", NULL);
        const struct tree *tree = &result->tree;
        struct top top = top_of(tree);
        double *doubled = allocate(tree->count, sizeof *doubled);

        for (uint32_t node = 0; node < tree->count; node++)
            doubled[node] = 2 * tree->total[node];
        for (size_t i = 0; i < top.rows.count; i++) {
            struct relations relations = unfolded(tree, doubled, top.rows.items[i].name);
            struct callers report;
            struct error error;

            ck_assert(
                callers_of(tree, (struct texts){ &top.rows.items[i].name, 1 }, &report, &error));
            assert_first_rows(&relations, TO_CALLERS, report.above.items, report.above.count);
            assert_first_rows(&relations, TO_CALLEES, report.below.items, report.below.count);
            assert_rows_add_up(&relations, TO_CALLERS);
            assert_rows_add_up(&relations, TO_CALLEES);
            callers_free(&report);
            relations_free(&relations);
        }
        free(doubled);
        top_free(&top);
        result_free(result);
    }
}
END_TEST

Suite *relations_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("relations", &tests);

    tcase_add_test(tests, only_the_stacks_through_the_frame_count_at_every_depth);
    tcase_add_test(tests, rows_agree_with_the_report_and_add_up_under_recursion);
    return suite;
}
