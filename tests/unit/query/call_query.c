#include "query/calls/call_query.h"
#include "tests/support/call_builder.h"
#include "tests/support/stack_query.h"

/* Thread 1 is calls 0 to 8, with sequences to match; thread 2 is calls 9 to 12. */
#define SHOP \
    "@1=Main{Main{Load{System.File.Read{>Native}} Sell{Price{Price} Log}}} @2{Work{Log Sell}}"

/* "name=total{children}", with ! for a match, + for more callees, and :N for a self above 1. */
static const char *describe(const struct tree *tree)
{
    struct buffer text = { 0 };
    for (uint32_t node = 1; node < tree->count; node++) {
        struct frame frame = frames_get(&tree->frames, tree->frame[node]);
        buffer_add_text(&text, node > 1 && tree->parent[node] != node - 1 ? " " : "");
        if (frame.kind == FRAME_THREAD)
            buffer_format(&text, "@%d", (int)frame.id);
        else
            buffer_add_text(&text, frame.method);
        buffer_format(&text, "%s%s=%g", tree->flags[node] & NODE_MATCH ? "!" : "",
                      tree->flags[node] & NODE_HAS_MORE ? "+" : "", tree->total[node]);
        if (tree_self(tree, node) > 1)
            buffer_format(&text, ":%g", tree_self(tree, node));
        buffer_add_text(&text, tree_has_children(tree, node) ? "{" : "");
        for (uint32_t up = tree->parent[node]; up > 0 && tree->end[up] == node + 1;
             up = tree->parent[up])
            buffer_add_char(&text, '}');
    }
    const char *kept = test_format("%s", buffer_text(&text));
    buffer_free(&text);
    return kept;
}

/* The tree, or the error. */
static const char *ask(const char *calls, const char *options, const struct result_extras *extras,
                       struct progress *progress)
{
    struct trace trace = trace_of_calls(calls);
    struct query query = query_of_line(options);
    struct result *result = allocate(1, sizeof *result);
    struct error error;
    const char *answer = call_query_run(&trace, &query, extras, result, progress, &error)
                             ? describe(&result->tree)
                             : test_format("%s", error.message);
    result_free(result);
    trace_free(&trace);
    return answer;
}

static const char *const answers[][2] = {
    { "--include Load", "@1=8{Main+=8{Load!+=3}}" },
    { "--include Load --descendants", "@1=8{Main+=8{Load!=3{Read=2{Native=1}}}}" },
    { "--include Log --include Sell --exclude Sell",
      "@1=8{Main+=8{Sell+=4{Log!=1}}} @2=3{Work+=3{Log!=1}}" },
    { "--unmanaged", "@1=8{Main+=8{Load=3{Read=2{Native!=1}}}}" },
    { "--method-module-name system.dll", "@1=8{Main+=8{Load=3{Read!+=2}}}" },
    { "--parent-method-name Work --method-name Sell", "@2=3{Work+=3{Sell!=1}}" },
    { "--parent-method-type-name System.* --parent-method-module-name *.dll",
      "@1=8{Main+=8{Load=3{Read=2{Native!=1}}}}" },
    { "--called-from Sell", "@1=4{Sell=4{Price!=2{Price!=1} Log!=1}}" },
    { "--called-from Price", "@1=2{Price=2{Price!=1}}" },
    { "--called-from * --include Work", "@2=3{Work!+=3}" },
    { "--sequence 8", "@1=8{Main+=8{Sell+=4{Log!=1}}}" },
    { "--include Log --unique", "@2=3{Work+=3{Log!=1}}" },
    { "--include Main --unique --descendants",
      "@1=8{Main!=8{Load=3{Read=2{Native=1}} Sell=4{Price+=2 Log=1}}}" },
    { "--thread 2", "@2=3{Work=3{Log=1 Sell=1}}" },
    { "--drop 'Main 1'", "@2=3{Work=3{Log=1 Sell=1}}" },
    { "--drop Load --drop Price --thread Main", "@1=3{Main=3{Sell=2{Log=1}}}" },
    { "--through Sell --through Price", "@1=4{Main=4{Sell=3{Price=2{Price=1}}}}" },
    { "--through Price --include Sell", "@1=4{Main=4{Sell!+=3}}" },
    { "--focus Sell", "@1=4{Sell=4{Price=2{Price=1} Log=1}} @2=1{Sell=1}" },
    { "--focus Sell --focus Log", "@1=1{Log=1}" },
    { "--focus Sell --include Log", "@1=4{Sell+=4{Log!=1}}" },
    { "--focus Sell --merge-threads --unique=sibling", "Sell=5:2{Price=2{Price=1} Log=1}" },
    { "--focus Sell --recursion collapse --thread 1", "@1=4{Sell=4{Price=2:2 Log=1}}" },
    { "--focus Load --my-code", "@1=3{Load=3:2{Native=1}}" },
    { "--focus Load --mine Load", "@1=3{Load=3:3}" },
    { "--fold-frame Sell --include Log --thread 1", "@1=8{Main+=8:2{Log!=1}}" },
    { "--include nothing", "" },
};

START_TEST(filters_draw_the_way_to_their_matches_with_true_totals)
{
    ck_assert_str_eq(ask(SHOP, answers[_i][0], NULL, NULL), answers[_i][1]);
}
END_TEST

static const struct {
    const char *options;
    uint32_t opened[3];
    const char *tree;
} openings[] = {
    { "--include second --sequence 2", { 2, NONE }, "@7=8{first+=8{second!=6{third+=5}}}" },
    { "--sequence 2", { 2, 3, NONE }, "@7=8{first+=8{second!=6{third=5{second+=2 second+=2}}}}" },
    { "--unique", { 3, NONE }, "@7=8{first+=8{second=6{third=5{second+=2 second+=2}}}}" },
    { "--unique=subtree",
      { 3, NONE },
      "@7=8{first=8{second=6{third=5{second=2{fourth=1} second+=2}} second=1}}" },
    { "--include third --unique=sibling",
      { 3, 4, NONE },
      "@7=8{first+=8{second=6{third!=5{second=4:2{fourth=2:2}}}}}" },
    { "--sequence 2", { 4, 1000, NONE }, "@7=8{first+=8{second!+=6}}" },
};

START_TEST(an_opened_call_shows_its_callees_whatever_the_query)
{
    struct result_extras extras = { .opened_calls = openings[_i].opened };
    while (extras.opened_calls[extras.opened_call_count] != NONE)
        extras.opened_call_count++;
    ck_assert_str_eq(ask(EXAMPLE_CALLS, openings[_i].options, &extras, NULL), openings[_i].tree);
}
END_TEST

START_TEST(values_are_alternatives_unless_all_are_wanted)
{
    const char *calls = "@1{a=010000000501/0502 b=010000000501/01 c=0100000077/0502 d}";
    ck_assert_str_eq(ask(calls, "--byte-value 1 --byte-value 2", NULL, NULL),
                     "@1+=4{a!=1 b!=1 c!=1}");
    ck_assert_str_eq(ask(calls, "--byte-value 1 --byte-value 2 --all-values", NULL, NULL),
                     "@1+=4{a!=1}");
    ck_assert_str_eq(ask(calls, "--byte-value 1 --void-value --all-values", NULL, NULL),
                     "@1+=4{b!=1}");
}
END_TEST

static const char *const refusals[][2] = {
    { "--start 1", "--start does not apply here: this call trace has no times" },
    { "--process app", "--process does not apply here" },
    { "--region x", "--region does not apply here" },
    { "--sequence x", "--sequence: 'x' is not a whole number" },
    { "--called-from [z-a]", "--called-from: invalid pattern" },
    { "--through re:(", "--through: invalid pattern" },
};

START_TEST(an_option_without_meaning_says_why)
{
    assert_contains(ask(SHOP, refusals[_i][0], NULL, NULL), refusals[_i][1]);
}
END_TEST

START_TEST(a_query_can_be_cancelled)
{
    struct progress progress = { .cancelled = true };
    assert_contains(ask(SHOP, "--include Log", NULL, &progress), "cancelled");
}
END_TEST

START_TEST(no_mode_minds_a_very_deep_trace)
{
    static const char *const cases[][2] = {
        { "--unique", "@1=100001{a+=100001}" },
        { "--unique=adopt", "@1=100001{a+=100001{z=1}}" },
        { "--unique=subtree --called-from a --include z", "@1=2{a=2{z!=1}}" },
        { "--unique=sibling --recursion collapse", "@1=100001{a=100001:100000{z=1}}" },
    };
    struct buffer calls = { 0 };
    buffer_add_text(&calls, "@1{");
    buffer_repeat(&calls, "a{", 100000);
    buffer_add_text(&calls, "z}");
    buffer_repeat(&calls, "}", 100000);
    ck_assert_str_eq(ask(buffer_text(&calls), cases[_i][0], NULL, NULL), cases[_i][1]);
    buffer_free(&calls);
}
END_TEST

Suite *call_query_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("call_query", &tests);
    tcase_add_loop_test(tests, filters_draw_the_way_to_their_matches_with_true_totals, 0,
                        COUNT_OF(answers));
    tcase_add_loop_test(tests, an_opened_call_shows_its_callees_whatever_the_query, 0,
                        COUNT_OF(openings));
    tcase_add_test(tests, values_are_alternatives_unless_all_are_wanted);
    tcase_add_loop_test(tests, an_option_without_meaning_says_why, 0, COUNT_OF(refusals));
    tcase_add_test(tests, a_query_can_be_cancelled);
    tcase_add_loop_test(tests, no_mode_minds_a_very_deep_trace, 0, 4);
    return suite;
}
