/* Each rule of build-aux/check-layers fails on a small tree that breaks only that rule. */
#include "tests/support/support.h"

static const struct {
    const char *file, *line, *breach;
} cases[] = {
    { "src/os/a.c", "#include <unistd.h>", NULL },
    { "src/decode/a.c", "void cursor_over(void);", NULL },
    { "src/base/a.c", "#include \"cli/cli.h\"", "base may not include cli/cli.h" },
    { "tui/a.c", "#include \"cli/cli.h\"", "tui may not include cli/cli.h" },
    { "src/query/a.c", "#include <strings.h>", "may include strings.h" },
    { "src/query/a.h", "#include \"os/posix.h\"", "may include os/posix.h" },
    { "src/os/a.h", "#include <signal.h>", "may include signal.h" },
    { "src/analysis/a.c", "void cursor_over(void);", "may read bytes" },
    { "src/query/a.h", "enum shared { A };", "the tag shared is also defined" },
    { "src/base/a.c", "void up(void); void f(void) { up(); }", "may not refer to up of src/cli" },
};

START_TEST(a_breach_is_named_and_fails_the_check)
{
    struct run run = run_shell(
        "mkdir -p build-aux src/cli tui $(dirname %s) && "
        "cp \"$STACKDIVE_SOURCE/build-aux/check-layers\" build-aux && "
        "echo 'struct shared { int a; };' >src/cli/cli.h && "
        "printf '#include \"cli/cli.h\"\\nvoid up(void) {}\\n' >src/cli/cli.c && echo '%s' >%s && "
        "for c in $(find . -name '*.c'); do cc -Isrc -c $c -o ${c%%c}o; done && "
        "sh build-aux/check-layers .",
        cases[_i].file, cases[_i].line, cases[_i].file);
    ck_assert_int_eq(run.status, cases[_i].breach != NULL);
    if (cases[_i].breach)
        assert_contains(run.out, cases[_i].breach);
}
END_TEST

Suite *layers_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("layers", &tests);
    tcase_add_loop_test(tests, a_breach_is_named_and_fails_the_check, 0, COUNT_OF(cases));
    return suite;
}
