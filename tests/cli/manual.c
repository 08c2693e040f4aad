/* Holds the manual, the help and the completions to the tables that they describe. */
#include "options/options.h"
#include "report/report.h"
#include "tests/support/support.h"

static const char *project_text(const char *relative)
{
    return (const char *)read_whole_file(project_path(relative)).data;
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++) {
        if (strchr(" \n[", at[strlen(word)]))
            return true;
    }
    return false;
}

/* The letter of an option that has a short form too. */
static char letter_of(const struct option *option)
{
    return strcmp(option->name, "version") == 0 ? 'V' : option->name[0];
}

START_TEST(the_manual_and_the_help_have_every_option)
{
    const char *manual = project_text("man/stackdive.1"), *help = STACKDIVE("--help").out;
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        ck_assert_msg(has_word(manual, test_format(".It Fl -%s", option->name)) ||
                          has_word(manual, test_format(".It Fl %c , Fl -%s", letter_of(option),
                                                       option->name)),
                      "the manual lacks an entry for --%s", option->name);
        ck_assert_msg(has_word(help, test_format("--%s", option->name)), "the help lacks --%s",
                      option->name);
    }
}
END_TEST

START_TEST(every_command_is_in_the_manual_and_has_examples)
{
    const char *manual = project_text("man/stackdive.1");
    struct report report;
    for (size_t i = 0; (report = report_at(i)).name; i++) {
        ck_assert_msg(has_word(manual, test_format(".It Cm %s", report.name)),
                      "the manual lacks %s", report.name);
        assert_contains(STACKDIVE(report.name, "--help").out,
                        test_format("Examples:\n  stackdive %s ", report.name));
    }
    assert_contains(STACKDIVE("help", "record").out, "--provider");
    assert_lacks(STACKDIVE("top", "-h").out, "--provider");
    assert_contains(STACKDIVE("--version").out, "stackdive " PACKAGE_VERSION);
}
END_TEST

START_TEST(the_installed_completions_are_up_to_date)
{
    static const char *const files[][2] = { { "bash", "stackdive" },
                                            { "zsh", "_stackdive" },
                                            { "fish", "stackdive.fish" } };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *installed = project_text(test_format("data/completions/%s", files[i][1]));
        ck_assert_msg(strcmp(STACKDIVE("--completions", files[i][0]).out, installed) == 0,
                      "run: stackdive --completions %s >data/completions/%s", files[i][0],
                      files[i][1]);
    }
}
END_TEST

START_TEST(bash_completes_options_and_their_values)
{
    const char *script = test_format(
        ". '%s'; try() { COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); _stackdive; echo \"${COMPREPLY[*]}\"; }; "
        "try stackdive top --called; try stackdive top --format = ma; try stackdive exce",
        project_path("data/completions/stackdive"));
    ck_assert_str_eq(run_program((const char *const[]){ "bash", "-c", script, NULL }).out,
                     "--called-from\nmarkdown\nexceptions\n");
}
END_TEST

Suite *manual_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("manual", &tests);
    tcase_add_test(tests, the_manual_and_the_help_have_every_option);
    tcase_add_test(tests, every_command_is_in_the_manual_and_has_examples);
    tcase_add_test(tests, the_installed_completions_are_up_to_date);
    tcase_add_test(tests, bash_completes_options_and_their_values);
    return suite;
}
