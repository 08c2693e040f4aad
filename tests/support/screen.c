#include "tests/support/screen.h"

#include "base/text.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { POLL_MS = 2, PATIENCE_SECONDS = 60 };

/* With job control, so that Ctrl-Z stops the viewer; Enter then continues it. */
static const char SCRIPT[] =
    "set -m; trap : HUP; read go; tty >terminal; stty -g >modes\n"
    "%s%s TERM=%s LC_ALL=%s sh -c 'echo $$ >pid; cd %s; exec \"$STACKDIVE\" \"$@\"' sh %s 2>errors\n"
    "status=$?\n"
    "while [ $status -gt 128 ] && kill -0 $(cat pid) 2>/dev/null; do\n"
    "    echo suspended; read go; fg >/dev/null; status=$?\n"
    "done\n"
    "echo $status >status.new; mv status.new status; read go\n";

static struct run run_tmux(const char *command)
{
    /* The socket's path is relative, because a long one would not fit in its address. */
    return run_shell("unset TMUX LINES; export LC_ALL=C.UTF-8 SHELL=/bin/sh; "
                     "exec tmux -u -f /dev/null -S ./tmux.socket %s",
                     command);
}

const char *screen_tmux(const char *command)
{
    struct run run = run_tmux(command);
    ck_assert_msg(run.status == 0, "tmux %s: %s", command, run.err);
    return run.out;
}

static bool exists(const char *name)
{
    return access(scratch_path(name), F_OK) == 0;
}

static const char *text_of(const char *name)
{
    return exists(name) ? (const char *)read_whole_file(scratch_path(name)).data : "";
}

/* Whatever else a test expects of the viewer's standard error, a sanitizer's report fails it. */
static const char *errors_so_far(void)
{
    const char *errors = text_of("errors");
    ck_assert_msg(!strstr(errors, "Sanitizer") && !strstr(errors, "runtime error:"), "%.3000s",
                  errors);
    return errors;
}

static size_t size_sent(void)
{
    struct stat file;
    return stat(scratch_path("sent"), &file) == 0 ? (size_t)file.st_size : 0;
}

static bool is_patient(time_t start)
{
    return time(NULL) - start < PATIENCE_SECONDS;
}

static void pause_briefly(void)
{
    usleep(POLL_MS * 1000);
}

/* The commands that make a server. Its first session ends it with the test, even by a failure. */
static const char *server_commands(void)
{
    return test_format("new-session -d -s keeper 'while kill -0 %ld; do sleep 1; done; kill $PPID' "
                       "\\; set -g set-clipboard on \\; set -g status off \\; ",
                       (long)getpid());
}

void screen_start(struct screen_setup setup, const char *arguments)
{
    bool has_server = exists("tmux.socket");
    if (has_server) {
        run_tmux("kill-session -t viewer");
        errors_so_far();
        run_shell("rm -f status errors pid relays sent");
    }
    setenv("STACKDIVE", stackdive_path(), 1);
    scratch_text("start.sh",
                 test_format(SCRIPT, setup.input ? setup.input : "", setup.input ? " |" : "",
                             setup.term ? setup.term : "xterm-256color",
                             setup.locale ? setup.locale : "C.UTF-8",
                             setup.folder ? setup.folder : ".", arguments));
    screen_tmux(test_format(
        "%snew-session -d -s viewer -x %d -y %d 'exec sh start.sh' \\; "
        "pipe-pane -t viewer 'cd \"$STACKDIVE_SCRATCH\"; echo $PPID $$ >relays; exec cat >sent' \\; "
        "send-keys -t viewer Enter",
        has_server ? "" : server_commands(), setup.columns ? setup.columns : 80,
        setup.rows ? setup.rows : 24));
}

const char *screen_open(const char *arguments)
{
    screen_start((struct screen_setup){ 0 }, arguments);
    screen_wait_in(SCREEN_SENT, "quit");
    return screen_wait("q quit");
}

void screen_keys(const char *keys)
{
    struct buffer command = { 0 };
    buffer_add_text(&command, "send-keys -t viewer -- '");
    for (const char *at = keys; *at; at++) {
        if (*at == ' ')
            buffer_add_text(&command, "' '");
        else
            buffer_add_char(&command, *at);
    }
    buffer_add_char(&command, '\'');
    screen_tmux(command.data);
    buffer_free(&command);
}

void screen_type(const char *text)
{
    struct buffer command = { 0 };
    buffer_add_text(&command, "send-keys -t viewer -H");
    for (const char *at = text; *at; at++)
        buffer_format(&command, " %02x", (unsigned char)*at);
    screen_tmux(command.data);
    buffer_free(&command);
}

void screen_resize(int columns, int rows)
{
    screen_tmux(test_format("resize-window -t viewer -x %d -y %d", columns, rows));
}

/* Follows the parameters of one "set graphics" sequence, and returns what comes after it. */
static const char *follow_style(const char *at, bool *is_reversed)
{
    for (char *end;; at = end + 1) {
        long parameter = strtol(at, &end, 10);
        if (parameter == 0 || parameter == 7 || parameter == 27)
            *is_reversed = parameter == 7;
        if (parameter == 38 || parameter == 48)
            strtol(end + strlen(";5;"), &end, 10);
        if (*end != ';')
            return *end ? end + 1 : end;
    }
}

static const char *reversed_part(const char *styled)
{
    struct buffer part = { 0 };
    bool is_reversed = false;
    while (*styled) {
        if (text_starts_with(styled, "\033["))
            styled = follow_style(styled + 2, &is_reversed);
        else if (is_reversed)
            buffer_add_char(&part, *styled++);
        else
            styled++;
    }
    const char *text = test_format("%s", buffer_text(&part));
    buffer_free(&part);
    return text;
}

const char *screen_read(enum screen_part part)
{
    switch (part) {
    case SCREEN_CURSOR:
        return reversed_part(screen_tmux("capture-pane -p -e -t viewer"));
    case SCREEN_STYLED:
        return screen_tmux("capture-pane -p -e -t viewer");
    case SCREEN_SENT:
        return text_of("sent");
    case SCREEN_ERRORS:
        return errors_so_far();
    case SCREEN_CLIPBOARD:
        return run_tmux("show-buffer").out;
    default:
        return screen_tmux("capture-pane -p -t viewer");
    }
}

/* Each look at the screen starts a tmux, so it pays to wait until the viewer has sent more. */
static void await_output(size_t known_size)
{
    enum { MOST_NAPS = 40 };
    for (int naps = 0; naps < MOST_NAPS && size_sent() == known_size; naps++)
        usleep(1000);
}

/* Whether any thread of the process runs, is ready to run, or waits for the disk. */
static bool is_busy(long pid)
{
    char text[512];
    glob_t threads = { 0 };
    bool is_so = false;

    snprintf(text, sizeof text, "/proc/%ld/task/*/stat", pid);
    glob(text, GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; !is_so && i < threads.gl_pathc; i++) {
        FILE *file = fopen(threads.gl_pathv[i], "r");
        const char *state = file && fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
        is_so = state && (state[2] == 'R' || state[2] == 'D');
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return is_so;
}

/* Output goes from the viewer to tmux and on to `cat`, so they are asked in that order. */
static void await_rest(void)
{
    enum { MOST_NAPS = 1000 };
    char *next;
    long viewer = strtol(text_of("pid"), NULL, 10), tmux = strtol(text_of("relays"), &next, 10),
         cat = strtol(next, NULL, 10);

    for (int naps = 0; naps < MOST_NAPS && (is_busy(viewer) || is_busy(tmux) || is_busy(cat));
         naps++)
        usleep(1000);
}

/*
 * A look may catch a screen that is half drawn, or an old result under a new header. So it counts
 * only if the viewer came to rest without sending more, unless the screen never stops changing.
 */
const char *screen_wait_at(enum screen_part part, const char *text, bool wanted, const char *file,
                           int line)
{
    enum { MOST_RETAKES = 10 };
    int retakes = 0;

    for (time_t start = time(NULL); is_patient(start);) {
        await_rest();
        bool has_ended = exists("status");
        size_t size = size_sent();
        const char *shown = screen_read(part);
        if ((strstr(shown, text) != NULL) == wanted) {
            await_rest();
            if (size_sent() == size || ++retakes > MOST_RETAKES)
                return shown;
            continue;
        }
        if (has_ended)
            break;
        await_output(size);
    }
    fprintf(stderr, "%s%s", screen_read(SCREEN_TEXT), errors_so_far());
    ck_abort_msg("%s:%d: \"%s\" never %s the screen above; its cursor is on \"%.200s\"", file, line,
                 text, wanted ? "came to" : "left", screen_read(SCREEN_CURSOR));
    return "";
}

void screen_signal(int number)
{
    pid_t viewer = (pid_t)strtol(text_of("pid"), NULL, 10);
    ck_assert_int_gt(viewer, 1);
    ck_assert_int_eq(kill(viewer, number), 0);
}

bool screen_is_restored(void)
{
    if (strcmp(run_shell("read terminal <terminal; stty -g <$terminal").out, text_of("modes")) != 0)
        return false;
    /* The last of the viewer's output may still be on its way to tmux. */
    for (time_t start = time(NULL); is_patient(start); pause_briefly())
        if (strcmp(screen_tmux("display -p -t viewer "
                               "'#{alternate_on} #{mouse_any_flag} #{cursor_flag}'"),
                   "0 0 1\n") == 0)
            return true;
    return false;
}

struct run screen_ending(void)
{
    for (time_t start = time(NULL); !exists("status"); pause_briefly())
        ck_assert_msg(is_patient(start), "the viewer did not end");
    return (struct run){ .status = (int)strtol(text_of("status"), NULL, 10),
                         .out = "",
                         .err = errors_so_far() };
}

void screen_quit(void)
{
    screen_keys("q");
    struct run run = screen_ending();
    ck_assert_msg(run.status == 0 && !*run.err, "status %d: %.3000s", run.status, run.err);
    ck_assert(screen_is_restored());
}
