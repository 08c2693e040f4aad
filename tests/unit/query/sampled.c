#include "options/words.h"
#include "query/filter/matcher.h"
#include "tests/support/call_builder.h"
#include "tests/support/stack_query.h"

static const char shop[] = "app!S.Main();app!S.Cart.Price();lib!L.Math.Round() 5\n"
                           "app!S.Main();app!S.Cart.Price() 3\n"
                           "app!S.Main();app!S.Log();lib!L.Io.Write();lib!L.Math.Round() 2\n"
                           "app!S.Main() 1\n";

#define PRICE "app!S.Main();app!S.Cart.Price() 3\n"
#define PRICE_ROUND "app!S.Main();app!S.Cart.Price();lib!L.Math.Round() 5\n"
#define LOG "app!S.Main();app!S.Log();lib!L.Io.Write();lib!L.Math.Round() 2\n"
#define MAIN "app!S.Main() 1\n"

static const char *const queries[][2] = {
    { "", MAIN PRICE PRICE_ROUND LOG },
    { "--include Price", PRICE PRICE_ROUND },
    { "--include Cart.Price", PRICE PRICE_ROUND },
    { "--include S.Cart", PRICE PRICE_ROUND },
    { "--include 'app!S.Cart.Price'", PRICE PRICE_ROUND },
    { "--include Pri", "" },
    { "--include Price --include Log", PRICE PRICE_ROUND LOG },
    { "--exclude Round", MAIN PRICE },
    { "--include Round --exclude Log", PRICE_ROUND },
    { "--drop Price", MAIN LOG },
    { "--through Round --through Log", LOG },
    { "--called-from Price", PRICE_ROUND },
    { "--include Write --called-from Price", "" },
    { "--method-module-name lib", PRICE_ROUND LOG },
    { "--method-module-name app --method-name Round", "" },
    { "--method-type-name '*.Io'", LOG },
    { "--method-name Round --parent-method-module-name lib", LOG },
    { "--parent-method-type-name S.Cart", PRICE_ROUND },
    { "--parent-method-name Log", LOG },
    { "--focus Round", "lib!L.Math.Round() 7\n" },
    { "--focus Log --focus 'L.*'", "lib!L.Io.Write();lib!L.Math.Round() 2\n" },
    { "--focus Round --focus Log", "" },
    { "--focus Log --inc-pats Main --fold Write", "app!S.Log();lib!L.Math.Round() 2\n" },
    { "--fold-frame 'L.*' --fold-frame Main",
      MAIN "app!S.Main();app!S.Cart.Price() 8\napp!S.Main();app!S.Log() 2\n" },
    { "--fold-percent 20", "app!S.Main() 3\n" PRICE PRICE_ROUND },
    { "--group '{%}!->$1'", "app 4\napp;lib 7\n" },
    { "--group '{%}!->$1' --recursion keep", "app 4\napp;lib 7\n" },
    { "--group '{%}!->$1' --through Log", "app;lib 2\n" },
    { "--group '{%}!->$1' --drop lib", "app 4\n" },
    { "--group 'lib!=>LIB' --through Log",
      "app!S.Main();app!S.Log();LIB <<lib!L.Io.Write()>> 2\n" },
    { "--inc-pats 'Round;Price|Nothing'", PRICE_ROUND },
    { "--inc-pats Price --fold Price", "" },
    { "--exc-pats 'Price;Log' --fold Log", MAIN },
    { "--through Price --invert", "lib!L.Math.Round();app!S.Cart.Price();app!S.Main() 5\n"
                                  "app!S.Cart.Price();app!S.Main() 3\n" },
};

START_TEST(each_option_keeps_what_it_says)
{
    ck_assert_str_eq(folded_of_query(shop, queries[_i][0]), queries[_i][1]);
}
END_TEST

START_TEST(equal_children_are_ordered_by_name)
{
    ck_assert_str_eq(folded_of_query("m;b 1\nm;c 2\nm;a 1\n", ""), "m;c 2\nm;a 1\nm;b 1\n");
}
END_TEST

START_TEST(only_direct_recursion_collapses)
{
    ck_assert_str_eq(folded_of_query("a;a;b;a 1\n", ""), "a;b;a 1\n");
    ck_assert_str_eq(folded_of_query("a;a;b;a 1\n", "--recursion keep"), "a;a;b;a 1\n");
    ck_assert_str_eq(folded_of_query("a;a;b;a 1\n", "--fold b"), "a 1\n");
}
END_TEST

static const char machine[] = "Process64 pwsh (7) Args: -c Get-ChildItem;Thread (70) (Main);a 4\n"
                              "Process64 pwsh (7) Args: -c Get-ChildItem;Thread (71);a 2\n"
                              "Process64 make (8) Args: ;Thread (80);GetChildItem 1\n";

static double total_of(const char *content, const char *options)
{
    struct result *result = result_of_text(content, options, NULL);
    double total = result->tree.total[0];

    result_free(result);
    return total;
}

START_TEST(processes_and_threads_are_picked_by_id_or_name)
{
    ck_assert_double_eq(total_of(machine, "--process PWSH"), 6);
    ck_assert_double_eq(total_of(machine, "--process pwsh.exe"), 6);
    ck_assert_double_eq(total_of(machine, "--process 'pwsh (7)'"), 6);
    ck_assert_double_eq(total_of(machine, "--process 8 --process 'p*'"), 7);
    ck_assert_double_eq(total_of(machine, "--thread main --thread 0x50"), 5);
    ck_assert_double_eq(total_of(machine, "--process make --thread 70"), 0);
    ck_assert_str_eq(folded_of_query(machine, "--process 7 --merge-threads"),
                     "Process64 pwsh (7);a 6\n");
}
END_TEST

START_TEST(a_search_for_a_word_passes_over_arguments)
{
    ck_assert_double_eq(total_of(machine, "--include '*childitem*'"), 1);
    ck_assert_double_eq(total_of(machine, "--include 'Process*childitem'"), 6);
}
END_TEST

START_TEST(what_matches_nothing_is_told_what_there_is)
{
    ck_assert_str_eq(warnings_of_query(machine, "--process pwsh --process bash"),
                     "--process 'bash' matches no process; there are: pwsh (7), make (8)\n");
    assert_contains(warnings_of_query(machine, "--process 7 --thread 80"),
                    "there are: Thread 70 (Main), Thread 71\n");
    assert_contains(warnings_of_query(shop, "--process 7"), "there are none");
    assert_contains(warnings_of_query(shop, "--include Round --include Cart.Prise"),
                    "'Cart.Prise' matches no frame (without * it must be the whole name); the "
                    "nearest: Cart.Price\n");
    assert_contains(warnings_of_query(shop, "--drop '*zzz*'"), "`top` lists");
    assert_contains(warnings_of_query(shop, "--inc-pats zzz"), "'zzz' matches no frame");
    assert_contains(warnings_of_query(shop, "--group zzz"), "none is grouped");
    assert_contains(warnings_of_query("Thread (1) 1\nThread (2) 5\n", "--thread 3"),
                    "there are: Thread 2, Thread 1");
    ck_assert_str_eq(warnings_of_query(shop, "--include Round --exclude Round"), "");
}
END_TEST

START_TEST(an_option_without_meaning_says_why)
{
    assert_contains(error_of_query(shop, "--int32-value 1"), "--int32-value needs a call trace");
    assert_contains(error_of_query(shop, "--unmanaged"), "hold no transitions");
    assert_contains(error_of_query(shop, "--sequence 1"), "hold no numbered calls");
    assert_contains(error_of_query(shop, "--start 1"), "carry no times");
}
END_TEST

START_TEST(the_pattern_of_any_shown_frame_finds_it)
{
    const char *stacks =
        "Process64 a (1) Args: [x;Thread (2);m!L`1[A].F(int32[]);m!?;Throw(E) no 1\n";
    const char *options = _i == 0 ? "" : "--group '{%}!=>module $1'";
    struct result *result = result_of_text(stacks, options, NULL);

    for (uint32_t node = 1; node < result->tree.count; node++) {
        struct frame frame = frames_get(&result->tree.frames, result->tree.frame[node]);
        const char *pattern = pattern_of_frame(test_arena(), &frame);
        const char *word = words_join(test_arena(), (struct texts){ &pattern, 1 });
        struct result *zoomed =
            result_of_text(stacks, test_format("%s --focus %s", options, word), NULL);

        ck_assert_uint_eq(zoomed->tree.count, result->tree.count - node + 1);
        ck_assert_str_eq(tree_name(&zoomed->tree, 1), frame.name);
        result_free(zoomed);
    }
    result_free(result);
}
END_TEST

START_TEST(matches_are_flagged_and_the_source_total_stays)
{
    struct result *result = result_of_text(shop, "--include Write", NULL);

    ck_assert_double_eq(result->source_total, 11);
    ck_assert(result->is_filtered);
    for (uint32_t node = 0; node < result->tree.count; node++)
        ck_assert_int_eq(result->tree.flags[node], node == 3 ? NODE_MATCH : 0);
    result_free(result);
}
END_TEST

static const char timed[] = "{\"StackSource\":{\"Samples\":["
                            "{\"Time\":10,\"Metric\":1,\"Stack\":[\"a\",\"m\"]},"
                            "{\"Time\":20,\"Metric\":2,\"Stack\":[\"b\",\"m\"]},"
                            "{\"Time\":30,\"Metric\":4,\"Stack\":[\"a\",\"m\"]},"
                            "{\"Time\":40,\"Metric\":8,\"Stack\":[\"m\"]}]}}";

START_TEST(a_time_range_includes_both_ends)
{
    ck_assert_str_eq(folded_of_query(timed, "--start 20 --end 30"), "m;a 4\nm;b 2\n");
    assert_contains(warnings_of_query(timed, "--start 50"), "they lie between 10 and 40 ms");
    assert_contains(error_of_query(timed, "--start 5 --end 4"), "--start 5 lies after --end 4");
}
END_TEST

START_TEST(a_span_of_time_is_clipped_to_the_range)
{
    struct document *document = document_of_text(timed);
    struct query query = query_of_line("--start 31 --end 42");
    struct error error;

    document->trace.sources.items[0]->is_time_metric = true;
    struct result *result = query_run(document, &query, NULL, NULL, &error);
    ck_assert_str_eq(folded_of_tree(&result->tree), "m 2\nm;a 3\n");
    ck_assert_double_eq(result->first_ms, 10);
    ck_assert_double_eq(result->last_ms, 48);
    result_free(result);
    document_close(document);
}
END_TEST

START_TEST(the_times_of_a_subtree_add_up_to_its_total)
{
    static const char *const options[] = { "", "--invert", "--drop b --end 30",
                                           "--fold-percent 20" };
    struct result *result =
        result_of_text(timed, options[_i], &(struct result_extras){ .times = true });
    const struct tree *tree = &result->tree;

    ck_assert_uint_gt(tree->count, 2);
    for (uint32_t node = 0; node < tree->count; node++) {
        double sum = 0;
        for (uint32_t i = tree->first_time[node]; i < tree->first_time[tree->end[node]]; i++)
            sum += tree->times[i].weight;
        ck_assert_double_eq(sum, tree->total[node]);
    }
    result_free(result);
}
END_TEST

START_TEST(listing_times_changes_no_later_result)
{
    const char *stacks = "{\"StackSource\":{\"Samples\":["
                         "{\"Time\":10,\"Metric\":1,\"Stack\":[\"a\",\"m\"]},"
                         "{\"Time\":20,\"Metric\":2,\"Stack\":[\"b\",\"n\"]},"
                         "{\"Time\":30,\"Metric\":4,\"Stack\":[]},"
                         "{\"Time\":40,\"Metric\":8,\"Stack\":[\"c\",\"a\",\"m\"]},"
                         "{\"Time\":50,\"Metric\":16,\"Stack\":[\"a\",\"m\"]}]}}";
    struct document *document = document_of_text(stacks);
    struct progress cancelled = { .cancelled = true };
    struct query query = { 0 };
    struct error error;

    ck_assert_ptr_null(
        query_run(document, &query, &(struct result_extras){ .times = true }, &cancelled, &error));
    for (int round = 0; round < 4; round++) {
        struct result_extras extras = { .times = round % 2 };
        struct result *result = query_run(document, &query, &extras, NULL, &error);

        ck_assert_double_eq(result->tree.self[0], 4);
        assert_contains(folded_of_tree(&result->tree), "m;a 17\nm;a;c 8\nn;b 2\n");
        for (uint32_t i = 0; extras.times && i < 5; i++)
            ck_assert_double_eq(result->tree.times[i].time_ms, ((int[]){ 30, 10, 50, 40, 20 })[i]);
        result_free(result);
    }
    document_close(document);
}
END_TEST

START_TEST(tags_go_above_the_stacks_and_keep_their_times)
{
    const char *stacks =
        "{\"StackSource\":{\"Samples\":["
        "{\"Time\":10,\"Metric\":1,\"Stack\":[\"m\"]},"
        "{\"Time\":20,\"Metric\":2,\"Stack\":[\"clr!WKS::gc_heap::mark\",\"m\"]}]}}";
    struct result *result = result_of_text(stacks, "--by-tags --drop '`[untagged]'",
                                           &(struct result_extras){ .times = true });

    ck_assert_str_eq(folded_of_tree(&result->tree), "[GC];m;clr!WKS::gc_heap::mark 2\n");
    ck_assert_uint_eq(result->tree.first_time[result->tree.count], 1);
    ck_assert_double_eq(result->tree.times[0].time_ms, 20);
    result_free(result);
}
END_TEST

START_TEST(calls_merge_into_stacks_for_groups_and_inversion)
{
    struct buffer xml = { 0 };

    calls_xml(&xml, "@7{Main{Lib.File.Read{Lib.File.Seek} Lib.File.Read}}");
    ck_assert_str_eq(folded_of_query(xml.data, "--merge-threads --group '{%}!->$1'"),
                     "Demo 1\nDemo;Lib 3\n");
    ck_assert_str_eq(folded_of_query(xml.data, "--merge-threads --invert --fold Seek"),
                     "Lib.File.Read;Demo.App.Main 3\nDemo.App.Main 1\n");
    buffer_free(&xml);
}
END_TEST

START_TEST(stacks_without_a_thread_frame_go_by_the_thread_of_the_sample)
{
    struct document *document = document_of_text(timed);
    struct trace *trace = &document->trace;
    struct query query = query_of_line("--process app --thread worker");
    struct error error;

    ARRAY_PUSH(trace->processes, (struct process){ .pid = 1, .name = "app" });
    ARRAY_PUSH(trace->threads, (struct thread){ .tid = 2, .name = "worker" });
    ARRAY_PUSH(trace->threads, (struct thread){ .tid = 3, .name = "main" });
    trace->sources.items[0]->samples.items[0].thread = 1;
    trace->sources.items[0]->samples.items[1].thread = 0;
    struct result *result = query_run(document, &query, NULL, NULL, &error);
    ck_assert_str_eq(folded_of_tree(&result->tree), "m;b 2\n");
    result_free(result);
    document_close(document);
}
END_TEST

START_TEST(a_cancelled_query_gives_no_result)
{
    struct document *document = document_of_text(shop);
    struct progress progress = { .cancelled = true };
    struct error error;

    ck_assert_ptr_null(query_run(document, &(struct query){ 0 }, NULL, &progress, &error));
    ck_assert_int_eq(error.kind, ERROR_CANCELLED);
    document_close(document);
}
END_TEST

/* A chain of two frames in turn, with a sample at every depth. */
static struct document *deep_document(uint32_t depth)
{
    struct document *document = document_of_text("a;b 0\n");
    struct source *source = document->trace.sources.items[0];
    uint32_t stack = NONE;

    for (uint32_t level = 0; level < depth; level++) {
        const char *name = level % 2 ? "b" : "a";
        stack = stacks_push(&source->stacks, stack,
                            frames_add_name(&document->trace.frames, bytes_of_text(name), false));
        ARRAY_PUSH(source->samples, (struct sample){ .weight = 1, .stack = stack, .thread = NONE });
    }
    return document;
}

START_TEST(a_very_deep_tree_is_whole_or_says_that_it_is_not)
{
    struct document *document = deep_document(100000);
    struct query query = query_of_line(_i ? "--invert" : "--called-from a --fold-percent 1");
    struct error error;
    struct result *result = query_run(document, &query, NULL, NULL, &error);

    ck_assert_double_eq(result->tree.total[0], _i ? 100000 : 99999);
    if (_i)
        assert_contains(result->warnings.list.items[0].message, "stops at depth");
    else
        ck_assert_uint_eq(result->tree.count, 100001);
    result_free(result);
    document_close(document);
}
END_TEST

Suite *sampled_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("sampled", &tests);

    tcase_add_loop_test(tests, each_option_keeps_what_it_says, 0, COUNT_OF(queries));
    tcase_add_test(tests, equal_children_are_ordered_by_name);
    tcase_add_test(tests, only_direct_recursion_collapses);
    tcase_add_test(tests, processes_and_threads_are_picked_by_id_or_name);
    tcase_add_test(tests, a_search_for_a_word_passes_over_arguments);
    tcase_add_test(tests, what_matches_nothing_is_told_what_there_is);
    tcase_add_test(tests, an_option_without_meaning_says_why);
    tcase_add_loop_test(tests, the_pattern_of_any_shown_frame_finds_it, 0, 2);
    tcase_add_test(tests, matches_are_flagged_and_the_source_total_stays);
    tcase_add_test(tests, a_time_range_includes_both_ends);
    tcase_add_test(tests, a_span_of_time_is_clipped_to_the_range);
    tcase_add_loop_test(tests, the_times_of_a_subtree_add_up_to_its_total, 0, 4);
    tcase_add_test(tests, listing_times_changes_no_later_result);
    tcase_add_test(tests, tags_go_above_the_stacks_and_keep_their_times);
    tcase_add_test(tests, calls_merge_into_stacks_for_groups_and_inversion);
    tcase_add_test(tests, stacks_without_a_thread_frame_go_by_the_thread_of_the_sample);
    tcase_add_test(tests, a_cancelled_query_gives_no_result);
    tcase_add_loop_test(tests, a_very_deep_tree_is_whole_or_says_that_it_is_not, 0, 2);
    return suite;
}
