/*
 * A process that speaks the diagnostics protocol as a .NET runtime does, on a socket in the test's
 * scratch folder. It is the test program, started again under the name "shop".
 *
 * With the sampler on, its main thread is seen in app!Shop.Main() > app!Shop.Wait(), outside
 * managed code, and its thread "Order worker" in app!Shop.Main() > app!Shop.Work(), running. Only a
 * rundown names them. It has the EventSource "Shop", and FAKE_RUNTIME_COMMAND may give its command
 * line. SIGTERM makes it exit in good order, for which its streams must be read. With
 * DOTNET_DiagnosticPorts, it first waits there to be resumed.
 */
#ifndef STACKDIVE_TESTS_SUPPORT_FAKE_RUNTIME_H
#define STACKDIVE_TESTS_SUPPORT_FAKE_RUNTIME_H

#include <sys/types.h>

/*
 * The manner is "good", or one of these:
 *   brief    exits as soon as it has been sampled
 *   crashing prints an unhandled exception and aborts, once it has given a rundown
 *   spinning burns a core in Shop.Wait()
 *   silent   never answers
 *   refusing answers with an error
 *   babbling answers with something else than a reply
 *   stale    has closed its socket
 */
struct fake_runtime {
    pid_t pid;
    const char *id; /* the pid as text */
    const char *socket_path;
};

/* Returns once it listens. It ends with the test at the latest. */
struct fake_runtime fake_runtime_start(const char *manner);
/* Returns a line of sh that becomes one. */
const char *fake_runtime_command(const char *manner);
/* Sends the signal, and waits for the end. Returns the status as a shell gives it. */
int fake_runtime_end(struct fake_runtime runtime, int signal);

/*
 * Returns what all fake runtimes of the test have done, a line each: "connection", "collect
 * NAME:0xKEYWORDS:LEVEL,..." (with " rundown" at its end if one is wanted), "sampled" once for each
 * stream, "stop", "closed" for a stream that ended in any way, "resumed".
 */
const char *fake_runtime_log(void);
/* Counts the lines that start so. */
int fake_runtime_count(const char *start);
/* Waits until there are at least so many. */
void fake_runtime_await(const char *start, int count);
int fake_runtime_open_streams(void);

/* The runner calls this first. It does not return in a process that is to be a fake runtime. */
void fake_runtime_run_if_asked(void);

#endif
