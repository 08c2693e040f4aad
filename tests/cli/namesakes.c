#include "tests/support/reading.h"

/* A speedscope file with one sample of each function, given as "name file weight" triples. */
static const char *profile_of(const char *path, const char *functions)
{
    struct buffer frames = { 0 }, samples = { 0 }, weights = { 0 };
    char *rest, *name = strtok_r(arena_text(test_arena(), functions), " ", &rest);
    for (int index = 0; name; index++, name = strtok_r(NULL, " ", &rest)) {
        const char *file = strtok_r(NULL, " ", &rest), *comma = index ? "," : "";
        buffer_format(&frames, "%s{'name':'%s','file':'%s'}", comma, name,
                      strcmp(file, "-") == 0 ? "" : file);
        buffer_format(&samples, "%s[%d]", comma, index);
        buffer_format(&weights, "%s%s", comma, strtok_r(NULL, " ", &rest));
    }
    const char *text =
        test_format("{'shared':{'frames':[%s]},'profiles':[{'samples':[%s],'weights':[%s]}]}",
                    test_keep(&frames), test_keep(&samples), test_keep(&weights));
    return scratch_text(path, with_double_quotes(text));
}

static const char *const namings[][2] = {
    { "next /app/map.js 1 next /app/map.js 2 parse /app/csv.js 4", "next 3\nparse 4\n" },
    { "next /app/map.js 1 next /app/filter.js 2", "next (filter.js) 2\nnext (map.js) 1\n" },
    { "f /a/index.js 1 f /b/index.js 2 f /b/x.js 4",
      "f (a/index.js) 1\nf (b/index.js) 2\nf (x.js) 4\n" },
    { "f index.js 1 f lib/index.js 2", "f (index.js) 1\nf (lib/index.js) 2\n" },
    { "sort - 1 sort /app/list.js 2", "sort (list.js) 2\nsort 1\n" },
    { "f https://shop/a.js?v=1 1 f https://shop/a.js?v=2 2", "f 3\n" },
    { "f https://shop/ 1 f https://shop/a.js?v=2 2", "f (a.js) 2\nf (shop) 1\n" },
    { "f a/1/2/3/4/5/6/7/8 1 f b/1/2/3/4/5/6/7/8 2",
      "f (a/1/2/3/4/5/6/7/8) 1\nf (b/1/2/3/4/5/6/7/8) 2\n" },
};

START_TEST(a_name_gets_as_much_of_its_file_as_tells_it_apart)
{
    struct run run = STACKDIVE("export", profile_of("p.json", namings[_i][0]), "--to", "folded");
    ck_assert_str_eq(folded_normalised(run.out, false), folded_normalised(namings[_i][1], false));
}
END_TEST

START_TEST(short_names_keep_the_file_and_patterns_need_none)
{
    const char *file = profile_of("p.json", "shop.Cart.add a.py 1 shop.Cart.add b.py 2 run c.py 4");
    assert_contains(STACKDIVE("top", file).out, " Cart.add (a.py)\n");
    static const char *const patterns[] = { "add", "Cart.add", "shop.Cart.add" };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        ck_assert_double_eq(
            json_number(STACKDIVE_JSON("top", file, "--include", patterns[i]), "total"), 3);
    ck_assert_double_eq(
        json_number(STACKDIVE_JSON("top", file, "--include", "Cart.add (b.py)"), "total"), 2);
}
END_TEST

/* The function of weight 5 is the one that weighs 9 afterwards. */
static const char *const pairings[][2] = {
    { "f /v1/map.js 5", "f /v2/map.js 9 f /v2/filter.js 1" },
    { "f /v1/map.js 5 f /v1/filter.js 1", "f /v2/map.js 9" },
    { "f /a/index.js 5 f /x.js 1", "f /a/index.js 9 f /b/index.js 1 f /x.js 1" },
    { "f /old.js 5", "f /new.js 9" },
    { "f /main.1a2b3c4d.js 5 f /lib.js 1", "f /main.99ffee00.js 9 f /lib.js 1" },
    { "f /index-Bx3k_9aQ.js 5", "f /index-C7dDeQw1.js 9 f /lib.js 1" },
};

START_TEST(a_diff_pairs_a_function_however_each_trace_names_it)
{
    yajl_val diff = STACKDIVE_JSON("diff", profile_of("before.json", pairings[_i][0]),
                                   profile_of("after.json", pairings[_i][1]));
    ck_assert_double_eq(json_number(diff, "rows/0/before"), 5);
    ck_assert_double_eq(json_number(diff, "rows/0/after"), 9);
}
END_TEST

/* A heap profile of two functions called `run`. V8 counts their lines from 0. */
static const char *two_runs(const char *path, int line, int second_line)
{
    static const char node[] =
        "{'callFrame':{'functionName':'run','url':'/app/a.js','lineNumber':%d,"
        "'columnNumber':%d},'selfSize':%d,'children':[]}";
    return scratch_text(
        path,
        with_double_quotes(test_format(
            "{'head':{'callFrame':{'functionName':'(root)'},'selfSize':0,'children':[%s,%s]}}",
            test_format(node, line, 4, 1), test_format(node, second_line, 40, 2))));
}

START_TEST(namesakes_in_one_file_are_told_apart_by_their_place)
{
    const char *lines = two_runs("lines.json", 2, 7), *columns = two_runs("columns.json", 0, 0);
    ck_assert_str_eq(STACKDIVE("export", lines, "--to", "folded").out,
                     "run (a.js:3) 1\nrun (a.js:8) 2\n");
    ck_assert_str_eq(STACKDIVE("export", columns, "--to", "folded").out,
                     "run (a.js:1:41) 2\nrun (a.js:1:5) 1\n");
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("top", lines, "--rows", "run"), "rows"), 2);
    ck_assert_int_eq(STACKDIVE("diff", lines, columns, "--fail-if", "delta != 0").status, 0);
}
END_TEST

START_TEST(the_chromium_export_of_dotnet_trace_keeps_its_modules)
{
    const char *path = scratch_text(
        "a.chromium.json",
        with_double_quotes(
            "{'otherData':{'exporter':'Microsoft.Diagnostics.Tracing.TraceEvent@3'},'traceEvents':["
            "{'name':'?','ph':'B','ts':0,'tid':1,'sf':0},{'name':'?','ph':'B','ts':0,'tid':1,'sf':1},"
            "{'name':'?','ph':'E','ts':1000,'tid':1,'sf':1},{'name':'?','ph':'E','ts':1000,'tid':1,'sf':0}],"
            "'stackFrames':{'0':{'name':'?','category':'app'},'1':{'name':'?','category':'lib'}}}"));
    assert_contains(STACKDIVE("export", path, "--to", "folded").out, "app!?;lib!? ");
}
END_TEST

Suite *namesakes_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("namesakes", &tests);
    tcase_add_loop_test(tests, a_name_gets_as_much_of_its_file_as_tells_it_apart, 0,
                        (int)COUNT_OF(namings));
    tcase_add_test(tests, short_names_keep_the_file_and_patterns_need_none);
    tcase_add_loop_test(tests, a_diff_pairs_a_function_however_each_trace_names_it, 0,
                        (int)COUNT_OF(pairings));
    tcase_add_test(tests, namesakes_in_one_file_are_told_apart_by_their_place);
    tcase_add_test(tests, the_chromium_export_of_dotnet_trace_keeps_its_modules);
    return suite;
}
