/*
 * The test program as a viewer that takes excerpts of small files, and reads the whole only when
 * the test lets it. So no test depends on how long the reading takes.
 */
#ifndef STACKDIVE_TESTS_SCREEN_HELD_VIEWER_H
#define STACKDIVE_TESTS_SCREEN_HELD_VIEWER_H

#include "tests/support/screen.h"

/*
 * Works like screen_start(), which the same test cannot use. The first excerpt has so many KiB, or
 * with 0 as many as in the real viewer.
 */
void held_viewer_start(struct screen_setup setup, int kib, const char *arguments);
void held_viewer_release(void);
/* For main(). Returns the exit status. */
int held_viewer_main(int argc, char **argv);

#endif
