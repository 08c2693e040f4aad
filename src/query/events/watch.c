#include "query/events/watch.h"

#include "analysis/pass.h"
#include "formats/follow.h"

struct watch {
    struct document document;
    struct pass *pass; /* has no job: it only learns of processes and threads */
    struct event_filter *filter;
    struct watch_sink sink;
};

static bool take_event(void *context, const struct event *event)
{
    struct watch *watch = context;
    pass_take(watch->pass, event);
    return !event_filter_keeps(watch->filter, event) ||
           watch->sink.event(watch->sink.context, &watch->document, event);
}

static bool watch_stream(struct watch *watch, const char *path, struct warnings *warnings,
                         struct progress *progress, struct error *error)
{
    struct document *document = &watch->document;
    struct event_stream *events = document->events = follow_open(path, NULL, progress, error);
    if (!events)
        return false;
    document->recording = recording_new(&document->trace, events, path);
    watch->pass = pass_new(document->recording);
    bool is_done = events->ops->scan(events, (struct event_sink){ take_event, watch }, warnings,
                                     progress, error);
    if (is_done) {
        code_publish(&document->recording->code);
        event_filter_review(watch->filter, warnings);
        watch->sink.end(watch->sink.context, document);
    }
    is_done = is_done && event_filter_finish(watch->filter, warnings, error);
    pass_free(watch->pass);
    recording_free(document->recording);
    trace_free(&document->trace);
    events->ops->close(events);
    return is_done;
}

bool event_watch(const char *path, const struct query *query, struct watch_sink sink,
                 struct warnings *warnings, struct progress *progress, struct error *error)
{
    if (query->selection.regions.count)
        return FAIL(error, ERROR_USAGE,
                    "--region needs the whole trace, so it does not go with --follow");
    struct watch watch = { .sink = sink };
    watch.filter = event_filter_new(&watch.document, query, warnings, progress, error);
    bool is_done = watch.filter && watch_stream(&watch, path, warnings, progress, error);
    event_filter_free(watch.filter);
    return is_done;
}
