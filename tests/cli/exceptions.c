/* `exceptions`: its rows, groups, filters and gates, and following a trace. */
#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/shop_trace.h"
#include "tests/support/support.h"

static const char *shop(void)
{
    return shop_trace("shop", false);
}

START_TEST(each_throw_is_a_row)
{
    ck_assert_str_eq(
        STACKDIVE("exceptions", shop(), "--format", "csv").out,
        "process,thread,time_ms,sequence,type,message,status,thrown_frame,handled_frame,user_frame,file,line\n"
        "100,102,10,1,Shop.EmptyException,no items,Caught,Shop.Cart.Total,Shop.Cart.Main,Shop.Cart.Total,,\n"
        "100,102,20,2,Shop.EmptyException,no <b>cart</b>,Caught,Shop.Cart.Total,Shop.Cart.Main,Shop.Cart.Total,,\n"
        "100,101,50,1,Shop.FatalException,disk full,Incomplete,Shop.Cart.Save,,Shop.Cart.Save,,\n");
    ck_assert_ptr_null(json_text(STACKDIVE_JSON("exceptions", shop()), "rows/2/handled_frame"));
    assert_contains(
        STACKDIVE("exceptions", shop()).out,
        "   101  50.000  Shop.FatalException  unhandled  Cart.Save   -           disk full\n");
}
END_TEST

START_TEST(groups_put_the_unhandled_first_and_hold_only_what_is_common)
{
    yajl_val json = STACKDIVE_JSON("exceptions", shop(), "--count");

    ck_assert_uint_eq(json_length(json, "rows"), 2);
    ck_assert_str_eq(json_text(json, "rows/0/type"), "Shop.FatalException");
    ck_assert_double_eq(json_number(json, "rows/0/unhandled"), 1);
    ck_assert_double_eq(json_number(json, "rows/1/count"), 2);
    ck_assert_double_eq(json_number(json, "rows/1/first_ms"), 10);
    ck_assert_double_eq(json_number(json, "rows/1/last_ms"), 20);
    ck_assert_ptr_null(json_text(json, "rows/1/message"));
    assert_contains(STACKDIVE("exceptions", shop(), "--count").out, "(several)");
}
END_TEST

static const struct {
    const char *options, *times;
    bool can_follow;
} filters[] = {
    { "fatal", "50", true },
    { "--type EmptyException", "10 20", true },
    { "--type Empty", "", true },
    { "--message 'no i*'", "10", true },
    { "--thread-id 102", "10 20", true },
    { "--process 100 --start 20 --end 20", "20", true },
    { "--process 100 --start 20.0004 --end 20.0004", "20", true },
    { "--process 7", "", true },
    { "--unique", "10 50", true },
    { "--include Cart.Save", "50", true },
    { "--exclude Save", "10 20", false },
    { "--through Main --through Total", "10 20", true },
    { "--drop Main", "", false },
};

static const char *times_of(const char *options, const char *more)
{
    return run_shell("echo $($STACKDIVE exceptions shop %s %s --format csv | cut -d, -f3 | sed 1d)",
                     options, more)
        .out;
}

START_TEST(a_filter_picks_the_same_throws_when_following)
{
    const char *expected = test_format("%s\n", filters[_i].times);

    shop();
    ck_assert_str_eq(times_of(filters[_i].options, ""), expected);
    if (filters[_i].can_follow)
        ck_assert_str_eq(times_of(filters[_i].options, "--follow"), expected);
    else
        ck_assert_int_eq(
            run_shell("$STACKDIVE exceptions shop --follow %s", filters[_i].options).status, 2);
}
END_TEST

START_TEST(following_a_pipe_gives_the_rows_of_the_whole_file)
{
    const char *whole = STACKDIVE("exceptions", shop(), "--format", "csv").out;

    ck_assert_str_eq(run_shell("cat shop | $STACKDIVE exceptions - --follow --format csv").out,
                     whole);
}
END_TEST

START_TEST(following_prints_each_throw_once_though_a_block_comes_late)
{
    FILE *out = fopen(scratch_path("whole"), "wb");
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    nettrace_at(trace, 5);
    nettrace_clr(trace, 80, 1, CLR_EXCEPTION("A", "", 0), NO_STACK);
    nettrace_clr(trace, 80, 1, CLR_EXCEPTION("B", "", 0), NO_STACK);
    nettrace_flush(trace);
    long first = ftell(out);
    nettrace_at(trace, 2);
    nettrace_clr(trace, 80, 1, CLR_EXCEPTION("C", "", 0), NO_STACK);
    nettrace_finish(trace);
    fclose(out);

    struct run run = run_shell(
        "head -c %ld whole >live; $STACKDIVE exceptions live --follow --format csv >out & "
        "until grep -qs ,B, out; do sleep 0.02; done; tail -c +%ld whole >>live; wait $!; "
        "cut -d, -f3,5 out",
        first, first + 1);
    ck_assert_str_eq(run.out, "time_ms,type\n5,A\n5,B\n2,C\n");
}
END_TEST

START_TEST(a_gate_on_the_status_knows_its_values)
{
    struct run fatal = STACKDIVE("exceptions", shop(), "--fail-if", "status == Incomplete");
    struct run misspelt = STACKDIVE("exceptions", shop(), "--fail-if", "status == Uncaught");

    ck_assert_int_eq(fatal.status, 1);
    assert_contains(fatal.err, "type=Shop.FatalException");
    ck_assert_int_eq(STACKDIVE("exceptions", shop(), "--fail-if", "status == unhandled").status, 1);
    ck_assert_int_eq(misspelt.status, 2);
    assert_contains(misspelt.err, "Incomplete, Caught");
    ck_assert_int_eq(
        STACKDIVE("exceptions", shop(), "Empty", "--fail-if", "status == incomplete", "--strict")
            .status,
        0);
    ck_assert_int_eq(
        STACKDIVE("exceptions", scratch_text("p", "a;b 1\n"), "--fail-if", "rows > 0").status, 3);
}
END_TEST

START_TEST(a_gate_says_when_the_status_is_unknown)
{
    enum { THROW = 80 };
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    nettrace_clr(trace, THROW, 1, CLR_EXCEPTION("Old", "", 16), STACK(0x1000));
    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file("old", buffer_bytes(&file));
    buffer_free(&file);

    ck_assert_ptr_null(json_text(STACKDIVE_JSON("exceptions", path), "rows/0/status"));
    assert_contains(STACKDIVE("exceptions", path, "--fail-if", "status == Incomplete").err,
                    "could not judge 1 row, whose status is null");
}
END_TEST

START_TEST(no_gate_passes_on_a_recording_with_no_stacks_and_no_runtime)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    nettrace_event(
        trace,
        (struct nettrace_kind){ .provider = "Shop", .id = 1, .name = "Order", .fields = "Id:i32" },
        PAYLOAD(U32(1)), NO_STACK);
    struct buffer file = nettrace_finish(trace);
    const char *bare = scratch_file("bare", buffer_bytes(&file));
    buffer_free(&file);

    ck_assert_int_eq(STACKDIVE("exceptions", bare, "--fail-if", "rows > 0").status, 3);
    ck_assert_int_eq(STACKDIVE("top", bare, "--fail-if", "total > 9").status, 3);
    ck_assert_int_eq(STACKDIVE("diff", bare, bare, "--fail-if", "delta > 0").status, 3);
    ck_assert_int_eq(
        STACKDIVE("diff", bare, bare, "--by", "exceptions", "--fail-if", "delta > 0").status, 3);
    ck_assert_int_eq(
        STACKDIVE("top", bare, "--source", "all-events", "--fail-if", "total > 9").status, 0);
}
END_TEST

START_TEST(text_names_an_async_method_as_it_was_written)
{
    const char *demo = project_path("data/demo.nettrace");

    assert_contains(STACKDIVE("exceptions", demo, "--format", "csv").out, ".MoveNext");
    assert_contains(STACKDIVE("exceptions", demo).out, " (async)");
    assert_lacks(STACKDIVE("exceptions", demo, "--count").out, ".MoveNext");
}
END_TEST

START_TEST(a_choice_that_another_overrules_is_not_said_to_match_nothing)
{
    static const char *const choices[] = {
        "--include Total --include Save --include Main",
        "--drop Total --thread 102",
        "--drop Main --process shop",
    };

    shop();
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        assert_lacks(run_shell("$STACKDIVE exceptions shop %s", choices[i]).err, "matches no");
    assert_contains(STACKDIVE("exceptions", shop(), "--thread", "7").err, "matches no thread");
}
END_TEST

START_TEST(following_tells_of_profiler_events_that_could_not_be_read)
{
    enum { THROWN = 9 };
    struct etl_event event = { .provider = GUID(0xC6F30827, 0xDD2D, 0x4FEE, 0xAD2E, 0xBBA0CE6CBD8F),
                               .id = THROWN,
                               .payload = PAYLOAD(U32(1)) };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });

    etl_event(etl, &event);
    struct buffer file = etl_finish(etl);
    const char *path = scratch_file("calls.etl", buffer_bytes(&file));
    buffer_free(&file);
    assert_contains(STACKDIVE("exceptions", path, "--follow").err,
                    "1 profiler event could not be read");
}
END_TEST

Suite *exceptions_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("exceptions", &tests);

    tcase_add_test(tests, each_throw_is_a_row);
    tcase_add_test(tests, groups_put_the_unhandled_first_and_hold_only_what_is_common);
    tcase_add_loop_test(tests, a_filter_picks_the_same_throws_when_following, 0, COUNT_OF(filters));
    tcase_add_test(tests, following_a_pipe_gives_the_rows_of_the_whole_file);
    tcase_add_test(tests, following_prints_each_throw_once_though_a_block_comes_late);
    tcase_add_test(tests, a_gate_on_the_status_knows_its_values);
    tcase_add_test(tests, a_gate_says_when_the_status_is_unknown);
    tcase_add_test(tests, text_names_an_async_method_as_it_was_written);
    tcase_add_test(tests, no_gate_passes_on_a_recording_with_no_stacks_and_no_runtime);
    tcase_add_test(tests, a_choice_that_another_overrules_is_not_said_to_match_nothing);
    tcase_add_test(tests, following_tells_of_profiler_events_that_could_not_be_read);
    return suite;
}
