/* `tree`, `frames` and `methods`, and exporting and following call traces. */
#include "tests/support/call_builder.h"
#include "tests/support/etl_builder.h"
#include "tests/support/support.h"

#define STACKS "main;run;parse;lex 50\nmain;run;emit;lex 30\nmain;run 19.5\nmain;run;log 0.5\n"

static const char *export_of(const char *calls)
{
    struct buffer xml = { 0 };
    calls_xml(&xml, calls);
    const char *path = scratch_file("calls.xml", buffer_bytes(&xml));
    buffer_free(&xml);
    return path;
}

static const char *demo(void)
{
    return project_path("data/demo-calls.xml");
}

/* Thread 5 of process 9 runs Main from 1 to 9 ms, which calls Step from 2 to 3 and from 6 to 8. */
static const char *profiled_etl(void)
{
    static const struct {
        double ms;
        uint16_t id, method;
    } steps[] = { { 1, 1, 1 }, { 2, 1, 2 }, { 3, 2, 2 }, { 6, 1, 2 }, { 8, 2, 2 }, { 9, 2, 1 } };
    struct etl_event event = { .provider = GUID(0xC6F30827, 0xDD2D, 0x4FEE, 0xAD2E, 0xBBA0CE6CBD8F),
                               .id = 13 };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    etl_process(etl, ETL_RUNDOWN_START, 9, "shop.exe", "shop");
    etl_as(etl, 9, 5);
    for (unsigned method = 1; method <= 2; method++) {
        event.payload =
            PAYLOAD(U64(method), WSTR(method == 1 ? "Main" : "Step"), WSTR("A.B"), WSTR("m.dll"));
        etl_event(etl, &event);
    }
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        etl_at(etl, steps[i].ms);
        event.id = steps[i].id;
        event.payload = PAYLOAD(U64(steps[i].method), U64(i + 1), U32(0));
        etl_event(etl, &event);
    }
    struct buffer file = etl_finish(etl);
    const char *path = scratch_file("calls.etl", buffer_bytes(&file));
    buffer_free(&file);
    return path;
}

START_TEST(a_call_tree_is_drawn_as_debugtools_draws_it)
{
    const char *path = export_of("@7=ui{Run{>Lib.Os.Wait{<Back}} Add=010000000501/0502{Log}}");
    ck_assert_str_eq(STACKDIVE("tree", path, "--include-sequence", "--include-module").out,
                     "ui 7\n"
                     "├─Demo.App.Run (1, Demo.dll)\n"
                     "│ └─M2U Lib.Os.Wait (2, Lib.dll)\n"
                     "│   └─U2M Demo.App.Back (3, Demo.dll)\n"
                     "└─2 Demo.App.Add(1) (4, Demo.dll)\n"
                     "  └─Demo.App.Log (5, Demo.dll)\n");
    ck_assert_str_eq(STACKDIVE("tree", path, "--depth", "1", "--ascii", "--exclude-namespace").out,
                     "ui 7\n|-App.Run\n| `-...\n`-2 App.Add(1)\n  `-...\n"
                     "3 rows below depth 1 left out; --depth N or --unlimited shows them\n");
    assert_contains(STACKDIVE("tree", path, "--depth", "1", "Back").out,
                    "U2M Demo.App.Back\n--depth is not applied");
}
END_TEST

START_TEST(matches_are_green_and_their_values_yellow)
{
    const char *path = export_of("@7{Run{Add=0200000005010502/01}}");
    assert_contains(STACKDIVE("tree", path, "--byte-value", "2", "--color=always").out,
                    "└─Demo.App.Run\n  └─\x1B[32mvoid Demo.App.Add(1, \x1B[0m\x1B[33m2\x1B[0m");
    assert_lacks(STACKDIVE("tree", path, "--called-from", "Run", "--color=always").out, "\x1B");
    assert_lacks(STACKDIVE("tree", path, "*", "--color=always").out, "\x1B");
}
END_TEST

START_TEST(each_mode_marks_what_it_did)
{
    const char *path = export_of(EXAMPLE_CALLS);
    assert_contains(STACKDIVE("tree", path, "--unique=sibling").out, "└─Demo.App.second ×2\n");
    ck_assert_str_eq(
        STACKDIVE("tree", path, "--unique=adopt", "--exclude-namespace").out,
        "7\n└─App.first [+]\n  └─App.second\n    ├─App.third [+]\n"
        "    └─App.fourth [adopted]\n[+] marks a row that lost children to --unique\n");
    yajl_val tree = STACKDIVE_JSON("tree", path, "--unique=sibling");
    ck_assert(YAJL_IS_NULL(json_at(tree, "rows/0/sequence")));
    ck_assert_double_eq(json_number(tree, "rows/2/count"), 2);
    ck_assert_double_eq(json_number(tree, "rows/2/total"), 7);
    ck_assert_double_eq(json_number(STACKDIVE_JSON("frames", path, "--unique=subtree"), "total"),
                        6);
}
END_TEST

START_TEST(an_unfiltered_call_tree_is_cut_short_only_for_people)
{
    struct buffer calls = { 0 };
    buffer_add_text(&calls, "@1{");
    buffer_repeat(&calls, "a ", 300);
    buffer_repeat(&calls, "b{", 500);
    buffer_repeat(&calls, "}", 501);
    const char *path = export_of(buffer_text(&calls));
    buffer_free(&calls);
    assert_contains(STACKDIVE("tree", path).out, "111 more rows left out");
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("tree", path), "rows"), 311);
    ck_assert_int_eq(STACKDIVE("tree", path, "--fail-if", "depth > 499").status, 1);
    /* Lines that deep give up their first columns, and say how many. */
    assert_contains(STACKDIVE("tree", path, "--unlimited").out,
                    test_format("\n[460] %78s└─Demo.App.b\n", ""));
}
END_TEST

START_TEST(a_sampled_tree_keeps_chains_flat_and_says_what_it_left_out)
{
    const char *path = scratch_text("stacks.txt", STACKS);
    assert_contains(STACKDIVE("tree", path).out,
                    "Total%  Total  Self  Name\n"
                    " 100.0    100     0  main\n"
                    " 100.0    100  19.5  └─run\n"
                    "  50.0     50     0    ├─parse\n"
                    "  50.0     50    50    │ lex\n"
                    "  30.0     30     0    └─emit\n"
                    "  30.0     30    30      lex\n"
                    "1 row under 1% left out; --min-percent N or --unlimited shows them\n");
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("tree", path, "--unlimited"), "rows"), 7);
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("tree", path, "--min-percent", "40"), "rows"), 4);
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("tree", path, "--depth", "1"), "rows"), 2);
    assert_contains(STACKDIVE("tree", path, "--unique").out, "30     0    └─emit [+]\n");
    ck_assert_int_eq(STACKDIVE("tree", path, "--rows", "log", "--fail-if", "total > 0").status, 1);
}
END_TEST

START_TEST(frames_gives_each_call_with_its_values)
{
    const char *path =
        export_of("@7{Add=0200000005010E00000000/01{>Os.Io.Write} Add=/ Add=0100000077/0502}");
    yajl_val frames = STACKDIVE_JSON("frames", path);
    ck_assert_str_eq(json_text(frames, "rows/0/parameters/1"), "null");
    ck_assert_str_eq(json_text(frames, "rows/0/return"), "void");
    ck_assert_str_eq(json_text(frames, "rows/1/kind"), "M2U");
    ck_assert_str_eq(json_text(frames, "rows/1/module"), "Os.dll");
    ck_assert(YAJL_IS_NULL(json_at(frames, "rows/2/parameters")));
    ck_assert_ptr_null(json_text(frames, "rows/2/return"));
    ck_assert_str_eq(STACKDIVE("frames", path, "--sequence", "4").out,
                     "Thread  Sequence  Call                    Method\n"
                     "     7         4  2 App.Add(<Malformed>)  Demo.App.Add\n");
    ck_assert_double_eq(
        json_number(STACKDIVE_JSON("frames", path, "add", "--unique", "--descendants"), "total"),
        2);
    assert_contains(STACKDIVE("frames", path, "write", "--roots").out, "  └─M2U Os.Io.Write\n");
}
END_TEST

START_TEST(methods_counts_the_calls_that_pass_the_filters)
{
    const char *path = export_of(EXAMPLE_CALLS);
    yajl_val methods = STACKDIVE_JSON("methods", path);
    ck_assert_str_eq(json_text(methods, "rows/0/function_id"), "0xA1");
    ck_assert_double_eq(json_number(methods, "rows/0/calls"), 4);
    ck_assert_double_eq(json_number(methods, "rows/0/total"), 7);
    ck_assert_str_eq(
        STACKDIVE("methods", path, "--called-from", "third", "--exclude", "fourth").out,
        "Calls  FunctionID  Module    Type      Method\n"
        "    2  0xA1        Demo.dll  Demo.App  second\n");
}
END_TEST

START_TEST(methods_lists_what_an_etl_names_or_only_what_it_sampled)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    etl_process(etl, ETL_RUNDOWN_START, 9, "shop.exe", "shop");
    etl_thread(etl, ETL_RUNDOWN_START, 9, 5);
    etl_as(etl, 9, 5);
    etl_clr(etl, 152, 1, CLR_MODULE(3, "C:\\Shop.dll"), NO_STACK);
    etl_clr(etl, 143, 1, CLR_METHOD(0xB1, 3, 0x10000, 0x100, "Shop.Till", "Hot", "void  ()"),
            NO_STACK);
    etl_clr(etl, 143, 1, CLR_METHOD(0xB2, 3, 0x20000, 0x100, "Shop.Till", "Cold", "void  ()"),
            NO_STACK);
    etl_at(etl, 5);
    etl_sample_with_stack(etl, STACK(0x10010));
    struct buffer file = etl_finish(etl);
    const char *path = scratch_file("shop.etl", buffer_bytes(&file));
    buffer_free(&file);

    yajl_val named = STACKDIVE_JSON("methods", path, "--type-name", "*.till");
    ck_assert_uint_eq(json_length(named, "rows"), 2);
    ck_assert(YAJL_IS_NULL(json_at(named, "rows/0/calls")));
    yajl_val sampled = STACKDIVE_JSON("methods", path, "--last-trace");
    ck_assert_uint_eq(json_length(sampled, "rows"), 1);
    ck_assert_str_eq(json_text(sampled, "rows/0/function_id"), "0xB1");
}
END_TEST

START_TEST(profiled_calls_have_durations_and_can_be_chosen_by_time)
{
    const char *path = profiled_etl();
    assert_contains(STACKDIVE("tree", path, "--unique=sibling", "--process", "shop").out,
                    "    3  8.000  └─A.B.Main\n    2  3.000    └─A.B.Step ×2\n");
    yajl_val frames = STACKDIVE_JSON("frames", path, "step", "--start", "4", "--end", "7");
    ck_assert_uint_eq(json_length(frames, "rows"), 1);
    ck_assert_double_eq(json_number(frames, "rows/0/duration_ms"), 2);
    ck_assert_double_eq(json_number(STACKDIVE_JSON("methods", path), "rows/0/duration_ms"), 3);
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("frames", path, "--process", "10"), "rows"), 0);
}
END_TEST

START_TEST(a_debugtools_command_can_be_pasted)
{
    ck_assert_str_eq(
        STACKDIVE("tree", demo(), "*execute*", "-Unmanaged", "-CalledFrom", "Save,Heat", "-Simple")
            .out,
        "Main 4100\n└─void Store.Save(Order)\n  └─M2U Native.db_execute\n");
    const char *path = export_of("@1{Box`1.Sys.IList.Add}");
    assert_contains(STACKDIVE("frames", path, "-MethodTypeName", "Box`1*").out,
                    "Box`1.Sys.IList.Add");
}
END_TEST

START_TEST(an_export_reads_back_to_the_same_tree_values_and_exceptions)
{
    const char *copy = scratch_path("copy.gz");
    ck_assert_int_eq(
        STACKDIVE("export", demo(), "--to", "debugtools", "--string-value", "croissant", "-o", copy)
            .status,
        0);
    ck_assert_str_eq(
        STACKDIVE("tree", copy, "--include-sequence").out,
        STACKDIVE("tree", demo(), "--string-value", "croissant", "--include-sequence").out);
    ck_assert_str_eq(json_text(STACKDIVE_JSON("exceptions", copy), "rows/0/handled_frame"),
                     "Bakery.Till.Submit");
}
END_TEST

START_TEST(what_has_no_meaning_is_a_usage_error)
{
    const char *stacks = scratch_text("stacks.txt", STACKS);
    const struct {
        struct run run;
        const char *message;
    } cases[] = {
        { STACKDIVE("frames", stacks), "these stacks are samples" },
        { STACKDIVE("export", stacks, "--to", "debugtools", "--raw"), "sampled or merged" },
        { STACKDIVE("frames", demo(), "--invert"), "use `tree` or `top`" },
        { STACKDIVE("tree", demo(), "--end", "5"), "has no times" },
        { STACKDIVE("frames", demo(), "--follow", "--roots"), "needs the whole tree" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_int_eq(cases[i].run.status, 2);
        assert_contains(cases[i].run.err, cases[i].message);
    }
    assert_contains(STACKDIVE("frames", export_of("@1{a}"), "--void-value").err,
                    "this trace has no values");
    assert_contains(STACKDIVE("methods", stacks).err, "no list of managed methods");
}
END_TEST

/* The second half is written only once a row of the first has been printed. */
START_TEST(follow_prints_calls_while_the_export_grows)
{
    export_of(EXAMPLE_CALLS);
    const char *pack = _i ? "gzip" : "cat";
    struct run run =
        run_shell("sed '/Sequence=\"3\"/q' calls.xml | %s >start\n"
                  "sed '1,/Sequence=\"3\"/d' calls.xml | %s >rest\n"
                  "$STACKDIVE frames live --follow --unique --exclude third >rows &\n"
                  "{ cat start; head -c 5 rest; } >live\n"
                  "until grep -qs second rows; do kill -0 $! || exit 9; sleep 0.02; done\n"
                  "tail -c +6 rest >>live\n"
                  "wait $! && awk '{ print $2 }' rows",
                  pack, pack);
    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(run.out, "Sequence\n1\n2\n5\n");
}
END_TEST

START_TEST(follow_reads_a_pipe_and_tells_when_it_was_cut)
{
    export_of(EXAMPLE_CALLS);
    struct run run = run_shell(
        "sed '/Sequence=\"6\"/q' calls.xml | "
        "$STACKDIVE frames - --follow --include third --descendants --format csv | cut -d, -f2");
    ck_assert_str_eq(run.out, "sequence\n3\n4\n5\n6\n");
    assert_contains(run.err, "truncated");
}
END_TEST

START_TEST(follow_prints_the_calls_of_an_etl)
{
    struct run run =
        STACKDIVE("frames", profiled_etl(), "--follow", "--called-from", "Main", "--limit", "2");
    assert_contains(run.out, "B.Step");
    assert_lacks(run.out, "B.Main");
    ck_assert_int_eq(run.status, 0);
}
END_TEST

Suite *calls_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("calls", &tests);
    tcase_add_test(tests, a_call_tree_is_drawn_as_debugtools_draws_it);
    tcase_add_test(tests, matches_are_green_and_their_values_yellow);
    tcase_add_test(tests, each_mode_marks_what_it_did);
    tcase_add_test(tests, an_unfiltered_call_tree_is_cut_short_only_for_people);
    tcase_add_test(tests, a_sampled_tree_keeps_chains_flat_and_says_what_it_left_out);
    tcase_add_test(tests, frames_gives_each_call_with_its_values);
    tcase_add_test(tests, methods_counts_the_calls_that_pass_the_filters);
    tcase_add_test(tests, methods_lists_what_an_etl_names_or_only_what_it_sampled);
    tcase_add_test(tests, profiled_calls_have_durations_and_can_be_chosen_by_time);
    tcase_add_test(tests, a_debugtools_command_can_be_pasted);
    tcase_add_test(tests, an_export_reads_back_to_the_same_tree_values_and_exceptions);
    tcase_add_test(tests, what_has_no_meaning_is_a_usage_error);
    tcase_add_loop_test(tests, follow_prints_calls_while_the_export_grows, 0, 2);
    tcase_add_test(tests, follow_reads_a_pipe_and_tells_when_it_was_cut);
    tcase_add_test(tests, follow_prints_the_calls_of_an_etl);
    return suite;
}
