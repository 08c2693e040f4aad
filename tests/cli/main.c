/* Runs every suite in this folder. */
#include "tests/support/runner.h"

Suite *formats_suite(void);
Suite *record_suite(void);
Suite *tags_suite(void);

static suite_maker *const suites[] = {
    /* clang-format off */
    formats_suite,
    record_suite,
    tags_suite,
    NULL,
    /* clang-format on */
};

int main(void)
{
    return run_suites(suites);
}
