/* Runs programs and collects what they print. */
#include "tests/support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct bytes collect(FILE *file)
{
    size_t size = (size_t)lseek(fileno(file), 0, SEEK_END);
    char *text = arena_allocate(test_arena(), size + 1, 1);
    ck_assert_int_eq(pread(fileno(file), text, size, 0), size);
    fclose(file);
    return bytes_of(text, size);
}

static _Noreturn void become(const char *const *arguments, FILE *out, FILE *err)
{
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(fileno(out), STDOUT_FILENO);
    dup2(fileno(err), STDERR_FILENO);
    /* Whatever started the tests may have had these ignored. */
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    execvp(arguments[0], (char *const *)arguments);
    perror(arguments[0]);
    _exit(127);
}

struct run run_program(const char *const *arguments)
{
    FILE *out = tmpfile(), *err = tmpfile();
    ck_assert(out && err);
    pid_t child = fork();
    if (child == 0)
        become(arguments, out, err);

    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    struct bytes printed = collect(out);
    struct run run = {
        .status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
        .out = (const char *)printed.data,
        .out_size = printed.size,
        .err = (const char *)collect(err).data,
    };
    /* A sanitizer's exit status could pass for one of ours. */
    ck_assert_msg(!strstr(run.err, "Sanitizer:") && !strstr(run.err, "runtime error:"), "%.3000s",
                  run.err);
    return run;
}

struct run run_shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line =
        test_format("cd \"$STACKDIVE_SCRATCH\" || exit; %s", test_vformat(format, arguments));
    va_end(arguments);
    return run_program((const char *const[]){ "sh", "-c", line, NULL });
}
