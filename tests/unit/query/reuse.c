#include "options/stage_keys.h"
#include "query/naming/naming.h"
#include "tests/support/sample_traces.h"
#include "tests/support/stack_query.h"
#include "tests/support/symbol_files.h"

enum { DOCUMENTS = 6, QUERIES = 120, LARGE_COPIES = 6000 };

/* A query has one choice from each row. The last rows change most often. */
static const char *const choices[][5] = {
    { "", "", "--thread 10", "--process 2", "--thread 99" },
    { "", "--start 20", "--start 20 --end 70.5", "--start 20 --end 70.25", "--start 9000" },
    { "", "--verbatim", "--arguments", "--idle", "--no-waits" },
    { "", "--invert", "--merge-threads", "--recursion keep", "--by-tags" },
    { "", "--group '{%}!->$1'", "--fold-percent 30", "--mine m0", "--focus *f3*" },
    { "", "--include *f1*", "--exclude *f1*", "--through *f2*", "--inc-pats nothing" },
    { "", "--unique=first", "--unique=subtree", "--unique=sibling", "--unique=adopt" },
};

static const char *const sources[] = { "", "--source thread-time", "--source exceptions",
                                       "--source any" };

/* The same queries go to both documents, and only the first is given keys. */
struct twins {
    struct document *reusing, *fresh;
    struct result *shown; /* the last result lives on during the next query, as in the viewer */
    const char *shown_text;
};

static const char *text_of(const struct result *result)
{
    const struct tree *tree = &result->tree;
    struct buffer text = { 0 };
    uint64_t times = 0;

    buffer_format(&text, "%s %a %a %d %d %a %a\n", result->source, result->source_total,
                  result->idle_hidden, result->is_idle, result->is_filtered, result->first_ms,
                  result->last_ms);
    for (uint32_t node = 0; node < tree->count; node++)
        buffer_format(&text, "%s %u %u %a %a %a %u %u\n", tree_name(tree, node), tree->parent[node],
                      tree->end[node], tree->self[node], tree->total[node],
                      tree->cpu ? tree->cpu[node] : -1, tree->flags[node],
                      tree->times ? tree->first_time[node] : NONE);
    if (tree->times)
        times =
            bytes_hash(bytes_of(tree->times, tree->first_time[tree->count] * sizeof *tree->times));
    buffer_format(&text, "%u frames, times %llx\n", frames_count(&tree->frames),
                  (unsigned long long)times);
    for (size_t i = 0; i < result->top.rows.count; i++)
        buffer_format(&text, "%s %a\n", result->top.rows.items[i].name,
                      result->top.rows.items[i].total);
    for (size_t i = 0; i < result->warnings.list.count; i++)
        buffer_format(&text, "%s\n", result->warnings.list.items[i].message);
    return test_keep(&text);
}

static struct result *run_with_keys(struct document *document, const char *line, bool has_times,
                                    struct progress *progress, struct error *error)
{
    struct query query = query_of_line(line);
    struct stage_keys keys = stage_keys_of(test_arena(), &query);

    return query_run(document, &query, &(struct result_extras){ has_times, true, .keys = &keys },
                     progress, error);
}

static void assert_twins_agree(struct twins *twins, const char *line, bool has_times)
{
    struct error error = { 0 }, fresh_error = { 0 };
    struct result *result = run_with_keys(twins->reusing, line, has_times, NULL, &error);
    struct query query = query_of_line(line);
    struct result *fresh =
        query_run(twins->fresh, &query, &(struct result_extras){ has_times, .top = true }, NULL,
                  &fresh_error);
    const char *text = result ? text_of(result) : error.message;

    ck_assert_msg(strcmp(text, fresh ? text_of(fresh) : fresh_error.message) == 0,
                  "reuse changed the result of %s", line);
    ck_assert_msg(!twins->shown || strcmp(text_of(twins->shown), twins->shown_text) == 0,
                  "%s changed the result before it", line);
    result_free(fresh);
    result_free(twins->shown);
    twins->shown = result;
    twins->shown_text = result ? text : NULL;
}

static void twins_free(struct twins *twins)
{
    document_close(twins->reusing);
    document_close(twins->fresh);
    result_free(twins->shown);
}

/* Gives each stack several samples at random times, with weights that do not add up exactly. */
static struct document *timed_document(uint64_t seed, uint32_t copies)
{
    struct document *document = document_of_text(random_folded(&seed));
    struct source *source = document->trace.sources.items[0];
    size_t count = source->samples.count;

    source->has_times = source->is_time_metric = true;
    for (size_t i = 0; i < count * copies; i++) {
        struct sample sample = source->samples.items[random_below(&seed, (uint32_t)count)];
        sample.time_ms = random_below(&seed, 1000) / 10.0;
        sample.weight = (1 + random_below(&seed, 30)) / 10.0;
        ARRAY_PUSH(source->samples, sample);
    }
    return document;
}

static struct document *etl_document(void)
{
    struct error error = { 0 };
    struct document *document =
        document_open(scratch_file("sample.etl", built(sample_etl())), NULL, NULL, &error);

    ck_assert_msg(document, "%s", error.message);
    return document;
}

static void grow(struct document *document)
{
    document->trace.sources.items[0]->samples.items[0].weight += 1;
    document->generation++;
}

static void walk_through_queries(struct twins *twins, uint64_t seed, int count)
{
    uint32_t chosen[COUNT_OF(choices)] = { 0 }, source = 0;

    for (int step = 0; step < count; step++) {
        uint32_t rows = COUNT_OF(choices), event = random_below(&seed, 20);
        uint32_t row = rows - 1 - random_below(&seed, 1 + random_below(&seed, rows));
        struct error error = { 0 };

        chosen[event < 6 ? random_below(&seed, rows) : row] = random_below(&seed, 5);
        if (event == 0 && twins->fresh->events) {
            source = random_below(&seed, COUNT_OF(sources));
        } else if (event == 0) {
            grow(twins->reusing);
            grow(twins->fresh);
        }
        const char *line = sources[source];
        for (size_t i = 0; i < rows; i++)
            line = test_format("%s %s", line, choices[i][chosen[i]]);
        if (event == 1)
            ck_assert(!run_with_keys(twins->reusing, line, true,
                                     &(struct progress){ .cancelled = true }, &error));
        assert_twins_agree(twins, line, event != 2);
    }
    twins_free(twins);
}

START_TEST(any_sequence_of_queries_gives_what_fresh_ones_give)
{
    uint64_t seed = 1 + (uint64_t)_i;

    walk_through_queries(
        &(struct twins){ timed_document(seed, 4), .fresh = timed_document(seed, 4) }, seed,
        QUERIES);
}
END_TEST

START_TEST(so_does_one_that_changes_the_source)
{
    walk_through_queries(&(struct twins){ etl_document(), .fresh = etl_document() }, 7,
                         3 * QUERIES);
}
END_TEST

START_TEST(so_does_one_that_is_large_enough_for_two_cores)
{
    struct twins twins = { timed_document(3, LARGE_COPIES),
                           .fresh = timed_document(3, LARGE_COPIES) };

    ck_assert_uint_gt(twins.fresh->trace.sources.items[0]->samples.count, 100000);
    walk_through_queries(&twins, 8, 10);
}
END_TEST

START_TEST(a_new_mode_takes_over_the_tree_and_a_new_filter_the_weights)
{
    struct document *document = timed_document(1, 1);
    struct error error = { 0 };
    struct result *first = run_with_keys(document, "", true, NULL, &error);
    struct result *mode = run_with_keys(document, "--unique=sibling", true, NULL, &error);

    ck_assert_ptr_eq(mode->tree.total, first->tree.total);
    /* Only a query that weighs the samples anew can notice this. */
    document->trace.sources.items[0]->samples.items[0].weight += 100;
    struct result *filter = run_with_keys(document, "--exclude none", true, NULL, &error);
    struct result *range = run_with_keys(document, "--start 0", true, NULL, &error);
    ck_assert_ptr_ne(filter->tree.total, first->tree.total);
    ck_assert_double_eq(filter->source_total, first->source_total);
    ck_assert_double_eq_tol(range->source_total, first->source_total + 100, 1e-6);
    result_free(first);
    result_free(mode);
    result_free(filter);
    result_free(range);
    document_close(document);
}
END_TEST

START_TEST(symbols_that_are_found_later_reach_the_tree)
{
    struct document *document = document_of_text("main 1\n");
    struct trace *trace = &document->trace;
    struct source *source = trace->sources.items[0];
    struct frame native = { FRAME_NATIVE, "app!?", "app", .id = 0x101010, .image = 1 };
    const char *line = test_format("--symbols '%s'", scratch_path("pdbs"));
    struct query query = query_of_line(line);
    struct buffer outcome = { 0 };
    struct error error = { 0 };

    ARRAY_PUSH(trace->images, (struct image){ "c:\\app.dll", 0x100000, PE_SIZE, APP_LINK_TIME,
                                              "app.pdb", APP_GUID, APP_AGE });
    source->samples.items[0].stack =
        stacks_push(&source->stacks, NONE, frames_add(&trace->frames, &native));
    scratch_text("pdbs/readme", "");
    struct result *before = run_with_keys(document, line, true, NULL, &error);
    scratch_file("pdbs/app.pdb", app_pdb(APP_AGE, "work"));
    ck_assert(naming_look_up_module(document, &query, "app", &outcome, NULL, &error));
    struct result *after = run_with_keys(document, line, true, NULL, &error);

    ck_assert_str_eq(folded_of_tree(&before->tree), "app!? 1\n");
    ck_assert_str_eq(folded_of_tree(&after->tree), "app!work 1\n");
    buffer_free(&outcome);
    result_free(before);
    result_free(after);
    document_close(document);
}
END_TEST

Suite *reuse_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("reuse", &tests);

    tcase_add_loop_test(tests, any_sequence_of_queries_gives_what_fresh_ones_give, 0, DOCUMENTS);
    tcase_add_test(tests, so_does_one_that_changes_the_source);
    tcase_add_test(tests, so_does_one_that_is_large_enough_for_two_cores);
    tcase_add_test(tests, a_new_mode_takes_over_the_tree_and_a_new_filter_the_weights);
    tcase_add_test(tests, symbols_that_are_found_later_reach_the_tree);
    return suite;
}
