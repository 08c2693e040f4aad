/*
 * One session stays open for the events, which cost little. The sampler has no rate, so it runs in
 * short sessions of its own; and so does a rundown, when stacks hold code that has no name yet.
 */
#include "record/monitor.h"

#include "base/map.h"
#include "events/providers.h"
#include "io/stream.h"
#include "os/clock.h"
#include "os/helper.h"
#include "os/processes.h"
#include "record/providers.h"

#include <errno.h>
#include <math.h>

enum { TICK_MS = 50, SLICE_MS = 250, MOST_PER_READ = 1 << 20 };
/* The first burst is longer, so that the first screen has something to show. */
enum { BURST_MS = 20, FIRST_BURST_MS = 150 };
/* A megabyte of rundown takes the target about 50 ms, so this pause keeps rundowns at 2% of a core.
 */
enum { RUNDOWN_PAUSE_MS = 1000, RUNDOWN_PAUSE_MS_PER_MB = 2500 };
/* Names that hardly any stack lacks wait so many times as long. */
enum { RARE_NAMES_FACTOR = 8 };
/* A target that owes us samples or names, and has sent nothing for so long, is not answering. */
enum { SILENCE_MS = 3000 };
enum { FAREWELL_MS = 1000 };

/* A session whose stream goes into the splice. */
struct feed {
    struct session *session; /* NULL while none is open */
    struct socket *stream;
    struct strand *strand;
    double began_ms;
};

enum { FEED_EVENTS, FEED_SAMPLES, FEED_RUNDOWN, FEED_COUNT };

struct monitor_request {
    struct monitor_settings settings;
    bool wants_trace;
};

struct monitor_reply {
    struct monitor_state state;
    struct error failure;
};

/* The helper's side. */
struct watch {
    const struct target *target;
    struct monitor_settings settings;
    struct file *file;

    struct splice *splice;
    struct feed feeds[FEED_COUNT];
    struct monitor_state state;
    double burst_ms; /* that the latest was to take; 0 if it has no end */
    bool is_silent;
    bool is_streaming, has_sampled, has_names; /* the three steps of starting */
    double next_burst_ms, next_rundown_ms, rare_names_ms, next_slice_ms, heard_ms;
    uint64_t bursts;

    struct buffer arrived; /* of the next request */
    bool is_asked;
};

static void end_watch(struct watch *watch, const struct error *why)
{
    if (!watch->state.has_ended)
        watch->state.trouble = *why;
    watch->state.has_ended = true;
    for (size_t i = 0; i < FEED_COUNT; i++)
        if (watch->feeds[i].session)
            session_stop(watch->feeds[i].session);
}

static void open_feed(struct watch *watch, size_t which, struct session_request request)
{
    struct feed *feed = &watch->feeds[which];
    struct error error;
    struct file *writer = NULL;
    if (!(feed->stream = socket_pipe(&writer)))
        error_set(&error, ERROR_INPUT, "%s: %s", watch->target->label, strerror(errno));
    else
        feed->session = session_begin(watch->target, &request, writer, &error);
    file_close(writer);
    if (feed->session) {
        feed->strand = strand_new();
        feed->began_ms = steady_clock_ms();
        return;
    }
    socket_close(feed->stream);
    feed->stream = NULL;
    end_watch(watch, &error);
}

static enum session_end close_feed(struct feed *feed, struct error *why)
{
    socket_close(feed->stream);
    strand_free(feed->strand);
    enum session_end end = session_finish(feed->session, why);
    *feed = (struct feed){ 0 };
    return end;
}

/* A session takes about 200 ms to start and to stop, so a high duty needs longer bursts. */
static double burst_length_ms(const struct watch *watch)
{
    double duty = watch->settings.duty_percent / 100;
    return !watch->has_sampled ? FIRST_BURST_MS
           : duty >= 1         ? 0
                               : fmax(BURST_MS, 400 * duty / (1 - duty));
}

static bool is_of_tasks(const struct provider_request *request)
{
    struct guid guid = provider_guid_of_name(request->name);
    return provider_of_guid(&guid) == PROVIDER_TPL;
}

/*
 * An event for each task and await can cost a busy service a fifth of its time, and says nothing in
 * a short burst. So this session only lets the ids of activities flow across awaits.
 */
static void begin_events(struct watch *watch)
{
    enum { FLOW_OF_ACTIVITIES = 0x80 };
    struct provider_list all = default_providers(false);
    struct provider_request *light = allocate(all.count, sizeof *light);
    for (size_t i = 0; i < all.count; i++) {
        light[i] = all.items[i];
        if (is_of_tasks(&light[i]))
            light[i].keywords = FLOW_OF_ACTIVITIES;
    }
    open_feed(watch, FEED_EVENTS,
              (struct session_request){ { light, all.count }, .reads_threads = true });
    free(light);
}

/* A session that samples all the time takes the tasks too. */
static void begin_burst(struct watch *watch)
{
    watch->burst_ms = burst_length_ms(watch);
    struct provider_list all = default_providers(false);
    struct provider_request wanted[2] = { sampler_providers().items[0] };
    size_t count = 1;
    for (size_t i = 0; watch->burst_ms == 0 && count == 1 && i < all.count; i++)
        if (is_of_tasks(&all.items[i]))
            wanted[count++] = all.items[i];
    open_feed(watch, FEED_SAMPLES,
              (struct session_request){ { wanted, count }, .duration_ms = watch->burst_ms });
}

/*
 * A busy machine makes a burst longer than was asked, and then the pause as well. It varies, so
 * that bursts cannot fall into step with work that a timer starts.
 */
static void plan_next_burst(struct watch *watch, const struct feed *feed)
{
    double chance = (double)(hash_number(++watch->bursts) >> 11) * 0x1p-53;
    double duty = watch->settings.duty_percent / 100, asked_ms = burst_length_ms(watch);
    double sampled_ms = fmin(fmax(strand_sampled_ms(feed->strand), asked_ms / 2), 4 * asked_ms);
    if (watch->burst_ms == asked_ms && watch->has_sampled && duty > 0)
        watch->next_burst_ms =
            feed->began_ms + sampled_ms + sampled_ms * (1 - duty) / duty * (0.5 + chance);
}

/* A command to a process that is stopped would wait in its queue, and open a session much later. */
static bool target_is_suspended(const struct watch *watch)
{
    struct process_status status;
    return process_status_of(watch->target->pid, &status) && status.is_suspended;
}

static void begin_due_sessions(struct watch *watch)
{
    struct feed *feeds = watch->feeds;
    double now_ms = steady_clock_ms();
    if (!feeds[FEED_EVENTS].session) {
        begin_events(watch);
        return;
    }
    /* The runtime serves one command at a time, so a burst could not end during a rundown. */
    bool is_in_burst = feeds[FEED_SAMPLES].session && watch->burst_ms > 0;
    if (!watch->is_streaming || is_in_burst || feeds[FEED_RUNDOWN].session ||
        target_is_suspended(watch))
        return;
    if (watch->has_sampled && now_ms >= watch->next_rundown_ms) {
        watch->next_rundown_ms = now_ms + RUNDOWN_PAUSE_MS;
        if (now_ms >= watch->rare_names_ms ? splice_wants_rundown(watch->splice)
                                           : splice_needs_rundown(watch->splice)) {
            splice_begin_rundown(watch->splice);
            open_feed(watch, FEED_RUNDOWN,
                      (struct session_request){ .wants_rundown = true, .duration_ms = 1 });
            return;
        }
    }
    if (!feeds[FEED_SAMPLES].session && watch->settings.duty_percent > 0 &&
        now_ms >= watch->next_burst_ms)
        begin_burst(watch);
    watch->has_sampled |= watch->settings.duty_percent <= 0;
}

/* Only the end of the events tells how the target fares. The others are tried again. */
static void finish_feed(struct watch *watch, size_t which)
{
    struct error why;
    if (which == FEED_SAMPLES)
        plan_next_burst(watch, &watch->feeds[which]);
    enum session_end end = close_feed(&watch->feeds[which], &why);
    if (which == FEED_EVENTS && end != SESSION_STOPPED) {
        end_watch(watch, &why);
    } else if (which == FEED_SAMPLES) {
        watch->has_sampled = true;
        if (end != SESSION_STOPPED)
            watch->next_burst_ms = steady_clock_ms() + RUNDOWN_PAUSE_MS;
    } else if (which == FEED_RUNDOWN) {
        splice_end_rundown(watch->splice, end <= SESSION_EXITED);
        watch->has_names = true;
        double pause_ms = RUNDOWN_PAUSE_MS + RUNDOWN_PAUSE_MS_PER_MB *
                                                 (double)splice_size_of_names(watch->splice) / 1e6;
        watch->next_rundown_ms = steady_clock_ms() + pause_ms;
        watch->rare_names_ms = steady_clock_ms() + RARE_NAMES_FACTOR * pause_ms;
    }
}

static void read_feed(struct watch *watch, size_t which)
{
    struct feed *feed = &watch->feeds[which];
    if (!feed->session)
        return;
    struct buffer *input = strand_input(feed->strand);
    size_t before = input->size;
    bool is_open = socket_receive(feed->stream, input, MOST_PER_READ);
    if (input->size > before) {
        watch->heard_ms = steady_clock_ms();
        watch->is_streaming = true;
        watch->is_silent = false;
    } else if (which != FEED_EVENTS) {
        watch->is_silent |= steady_clock_ms() - fmax(watch->heard_ms, feed->began_ms) > SILENCE_MS;
    }
    if (!splice_take(watch->splice, feed->strand)) {
        struct error why;
        error_set(&why, ERROR_INPUT, "%s sends damaged events", watch->target->label);
        end_watch(watch, &why);
        is_open = false;
    }
    if (!is_open)
        finish_feed(watch, which);
}

static bool has_open_feed(const struct watch *watch)
{
    return watch->feeds[FEED_EVENTS].session || watch->feeds[FEED_SAMPLES].session ||
           watch->feeds[FEED_RUNDOWN].session;
}

static void read_feeds(struct watch *watch, struct socket *channel, int milliseconds)
{
    struct socket *sockets[FEED_COUNT + 1] = { [FEED_COUNT] = channel };
    for (size_t i = 0; i < FEED_COUNT; i++)
        sockets[i] = watch->feeds[i].stream;
    sockets_wait(sockets, COUNT_OF(sockets), milliseconds);
    for (size_t i = 0; i < FEED_COUNT; i++)
        read_feed(watch, i);
}

static void close_feeds(struct watch *watch)
{
    for (size_t i = 0; i < FEED_COUNT; i++)
        if (watch->feeds[i].session)
            session_stop(watch->feeds[i].session);
    while (has_open_feed(watch))
        read_feeds(watch, NULL, TICK_MS);
}

/* Events from both sides of a gap would read as waits and requests that never ended. */
static void start_afresh(struct watch *watch)
{
    splice_free(watch->splice);
    watch->splice = splice_new();
    watch->is_streaming = watch->has_sampled = watch->has_names = false;
    watch->next_burst_ms = watch->next_rundown_ms = 0;
}

static void sit_out_suspension(struct watch *watch)
{
    close_feeds(watch);
    struct process_status status;
    while (helper_parent_is_suspended())
        sockets_wait(NULL, 0, TICK_MS);
    if (watch->state.has_ended)
        return;
    if (target_is_running(watch->target, &status)) {
        start_afresh(watch);
        return;
    }
    struct error why;
    error_set(&why, ERROR_INPUT, "%s ended while stackdive was suspended", watch->target->label);
    end_watch(watch, &why);
}

/* Returns false once the caller has gone. */
static bool read_request(struct watch *watch, struct socket *channel)
{
    struct monitor_request request;
    double duty_percent = watch->settings.duty_percent;
    bool is_open = socket_receive(channel, &watch->arrived, sizeof request - watch->arrived.size);
    if (watch->arrived.size < sizeof request)
        return is_open;
    memcpy(&request, watch->arrived.data, sizeof request);
    buffer_truncate(&watch->arrived, 0);
    watch->settings = request.settings;
    watch->is_asked |= request.wants_trace;
    if (watch->settings.duty_percent != duty_percent) {
        watch->next_burst_ms = 0;
        if (watch->feeds[FEED_SAMPLES].session)
            session_stop(watch->feeds[FEED_SAMPLES].session);
    }
    return is_open;
}

static void answer(struct watch *watch, struct socket *channel)
{
    const struct monitor_settings *settings = &watch->settings;
    bool is_silent = watch->is_streaming && (watch->is_silent || target_is_suspended(watch));
    if (!watch->is_asked || !(watch->has_names || watch->state.has_ended || is_silent))
        return;
    struct monitor_reply reply = { .state = watch->state };
    /* The last events may still be on their way. */
    reply.state.has_ended &= !watch->feeds[FEED_EVENTS].session;
    if (is_silent && !watch->state.has_ended)
        error_set(&reply.state.trouble, ERROR_INPUT, "%s %s", watch->target->label,
                  target_is_suspended(watch) ? "is suspended" : "is not answering");
    file_clear(watch->file);
    if (!watch->is_streaming)
        reply.failure = watch->state.trouble;
    else
        splice_write(watch->splice, settings->shows_all ? INFINITY : settings->window_ms,
                     settings->shows_all ? MOST_KEPT_BYTES : MOST_WINDOW_BYTES, watch->file,
                     &reply.state.extent, &reply.failure);
    socket_send(channel, bytes_of(&reply, sizeof reply));
    watch->is_asked = false;
}

static void trim_if_due(struct watch *watch)
{
    const struct monitor_settings *settings = &watch->settings;
    if (steady_clock_ms() < watch->next_slice_ms || watch->state.has_ended)
        return;
    watch->next_slice_ms = steady_clock_ms() + fmin(SLICE_MS, settings->window_ms / 10);
    splice_trim(watch->splice, settings->shows_all ? INFINITY : KEPT_WINDOWS * settings->window_ms,
                MOST_KEPT_BYTES);
}

/* The helper ends after this, which releases all that it holds. */
static void run_watch(void *context, struct socket *channel)
{
    struct watch *watch = context;
    watch->splice = splice_new();
    while (read_request(watch, channel)) {
        if (helper_parent_is_suspended())
            sit_out_suspension(watch);
        if (!watch->state.has_ended)
            begin_due_sessions(watch);
        trim_if_due(watch);
        answer(watch, channel);
        read_feeds(watch, channel, TICK_MS);
    }
    close_feeds(watch);
}

struct monitor {
    struct helper helper;
    struct file *file; /* the helper writes each answer here */
    const char *label;
};

struct monitor *monitor_start(const struct target *target, struct monitor_settings settings,
                              struct error *error)
{
    struct watch watch = { target, settings, .file = file_temporary(error) };
    struct helper helper;
    if (!watch.file)
        return NULL;
    if (!helper_start(&helper, run_watch, &watch, watch.file)) {
        error_set(error, ERROR_INPUT, "%s: cannot start a process to read its events: %s",
                  target->label, strerror(errno));
        file_close(watch.file);
        return NULL;
    }
    struct monitor *monitor = allocate(1, sizeof *monitor);
    *monitor = (struct monitor){ helper, watch.file, target->label };
    return monitor;
}

static void send_request(struct monitor *monitor, struct monitor_request request)
{
    socket_send(monitor->helper.channel, bytes_of(&request, sizeof request));
}

void monitor_tune(struct monitor *monitor, struct monitor_settings settings)
{
    send_request(monitor, (struct monitor_request){ settings, false });
}

static bool await_reply(struct monitor *monitor, struct monitor_reply *reply,
                        struct progress *progress, struct error *error)
{
    struct buffer arrived = { 0 };
    bool ok = true;
    while (ok && arrived.size < sizeof *reply) {
        sockets_wait(&monitor->helper.channel, 1, TICK_MS);
        ok = progress_update(progress, 0, error) &&
             (socket_receive(monitor->helper.channel, &arrived, sizeof *reply - arrived.size) ||
              FAIL(error, ERROR_INPUT, "the process that read the events of %s was killed",
                   monitor->label));
    }
    if (ok)
        memcpy(reply, arrived.data, sizeof *reply);
    buffer_free(&arrived);
    return ok;
}

struct file *monitor_take(struct monitor *monitor, struct monitor_settings settings,
                          struct monitor_state *state, struct progress *progress,
                          struct error *error)
{
    struct monitor_reply reply;
    send_request(monitor, (struct monitor_request){ settings, true });
    if (!await_reply(monitor, &reply, progress, error))
        return NULL;
    *state = reply.state;
    if (reply.failure.kind != ERROR_NONE) {
        *error = reply.failure;
        return NULL;
    }
    file_refresh(monitor->file);
    struct stream *answer = stream_of_file(monitor->file);
    struct file *copy = stream_to_file(answer, progress, error);
    stream_close(answer);
    return copy;
}

void monitor_stop(struct monitor *monitor)
{
    if (!monitor)
        return;
    helper_leave(&monitor->helper, FAREWELL_MS);
    file_close(monitor->file);
    free(monitor);
}
