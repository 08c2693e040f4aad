/* Runs every suite in this folder. */
#include "tests/support/runner.h"

Suite *diff_suite(void);
Suite *formats_suite(void);

static suite_maker *const suites[] = {
    /* clang-format off */
    diff_suite,
    formats_suite,
    NULL,
    /* clang-format on */
};

int main(void)
{
    return run_suites(suites);
}
