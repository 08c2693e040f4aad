/*
 * Runs one session in a helper process. The stream is read until the runtime closes it, whatever
 * else goes wrong: the runtime answers the command to stop only once its rundown has been read.
 */
#include "record/keeper.h"

#include "base/map.h"
#include "formats/diagnostics/last_words.h"
#include "formats/nettrace/copier.h"
#include "io/input.h"
#include "os/clock.h"
#include "os/helper.h"
#include "os/path.h"
#include "os/processes.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

enum { TICK_MS = 50, PATIENCE_MS = 10 * 1000, MOST_PER_READ = 1 << 20 };
/* A runtime that still sends events after so many times the patience is not going to stop. */
enum { LONGEST_STOP = 3 };
/* Older words are not those of a death: a program may log the same text, and live. */
enum { LAST_WORDS_S = 3 };
enum { IDLE_READING_MS = 900 };
/* Work on the side waits at least so long, and so many times as long as it took. */
enum { READING_PAUSE_MS = 100, READING_FACTOR = 50, RUNDOWN_PAUSE_MS = 100, RUNDOWN_FACTOR = 10 };
/* What a rundown costs the target goes by its size; the time that it takes depends on the load. */
enum { RUNDOWN_BYTES_PER_MS = 20 * 1000 };

struct known_thread {
    int64_t inner_id;
    struct thread_status last;
    double written_ms;
};

struct keeper {
    const struct target *target;
    struct session_request request;
    struct file *file;
    struct socket *channel, *stream, *stop;
    uint64_t stream_id;
    struct copier copier;
    struct keeper_report report;
    bool is_discarding; /* nothing more can be written */
    double start_ms, heard_ms, stop_ms; /* the last is 0 until the stream is told to stop */

    struct map thread_slots;
    ARRAY(struct known_thread) threads;
    double reading_ms, next_reading_ms;

    struct session *rundown; /* that is under way */
    struct file *rundown_file, *last_rundown;
    double next_rundown_ms;
};

/* The first failure is the one to tell. */
#define FAIL_SESSION(keeper, ...) \
    ((keeper)->report.end == SESSION_FAILED \
         ? false \
         : ((keeper)->report.end = SESSION_FAILED, \
            FAIL(&(keeper)->report.why, ERROR_INPUT, __VA_ARGS__)))

/* Nothing is sent before the system has confirmed who listens. */
static struct socket *send_command(const struct target *target, const struct buffer *command,
                                   struct error *error)
{
    struct process_status status;
    struct socket *socket = socket_connect(target->socket_path);
    int cause = errno;
    if (!target_is_running(target, &status))
        error_set(error, ERROR_INPUT, "%s has ended", target->label);
    else if (!socket && cause == ECONNREFUSED)
        error_set(error, ERROR_INPUT, "%s does not listen on %s: the socket is stale",
                  target->label, target->socket_path);
    else if (!socket)
        error_set(error, ERROR_INPUT, "%s: cannot connect to %s: %s", target->label,
                  target->socket_path, strerror(cause));
    else if (socket_peer(socket) != target->pid)
        error_set(error, ERROR_INPUT, "%s: refusing %s, on which another process listens",
                  target->label, target->socket_path);
    else if (!socket_send(socket, buffer_bytes(command)))
        error_set(error, ERROR_INPUT, "%s hung up before it was asked for events", target->label);
    else
        return socket;
    socket_close(socket);
    return NULL;
}

static bool can_answer(struct keeper *keeper)
{
    const struct target *target = keeper->target;
    struct process_status status;
    return !target_is_running(target, &status) || !status.is_suspended ||
           FAIL_SESSION(keeper,
                        "%s is suspended, so it cannot answer; `kill -CONT %" PRId64 "` resumes it",
                        target->label, target->pid);
}

/* Fails once the target has been silent for too long, which is sooner if it cannot answer. */
static bool keep_waiting(struct keeper *keeper, double since_ms)
{
    double waited_ms = steady_clock_ms() - since_ms;
    if (waited_ms > 10 * TICK_MS && !can_answer(keeper))
        return false;
    return waited_ms < PATIENCE_MS || FAIL_SESSION(keeper, "%s has not answered for %.0f s",
                                                   keeper->target->label, floor(waited_ms / 1000));
}

static bool is_told_to_stop(struct keeper *keeper)
{
    return sockets_wait(&keeper->channel, 1, 0);
}

static bool await_reply(struct keeper *keeper)
{
    const char *label = keeper->target->label;
    struct buffer *arrived = &keeper->copier.arrived;
    struct reply reply;
    double asked_ms = steady_clock_ms();
    for (bool is_open = true; (reply = reply_read(buffer_bytes(arrived))).kind == REPLY_SHORT;) {
        if (!is_open)
            return FAIL_SESSION(keeper, "%s hung up without an answer", label);
        if (!keep_waiting(keeper, asked_ms))
            return false;
        if (!sockets_wait(&keeper->stream, 1, TICK_MS) && is_told_to_stop(keeper) &&
            steady_clock_ms() - asked_ms > 20 * TICK_MS)
            return FAIL_SESSION(keeper, "%s has not answered", label);
        is_open = socket_receive(keeper->stream, arrived, MOST_PER_READ);
    }
    if (reply.kind == REPLY_MALFORMED)
        return FAIL_SESSION(keeper, "%s does not answer as a .NET runtime does", label);
    if (reply.kind == REPLY_REFUSED)
        return FAIL_SESSION(keeper,
                            "%s refuses to be traced (error 0x%08" PRIX64 "); it may be exiting, "
                            "have 64 sessions open, or be older than .NET Core 3.1",
                            label, reply.value);
    keeper->stream_id = reply.value;
    memmove(arrived->data, arrived->data + reply.size, arrived->size - reply.size);
    buffer_truncate(arrived, arrived->size - reply.size);
    return true;
}

static bool start_stream(struct keeper *keeper)
{
    /* The runtime wants at least one provider, but it need not exist. */
    static const struct provider_request nothing = { "Stackdive-Nothing", 0, 0, NULL };
    struct provider_list providers = keeper->request.providers;
    struct buffer command = { 0 };
    if (!command_add_collect(&command,
                             providers.count ? providers : (struct provider_list){ &nothing, 1 },
                             keeper->request.wants_rundown))
        error_set(&keeper->report.why, ERROR_USAGE,
                  "the providers do not fit the runtime's 64 KiB");
    else if (can_answer(keeper))
        keeper->stream = send_command(keeper->target, &command, &keeper->report.why);
    buffer_free(&command);
    if (!keeper->stream)
        keeper->report.end = SESSION_FAILED;
    return keeper->stream && await_reply(keeper);
}

static double own_cpu_ms(void)
{
    return (double)clock() * 1000 / CLOCKS_PER_SEC;
}

static void read_thread(struct keeper *keeper, int64_t tid, double now_ms, bool is_last)
{
    struct thread_status status;
    if (!thread_status_of(keeper->target->pid, tid, &status))
        return;
    uint32_t slot =
        map_get_or_put(&keeper->thread_slots, (uint64_t)tid, (uint32_t)keeper->threads.count);
    bool is_new = slot == keeper->threads.count, is_first = keeper->reading_ms == 0;
    if (is_new)
        ARRAY_PUSH(keeper->threads,
                   (struct known_thread){ .inner_id = process_identity_of(tid).inner_id });
    struct known_thread *thread = &keeper->threads.items[slot];
    /* A time that has fallen is that of a new thread with the same id. */
    if (status.cpu_ns < thread->last.cpu_ns || status.ready_ns < thread->last.ready_ns)
        thread->last = (struct thread_status){ 0 };
    if (is_first)
        thread->last = status;
    struct thread_reading reading = { now_ms,
                                      is_first ? 0 : now_ms - keeper->reading_ms,
                                      thread->inner_id,
                                      status.cpu_ns - thread->last.cpu_ns,
                                      status.ready_ns - thread->last.ready_ns,
                                      "" };
    snprintf(reading.name, sizeof reading.name, "%s", status.name);
    thread->last = status;
    if (is_new || is_last || reading.cpu_ns > 0 || now_ms - thread->written_ms > IDLE_READING_MS) {
        ARRAY_PUSH(keeper->copier.readings, reading);
        thread->written_ms = now_ms;
    }
}

static void read_threads(struct keeper *keeper, bool is_last)
{
    double now_ms = steady_clock_ms(), start_cpu_ms = own_cpu_ms();
    if (!keeper->request.reads_threads || (!is_last && now_ms < keeper->next_reading_ms))
        return;
    struct id_list threads = process_thread_ids(keeper->target->pid);
    for (size_t i = 0; i < threads.ids.count; i++)
        read_thread(keeper, threads.ids.items[i], now_ms, is_last);
    ARRAY_FREE(threads.ids);
    keeper->reading_ms = now_ms;
    keeper->next_reading_ms =
        now_ms + MAX(READING_PAUSE_MS, READING_FACTOR * (own_cpu_ms() - start_cpu_ms));
}

static void finish_rundown(struct keeper *keeper)
{
    struct error ignored;
    if (session_finish(keeper->rundown, &ignored) <= SESSION_EXITED) {
        file_close(keeper->last_rundown);
        keeper->last_rundown = file_share(keeper->rundown_file);
    }
    keeper->rundown = NULL;
}

/* Precompiled methods are named by nothing but a rundown. Most are first called early in a run. */
static void tend_rundown(struct keeper *keeper)
{
    double now_ms = steady_clock_ms();
    if (keeper->rundown && session_wait(keeper->rundown, 0)) {
        finish_rundown(keeper);
        double cost_ms = (double)file_refresh(keeper->rundown_file) / RUNDOWN_BYTES_PER_MS;
        double pause_ms = MAX((now_ms - keeper->start_ms) / 4, RUNDOWN_FACTOR * cost_ms);
        keeper->next_rundown_ms = now_ms + MAX(pause_ms, RUNDOWN_PAUSE_MS);
    }
    if (keeper->rundown || !keeper->request.survives_death || now_ms < keeper->next_rundown_ms)
        return;
    struct session_request request = { .wants_rundown = true, .duration_ms = 1 };
    struct error ignored;
    file_close(keeper->rundown_file);
    keeper->rundown_file = file_temporary(&ignored);
    if (keeper->rundown_file)
        keeper->rundown = session_begin(keeper->target, &request, keeper->rundown_file, &ignored);
    keeper->request.survives_death = keeper->rundown != NULL;
}

static void write_output(struct keeper *keeper)
{
    struct nettrace_output *output = &keeper->copier.output;
    struct error ignored;
    if (!keeper->is_discarding &&
        !file_append(keeper->file, buffer_bytes(&output->bytes), &ignored))
        keeper->is_discarding = !FAIL_SESSION(keeper, "cannot write the trace of %s: %s",
                                              keeper->target->label, strerror(errno));
    output->offset += output->bytes.size;
    buffer_truncate(&output->bytes, 0);
}

/* Returns false at the end of the stream. */
static bool read_stream(struct keeper *keeper)
{
    struct copier *copier = &keeper->copier;
    size_t before = copier->arrived.size;
    bool is_open = socket_receive(keeper->stream, &copier->arrived, MOST_PER_READ);
    if (copier->arrived.size > before)
        keeper->heard_ms = steady_clock_ms();
    if (keeper->is_discarding) {
        buffer_truncate(&copier->arrived, 0);
        return is_open;
    }
    bool is_good = copier_advance(copier, steady_clock_ms());
    write_output(keeper);
    if (!is_good)
        keeper->is_discarding =
            !FAIL_SESSION(keeper, "%s sends something that is no nettrace", keeper->target->label);
    return is_open && !copier->has_ended;
}

/* If the command cannot be sent, the target is ending or its stream ends when we close it. */
static void stop_stream(struct keeper *keeper)
{
    struct buffer command = { 0 };
    struct error ignored;
    read_threads(keeper, true);
    command_add_stop(&command, keeper->stream_id);
    keeper->stop = send_command(keeper->target, &command, &ignored);
    keeper->stop_ms = keeper->heard_ms = steady_clock_ms();
    buffer_free(&command);
}

static double time_left_ms(const struct keeper *keeper)
{
    double duration_ms = keeper->request.duration_ms;
    return duration_ms > 0 ? keeper->start_ms + duration_ms - steady_clock_ms() : INFINITY;
}

static bool is_time_to_stop(struct keeper *keeper)
{
    if (keeper->is_discarding || time_left_ms(keeper) <= 0 || is_told_to_stop(keeper))
        return true;
    if (!helper_parent_is_suspended())
        return false;
    keeper->report.end = SESSION_SUSPENDED;
    error_set(&keeper->report.why, ERROR_INPUT, "stackdive was suspended, so it stopped tracing %s",
              keeper->target->label);
    return true;
}

static void follow_stream(struct keeper *keeper)
{
    keeper->start_ms = steady_clock_ms();
    keeper->next_rundown_ms = keeper->start_ms + RUNDOWN_PAUSE_MS;
    while (read_stream(keeper)) {
        if (is_time_to_stop(keeper)) {
            stop_stream(keeper);
            break;
        }
        read_threads(keeper, false);
        tend_rundown(keeper);
        sockets_wait((struct socket *[]){ keeper->stream, keeper->channel }, 2,
                     (int)ceil(fmax(0, fmin(time_left_ms(keeper), TICK_MS))));
    }
    double latest_ms = keeper->stop_ms + LONGEST_STOP * PATIENCE_MS;
    while (keeper->stop_ms > 0 && read_stream(keeper) &&
           keep_waiting(keeper, steady_clock_ms() < latest_ms ? keeper->heard_ms : keeper->stop_ms))
        sockets_wait(&keeper->stream, 1, TICK_MS);
}

/* The file is taken away, so that it serves one process. Its writer may be a moment behind. */
static void take_last_words(struct keeper *keeper)
{
    const char *path = keeper->request.last_words;
    struct buffer text = { 0 };
    struct arena arena = { 0 };
    struct error ignored;
    sockets_wait(NULL, 0, 2 * TICK_MS);
    if (path_is_fresh(path, LAST_WORDS_S) && read_text_file(path, &text, &ignored) &&
        remove(path) == 0) {
        struct last_words words = last_words_read(&arena, buffer_text(&text));
        error_set(&keeper->report.why, ERROR_INPUT, "%s has crashed, and printed \"%s\"%s%s",
                  keeper->target->label, words.line, *words.method ? " at " : "", words.method);
        if (words.type && keeper->copier.has_header)
            copier_add_fatal(&keeper->copier, words.type, words.message, words.method);
    }
    buffer_free(&text);
    arena_free(&arena);
}

static void conclude(struct keeper *keeper)
{
    struct keeper_report *report = &keeper->report;
    bool is_whole = keeper->copier.has_ended;
    if (report->end != SESSION_FAILED && (!is_whole || keeper->stop_ms == 0)) {
        report->end = is_whole ? SESSION_EXITED : SESSION_DIED;
        error_set(&report->why, ERROR_INPUT, "%s %s", keeper->target->label,
                  is_whole ? "has exited" : "ended abruptly");
    }
    if (report->end == SESSION_DIED && keeper->request.last_words)
        take_last_words(keeper);
    if (keeper->rundown)
        finish_rundown(keeper);
    if (!is_whole && keeper->copier.has_header && keeper->last_rundown) {
        file_refresh(keeper->last_rundown);
        copier_add_rundown(&keeper->copier, keeper->last_rundown);
    }
    copier_finish(&keeper->copier, report->why.message);
    write_output(keeper);
}

/* The helper ends after this, which releases all that the keeper holds. */
void keeper_run(void *job, struct socket *channel)
{
    const struct keeper_job *wanted = job;
    struct keeper keeper = { wanted->target, *wanted->request, wanted->file, .channel = channel };
    if (start_stream(&keeper)) {
        socket_send(channel, bytes_of(&keeper.report, sizeof keeper.report));
        follow_stream(&keeper);
        socket_close(keeper.stream);
        conclude(&keeper);
    }
    keeper.report.is_last = true;
    socket_send(channel, bytes_of(&keeper.report, sizeof keeper.report));
}
