/*
 * time_keys STEP... -- PROGRAM [ARGUMENT...]
 *
 * Runs the viewer in a 200x50 pseudo-terminal. A STEP is LABEL=KEYS: the keys are sent at once, and
 * the line printed has the milliseconds to the first byte of the answer and to its last. An idle
 * viewer sends nothing, so silence marks the end. A step without a label is not reported, and one
 * whose label starts with "+" is sent into the work of the step before it. The first line has the
 * time from the start to a partial screen, if there is one, and the last the peak memory.
 */
#include "os/clock.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SILENCE_MS = 900, INTERRUPT_AFTER_MS = 250 };

struct answer {
    double first_ms, last_ms;
};

static struct answer read_answer(int terminal, double start, bool until_silent)
{
    struct answer answer = { -1, -1 };
    struct pollfd output = { .fd = terminal, .events = POLLIN };
    char bytes[65536];
    while (until_silent || steady_clock_ms() - start < INTERRUPT_AFTER_MS) {
        if (poll(&output, 1, until_silent ? SILENCE_MS : 5) == 0) {
            if (until_silent)
                break;
            continue;
        }
        if (read(terminal, bytes, sizeof bytes) <= 0) {
            fputs("time_keys: the program has ended\n", stderr);
            exit(EXIT_FAILURE);
        }
        answer.last_ms = steady_clock_ms() - start;
        if (answer.first_ms < 0)
            answer.first_ms = answer.last_ms;
    }
    return answer;
}

/* Reads until the header of a partial screen has come, or until silence. */
static void watch_opening(int terminal, double start)
{
    static const char word[] = " partial ";
    struct pollfd output = { .fd = terminal, .events = POLLIN };
    size_t matched = 0;
    char byte;
    while (word[matched] && poll(&output, 1, SILENCE_MS) > 0 && read(terminal, &byte, 1) == 1)
        matched = byte == word[matched] ? matched + 1 : byte == word[0];
    double ms = steady_clock_ms() - start;
    if (!word[matched])
        printf("partial screen\t%.1f\t%.1f\n", ms, ms);
}

static pid_t start_in_terminal(char **program, int *terminal)
{
    *terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (*terminal < 0 || grantpt(*terminal) != 0 || unlockpt(*terminal) != 0)
        return -1;
    ioctl(*terminal, TIOCSWINSZ, &(struct winsize){ .ws_row = 50, .ws_col = 200 });
    pid_t child = fork();
    if (child != 0)
        return child;

    setsid();
    int own = open(ptsname(*terminal), O_RDWR);
    for (int descriptor = 0; descriptor < 3; descriptor++)
        dup2(own, descriptor);
    setenv("TERM", "xterm-256color", 1);
    /* The benchmark runs in its scratch folder. */
    char *here = getcwd(NULL, 0);
    setenv("XDG_STATE_HOME", here ? here : "/dev/null", 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    execvp(program[0], program);
    _exit(127);
}

int main(int argc, char **argv)
{
    int dashes = 1, terminal;
    double launch = steady_clock_ms();
    while (dashes < argc && strcmp(argv[dashes], "--") != 0)
        dashes++;
    pid_t child = dashes + 1 < argc ? start_in_terminal(argv + dashes + 1, &terminal) : -1;
    if (child < 0) {
        fputs("usage: time_keys LABEL=KEYS... -- PROGRAM [ARGUMENT...]\n", stderr);
        return EXIT_FAILURE;
    }

    watch_opening(terminal, launch);
    read_answer(terminal, steady_clock_ms(), true);
    for (int i = 1; i < dashes; i++) {
        const char *label = argv[i] + (argv[i][0] == '+'), *keys = strchr(argv[i], '=');
        double start = steady_clock_ms();
        if (!keys || write(terminal, keys + 1, strlen(keys + 1)) < 0)
            return EXIT_FAILURE;
        struct answer answer = read_answer(terminal, start, argv[i + 1][0] != '+');
        if (keys > label)
            printf("%.*s\t%.1f\t%.1f\n", (int)(keys - label), label, answer.first_ms,
                   answer.last_ms);
    }
    kill(child, SIGKILL);
    struct rusage usage = { 0 };
    wait4(child, NULL, 0, &usage);
    printf("peak MiB\t0\t%ld\n", usage.ru_maxrss / 1024);
    return EXIT_SUCCESS;
}
