/* What an output may take the place of, and the mode that it gets. */
#include "tests/support/pack.h"
#include "tests/support/pdb_builder.h"
#include "tests/support/samples.h"
#include "tests/support/shop_trace.h"
#include "tests/support/support.h"

#include <sys/stat.h>

#define PROFILES "echo 'main;work 3' >p; echo 'main;rest 5' >q; "

static void assert_spared(const char *name, struct bytes content, const char *what)
{
    static const char *const commands[] = { "top p", "export p --to svg" };
    scratch_file(name, content);
    scratch_file("copy", content);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct run run = run_shell(PROFILES "$STACKDIVE %s -o %s", commands[i], name);
        ck_assert_int_eq(run.status, 2);
        assert_contains(run.err, test_format("%s: is ", name));
        assert_contains(run.err, what);
        assert_contains(run.err, "--force");
        ck_assert_int_eq(run_shell("cmp %s copy", name).status, 0);
    }
    assert_contains(run_shell("$STACKDIVE top p -o %s --force; cat %s", name, name).out, "Self%");
}

START_TEST(a_trace_of_any_format_is_spared_whole_or_cut)
{
    struct buffer content = sample_file_content(sample_file_at((size_t)_i));
    assert_spared("t", buffer_bytes(&content), "a trace");
    assert_spared("t", bytes_of(content.data, content.size * 3 / 4), "a trace");
    buffer_free(&content);
}
END_TEST

START_TEST(a_packed_trace_is_spared_even_if_nothing_can_be_unpacked)
{
    struct buffer packed =
        pack_files((enum packing)_i, &(struct packed_file){ "t", bytes_of_text("a;b 1\n") }, 1);
    assert_spared("t", buffer_bytes(&packed), "a trace");
    assert_spared("t", bytes_of(packed.data, 12), "a trace");
    buffer_free(&packed);
}
END_TEST

#define LITERAL(text) bytes_of(text, sizeof(text) - 1)

START_TEST(programs_pdbs_and_unreadable_recordings_are_spared)
{
    struct buffer pdb = pdb_sample(), image = pe_sample();
    assert_spared("a", buffer_bytes(&pdb), "a PDB");
    assert_spared("b", LITERAL("BSJB\1\0\1\0"), "a PDB");
    assert_spared("c", buffer_bytes(&image), "a program");
    assert_spared("d", LITERAL("\177ELF\2\1\1\0"), "a program");
    assert_spared("e", LITERAL("#!/bin/sh\ntrue\n"), "a program");
    assert_spared("f.PS1", LITERAL("Get-Date\r\n"), "a program");
    assert_spared("g", LITERAL("PERFILE2h\0\0\0\0\0\0\0"), "a trace");
    assert_spared("h",
                  LITERAL("\xFF\xFE"
                          "a\0;\0b\0 \0"
                          "1\0\n\0"),
                  "a trace");
    assert_spared("i", LITERAL("other\0\1\2"), "a binary file");
    buffer_free(&pdb);
    buffer_free(&image);
}
END_TEST

START_TEST(a_link_is_no_way_around_and_force_spares_an_input)
{
    ck_assert_int_eq(run_shell(PROFILES "ln -s q link; $STACKDIVE top p -o link").status, 2);
    assert_contains(run_shell("$STACKDIVE diff p q -o q --force").err, "q: is an input");
    assert_contains(run_shell("$STACKDIVE top p --force").err, "no effect here without -o");
}
END_TEST

START_TEST(a_report_replaces_an_earlier_report)
{
    static const char *const commands[] = { "summary",    "info",    "top",  "tree",     "events",
                                            "exceptions", "regions", "tags", "diff shop" };
    static const char *const formats[] = { "text", "json", "markdown", "csv" };
    shop_trace("shop", false);
    for (size_t i = _i == 3 ? 2 : 0; i < COUNT_OF(commands); i++) {
        struct run run =
            run_shell("for i in 1 2; do $STACKDIVE %s shop --format %s -o out || exit; done",
                      commands[i], formats[_i]);
        ck_assert_msg(run.status == 0, "%s: %s", commands[i], run.err);
    }
    ck_assert_str_eq(run_shell("ls -A").out, "out\nshop\n");
}
END_TEST

static const struct {
    const char *format;
    bool is_anonymous;
} exports[] = {
    { "folded", true },       { "debugtools", true }, { "debugtools --raw", true },
    { "speedscope", false },  { "perfview", false },  { "pprof", false },
    { "pprof --raw", false }, { "svg", false },
};

START_TEST(an_export_replaces_an_earlier_export_of_its_format)
{
    const char *export = test_format("$STACKDIVE export '%s' --to %s",
                                     project_path("data/demo-calls.xml"), exports[_i].format);
    struct run run = run_shell("%s -o out && %s -o out && ls -A", export, export);
    ck_assert_str_eq(run.out, "out\n");
    ck_assert_str_eq(run.err, "");

    /* What another tool may have written is kept, and no later export touches that copy. */
    run =
        run_shell("cp out first; %s price -o out && ! cmp -s out first && %s Main -o out && ls -A",
                  export, export);
    ck_assert_str_eq(run.out, exports[_i].is_anonymous ? "first\nout\nout.old\n" : "first\nout\n");
    if (exports[_i].is_anonymous) {
        assert_contains(run.err, "it was kept");
        ck_assert_int_eq(run_shell("cmp first out.old").status, 0);
    }
}
END_TEST

START_TEST(an_export_spares_the_profile_of_another_tool_or_format)
{
    const struct {
        const char *format;
        struct bytes content;
    } profiles[] = {
        { "folded", LITERAL("main;b 1\nmain;a 2\n") },
        { "folded", LITERAL("main;a 1\r\nmain;b 2\r\n") },
        { "perfview", LITERAL("<StackWindow>\n <StackSource>\n</StackSource></StackWindow>") },
        { "speedscope",
          LITERAL("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                  "\"exporter\":\"py-spy\",\"shared\":{\"frames\":[]},\"profiles\":[]}") },
        { "pprof", LITERAL("\x0A\4\x08\1\x10\2\x12\4\x08\1\x10\5\x1A\4\x08\1\x28\3\x32\0") },
    };
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        scratch_file("theirs", profiles[i].content);
        assert_contains(
            run_shell(PROFILES "$STACKDIVE export p --to %s -o theirs", profiles[i].format).err,
            "theirs: is a trace");
    }
    run_shell("$STACKDIVE export p --to speedscope -o ours");
    assert_contains(run_shell("$STACKDIVE export q --to pprof -o ours").err, "ours: is a trace");
}
END_TEST

/* The first export has chosen its name, and waits for its input, when the second takes it. */
START_TEST(two_exports_into_a_folder_never_share_a_name)
{
    struct run run =
        run_shell(PROFILES "mkdir d; mkfifo p.slow; ln -s nowhere d/p-2.folded; "
                           "$STACKDIVE export p.slow --to folded -o d & exec 3>p.slow; "
                           "$STACKDIVE export p --to folded -o d; cat q >&3; exec 3>&-; "
                           "wait; cat d/p.folded d/p-3.folded");
    ck_assert_str_eq(run.out, "d/p.folded\nd/p-3.folded\nmain;work 3\nmain;rest 5\n");
}
END_TEST

START_TEST(a_trace_that_comes_while_the_output_is_made_is_spared)
{
    struct run run = run_shell(PROFILES "mkfifo slow; $STACKDIVE top slow -o out & exec 3>slow; "
                                        "cp q out; cat p >&3; exec 3>&-; wait; cat out");
    assert_contains(run.err, "out: is a trace");
    ck_assert_str_eq(run.out, "main;rest 5\n");
}
END_TEST

static const char *const modes[][2] = {
    { "$STACKDIVE top p -o out", "644" },
    { "chmod 600 p; $STACKDIVE export p --to svg -o out", "600" },
    { "chmod 440 p; $STACKDIVE top - -o out <p", "640" },
    { "chmod 600 p; $STACKDIVE diff p q -o out", "600" },
    { "cat p | $STACKDIVE top - -o out", "644" },
    { "chmod 600 p; mv $($STACKDIVE export p --to svg -o .) out", "600" },
    { "echo old >out; chmod 600 out; $STACKDIVE top p -o out", "600" },
    { "echo old >out; chmod 775 out; chmod 600 p; $STACKDIVE top p -o out", "775" },
};

START_TEST(a_new_file_is_as_private_as_its_trace_and_a_replaced_one_keeps_its_mode)
{
    struct stat status;
    ck_assert_int_eq(run_shell("umask 022; " PROFILES "%s", modes[_i][0]).status, 0);
    ck_assert_int_eq(stat(scratch_path("out"), &status), 0);
    ck_assert_str_eq(test_format("%o", status.st_mode & 0777), modes[_i][1]);
}
END_TEST

Suite *replacing_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("replacing", &tests);
    tcase_add_loop_test(tests, a_trace_of_any_format_is_spared_whole_or_cut, 0,
                        (int)sample_file_count());
    tcase_add_loop_test(tests, a_packed_trace_is_spared_even_if_nothing_can_be_unpacked, 0,
                        PACKING_COUNT);
    tcase_add_test(tests, programs_pdbs_and_unreadable_recordings_are_spared);
    tcase_add_test(tests, a_link_is_no_way_around_and_force_spares_an_input);
    tcase_add_loop_test(tests, a_report_replaces_an_earlier_report, 0, 4);
    tcase_add_loop_test(tests, an_export_replaces_an_earlier_export_of_its_format, 0,
                        COUNT_OF(exports));
    tcase_add_test(tests, an_export_spares_the_profile_of_another_tool_or_format);
    tcase_add_test(tests, a_trace_that_comes_while_the_output_is_made_is_spared);
    tcase_add_test(tests, two_exports_into_a_folder_never_share_a_name);
    tcase_add_loop_test(tests,
                        a_new_file_is_as_private_as_its_trace_and_a_replaced_one_keeps_its_mode, 0,
                        COUNT_OF(modes));
    return suite;
}
