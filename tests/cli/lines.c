/* The table `lines`, the source text that it quotes, and the lines of exceptions. */
#include "tests/support/lined_trace.h"
#include "tests/support/support.h"

#define LINES "$STACKDIVE lines cart.nettrace --source cpu "

START_TEST(each_version_of_a_method_is_read_by_its_own_map)
{
    lined_trace((struct lined_plan){ 0 });
    ck_assert_str_eq(run_shell(LINES "--format csv | tr -d '\\r'").out,
                     "name,file,line,self,total\n"
                     "Shop!Shop.Cart.Total(),/build/shop/Cart.cs,10,6,6\n"
                     "Shop!Shop.Cart.Total(),/build/shop/Cart.cs,11,3,3\n"
                     "Shop!Shop.Cart.Save(),/build/shop/Cart.cs,15,2,2\n"
                     "Shop!Shop.Cart.Total(),,,1,1\n"
                     "Shop!Shop.Cart.Main(),/build/shop/Cart.cs,5,0,10\n"
                     "Shop!Shop.Cart.Main(),/build/shop/Cart.cs,6,0,2\n");
    const char *text = run_shell(LINES).out;
    assert_contains(text, "no line in Cart.Total: the JIT gives none");
    assert_contains(text, "16.7% is in code without lines");
    assert_contains(text, "safe points");
}
END_TEST

START_TEST(an_etl_has_lines_too)
{
    const char *trace = lined_etl();
    yajl_val lines = STACKDIVE_JSON("lines", trace, "--source", "cpu");
    ck_assert_double_eq(json_number(lines, "rows/0/line"), 11);
    ck_assert_double_eq(json_number(lines, "rows/1/line"), 5);
    ck_assert_double_eq(json_number(STACKDIVE_JSON("exceptions", trace), "rows/0/line"), 10);
}
END_TEST

START_TEST(a_finding_names_the_line_that_it_blames)
{
    const char *trace = lined_trace((struct lined_plan){ .more_throws = 98 });
    yajl_val summary = STACKDIVE_JSON("summary", trace);
    assert_contains(json_text(summary, "findings/0/text"), "thrown in Cart.Save at Cart.cs:16");
    ck_assert_str_eq(json_text(summary, "findings/0/file"), "/build/shop/Cart.cs");
    ck_assert_double_eq(json_number(summary, "findings/0/line"), 16);
    ck_assert_ptr_null(
        json_text(STACKDIVE_JSON("summary", trace, "--no-symbols"), "findings/0/file"));
}
END_TEST

START_TEST(a_pattern_picks_methods_files_or_lines)
{
    const char *trace = lined_trace((struct lined_plan){ 0 });
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("lines", trace, "Cart.Total"), "rows"), 3);
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("lines", trace, "Cart.cs"), "rows"), 5);
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("lines", trace, "Cart.cs:15"), "rows"), 1);
    ck_assert_int_eq(run_shell(LINES "Cart.cs:10 --fail-if 'self > 40%%'").status, 1);
    ck_assert_int_eq(run_shell(LINES "Cart.cs:11 --fail-if 'self > 40%%'").status, 0);
}
END_TEST

START_TEST(a_throw_has_the_line_of_its_thrower)
{
    const char *trace = lined_trace((struct lined_plan){ 0 });
    yajl_val lines = STACKDIVE_JSON("lines", trace, "--source", "exceptions");
    ck_assert_double_eq(json_number(lines, "rows/0/line"), 16);
    ck_assert_double_eq(json_number(lines, "rows/0/self"), 2);

    yajl_val throws = STACKDIVE_JSON("exceptions", trace);
    ck_assert_str_eq(json_text(throws, "rows/1/file"), "/build/shop/Cart.cs");
    ck_assert_double_eq(json_number(throws, "rows/1/line"), 16);
    assert_contains(STACKDIVE("exceptions", trace, "--count").out, "Cart.cs:16  Cart.Save");

    struct run without = run_shell("rm Shop.pdb; $STACKDIVE exceptions cart.nettrace --strict");
    ck_assert_int_eq(without.status, 0);
    assert_lacks(without.out, "Line");
}
END_TEST

static const struct {
    struct lined_plan plan;
    const char *options, *reason;
} gaps[] = {
    { { .lacks_pdb = true }, "", "Shop.pdb is not beside the assembly or the trace" },
    { { .has_other_pdb = true }, "", "no lines for Shop: " },
    { { .lacks_maps = true }, "", "keyword 0x20000" },
    { { 0 }, "--no-symbols", "not read under --no-symbols" },
};

START_TEST(missing_lines_are_explained_once_and_pass_no_gate)
{
    lined_trace(gaps[_i].plan);
    struct run run = run_shell(LINES "%s", gaps[_i].options);
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, gaps[_i].reason);
    assert_lacks(strstr(run.err, "no lines") + 1, "no lines");
    assert_lacks(run.out, "Cart.cs");
    ck_assert_int_eq(run_shell(LINES "%s Cart.cs --fail-if 'self > 1'", gaps[_i].options).status,
                     3);
}
END_TEST

START_TEST(a_format_without_lines_says_which_have_them)
{
    struct run run = STACKDIVE("lines", scratch_text("app.folded", "main;work 3\n"));
    assert_contains(run.err, "this folded file gives none");
    assert_contains(STACKDIVE("lines", project_path("data/demo-calls.xml")).err, "a call trace");
}
END_TEST

/* Each turns the scratch file `plain` into shop/Cart.cs. */
static const char *const savings[] = {
    "cat plain",
    "printf '\\357\\273\\277'; cat plain",
    "sed 's/$/\\r/' plain",
};

START_TEST(a_checkout_on_another_system_is_the_same_source)
{
    lined_trace((struct lined_plan){ 0 });
    scratch_text("plain", lined_source);
    const char *text = run_shell("mkdir shop; (%s) >shop/Cart.cs; " LINES, savings[_i]).out;
    assert_contains(text, "  sum += price;\n");
    assert_contains(text, "// \\x1B]0;owned");
    assert_lacks(text, "differs");
}
END_TEST

START_TEST(the_copy_with_the_checksum_wins_and_another_is_not_quoted)
{
    lined_trace((struct lined_plan){ 0 });
    scratch_text("plain", lined_source);
    const char *text = run_shell("(echo; cat plain) >Cart.cs; " LINES).out;
    assert_contains(text, "Cart.cs differs from the file that was compiled");
    assert_lacks(text, "Total();");

    text = run_shell("mkdir old new; cp Cart.cs old; cp plain new/Cart.cs; " LINES
                     "--sources old --sources new")
               .out;
    assert_contains(text, "sum += price;");
    assert_lacks(text, "differs");
}
END_TEST

START_TEST(source_text_reaches_no_export)
{
    lined_trace((struct lined_plan){ .embeds_source = true });
    assert_contains(run_shell(LINES).out, "sum += price;");
    struct run run = run_shell("for f in json csv markdown; do " LINES "--format $f; done; "
                               "$STACKDIVE export cart.nettrace --to speedscope -o -");
    assert_contains(run.out, "Cart.Total");
    assert_lacks(run.out, "price");
}
END_TEST

START_TEST(a_file_that_only_the_pdb_names_is_not_quoted)
{
    const char *secret = scratch_text("secret", lined_source);
    lined_trace((struct lined_plan){ .source_path = secret, .lacks_checksum = true });
    assert_lacks(run_shell(LINES).out, "price");
    assert_contains(run_shell(LINES "--sources .").out, "price");

    lined_trace((struct lined_plan){ .source_path = "/build/../secret/../../secret",
                                     .lacks_checksum = true });
    assert_lacks(run_shell("mkdir -p src/secret; " LINES "--sources src").out, "price");
}
END_TEST

START_TEST(the_demo_has_its_lines_and_their_text)
{
    const char *text =
        STACKDIVE("lines", project_path("data/demo.nettrace"), "--source", "alloc", "--limit", "1")
            .out;
    assert_contains(text, "Catalog.RenderListing  listing += ");
}
END_TEST

Suite *lines_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("lines", &tests);
    tcase_add_test(tests, each_version_of_a_method_is_read_by_its_own_map);
    tcase_add_test(tests, an_etl_has_lines_too);
    tcase_add_test(tests, a_finding_names_the_line_that_it_blames);
    tcase_add_test(tests, a_pattern_picks_methods_files_or_lines);
    tcase_add_test(tests, a_throw_has_the_line_of_its_thrower);
    tcase_add_loop_test(tests, missing_lines_are_explained_once_and_pass_no_gate, 0,
                        COUNT_OF(gaps));
    tcase_add_test(tests, a_format_without_lines_says_which_have_them);
    tcase_add_loop_test(tests, a_checkout_on_another_system_is_the_same_source, 0,
                        COUNT_OF(savings));
    tcase_add_test(tests, the_copy_with_the_checksum_wins_and_another_is_not_quoted);
    tcase_add_test(tests, source_text_reaches_no_export);
    tcase_add_test(tests, a_file_that_only_the_pdb_names_is_not_quoted);
    tcase_add_test(tests, the_demo_has_its_lines_and_their_text);
    return suite;
}
