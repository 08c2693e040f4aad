#include "tests/support/runner.h"

#include "tests/support/fake_runtime.h"
#include "tests/support/support.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATUS_SKIPPED = 77 };

int run_suites(suite_maker *const *suites)
{
    fake_runtime_run_if_asked();
    setlocale(LC_CTYPE, "C.UTF-8");
    SRunner *runner = srunner_create(NULL);
    for (; *suites; suites++)
        srunner_add_suite(runner, (*suites)());

    const char *root = scratch_root_create();
    srunner_run_all(runner, CK_ENV);
    scratch_root_remove(root);

    int failed = srunner_ntests_failed(runner), run = srunner_ntests_run(runner);
    printf("%d passed, %d failed\n", run - failed, failed);
    srunner_free(runner);
    return failed == 0 && run > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_corpus_suites(suite_maker *const *suites)
{
    if (access(corpus_path("etl"), R_OK) == 0)
        return run_suites(suites);
    printf("skipped the corpus tests: there is no corpus at %s\n", corpus_path(""));
    return STATUS_SKIPPED;
}
