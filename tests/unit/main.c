/* Runs every suite in this folder. */
#include "tests/support/runner.h"

static suite_maker *const suites[] = {
    /* clang-format off */
    NULL,
    /* clang-format on */
};

int main(void)
{
    return run_suites(suites);
}
