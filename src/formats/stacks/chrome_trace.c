/*
 * Chrome's trace events, which clang -ftime-trace and many build tools write too: an array of
 * events, bare or under "traceEvents". Complete events (X) and pairs (B, E) become stacks.
 */
#include "base/decimal.h"
#include "base/number.h"
#include "formats/stacks/saved_json.h"
#include "formats/stacks/spans.h"

#include <inttypes.h>
#include <math.h>

/* The places before FIELD_END are the texts of an event. */
enum place {
    PHASE = 1,
    NAME,
    TIME,
    DURATION,
    PID,
    TID,
    ARG_NAME,
    ARG_DETAIL,
    ARG_AVERAGE,
    FIELD_END,
    EVENTS = FIELD_END,
    EVENT,
    ARGS,
};

static const struct json_rule rules[] = {
    { EVENT, "ph", PHASE },
    { EVENT, "name", NAME },
    { EVENT, "ts", TIME },
    { EVENT, "dur", DURATION },
    { EVENT, "pid", PID },
    { EVENT, "tid", TID },
    { EVENT, "args", ARGS },
    { ARGS, "name", ARG_NAME },
    { ARGS, "detail", ARG_DETAIL },
    { ARGS, "avg ms", ARG_AVERAGE },
    { JSON_ROOT, "traceEvents", EVENTS },
    { JSON_ROOT, NULL, EVENT },
    { EVENTS, NULL, EVENT },
};

struct reader {
    struct trace *trace;
    struct skipped skipped;
    struct frame_names names;
    struct intern pids; /* as written; an id is an index in the trace's processes */
    struct intern tids;
    struct map threads; /* by (process, id in `tids`) */
    struct spans spans;
    struct buffer fields[FIELD_END];
    bool has_details;
    uint64_t unfinished; /* complete events without a duration */
    uint64_t unread; /* asynchronous events and embedded CPU profiles */
    /* Complete events are written as they start or, by clang, as they end. */
    int64_t callers_last; /* above 0 when callers mostly follow their callees */
};

static struct bytes field(const struct reader *reader, enum place place)
{
    return buffer_bytes(&reader->fields[place]);
}

static bool number_field(const struct reader *reader, enum place place, double *value)
{
    return parse_decimal(field(reader, place), value);
}

/* Some writers give a name where the id belongs. */
static int64_t id_or_name(struct reader *reader, enum place place, size_t index, const char **name)
{
    int64_t id;
    bool is_id = parse_signed(buffer_text(&reader->fields[place]), &id);
    *name = is_id ? "" : trace_text(reader->trace, field(reader, place));
    return is_id ? id : (int64_t)index;
}

static uint32_t process_of_event(struct reader *reader)
{
    uint32_t index = intern_add(&reader->pids, field(reader, PID));
    if (index == reader->trace->processes.count) {
        struct process process = { .command_line = "", .start_ms = NAN, .end_ms = NAN };
        process.pid = id_or_name(reader, PID, index, &process.name);
        ARRAY_PUSH(reader->trace->processes, process);
    }
    return index;
}

static uint32_t thread_of_event(struct reader *reader)
{
    struct trace *trace = reader->trace;
    struct thread thread = { .process = process_of_event(reader) };
    uint64_t key = key_of_pair(thread.process, intern_add(&reader->tids, field(reader, TID)));
    uint32_t index = map_get_or_put(&reader->threads, key, (uint32_t)trace->threads.count);
    if (index == trace->threads.count) {
        thread.tid = id_or_name(reader, TID, index, &thread.name);
        ARRAY_PUSH(trace->threads, thread);
    }
    return index;
}

static void read_metadata(struct reader *reader)
{
    const char *name = trace_text(reader->trace, field(reader, ARG_NAME));
    if (bytes_are(field(reader, NAME), "process_name")) {
        uint32_t process = process_of_event(reader);
        reader->trace->processes.items[process].name = name;
    } else if (bytes_are(field(reader, NAME), "thread_name")) {
        uint32_t thread = thread_of_event(reader);
        reader->trace->threads.items[thread].name = name;
    }
}

static void name_span(struct reader *reader, struct span *span)
{
    struct buffer *name = &reader->fields[NAME];
    span->frame = frame_names_get(&reader->names, reader->trace, buffer_bytes(name));
    span->detailed_frame = span->frame;
    if (reader->fields[ARG_DETAIL].size > 0) {
        buffer_format(name, " %s", buffer_text(&reader->fields[ARG_DETAIL]));
        span->detailed_frame = frame_names_get(&reader->names, reader->trace, buffer_bytes(name));
        reader->has_details = true;
    }
}

static void add_complete_span(struct reader *reader, struct span span)
{
    if (reader->spans.list.count > 0 && ARRAY_LAST(reader->spans.list).thread == span.thread) {
        struct span last = ARRAY_LAST(reader->spans.list);
        reader->callers_last += span.start < last.start && span.end >= last.end;
        reader->callers_last -= span.start > last.start && span.end <= last.end;
    }
    ARRAY_PUSH(reader->spans.list, span);
}

static void read_span(struct reader *reader, char phase)
{
    struct span span = { .frame = NONE, .order = (int64_t)reader->trace->event_count };
    double duration = 0;
    /* An X event that was still running when the trace ended has no duration, or -1. */
    bool has_duration = phase == 'X' && reader->fields[DURATION].size > 0;
    if (!number_field(reader, TIME, &span.start) ||
        (has_duration && !number_field(reader, DURATION, &duration))) {
        skipped_add(&reader->skipped, "the time or duration of event %" PRId64 " is not a number",
                    span.order);
        return;
    }
    span.end = span.start + duration;
    span.thread = thread_of_event(reader);
    if (phase != 'E' || reader->fields[NAME].size > 0)
        name_span(reader, &span);
    if (phase != 'X')
        ARRAY_PUSH(reader->spans.edges, (struct span_edge){ span, phase == 'E' });
    else if (has_duration && duration >= 0)
        add_complete_span(reader, span);
    else
        reader->unfinished++;
}

static void finish_event(struct reader *reader)
{
    char phase = buffer_text(&reader->fields[PHASE])[0];
    reader->trace->event_count++;
    /* clang repeats its sums as events on made-up threads, which would count all twice. */
    if (reader->fields[ARG_AVERAGE].size > 0 && bytes_start_with(field(reader, NAME), "Total "))
        return;
    if (phase == 'X' || phase == 'B' || phase == 'E')
        read_span(reader, phase);
    else if (phase == 'M')
        read_metadata(reader);
    else if (phase == 'b' || phase == 'S' || phase == 'P')
        reader->unread++;
}

static bool visit(void *context, const struct json_item *item, struct error *error)
{
    struct reader *reader = context;
    (void)error;
    if (item->place > JSON_ROOT && item->place < FIELD_END) {
        keep_text(&reader->fields[item->place], item);
    } else if (item->place == EVENT && item->kind == JSON_OBJECT_END) {
        finish_event(reader);
        for (size_t i = 0; i < FIELD_END; i++)
            buffer_truncate(&reader->fields[i], 0);
    } else if (item->place == EVENT && starts_other_than(item, JSON_OBJECT)) {
        skipped_add(&reader->skipped, "an event is not an object");
    }
    return true;
}

static const struct json_handler handler = { rules, COUNT_OF(rules), visit };

static int probe(const struct member *member)
{
    uint64_t places = saved_json_places(member, &handler);
    bool has_event =
        places & PLACE_BIT(PHASE) &&
        (places & PLACE_BIT(PID) || (places & PLACE_BIT(TIME) && places & PLACE_BIT(NAME)));
    return places & PLACE_BIT(EVENTS) || has_event ? 80 : 0;
}

static void warn_of(const struct read_request *request, enum warning_kind kind, uint64_t count,
                    const char *what)
{
    if (count > 0)
        warn(&request->trace->warnings, kind, "%s: %s: %s", request->label, what,
             number_grouped((double)count, 0).text);
}

static void make_sources(struct reader *reader, const struct read_request *request)
{
    for (size_t i = 0; i < reader->spans.list.count && reader->callers_last > 0; i++)
        reader->spans.list.items[i].order = INT64_MAX - reader->spans.list.items[i].order;
    size_t unmatched = spans_join_edges(&reader->spans);
    spans_sort(&reader->spans);
    size_t overlaps =
        spans_nest(&reader->spans, false, trace_add_source(reader->trace, "stacks", "ms"));
    if (reader->has_details)
        spans_nest(&reader->spans, true, trace_add_source(reader->trace, "details", "ms"));

    warn_of(request, WARNING_PLAIN, unmatched,
            "events that only begin (counted to the end of the trace) or only end (left out)");
    warn_of(request, WARNING_PLAIN, reader->unfinished, "events with no duration (left out)");
    warn_of(request, WARNING_PLAIN, overlaps,
            "events that overlap without nesting (each ends where the next begins)");
    warn_of(request, WARNING_NOTE, reader->unread,
            "asynchronous and sample events, which are not part of any stack here");
}

static bool read_trace_events(const struct read_request *request, struct error *error)
{
    struct reader reader = { .trace = request->trace, .spans.progress = request->progress };
    struct error stopped = { 0 };
    saved_read_json(request, &handler, &reader, &stopped);
    if (stopped.kind != ERROR_CANCELLED)
        make_sources(&reader, request);

    frame_names_free(&reader.names);
    intern_free(&reader.pids);
    intern_free(&reader.tids);
    map_free(&reader.threads);
    spans_free(&reader.spans);
    for (size_t i = 0; i < FIELD_END; i++)
        buffer_free(&reader.fields[i]);
    return saved_finish(request, &reader.skipped, &stopped, error);
}

const struct format chrome_trace_format = {
    .name = "chrome-trace",
    .description = "Chrome trace events",
    .probe = probe,
    .read = read_trace_events,
};
