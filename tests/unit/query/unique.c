/* Holds each mode to its definition, worked out the slow way, on random trees of both kinds. */
#include "query/unique/unique.h"
#include "query/calls/call_query.h"
#include "tests/support/call_builder.h"
#include "tests/support/support.h"

enum { ROUNDS = 150, MOST_CALLS = 45 };

/*
 * `all` has every node and `kept` what the mode left; `origin` leads from a row of `kept` to its
 * node of `all`. In the sampled kind a node's weight is its own number, which identifies it.
 */
struct trial {
    struct trace trace;
    struct result all, kept;
    uint32_t origin[MOST_CALLS * 2], row_of[MOST_CALLS * 2];
    uint32_t holder[MOST_CALLS * 2]; /* by node, as unique_apply() gives it */
    bool is_sampled;
};

static struct trace random_trace(uint64_t seed)
{
    struct buffer text = { 0 };
    uint32_t methods = 2 + random_below(&seed, 6), depth = 1;
    buffer_add_text(&text, "@1{");
    for (uint32_t left = 1 + random_below(&seed, MOST_CALLS); left > 0; left--) {
        buffer_format(&text, "%c{", 'a' + random_below(&seed, methods));
        for (depth++; depth > 1 && random_below(&seed, 2); depth--)
            buffer_add_char(&text, '}');
        if (depth == 1 && left > 1 && random_below(&seed, 3) == 0)
            buffer_format(&text, "}@%u{", left);
    }
    buffer_repeat(&text, "}", depth);
    struct trace trace = trace_of_calls(buffer_text(&text));
    buffer_free(&text);
    return trace;
}

static void run(const struct trace *trace, struct query query, struct result *result)
{
    struct error error;
    ck_assert(call_query_run(trace, &query, NULL, result, NULL, &error));
}

/* Merged siblings make a sampled tree. Each node weighs its own number. */
static void make_sampled(const struct trace *trace, struct query query, struct result *result)
{
    query.shape.unique = UNIQUE_SIBLING;
    run(trace, query, result);
    struct tree *tree = &result->tree;
    free(tree->call);
    free(tree->merged);
    tree->call = tree->merged = NULL;
    tree->self = reallocate(tree->self, tree->count, sizeof *tree->self);
    for (uint32_t node = 0; node < tree->count; node++)
        tree->self[node] = node;
    tree_sum_totals(tree);
}

static void start_trial(struct trial *trial, uint64_t seed, struct query query, bool is_sampled)
{
    *trial = (struct trial){ .trace = random_trace(seed), .is_sampled = is_sampled };
    struct query plain = query;
    plain.shape.unique = UNIQUE_OFF;
    struct error error;
    (is_sampled ? make_sampled : run)(&trial->trace, plain, &trial->all);
    (is_sampled ? make_sampled : run)(&trial->trace, query, &trial->kept);
    struct node_list nodes = { trial->holder, trial->all.tree.count };
    for (uint32_t node = 0; node < nodes.count; node++)
        nodes.items[node] = node;
    if (is_sampled)
        ck_assert(unique_apply(&trial->kept.tree, query.shape.unique, nodes, NULL, &error));

    const struct tree *all = &trial->all.tree, *kept = &trial->kept.tree;
    memset(trial->row_of, 0xFF, sizeof trial->row_of);
    for (uint32_t row = 0; row < kept->count; row++) {
        uint32_t node = 0;
        while (is_sampled ? node != kept->self[row] : all->call[node] != kept->call[row])
            node++;
        trial->origin[row] = node;
        trial->row_of[node] = row;
    }
}

static void end_trial(struct trial *trial)
{
    struct result *results[] = { &trial->all, &trial->kept };
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        tree_free(&results[i]->tree);
        warnings_free(&results[i]->warnings);
    }
    trace_free(&trial->trace);
}

static bool is_method(const struct tree *tree, uint32_t node)
{
    return frames_kind(&tree->frames, tree->frame[node]) == FRAME_CODE;
}

static bool is_kept(const struct trial *trial, uint32_t node)
{
    return trial->row_of[node] != NONE;
}

/* In a sampled tree siblings differ in name and have no order, so a set of paths tells all. */
static bool has_same_path(const struct tree *tree, uint32_t a, uint32_t top_a, uint32_t b,
                          uint32_t top_b)
{
    for (; a != top_a && b != top_b && tree->frame[a] == tree->frame[b]; a = tree->parent[a])
        b = tree->parent[b];
    return a == top_a && b == top_b;
}

static bool has_same_subtree(const struct trial *trial, uint32_t a, uint32_t b)
{
    const struct tree *tree = &trial->all.tree;
    uint32_t size = tree->end[a] - a, paired = 0;
    if (tree->frame[a] != tree->frame[b] || size != tree->end[b] - b)
        return false;
    for (uint32_t i = 0; i < size; i++)
        for (uint32_t j = 0; j < size; j++)
            paired +=
                (trial->is_sampled || (i == j && tree->end[a + i] - a == tree->end[b + j] - b)) &&
                has_same_path(tree, a + i, a, b + j, b);
    return paired == size;
}

static bool should_be_kept(const struct trial *trial, enum uniqueness mode, uint32_t node)
{
    const struct tree *all = &trial->all.tree;
    for (uint32_t earlier = 1; earlier < node; earlier++)
        if (all->frame[earlier] == all->frame[node] &&
            (mode == UNIQUE_ADOPT ||
             (mode == UNIQUE_FIRST ? is_kept(trial, earlier)
                                   : has_same_subtree(trial, earlier, node))))
            return false;
    uint32_t parent = all->parent[node];
    return mode == UNIQUE_ADOPT || !is_method(all, parent) || is_kept(trial, parent);
}

static void check_rows(const struct trial *trial)
{
    const struct tree *all = &trial->all.tree, *kept = &trial->kept.tree;
    for (uint32_t row = 1; row < kept->count; row++) {
        uint32_t node = trial->origin[row], parent = all->parent[node];
        bool has_lost = false;
        for (uint32_t child = node + 1; child < all->end[node]; child = all->end[child])
            has_lost |= !is_kept(trial, child);
        bool is_true =
            kept->total[row] == all->total[node] && tree_self(kept, row) == tree_self(all, node);
        bool is_placed = all->frame[trial->origin[kept->parent[row]]] == all->frame[parent] &&
                         kept->parent[row] < row && kept->end[row] <= kept->end[kept->parent[row]];
        bool is_flagged = !(kept->flags[row] & NODE_LOST_CHILDREN) == !has_lost &&
                          !(kept->flags[row] & NODE_ADOPTED) == is_kept(trial, parent);
        if (!is_true || !is_placed || !is_flagged)
            ck_abort_msg("row %u: weight %d, place %d, flags %d", row, is_true, is_placed,
                         is_flagged);
    }
    ck_assert_double_eq(kept->total[0], all->total[0]);
}

static const enum uniqueness removing_modes[] = { UNIQUE_FIRST, UNIQUE_SUBTREE, UNIQUE_ADOPT };

START_TEST(a_mode_removes_just_what_its_definition_says)
{
    enum uniqueness mode = removing_modes[_i / 2];
    uint32_t removed = 0;
    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        struct trial trial;
        start_trial(&trial, seed, (struct query){ .shape.unique = mode }, _i % 2);
        const struct tree *all = &trial.all.tree, *kept = &trial.kept.tree;
        for (uint32_t node = 1; node < all->count; node++)
            if (is_method(all, node) && is_kept(&trial, node) != should_be_kept(&trial, mode, node))
                ck_abort_msg("seed %d, node %u", (int)seed, node);
        check_rows(&trial);
        for (uint32_t node = 0; trial.is_sampled && node < all->count; node++)
            if (trial.holder[node] !=
                (is_kept(&trial, node) ? trial.row_of[node] : trial.holder[all->parent[node]]))
                ck_abort_msg("seed %d, the holder of node %u", (int)seed, node);
        removed += all->count - kept->count;
        end_trial(&trial);
    }
    ck_assert_uint_gt(removed, ROUNDS);
}
END_TEST

START_TEST(sibling_has_one_row_for_each_path_with_its_whole_weight)
{
    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        struct trial trial;
        start_trial(&trial, seed, (struct query){ .shape.unique = UNIQUE_SIBLING }, false);
        const struct tree *all = &trial.all.tree, *kept = &trial.kept.tree;
        uint32_t covered = 1;
        for (uint32_t row = 1; row < kept->count; row++) {
            uint32_t count = 0, first = NONE;
            double total = 0;
            for (uint32_t node = 1; node < all->count; node++) {
                if (has_same_path(all, node, 0, trial.origin[row], 0)) {
                    first = MIN(first, node);
                    total += all->total[node];
                    count++;
                }
            }
            covered += count;
            if (first != trial.origin[row] || count != kept->merged[row] ||
                total != kept->total[row] ||
                !has_same_path(all, all->parent[first], 0, trial.origin[kept->parent[row]], 0))
                ck_abort_msg("seed %d, row %u", (int)seed, row);
        }
        ck_assert_uint_eq(covered, all->count);
        end_trial(&trial);
    }
}
END_TEST

static uint32_t count_named(const struct tree *tree, const char *name)
{
    uint32_t count = 0;
    for (uint32_t node = 1; node < tree->count; node++)
        count += strcmp(tree_name(tree, node), name) == 0;
    return count;
}

START_TEST(first_under_a_filter_shows_every_matching_method_and_repeats_only_parents)
{
    static const char *const patterns[] = { "a", "b" }, *const names[] = { "Demo.App.a",
                                                                           "Demo.App.b" };
    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        struct trial trial;
        start_trial(
            &trial, seed,
            (struct query){ .shape.unique = UNIQUE_FIRST, .filters.include = { patterns, 2 } }, _i);
        const struct tree *all = &trial.all.tree, *kept = &trial.kept.tree;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            ck_assert_int_eq(count_named(kept, names[i]) > 0, count_named(all, names[i]) > 0);
        for (uint32_t row = 1; row < kept->count; row++)
            if (!tree_has_children(kept, row) &&
                (count_named(kept, tree_name(kept, row)) != 1 ||
                 !(trial.is_sampled || kept->flags[row] & NODE_MATCH)))
                ck_abort_msg("seed %d, row %u", (int)seed, row);
        check_rows(&trial);
        end_trial(&trial);
    }
}
END_TEST

Suite *unique_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("unique", &tests);
    tcase_add_loop_test(tests, a_mode_removes_just_what_its_definition_says, 0,
                        2 * COUNT_OF(removing_modes));
    tcase_add_test(tests, sibling_has_one_row_for_each_path_with_its_whole_weight);
    tcase_add_loop_test(
        tests, first_under_a_filter_shows_every_matching_method_and_repeats_only_parents, 0, 2);
    return suite;
}
