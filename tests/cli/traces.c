/* `traces`, and the command lines that stand for it off a terminal. */
#include "tests/support/shop_trace.h"
#include "tests/support/support.h"

/* The folder "runs" has a trace that ends in an unhandled exception. */
static void make_runs(void)
{
    run_shell("mkdir runs");
    shop_trace("runs/crash.nettrace", false);
}

static yajl_val rows_of(const char *arguments)
{
    return json_at(json_of(run_shell("$STACKDIVE %s --format json", arguments)), "rows");
}

START_TEST(a_row_has_what_the_summary_says_first)
{
    make_runs();
    yajl_val rows = rows_of("traces runs");
    yajl_val summary = STACKDIVE_JSON("summary", scratch_path("runs/crash.nettrace"));

    ck_assert_uint_eq(YAJL_GET_ARRAY(rows)->len, 1);
    ck_assert_str_eq(json_text(rows, "0/file"), "runs/crash.nettrace");
    ck_assert_str_eq(json_text(rows, "0/format"), "nettrace");
    ck_assert_double_eq(json_number(rows, "0/duration_ms"), json_number(summary, "duration_ms"));
    ck_assert_str_eq(json_text(rows, "0/process"), "shop");
    ck_assert_str_eq(json_text(rows, "0/kind"), "exceptions");
    ck_assert_str_eq(json_text(rows, "0/finding"), json_text(summary, "findings/0/text"));
    ck_assert_double_eq(json_number(rows, "0/alarms"), 1);
    ck_assert_ptr_null(json_text(rows, "0/problem"));
    assert_contains(run_shell("$STACKDIVE traces runs --format csv").out,
                    "file,format,duration_ms,process,alarms,kind,finding,problem\n"
                    "runs/crash.nettrace,nettrace,");
    assert_contains(run_shell("$STACKDIVE traces runs --format markdown").out, "| exceptions |");
}
END_TEST

static const struct {
    const char *command, *reason;
} bad_files[] = {
    { ": >runs/bad", "is empty" },
    { "echo '<html>Not found</html>' >runs/bad.nettrace", "not a trace of any known format" },
    { "head -c 900 runs/crash.nettrace >runs/bad", "truncated at byte" },
    { "ln -s nowhere runs/bad.etl", "No such file" },
};

START_TEST(a_bad_file_is_a_row_with_its_reason_and_no_gate_passes)
{
    make_runs();
    run_shell("%s", bad_files[_i].command);
    yajl_val rows = rows_of("traces runs");
    assert_contains(json_text(rows, "0/problem"), bad_files[_i].reason);
    ck_assert_str_eq(json_text(rows, "1/kind"), "exceptions");
    assert_contains(run_shell("$STACKDIVE traces runs").out, bad_files[_i].reason);

    struct run run = run_shell("$STACKDIVE traces runs --fail-if 'kind == stuck'");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "runs/bad");
    ck_assert_int_eq(run_shell("$STACKDIVE traces runs --fail-if 'rows > 5'").status, 3);
    ck_assert_int_eq(run_shell("$STACKDIVE traces runs --strict").status, 3);
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *said;
} runs[] = {
    { "runs --fail-if 'kind == exceptions'", 1, "file=runs/crash.nettrace" },
    { "runs --fail-if 'finding == *FatalException*'", 1, "holds for 1 row" },
    { "runs --fail-if 'alarms > 0'", 1, "alarms=1" },
    { "runs --fail-if 'kind == stuck'", 0, "" },
    { "runs --fail-if 'kind == stuk'", 2, "is not one of starvation, stuck" },
    { "runs saved.folded --fail-if 'kind == stuck'", 3, "saved.folded: no alarm could show" },
    { "runs saved.folded --fail-if 'kind == stuck' --allow-incomplete", 0, "" },
    { "runs missing --fail-if 'kind == stuck' --rows 'crash*'", 0, "" },
    { "runs missing --fail-if 'kind == stuck' --limit 1", 3, "missing: " },
    { "runs --fail-if 'kind == stuck' --rows other", 3, "matches no row" },
    { "runs --fail-if 'kind == stuck' >runs/out.txt", 0, "" },
    { "runs -o runs/crash.nettrace --force", 2, "is an input" },
    { "missing", 3, "missing: No such file" },
    { "none", 3, "none: this folder holds no trace" },
    { "", 2, "name a folder" },
};

START_TEST(the_status_tells_what_was_judged)
{
    make_runs();
    run_shell("mkdir none; echo 'main;parse 3' >saved.folded; echo note >none/notes.txt");
    struct run run = run_shell("$STACKDIVE traces %s", runs[_i].arguments);
    ck_assert_msg(run.status == runs[_i].status, "status %d: %s", run.status, run.err);
    assert_contains(run.err, runs[_i].said);
}
END_TEST

START_TEST(off_a_terminal_a_folder_or_several_traces_print_the_table)
{
    make_runs();
    run_shell("echo 'main;parse 3' >a.folded; cp a.folded b.folded; cp -r runs traces");
    ck_assert_str_eq(run_shell("$STACKDIVE runs").out, run_shell("$STACKDIVE traces runs").out);
    ck_assert_str_eq(json_text(rows_of("a.folded b.folded runs"), "2/file"), "runs/crash.nettrace");
    ck_assert_str_eq(json_text(rows_of("traces"), "0/file"), "traces/crash.nettrace");
    ck_assert_int_eq(run_shell("$STACKDIVE runs --follow").status, 2);
}
END_TEST

START_TEST(a_word_after_a_trace_stays_a_pattern_whatever_has_that_name)
{
    run_shell("printf 'main;parse 3\\nmain;Shop.Cart 4\\nmain;work 5\\nmain;rest 9\\n' >a.folded; "
              "cp a.folded parse; mkdir work; echo text >Shop.Cart");
    struct run run = run_shell("$STACKDIVE a.folded parse work Shop.Cart --view top");
    assert_contains(run.out, "Shop.Cart");
    assert_lacks(run.out, "rest");
}
END_TEST

Suite *traces_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("traces", &tests);
    tcase_add_test(tests, a_row_has_what_the_summary_says_first);
    tcase_add_loop_test(tests, a_bad_file_is_a_row_with_its_reason_and_no_gate_passes, 0,
                        COUNT_OF(bad_files));
    tcase_add_loop_test(tests, the_status_tells_what_was_judged, 0, COUNT_OF(runs));
    tcase_add_test(tests, off_a_terminal_a_folder_or_several_traces_print_the_table);
    tcase_add_test(tests, a_word_after_a_trace_stays_a_pattern_whatever_has_that_name);
    return suite;
}
