/* The program as a whole: usage, bad input, output files, signals and the config file. */
#include "tests/support/pack.h"
#include "tests/support/shop_trace.h"
#include "tests/support/support.h"

#define PROFILE "printf 'app!main;lib!work 3\\napp!main;app!idle 1\\n' >p; "

static const struct {
    const char *line;
    int status;
    const char *says;
} refusals[] = {
    { "$STACKDIVE top missing", 3, "missing: No such file" },
    { ": >empty; $STACKDIVE empty", 3, "empty: is empty" },
    { "mkdir d; $STACKDIVE info d", 3, "d: is a folder" },
    { "echo Dear reader, >note; $STACKDIVE note", 3, "note: not a trace of any known format" },
    { "true | $STACKDIVE top -", 3, "standard input: is empty" },
    { PROFILE "cat p | TMPDIR=/no/such $STACKDIVE top -", 3, "set TMPDIR" },
    { "echo | TMPDIR=/no/such $STACKDIVE top -", 3, "standard input: cannot write a temporary" },
    { "echo | TMPDIR=/no/such $STACKDIVE events - --follow", 3, "standard input: cannot write" },
    { PROFILE "ln -s loop loop; $STACKDIVE top p -o loop", 3, "loop: cannot write" },
    { PROFILE "$STACKDIVE top p -o ''", 2, "empty" },
    { "$STACKDIVE", 2, "name a trace" },
    { PROFILE "$STACKDIVE tpo p", 2, "did you mean 'top'" },
    { PROFILE "$STACKDIVE top p --to svg", 2, "--to has no meaning for top" },
    { PROFILE "$STACKDIVE top p --start 2 --end 1", 2, "later than" },
    { PROFILE "$STACKDIVE top p --preset none", 2, "the presets are" },
    { PROFILE "$STACKDIVE p --view diff", 2, "the views are tree, top" },
    { "$STACKDIVE record true --fast", 2, "to give options to true, put -- before it" },
    { PROFILE "$STACKDIVE export p --to folded -o . >/dev/full", 3,
      "standard output: cannot write" },
    { PROFILE "$STACKDIVE diff p", 2, "two files" },
    { PROFILE "$STACKDIVE info p --format csv", 2, "for tables" },
    { PROFILE "$STACKDIVE export p", 2, "needs --to" },
    { PROFILE "ln p q; $STACKDIVE export p --to folded -o q", 2, "q: is an input" },
    { "touch X.etl X.kernel.etl; $STACKDIVE top X.etl -o X.kernel.etl", 2,
      "X.kernel.etl: is an input" },
    { PROFILE "$STACKDIVE top p >>p", 2, "standard output: is an input" },
    { PROFILE "echo '#' >c; $STACKDIVE top p --config c -o c", 2, "c: is an input" },
    { PROFILE
      "mkdir stackdive; echo '#' >stackdive/config; XDG_CONFIG_HOME=. $STACKDIVE top p -o stackdive/config",
      2, "config: is an input" },
    { PROFILE "echo x >r; ln -s r l; $STACKDIVE regions p --regions r -o l", 2, "l: is an input" },
    { PROFILE
      "echo x >t; printf '[preset a]\\ntags = t' >c; $STACKDIVE tags p --config c --preset a -o t",
      2, "t: is an input" },
    { PROFILE "echo x >w; $STACKDIVE info p --wprp 'w!Light' -o w", 2, "w: is an input" },
    { PROFILE "cat p | $STACKDIVE top - >&-", 3, "standard output: cannot write" },
    { PROFILE "printf '#%070000d' 0 >c; $STACKDIVE top p --config c", 3,
      "line 1: the line is longer than the limit of 64 KiB" },
    { PROFILE "$STACKDIVE top p --config /dev/null --preset none", 2, "the presets are" },
    { PROFILE "$STACKDIVE export p --to folded -o no/such", 3, "no/such: cannot write" },
    { PROFILE "$STACKDIVE top p >/dev/full", 3, "standard output: cannot write" },
    { PROFILE "printf '[preset a]\\n\\nfodl = x\\n' >c; $STACKDIVE top p --config c", 3,
      "c: line 3: unknown option '--fodl'; did you mean '--fold'" },
    { PROFILE "printf 'invert\\n' >c; $STACKDIVE top p --config c", 3,
      "line 1: a key must stand under" },
    { PROFILE "printf '[source a]\\nevnt=1' >c; $STACKDIVE top p --config c", 3,
      "line 2: unknown key" },
};

START_TEST(a_refusal_is_one_line_with_its_status)
{
    struct run run = run_shell("%s", refusals[_i].line);
    assert_contains(run.err, refusals[_i].says);
    ck_assert_int_eq(run.status, refusals[_i].status);
    ck_assert_str_eq(strchr(run.err, '\n'), "\n");
    ck_assert_str_eq(run.out, "");
}
END_TEST

START_TEST(a_pipe_gets_the_summary_and_may_bring_the_trace)
{
    assert_contains(run_shell(PROFILE "gzip <p | $STACKDIVE -").out,
                    "Hottest     75.0%  3  lib!work");
    assert_contains(run_shell("mkfifo f; cat p >f & $STACKDIVE f --view top").out, "Self%");
    assert_contains(run_shell("$STACKDIVE p --view Top --baseline p --by delta").out,
                    "did not change");
}
END_TEST

START_TEST(weights_by_name_are_never_inverted)
{
    static const char *const commands[] = { "top p", "callers p main", "diff p q", "p --view top" };
    run_shell(PROFILE "echo 'main;lib!work 9' >q");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        ck_assert_str_eq(run_shell("$STACKDIVE %s --invert", commands[i]).out,
                         run_shell("$STACKDIVE %s", commands[i]).out);
    assert_contains(run_shell("$STACKDIVE top p --invert").err, "--invert has no effect");
    assert_contains(run_shell("$STACKDIVE summary p --invert").out, "75.0%  3  lib!work");
}
END_TEST

START_TEST(amounts_have_their_units_where_no_column_names_them)
{
    const char *text = run_shell(PROFILE "$STACKDIVE p --format markdown").out;
    assert_contains(text, "  - 75.0% (3 samples) lib!work\n");
    assert_contains(text, "  - 25.0% (1 sample) ");
    assert_contains(run_shell("$STACKDIVE info p --format markdown").out,
                    "stacks (samples, chosen)");
}
END_TEST

START_TEST(a_failed_write_leaves_the_old_file_and_nothing_else)
{
    struct run run = run_shell(
        "seq 9000 | sed 's/.*/main;f& 1/' >big; echo old >out; "
        "(ulimit -f 8; $STACKDIVE export big --to folded -o out); echo $?; cat out; ls -A");
    assert_contains(run.err, "out: cannot write");
    ck_assert_str_eq(run.out, "3\nold\nbig\nout\n");
}
END_TEST

START_TEST(an_output_that_is_already_open_is_added_to)
{
    static const char *const outputs[] = { "/dev/stdout >>log", "/dev/stderr 2>>log",
                                           "/dev/fd/7 7>>log" };
    struct run run = run_shell("echo 'a 1' >p; echo first >log; "
                               "$STACKDIVE export p --to folded -o %s; cat log",
                               outputs[_i]);
    ck_assert_str_eq(run.out, "first\na 1\n");
}
END_TEST

START_TEST(a_link_to_a_file_that_is_yet_to_come_is_written_through)
{
    struct run run =
        run_shell("echo 'a 1' >p; mkdir d; ln -s new d/link; ln -s d/link link; "
                  "$STACKDIVE export p --to folded -o link; test -h link && cat d/new");
    ck_assert_str_eq(run.out, "a 1\n");
}
END_TEST

START_TEST(an_export_into_a_folder_takes_a_free_name)
{
    ck_assert_str_eq(
        run_shell(PROFILE "mkdir d; for i in 1 2; do $STACKDIVE export p --to svg -o d; done").out,
        "d/p.svg\nd/p-2.svg\n");
    ck_assert_str_eq(
        run_shell(
            "ln -s d/p.svg link.folded; $STACKDIVE export p -o link.folded; sort p | cmp - d/p.svg && echo same")
            .out,
        "same\n");
}
END_TEST

START_TEST(a_signal_ends_in_a_message_and_leaves_no_file)
{
    /* Opening the pipe for writing returns only once stackdive is reading it. */
    struct run run =
        run_shell("mkfifo f; TMPDIR=. $STACKDIVE export f --to folded -o out & exec 3>f; "
                  "kill -%s $!; wait $!; echo $?; ls -A",
                  _i ? "TERM" : "HUP");
    assert_contains(run.err, "stackdive: interrupted");
    ck_assert_str_eq(run.out, _i ? "143\nf\n" : "129\nf\n");
}
END_TEST

START_TEST(a_closed_pipe_ends_the_report_quietly)
{
    struct run run = run_shell(
        "seq 30000 | sed 's/.*/main;f& 1/' >big; $STACKDIVE top big --unlimited | head -n 1");
    ck_assert_str_eq(run.out, "stacks: 30,000 samples\n");
    ck_assert_str_eq(run.err, "");
}
END_TEST

/* Each writes far more than a pipe holds, and leaves its status in the file `status`. */
static const char *const cut_short[][2] = {
    { "run export big --to folded | head -c 1", "standard output" },
    { "run export big --to perfview | head -c 1", "standard output" },
    { "run export big --to pprof | head -c 1", "standard output" },
    { "run export big --to speedscope | head -c 1", "standard output" },
    { "run top big --unlimited -o - | head -c 1", "standard output" },
    { "mkfifo f; head -c 1 f & run export big --to folded -o f", "f" },
    { "mkfifo f; head -c 1 f & run tree big --unlimited --format json -o f", "f" },
};

START_TEST(a_closed_pipe_fails_an_export_or_a_named_output)
{
    struct run run = run_shell("seq 30000 | sed 's/.*/main;f& 1/' >big; "
                               "run() { $STACKDIVE \"$@\"; echo $? >status; }; %s",
                               cut_short[_i][0]);
    ck_assert_str_eq(run.err,
                     test_format("stackdive: %s: cannot write: Broken pipe\n", cut_short[_i][1]));
    ck_assert_str_eq(run_shell("cat status").out, "3\n");
}
END_TEST

START_TEST(a_preset_of_the_config_file_is_a_bundle_of_options)
{
    scratch_text(
        ".config/stackdive/config",
        "\xEF\xBB\xBF# mine\r\n[preset lib]\r\n  group = 'lib!->library;app!idle->rest'\r\ninvert = No\r\nverbatim\r\nlimit = 1");
    ck_assert_str_eq(run_shell(PROFILE "$STACKDIVE top p --preset lib --limit 2 --format csv").out,
                     "name,self,total\nlibrary,3,3\nrest,1,1\n");
}
END_TEST

START_TEST(data_that_unpacks_without_end_is_refused)
{
    struct buffer zeros = { 0 }, bomb = { 0 };
    buffer_repeat(&zeros, "a;b 1\n", 1 << 20);
    struct buffer frame =
        pack_files(PACK_ZSTD, &(struct packed_file){ "x", buffer_bytes(&zeros) }, 1);
    buffer_free(&zeros);

    /* An archive inside an archive is unpacked whole, so this is the quickest way to the limit. */
    buffer_add_text(&zeros, "PK\3\4");
    struct buffer start =
        pack_files(PACK_ZSTD, &(struct packed_file){ "x", buffer_bytes(&zeros) }, 1);
    buffer_add(&bomb, start.data, start.size);
    for (int i = 0; i < 60; i++)
        buffer_add(&bomb, frame.data, frame.size);
    struct run run = STACKDIVE("top", scratch_file("bomb", buffer_bytes(&bomb)));
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "the limit for a file of its size");
    buffer_free(&zeros);
    buffer_free(&frame);
    buffer_free(&start);
    buffer_free(&bomb);
}
END_TEST

START_TEST(following_goes_on_under_nohup)
{
    shop_trace("shop", true);
    struct run run = run_shell("trap '' HUP; $STACKDIVE events shop --follow >out & pid=$!; "
                               "until [ -s out ]; do sleep 0.02; done; kill -HUP $pid; "
                               "(sleep 0.3; : >late; kill $pid) & wait $pid; ls late");
    ck_assert_str_eq(run.out, "late\n");
}
END_TEST

START_TEST(a_second_file_is_not_taken_as_a_pattern_in_silence)
{
    assert_contains(run_shell(PROFILE "cp p b.txt; $STACKDIVE top p b.txt").err,
                    "'b.txt' is a file");
    assert_lacks(run_shell("$STACKDIVE top p c.txt").err, "is a file");
}
END_TEST

Suite *program_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("program", &tests);
    tcase_add_loop_test(tests, a_refusal_is_one_line_with_its_status, 0, COUNT_OF(refusals));
    tcase_add_test(tests, a_pipe_gets_the_summary_and_may_bring_the_trace);
    tcase_add_test(tests, a_failed_write_leaves_the_old_file_and_nothing_else);
    tcase_add_loop_test(tests, an_output_that_is_already_open_is_added_to, 0, 3);
    tcase_add_test(tests, a_link_to_a_file_that_is_yet_to_come_is_written_through);
    tcase_add_test(tests, an_export_into_a_folder_takes_a_free_name);
    tcase_add_loop_test(tests, a_signal_ends_in_a_message_and_leaves_no_file, 0, 2);
    tcase_add_test(tests, a_closed_pipe_ends_the_report_quietly);
    tcase_add_loop_test(tests, a_closed_pipe_fails_an_export_or_a_named_output, 0,
                        COUNT_OF(cut_short));
    tcase_add_test(tests, a_preset_of_the_config_file_is_a_bundle_of_options);
    tcase_add_test(tests, data_that_unpacks_without_end_is_refused);
    tcase_add_test(tests, following_goes_on_under_nohup);
    tcase_add_test(tests, weights_by_name_are_never_inverted);
    tcase_add_test(tests, amounts_have_their_units_where_no_column_names_them);
    tcase_add_test(tests, a_second_file_is_not_taken_as_a_pattern_in_silence);
    return suite;
}
