/* The viewer shows and copies the arguments of a process only on request. */
#include "tests/support/screen.h"

START_TEST(arguments_are_copied_only_on_request)
{
    scratch_text("a.folded", "Process64 dotnet (1) Args: app.dll S3CRET;Thread (2);a!Work() 3\n"
                             "Process64 sh (3) Args: -c S3CRET;Thread (4);a!Rest() 1\n");
    screen_open("a.folded");
    screen_keys("y");
    assert_lacks(screen_wait_in(SCREEN_CLIPBOARD, "Process64 dotnet (1)"), "S3CRET");
    screen_keys("g Y");
    assert_lacks(screen_wait_in(SCREEN_CLIPBOARD, "--frame 'Process64 dotnet"), "S3CRET");
    screen_quit();

    screen_open("a.folded --arguments");
    screen_wait("dotnet app.dll (1) app.dll S3CRET");
    screen_keys("y");
    screen_wait_in(SCREEN_CLIPBOARD, "S3CRET");
    screen_quit();
}
END_TEST

Suite *shown_arguments_screen_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("shown_arguments", &tests);
    tcase_add_test(tests, arguments_are_copied_only_on_request);
    return suite;
}
