/* What every table does: its formats, its limits and its gates. */
#include "tests/support/shop_trace.h"
#include "tests/support/support.h"

static const char *small_profile(void)
{
    return scratch_text("small",
                        "main;parse;read 6\nmain;parse 1\nmain;draw;read 2\nmain;draw 1\n");
}

START_TEST(top_is_an_aligned_table)
{
    ck_assert_str_eq(STACKDIVE("top", small_profile(), "--limit", "2").out,
                     "stacks: 10 samples\n"
                     "Self%  Self  Total%  Total  Name\n"
                     " 80.0     8    80.0      8  read\n"
                     " 10.0     1    70.0      7  parse\n"
                     "2 more rows left out; --limit N or --unlimited shows them\n");
}
END_TEST

START_TEST(rows_picks_without_changing_a_weight)
{
    yajl_val top = STACKDIVE_JSON("top", small_profile(), "--rows", "dr*");
    ck_assert_double_eq(json_number(top, "total"), 10);
    ck_assert_uint_eq(json_length(top, "rows"), 1);
    ck_assert_double_eq(json_number(top, "rows/0/total"), 3);
    ck_assert_str_eq(
        json_text(STACKDIVE_JSON("top", small_profile(), "--by", "total"), "rows/0/name"), "main");
}
END_TEST

START_TEST(top_says_that_unique_leaves_weight_out)
{
    yajl_val top = STACKDIVE_JSON("top", small_profile(), "--unique");
    ck_assert_double_eq(json_number(top, "rows/0/self"), 6);
    assert_contains(json_text(top, "notes/0"), "--unique kept");
}
END_TEST

START_TEST(callers_lists_both_sides)
{
    ck_assert_str_eq(STACKDIVE("callers", small_profile(), "parse", "--format", "csv").out,
                     "relation,name,total\ncaller,main,7\nself,parse,7\ncallee,read,6\n");
    assert_contains(STACKDIVE("callers", small_profile(), "*r*e*").out, "stands for 2 frames");
    assert_contains(STACKDIVE("callers", small_profile(), "nowhere").err, "matches no frame");
}
END_TEST

START_TEST(many_callers_leave_room_for_the_callees)
{
    struct buffer stacks = { 0 };
    for (int i = 0; i < 50; i++)
        buffer_format(&stacks, "caller%d;hub;leaf 1\n", i);
    yajl_val table = STACKDIVE_JSON("callers", scratch_text("hub", stacks.data), "hub");
    ck_assert_uint_eq(json_length(table, "rows"), 30);
    ck_assert_str_eq(json_text(table, "rows/29/name"), "leaf");
    assert_contains(json_text(table, "notes/0"), "22 more callers");
    buffer_free(&stacks);
}
END_TEST

START_TEST(a_name_stays_text_in_every_format)
{
    const char *path = scratch_text("odd", "main;=cmd|\"x\",<b>*\x1B[2J 1\nmain 2\n");
    assert_contains(STACKDIVE("top", path, "--format", "csv").out,
                    "\n\"'=cmd|\"\"x\"\",<b>*\\x1B[2J\",1,1\n");
    assert_contains(STACKDIVE("top", path, "--format", "markdown", "--names", "full").out,
                    "| \\=cmd\\|\"x\",&lt;b&gt;\\*\\\\x1B\\[2J |");
    assert_lacks(STACKDIVE("top", path).out, "\x1B");
    assert_lacks(STACKDIVE("summary", path).out, "\x1B");
    assert_lacks(STACKDIVE("summary", path, "--format", "markdown").out, "- =cmd");
    ck_assert_str_eq(json_text(STACKDIVE_JSON("top", path), "rows/1/name"),
                     "=cmd|\"x\",<b>*\x1B[2J");
}
END_TEST

static const struct {
    const char *gate;
    int status;
    const char *says;
} gates[] = {
    { "self > 79%", 1, "name=read  self=8" },
    { "self>80%", 0, "" },
    { "self >= 8 samples", 1, "1 row" },
    { "total == 3", 1, "name=draw" },
    { "rows > 3", 1, "with 4 rows" },
    { "rows != 4", 0, "" },
    { "name == dr*", 1, "name=draw" },
    { "name > a", 2, "only == and !=" },
    { "weight > 1", 2, "this table has name, self, total, and rows" },
    { "self > 1ms", 2, "not a number of samples" },
    { "self", 2, "FIELD OP VALUE" },
    { "rows > 1%", 2, "no %" },
};

START_TEST(a_gate_sees_the_rows_past_the_limit)
{
    struct run run = STACKDIVE("top", small_profile(), "--limit", "1", "--fail-if", gates[_i].gate);
    ck_assert_int_eq(run.status, gates[_i].status);
    assert_contains(run.err, gates[_i].says);
}
END_TEST

START_TEST(a_share_is_of_the_total_before_frame_filters)
{
    ck_assert_int_eq(STACKDIVE("top", small_profile(), "draw", "--fail-if", "total > 31%").status,
                     0);
    ck_assert_int_eq(STACKDIVE("top", small_profile(), "draw", "--fail-if", "total > 29%").status,
                     1);
}
END_TEST

START_TEST(a_gate_never_passes_for_a_wrong_reason)
{
    struct run cut = run_shell(
        "seq 20000 | sed 's/.*/main;f& 1/' | gzip | head -c 20000 >cut; $STACKDIVE top cut --fail-if 'self > 50%%'");
    ck_assert_int_eq(cut.status, 3);
    assert_contains(cut.err, "damaged");
    ck_assert_int_eq(STACKDIVE("top", scratch_path("cut")).status, 0);
    ck_assert_int_eq(STACKDIVE("top", scratch_path("cut"), "--strict").status, 3);
    ck_assert_int_eq(STACKDIVE("exceptions", small_profile(), "--fail-if", "rows > 0").status, 3);

    struct run unmatched =
        STACKDIVE("top", small_profile(), "--rows", "Regex", "--fail-if", "total > 5%");
    ck_assert_int_eq(unmatched.status, 0);
    assert_contains(unmatched.err, "warning: --rows 'Regex' matches no row; a pattern");
    assert_contains(STACKDIVE("top", small_profile(), "--rows", "*Regex*").err, "matches no row\n");
}
END_TEST

START_TEST(colour_comes_only_when_asked_for)
{
    assert_contains(STACKDIVE("top", small_profile(), "--color", "always").out, "\x1B[1mName");
    assert_lacks(STACKDIVE("top", small_profile()).out, "\x1B");
}
END_TEST

START_TEST(a_gate_takes_no_share_or_unit_of_another_quantity)
{
    static const char *const cases[][3] = {
        { "regions", "count > 1%", "takes no %" },
        { "regions", "unmatched > 5ms", "is not a number" },
        { "exceptions", "time_ms > 50%", "takes no %" },
        { "methods", "duration_ms > 5%", "takes no %" },
        { "tree", "depth > 5%", "takes no %" },
    };
    const char *path = shop_trace("shop", false);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct run run = STACKDIVE(cases[i][0], path, "--fail-if", cases[i][1]);
        ck_assert_int_eq(run.status, 2);
        assert_contains(run.err, cases[i][2]);
    }
    ck_assert_int_eq(STACKDIVE("exceptions", path, "--count", "--fail-if", "count > 50%").status,
                     1);
}
END_TEST

START_TEST(programs_get_the_time_on_the_cpu_too)
{
    const char *path = shop_trace("shop", false);
    for (int is_tree = 0; is_tree <= 1; is_tree++) {
        yajl_val table = STACKDIVE_JSON(is_tree ? "tree" : "top", path, "--thread", "101", "--rows",
                                        "Cart.Main");
        ck_assert_double_eq(json_number(table, "rows/0/total"), 50);
        ck_assert_double_eq(json_number(table, "rows/0/on_cpu"), 30);
    }
}
END_TEST

START_TEST(a_name_starts_no_list_in_markdown)
{
    const char *path = scratch_text("odd", "main;- one 2\nmain;1. one 1\n");
    const char *out = STACKDIVE("callers", path, "*one", "--format", "markdown").out;
    assert_contains(out, "\n  \\- one\n");
    assert_contains(out, "\n  1\\. one\n");
}
END_TEST

START_TEST(a_count_is_headed_without_a_unit)
{
    assert_contains(STACKDIVE("top", shop_trace("shop", false), "--source", "exceptions").out,
                    "exceptions: 3\n");
}
END_TEST

Suite *tables_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("tables", &tests);
    tcase_add_test(tests, top_is_an_aligned_table);
    tcase_add_test(tests, rows_picks_without_changing_a_weight);
    tcase_add_test(tests, top_says_that_unique_leaves_weight_out);
    tcase_add_test(tests, callers_lists_both_sides);
    tcase_add_test(tests, many_callers_leave_room_for_the_callees);
    tcase_add_test(tests, a_name_stays_text_in_every_format);
    tcase_add_loop_test(tests, a_gate_sees_the_rows_past_the_limit, 0, COUNT_OF(gates));
    tcase_add_test(tests, a_share_is_of_the_total_before_frame_filters);
    tcase_add_test(tests, a_gate_never_passes_for_a_wrong_reason);
    tcase_add_test(tests, colour_comes_only_when_asked_for);
    tcase_add_test(tests, a_gate_takes_no_share_or_unit_of_another_quantity);
    tcase_add_test(tests, programs_get_the_time_on_the_cpu_too);
    tcase_add_test(tests, a_name_starts_no_list_in_markdown);
    tcase_add_test(tests, a_count_is_headed_without_a_unit);
    return suite;
}
