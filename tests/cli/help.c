/* `stackdive help`, which prints the manual that is compiled in. */
#include "os/path.h"
#include "tests/support/support.h"

#include <stdio.h>

static const char *shell_output(const char *script)
{
    return run_program((const char *const[]){ "sh", "-c", script, NULL }).out;
}

/* This fails when a page starts to use a macro or an escape that cli/mdoc.c does not know. */
START_TEST(every_page_has_the_text_that_mandoc_gives_it)
{
    if (!*shell_output("command -v mandoc")) {
        fprintf(stderr, "skipped: mandoc is not installed\n");
        return;
    }
    /* Line breaks, quotes and bullets are free to differ. */
    static const char words[] = "sed 's/^ *[o*]  //' | tr -s ' \\n' '\\n' | tr -d \"\\`'\"";
    struct texts pages = folder_list(test_arena(), project_path("man"), bytes_of_text("stackdive"));
    ck_assert_uint_gt(pages.count, 1);
    for (size_t i = 0; i < pages.count; i++) {
        const char *page = pages.items[i];
        const char *ours =
            shell_output(test_format("'%s' help %.*s | sed '/^MORE HELP/,$d' | %s",
                                     stackdive_path(), (int)strcspn(page, "."), page, words));
        const char *theirs = shell_output(
            test_format("mandoc -Tascii -Owidth=1000 '%s/%s' | sed '1,2d; $d; s/.\b//g' | %s",
                        project_path("man"), page, words));
        size_t same = 0;
        while (ours[same] && ours[same] == theirs[same])
            same++;
        ck_assert_msg(ours[same] == theirs[same], "%s: '%.60s' should be '%.60s'", page,
                      ours + same, theirs + same);
        ck_assert_uint_gt(same, 1000);
    }
}
END_TEST

START_TEST(a_pipe_gets_plain_wrapped_text)
{
    const char *text = STACKDIVE("help").out;
    assert_contains(text, "NAME\n    stackdive - explore the stacks of a trace in the terminal\n\n"
                          "SYNOPSIS\n    stackdive [option ...] file [pattern ...]\n");
    assert_contains(text, "\n    -h, --help\n            Print help;");
    assert_contains(text, "prints another page: calls, filters,");
    assert_lacks(text, "\b");
    const char *description = strstr(text, "DESCRIPTION");
    for (const char *line = description; *line && line < description + 1000;) {
        ck_assert_uint_le(strcspn(line, "\n"), 80);
        line += strcspn(line, "\n") + 1;
    }
}
END_TEST

START_TEST(a_topic_is_a_page_a_command_or_the_licences)
{
    assert_contains(STACKDIVE("help", "viewer").out, "NAME\n    stackdive-viewer - ");
    assert_contains(STACKDIVE("help", "stackdive-wpa(7)").out, "NAME\n    stackdive-wpa - ");
    ck_assert_str_eq(STACKDIVE("help", "top").out, STACKDIVE("top", "--help").out);
    assert_contains(STACKDIVE("help", "licences").out, "MIT License");
}
END_TEST

START_TEST(an_unknown_topic_is_bad_usage)
{
    struct run run = STACKDIVE("help", "veiwer");
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, "did you mean 'viewer'?");
    assert_contains(STACKDIVE("help", "everything").err,
                    "name a command, or one of calls, filters,");
}
END_TEST

Suite *help_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("help", &tests);
    tcase_add_test(tests, every_page_has_the_text_that_mandoc_gives_it);
    tcase_add_test(tests, a_pipe_gets_plain_wrapped_text);
    tcase_add_test(tests, a_topic_is_a_page_a_command_or_the_licences);
    tcase_add_test(tests, an_unknown_topic_is_bad_usage);
    return suite;
}
