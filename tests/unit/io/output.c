#include "os/output.h"
#include "os/path.h"
#include "tests/support/support.h"

#include <sys/stat.h>

START_TEST(a_cancelled_commit_leaves_the_earlier_file_and_nothing_else)
{
    struct error error = { 0 };
    struct progress progress = { .cancelled = true };
    struct output *output = output_open(scratch_text("out", "earlier"), &error);
    fputs("new", output_stream(output));
    output_keep_original(output);

    ck_assert(!output_commit_watched(output, &progress, NULL, &error));
    ck_assert_int_eq(error.kind, ERROR_CANCELLED);
    ck_assert_str_eq(run_shell("ls -A; cat out").out, "out\nearlier");
}
END_TEST

Suite *output_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("output", &tests);
    tcase_add_test(tests, a_cancelled_commit_leaves_the_earlier_file_and_nothing_else);
    return suite;
}
