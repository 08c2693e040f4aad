#include "query/callers.h"
#include "query/diff/baseline.h"
#include "query/hot_path.h"
#include "query/top.h"
#include "tests/support/stack_query.h"

enum { ROUNDS = 40 };

static double sum_of_lines(const char *folded)
{
    double sum = 0;

    for (const char *end; (end = strchr(folded, '\n')); folded = end + 1) {
        const char *weight = end;
        while (weight[-1] != ' ')
            weight--;
        sum += strtod(weight, NULL);
    }
    return sum;
}

static void assert_sound(const struct tree *tree)
{
    for (uint32_t node = 0; node < tree->count; node++) {
        double sum = tree->self[node], last = tree->total[node];

        for (uint32_t child = node + 1; child < tree->end[node]; child = tree->end[child]) {
            ck_assert(tree->parent[child] == node && tree->total[child] <= last);
            sum += last = tree->total[child];
        }
        ck_assert_double_eq(sum, tree->total[node]);
    }
}

static const char *const reshapings[] = {
    "",
    "--recursion keep",
    "--invert",
    "--merge-threads --invert --recursion keep",
    "--group '{%}!->$1'",
    "--group 'm1!=>one;Thread->T' --fold f2",
    "--fold-percent 30",
    "--fold-percent 70 --invert",
    "--fold-frame f1 --mine m0",
};

START_TEST(reshaping_keeps_the_sum)
{
    uint64_t seed = 1;

    for (int round = 0; round < ROUNDS; round++) {
        const char *stacks = random_folded(&seed);
        struct result *result = result_of_text(stacks, reshapings[_i], NULL);
        struct top top = top_of(&result->tree);
        double selves = 0;

        assert_sound(&result->tree);
        for (size_t i = 0; i < top.rows.count; i++) {
            selves += top.rows.items[i].self;
            ck_assert_double_le(top.rows.items[i].total, result->tree.total[0]);
        }
        ck_assert_double_eq(result->tree.total[0], sum_of_lines(stacks));
        ck_assert_double_eq(selves, result->tree.total[0]);
        top_free(&top);
        result_free(result);
    }
}
END_TEST

static struct callers callers_named(const struct tree *tree, const char *word)
{
    struct callers callers;
    struct error error = { 0 };

    ck_assert_msg(callers_of(tree, (struct texts){ &word, 1 }, &callers, &error), "%s",
                  error.message);
    return callers;
}

static double root_total(const struct tree *tree, const char *name)
{
    for (uint32_t root = 1; root < tree->count; root = tree->end[root])
        if (strcmp(tree_name(tree, root), name) == 0)
            return tree->total[root];
    return 0;
}

START_TEST(top_callers_inversion_and_filters_agree)
{
    const char *recursion = _i ? "--recursion keep" : "";
    uint64_t seed = 2;

    for (int round = 0; round < ROUNDS / 2; round++) {
        const char *stacks = random_folded(&seed);
        struct result *upright = result_of_text(stacks, recursion, NULL);
        struct result *inverted =
            result_of_text(stacks, test_format("--invert %s", recursion), NULL);
        struct top top = top_of(&upright->tree);

        for (size_t i = 0; i < top.rows.count; i++) {
            const struct top_row *row = &top.rows.items[i];
            struct callers callers = callers_named(&upright->tree, row->name);
            double above = 0;

            for (size_t j = 0; j < callers.above.count; j++)
                above += callers.above.items[j].total;
            ck_assert_double_eq_tol(above, row->total, 1e-9);
            ck_assert(callers.total == row->total && callers.self == row->self);
            ck_assert_double_eq(root_total(&inverted->tree, row->name), row->self);
            ck_assert_double_eq(
                sum_of_lines(folded_of_query(stacks, test_format("--exclude '%s'", row->name))),
                upright->tree.total[0] - row->total);
            callers_free(&callers);
        }
        top_free(&top);
        result_free(upright);
        result_free(inverted);
    }
}
END_TEST

START_TEST(each_occurrence_gets_its_share)
{
    struct result *result = result_of_text("main;f;g;f;h 8\nmain;f 1\n", "", NULL);
    struct callers callers = callers_named(&result->tree, "f");

    ck_assert_str_eq(callers.above.items[0].name, "main");
    ck_assert_double_eq(callers.above.items[0].total, 5);
    ck_assert_double_eq(callers.above.items[1].total, 4);
    ck_assert_str_eq(callers.below.items[1].name, "h");
    ck_assert_double_eq(callers.below.items[1].total, 4);
    callers_free(&callers);
    result_free(result);
}
END_TEST

START_TEST(an_exact_name_wins_and_several_matches_are_one_frame)
{
    struct result *result = result_of_text("main;read;read_all;copy 2\nmain;Read 1\n", "", NULL);
    struct callers exact = callers_named(&result->tree, "read");
    struct callers several = callers_named(&result->tree, "ead");
    struct callers none = callers_named(&result->tree, "x*");

    ck_assert(exact.chosen.count == 1 && exact.total == 2);
    ck_assert(several.chosen.count == 3 && several.total == 3);
    ck_assert(several.above.count == 1 && several.above.items[0].total == 3);
    ck_assert(several.below.count == 1 && several.below.items[0].total == 2);
    ck_assert(none.chosen.count == 0 && none.node == NONE);
    callers_free(&exact);
    callers_free(&several);
    callers_free(&none);
    result_free(result);
}
END_TEST

START_TEST(top_sorts_by_each_column)
{
    struct result *result = result_of_text("b;c 3\nb;a 1\n", "", NULL);
    struct top top = top_of(&result->tree);

    ck_assert_str_eq(top.rows.items[0].name, "c");
    top_sort(&top, TOP_BY_TOTAL);
    ck_assert_str_eq(top.rows.items[0].name, "b");
    top_sort(&top, TOP_BY_NAME);
    ck_assert_str_eq(top.rows.items[0].name, "a");
    top_free(&top);
    result_free(result);
}
END_TEST

START_TEST(the_hot_path_stops_where_the_weight_does)
{
    static const char *const cases[][2] = {
        { "a;b;c 4\na;b 5\na;d 6\n", "b" },
        { "a;b;c 5\na;b 5\n", "c" },
        { "Process64 p (1) Args: 90\nProcess64 p (1) Args:;Thread (2);f 1\n", "Thread (2)" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct result *result = result_of_text(cases[i][0], "", NULL);

        ck_assert_str_eq(tree_name(&result->tree, hot_path_end(&result->tree, 0)), cases[i][1]);
        result_free(result);
    }
}
END_TEST

START_TEST(a_diff_keeps_both_sides_whole)
{
    uint64_t seed = 3;

    for (int round = 0; round < ROUNDS; round++) {
        struct result *before = result_of_text(random_folded(&seed), "", NULL);
        struct result *after = result_of_text(random_folded(&seed), "", NULL);
        struct diff diff = diff_of((const struct tree *[]){ &before->tree, &after->tree },
                                   (double[]){ 2, 1 }, (struct sides){ 1, 1 });
        double before_sum = 0, after_sum = 0;

        for (uint32_t node = 0; node < diff.tree.count; node++) {
            before_sum += diff.self[0][node];
            after_sum += diff.tree.self[node];
        }
        ck_assert(before_sum == 2 * before->tree.total[0] && before_sum == diff.total[0][0]);
        ck_assert(after_sum == after->tree.total[0] && after_sum == diff.tree.total[0]);
        diff_free(&diff);
        result_free(before);
        result_free(after);
    }
}
END_TEST

START_TEST(a_baseline_joins_threads_and_keeps_what_has_gone)
{
    struct result *before = result_of_text("Thread (1);f 8\nThread (1);gone 2\n", "", NULL);
    struct result *after =
        result_of_text("Thread (5);f 3\nThread (6);f 1\nThread (6);new 1\n", "", NULL);
    struct baseline baseline = baseline_join(after, before, false);
    const struct {
        const char *name;
        double before, after, extent;
    } nodes[] = { { "ROOT", 10, 5, 11 },
                  { "Thread", 10, 5, 11 },
                  { "f", 8, 4, 8 },
                  { "gone", 2, 0, 2 },
                  { "new", 0, 1, 1 } };

    ck_assert_uint_eq(after->tree.count, COUNT_OF(nodes));
    for (uint32_t node = 0; node < after->tree.count; node++) {
        ck_assert_str_eq(tree_name(&after->tree, node), nodes[node].name);
        ck_assert_double_eq(baseline.total[node], nodes[node].before);
        ck_assert_double_eq(after->tree.total[node], nodes[node].after);
        ck_assert_double_eq(baseline.extent[node], nodes[node].extent);
    }
    ck_assert_double_eq(baseline.name_self[after->tree.frame[3]], 2);
    ck_assert_str_eq(baseline.patterns[after->tree.frame[1]], "Thread (*)");
    ck_assert_ptr_null(baseline.patterns[after->tree.frame[2]]);
    baseline_free(&baseline);
    result_free(before);
    result_free(after);
}
END_TEST

START_TEST(the_largest_change_is_found_where_changes_cancel_out)
{
    struct result *before = result_of_text("m;a;x 50\nm;b;y 10\n", "", NULL);
    struct result *after = result_of_text("m;a;z 49\nm;b;y 30\n", "", NULL);
    struct baseline baseline = baseline_join(after, before, false);

    ck_assert_str_eq(tree_name(&after->tree, baseline_largest_change(&baseline, &after->tree, 0)),
                     "x");
    baseline_free(&baseline);
    result_free(before);
    result_free(after);
}
END_TEST

Suite *arithmetic_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("arithmetic", &tests);

    tcase_add_loop_test(tests, reshaping_keeps_the_sum, 0, COUNT_OF(reshapings));
    tcase_add_loop_test(tests, top_callers_inversion_and_filters_agree, 0, 2);
    tcase_add_test(tests, each_occurrence_gets_its_share);
    tcase_add_test(tests, an_exact_name_wins_and_several_matches_are_one_frame);
    tcase_add_test(tests, top_sorts_by_each_column);
    tcase_add_test(tests, the_hot_path_stops_where_the_weight_does);
    tcase_add_test(tests, a_diff_keeps_both_sides_whole);
    tcase_add_test(tests, a_baseline_joins_threads_and_keeps_what_has_gone);
    tcase_add_test(tests, the_largest_change_is_found_where_changes_cancel_out);
    return suite;
}
