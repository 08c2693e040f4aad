/* The progress line, which only a terminal gets. */
#include "tests/support/support.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void read_until(int terminal, struct buffer *seen, const char *wanted)
{
    while (!strstr(buffer_text(seen), wanted)) {
        char bytes[256];
        ck_assert_int_eq(poll(&(struct pollfd){ .fd = terminal, .events = POLLIN }, 1, 60000), 1);
        ssize_t got = read(terminal, bytes, sizeof bytes);
        ck_assert_msg(got > 0, "no \"%s\" in: %s", wanted, buffer_text(seen));
        buffer_add(seen, bytes, (size_t)got);
    }
}

START_TEST(slow_input_shows_progress_that_is_erased_before_the_report)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY), input[2];
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0 &&
              pipe(input) == 0);
    int screen = open(ptsname(terminal), O_RDWR | O_NOCTTY);
    const char *program = stackdive_path();
    pid_t child = fork();
    if (child == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(screen, STDOUT_FILENO);
        dup2(screen, STDERR_FILENO);
        close(input[1]);
        execl(program, program, "top", "-", (char *)NULL);
        _exit(127);
    }

    struct buffer seen = { 0 };
    read_until(terminal, &seen, "stackdive: waiting for input...");
    ck_assert_int_eq(write(input[1], "main;work 3\n", 12), 12);
    close(input[1]);
    read_until(terminal, &seen, "main");
    assert_contains(buffer_text(&seen), "        \rstacks: 3 samples");

    int status;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    buffer_free(&seen);
}
END_TEST

Suite *progress_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("progress", &tests);
    tcase_add_test(tests, slow_input_shows_progress_that_is_erased_before_the_report);
    return suite;
}
