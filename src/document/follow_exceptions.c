#include "document/follow_exceptions.h"

#include "analysis/calls/profiler_queue.h"
#include "analysis/coverage.h"
#include "analysis/pass.h"
#include "analysis/sources/table.h"
#include "formats/follow.h"
#include "os/clock.h"

/* How many times the reader may pause before an exception goes out without its handler. */
enum { PATIENCE = 5 };

struct follower {
    struct exception_sink sink;
    struct trace trace;
    struct pass *pass;
    struct job *job;
    struct profiler_queue profiled;
    size_t delivered;
    unsigned waits;
    bool is_stopped;
    struct error failure; /* of a replay, which stops the following */
};

static bool take(void *context, const struct event *event)
{
    struct follower *follower = context;

    profiler_queue_add(&follower->profiled, event);
    return pass_take(follower->pass, event);
}

/* Names may have come since the last time, so nothing that was resolved then is kept. */
static void catch_up(struct follower *follower)
{
    pass_release(follower->pass);
    if (follower->is_stopped || follower->pass->notes.list.count == 0)
        return;
    images_publish(&follower->pass->recording->code.images);
    resolver_free(&follower->job->resolver);
    follower->is_stopped = !pass_replay(follower->pass, NULL, &follower->failure);
}

static bool all_are_handled(const struct follower *follower)
{
    for (size_t i = follower->delivered; i < follower->trace.exceptions.count; i++)
        if (!follower->trace.exceptions.items[i].handled_frame)
            return false;
    return !profiler_has_open_exception(follower->profiled.profiler);
}

static void deliver(struct follower *follower)
{
    const struct trace *trace = &follower->trace;
    struct exception profiled;

    exceptions_conclude(follower->job, follower->delivered);
    while (!follower->is_stopped && follower->delivered < trace->exceptions.count)
        follower->is_stopped = !follower->sink.exception(
            follower->sink.context, trace, &trace->exceptions.items[follower->delivered++]);
    while (!follower->is_stopped && profiler_take_exception(follower->profiled.profiler, &profiled))
        follower->is_stopped = !follower->sink.exception(follower->sink.context, trace, &profiled);
    follower->waits = 0;
}

static bool caught_up(void *context)
{
    struct follower *follower = context;
    profiler_queue_release(&follower->profiled, steady_clock_ms());
    catch_up(follower);
    if (all_are_handled(follower) || ++follower->waits > PATIENCE)
        deliver(follower);
    return !follower->is_stopped;
}

static void conclude(struct follower *follower, struct recording *recording,
                     struct warnings *warnings)
{
    struct buffer why = { 0 };

    code_publish(&recording->code);
    if (follower->trace.exceptions.count == 0 && !coverage_of_source(follower->job, &why))
        warn_file(warnings, WARNING_INCOMPLETE, recording->label,
                  "exceptions were not seen, and %s", buffer_text(&why));
    buffer_free(&why);
    if (follower->sink.end)
        follower->sink.end(follower->sink.context, &follower->trace);
}

bool follow_exceptions(const char *path, struct exception_sink sink, struct warnings *warnings,
                       struct progress *progress, struct error *error)
{
    struct event_stream *events = follow_open(path, caught_up, progress, error);
    struct follower follower = { .sink = sink };

    if (!events)
        return false;
    struct recording *recording = recording_new(&follower.trace, events, path);
    follower.pass = pass_new(recording);
    follower.job = pass_add_job(follower.pass, &exceptions_analysis, NULL, error);
    struct profiler *profiler = follower.profiled.profiler = profiler_new(&follower.trace);

    bool ok = events->ops->scan(events, (struct event_sink){ take, &follower }, warnings, progress,
                                error);
    profiler_queue_flush(&follower.profiled);
    catch_up(&follower);
    deliver(&follower);
    profiler_finish(profiler, path);
    if (ok && !follower.is_stopped)
        conclude(&follower, recording, warnings);
    warnings_add_all(warnings, &follower.trace.warnings);
    warnings_add_all(warnings, &follower.job->source->warnings);
    if (follower.failure.kind != ERROR_NONE) {
        *error = follower.failure;
        ok = false;
    }
    profiler_free(profiler);
    pass_free(follower.pass);
    recording_free(recording);
    trace_free(&follower.trace);
    events->ops->close(events);
    return ok;
}
