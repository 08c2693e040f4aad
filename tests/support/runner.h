/* Runs a program's suites, and ends with a line that counts the tests. */
#ifndef STACKDIVE_TESTS_SUPPORT_RUNNER_H
#define STACKDIVE_TESTS_SUPPORT_RUNNER_H

#include <check.h>

typedef Suite *suite_maker(void);

/* `suites` ends in NULL. Both return the exit status. */
int run_suites(suite_maker *const *suites);
/* Skips them all, and says so, when the corpus is not there. */
int run_corpus_suites(suite_maker *const *suites);

#endif
