/*
 * Chrome's trace events, which clang -ftime-trace and many build tools write too: an array of
 * events, bare or under "traceEvents". This file sorts them by kind into a struct chrome_events.
 */
#include "base/decimal.h"
#include "base/number.h"
#include "formats/chrome/events.h"

#include <inttypes.h>
#include <math.h>

/* The places from PHASE to FIELD_END are the texts of an event, a sample or a stack frame. */
enum place {
    PHASE = V8_PLACE_END,
    NAME,
    TIME,
    DURATION,
    PID,
    TID,
    CATEGORY,
    SCOPE,
    ID,
    GLOBAL_ID,
    STACK_ID,
    PARENT_ID,
    WEIGHT,
    ARG_NAME,
    ARG_DETAIL,
    ARG_AVERAGE,
    PROFILE_START,
    PROFILE_END,
    FIELD_END,
    EVENTS = FIELD_END,
    EVENT,
    ARGS,
    SCOPED_ID,
    DATA,
    PROFILE,
    NODE_IDS,
    NODE_ID,
    DELTAS,
    DELTA,
    SAMPLES,
    SAMPLE,
    STACK,
    STACK_ENTRY,
    STACK_FRAMES,
    STACK_FRAME,
    METADATA,
    DEVTOOLS_MARK,
    OTHER_DATA,
    EXPORTER,
};

static const struct json_rule rules[] = {
    { EVENT, "ph", PHASE },
    { EVENT, "name", NAME },
    { EVENT, "ts", TIME },
    { EVENT, "dur", DURATION },
    { EVENT, "pid", PID },
    { EVENT, "tid", TID },
    { EVENT, "args", ARGS },
    { EVENT, "cat", CATEGORY },
    { EVENT, "id", ID },
    { EVENT, "id2", SCOPED_ID },
    { EVENT, "scope", SCOPE },
    { EVENT, "sf", STACK_ID },
    { EVENT, "stack", STACK },
    { EVENT, "weight", WEIGHT },
    { ARGS, "name", ARG_NAME },
    { ARGS, "detail", ARG_DETAIL },
    { ARGS, "avg ms", ARG_AVERAGE },
    { ARGS, "data", DATA },
    { SCOPED_ID, "local", ID },
    { SCOPED_ID, "global", GLOBAL_ID },
    { DATA, "cpuProfile", PROFILE },
    { DATA, "timeDeltas", DELTAS },
    { DATA, "endTime", PROFILE_END },
    { PROFILE, "nodes", V8_NODES },
    { PROFILE, "samples", NODE_IDS },
    { PROFILE, "timeDeltas", DELTAS },
    { PROFILE, "startTime", PROFILE_START },
    { PROFILE, "endTime", PROFILE_END },
    { NODE_IDS, NULL, NODE_ID },
    { DELTAS, NULL, DELTA },
    V8_NODE_RULES,
    { SAMPLE, "name", NAME },
    { SAMPLE, "ts", TIME },
    { SAMPLE, "pid", PID },
    { SAMPLE, "tid", TID },
    { SAMPLE, "sf", STACK_ID },
    { SAMPLE, "stack", STACK },
    { SAMPLE, "weight", WEIGHT },
    { STACK, NULL, STACK_ENTRY },
    { STACK_FRAME, "name", NAME },
    { STACK_FRAME, "category", CATEGORY },
    { STACK_FRAME, "parent", PARENT_ID },
    { JSON_ROOT, "traceEvents", EVENTS },
    { JSON_ROOT, "samples", SAMPLES },
    { JSON_ROOT, "stackFrames", STACK_FRAMES },
    { JSON_ROOT, "metadata", METADATA },
    { JSON_ROOT, "otherData", OTHER_DATA },
    { OTHER_DATA, "exporter", EXPORTER },
    { JSON_ROOT, NULL, EVENT },
    { EVENTS, NULL, EVENT },
    { SAMPLES, NULL, SAMPLE },
    { STACK_FRAMES, JSON_ANY_KEY, STACK_FRAME },
    { METADATA, "dataOrigin", DEVTOOLS_MARK },
    { METADATA, "enhancedTraceVersion", DEVTOOLS_MARK },
};

/* A zeroed clock has read no time. */
struct trace_clock {
    bool has_origin;
    int64_t origin_us;
};

struct microseconds {
    int64_t whole;
    int64_t ns; /* the fraction, from 0 to 1000 */
};

static bool is_digit_at(struct bytes text, size_t at)
{
    return at < text.size && text.data[at] >= '0' && text.data[at] <= '9';
}

/* Reads digits with an optional fraction, which is how nearly every file writes a time. */
static bool parse_plain(struct bytes text, struct microseconds *time)
{
    size_t at = 0;
    int64_t tenths_of_ns = 0;
    for (time->whole = 0; is_digit_at(text, at) && time->whole < TRACE_TIME_LIMIT / 10; at++)
        time->whole = time->whole * 10 + (text.data[at] - '0');
    if (at > 0 && at < text.size && text.data[at] == '.')
        for (int64_t worth = 1000; is_digit_at(text, ++at); worth /= 10)
            tenths_of_ns += worth * (text.data[at] - '0');
    time->ns = (tenths_of_ns + 5) / 10;
    return at > 0 && at == text.size;
}

static bool parse_microseconds(struct bytes text, struct microseconds *time)
{
    double number;
    if (parse_plain(text, time))
        return true;
    if (!parse_decimal(text, &number) || fabs(number) > (double)TRACE_TIME_LIMIT)
        return false;
    *time =
        (struct microseconds){ (int64_t)floor(number), llround((number - floor(number)) * 1e3) };
    return true;
}

/* Returns false when the text is not a number, or the result would be past the limit. */
static bool trace_clock_read(struct trace_clock *clock, struct bytes microseconds, int64_t *ns)
{
    struct microseconds time;
    if (!parse_microseconds(microseconds, &time))
        return false;
    if (!clock->has_origin)
        *clock = (struct trace_clock){ true, time.whole };
    if (llabs(time.whole - clock->origin_us) >= TRACE_TIME_LIMIT / 1000)
        return false;
    *ns = (time.whole - clock->origin_us) * 1000 + time.ns;
    return true;
}

static bool trace_duration_read(struct bytes microseconds, int64_t *ns)
{
    return trace_clock_read(&(struct trace_clock){ .has_origin = true }, microseconds, ns);
}

/* A compiler gives long details and few recur, so to remember all would double their memory. */
enum { RECENT_DETAILS = 16 * 1024 };

struct reader {
    struct trace *trace;
    struct skipped skipped;
    struct chrome_events events;
    struct frame_names names, details;
    ARRAY(uint8_t) roles; /* by frame: 1 + the role, or 0 */
    struct trace_clock clock;
    uint32_t spans_read;
    struct intern pids; /* as written; an id is an index in the trace's processes */
    struct intern tids;
    struct map threads; /* by (process, id in `tids`) */
    struct intern async_tracks;
    ARRAY(struct trace_span) open_headers;
    /* dotnet-trace gives a frame's module only as its category in the table of stack frames. */
    bool is_from_dotnet;
    ARRAY(uint32_t) links_of_edges; /* by index in the edges of spans: 1 + the link, or 0 */

    /* The record being read. */
    struct buffer fields[FIELD_END];
    struct buffer stack; /* the names in "stack", each followed by a NUL */
    struct buffer key; /* scratch */
};

static struct bytes field(const struct reader *reader, enum place place)
{
    return buffer_bytes(&reader->fields[place]);
}

static bool has_field(const struct reader *reader, enum place place)
{
    return reader->fields[place].size > 0;
}

static bool time_field(struct reader *reader, enum place place, int64_t *time)
{
    return trace_clock_read(&reader->clock, field(reader, place), time);
}

static void skip_untimed(struct reader *reader)
{
    skipped_add(&reader->skipped,
                "the time or duration of event %" PRIu64 " is not a number, or is centuries off",
                reader->trace->event_count);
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

static enum span_role role_of(struct bytes name)
{
    static const char *const script_callers[] = {
        "FunctionCall",      "EvaluateScript",      "EventDispatch",    "RunMicrotasks",
        "v8.evaluateModule", "v8.callFunction",     "v8.run",           "v8.newInstance",
        "V8.Execute",        "v8.callModuleMethod", "V8.RunMicrotasks", "V8Console::runTask",
    };
    for (size_t i = 0; i < COUNT_OF(script_callers); i++)
        if (bytes_are(name, script_callers[i]))
            return SPAN_RUNS_SCRIPT;
    return bytes_contain(name, "GC") ? SPAN_COLLECTS : SPAN_PLAIN;
}

static void name_span(struct reader *reader, struct trace_span *span)
{
    struct buffer *name = &reader->fields[NAME];
    span->frame = frame_names_get(&reader->names, reader->trace, buffer_bytes(name));
    ARRAY_EXTEND(reader->roles, (size_t)span->frame + 1);
    uint8_t *role = &reader->roles.items[span->frame];
    if (!*role)
        *role = (uint8_t)(1 + role_of(buffer_bytes(name)));
    span->role = (*role - 1U) & 3;
    span->detailed_frame = span->frame;
    if (has_field(reader, ARG_DETAIL)) {
        buffer_add_char(name, ' ');
        buffer_add_text(name, buffer_text(&reader->fields[ARG_DETAIL]));
        if (reader->details.frames.count >= RECENT_DETAILS)
            frame_names_free(&reader->details);
        span->detailed_frame = frame_names_get(&reader->details, reader->trace, buffer_bytes(name));
    }
}

/* The span has no length yet. False when the event was skipped. */
static bool read_span(struct reader *reader, bool is_end, struct trace_span *span)
{
    *span =
        (struct trace_span){ .frame = NONE,
                             .order = (reader->spans_read++ % (LAST_ORDER / 2) + 1) & LAST_ORDER };
    if (!time_field(reader, TIME, &span->start)) {
        skip_untimed(reader);
        return false;
    }
    span->end = span->start;
    span->track = thread_of_event(reader);
    if (!is_end || has_field(reader, NAME))
        name_span(reader, span);
    return true;
}

static void add_complete_span(struct chrome_events *events, struct trace_span span)
{
    if (events->spans.list.count > 0 && ARRAY_LAST(events->spans.list).track == span.track) {
        struct trace_span last = ARRAY_LAST(events->spans.list);
        events->callers_last += span.start < last.start && span.end >= last.end;
        events->callers_last -= span.start > last.start && span.end <= last.end;
    }
    events->has_details |= span.detailed_frame != span.frame;
    ARRAY_PUSH(events->spans.list, span);
}

/* An event that was still running when the trace ended has no duration, or -1. */
static void read_complete_event(struct reader *reader)
{
    struct trace_span span;
    int64_t duration = -1;
    if (!read_span(reader, false, &span))
        return;
    if (has_field(reader, DURATION) && (!trace_duration_read(field(reader, DURATION), &duration) ||
                                        !trace_time_add(&span.end, duration)))
        skip_untimed(reader);
    else if (duration >= 0)
        add_complete_span(&reader->events, span);
    else
        reader->events.unfinished++;
}

static void add_edge(struct trace_spans *spans, struct trace_span span, bool is_end)
{
    span.end = is_end ? EDGE_ENDS : EDGE_STARTS;
    ARRAY_PUSH(spans->edges, span);
}

static void read_edge(struct reader *reader, bool is_end)
{
    struct trace_span span;
    if (!read_span(reader, is_end, &span))
        return;
    reader->events.has_details |= span.detailed_frame != span.frame;
    add_edge(&reader->events.spans, span, is_end);
    if (reader->is_from_dotnet && has_field(reader, STACK_ID)) {
        ARRAY_EXTEND(reader->links_of_edges, reader->events.spans.edges.count);
        ARRAY_LAST(reader->links_of_edges) =
            1 + chrome_samples_link(&reader->events.samples, field(reader, STACK_ID));
    }
}

/*
 * Since version 19, clang times a header with an asynchronous pair, because the header can begin or
 * end in the middle of a declaration. The pairs share one id, and only their order matches them.
 */
static void read_header_edge(struct reader *reader, bool is_end)
{
    struct trace_span span;
    if (!read_span(reader, is_end, &span))
        return;
    span.role = SPAN_CROSSES;
    if (!is_end) {
        ARRAY_PUSH(reader->open_headers, span);
    } else if (reader->open_headers.count > 0 &&
               ARRAY_LAST(reader->open_headers).track == span.track) {
        struct trace_span header = reader->open_headers.items[--reader->open_headers.count];
        header.end = MAX(header.start, span.start);
        add_complete_span(&reader->events, header);
    } else {
        reader->events.unmatched++;
    }
}

/* An id means something only within its category and scope, and mostly only in its process. */
static struct bytes key_of_id(struct reader *reader)
{
    const enum place parts[] = { CATEGORY, SCOPE, ID,
                                 has_field(reader, GLOBAL_ID) ? GLOBAL_ID : PID };
    buffer_truncate(&reader->key, 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_add(&reader->key, field(reader, parts[i]).data, field(reader, parts[i]).size + 1);
    return buffer_bytes(&reader->key);
}

static void read_async_edge(struct reader *reader, bool is_end)
{
    struct trace_spans *async = &reader->events.async;
    struct trace_span span;
    if (!read_span(reader, is_end, &span))
        return;
    uint32_t track = intern_add(&reader->async_tracks, key_of_id(reader));
    if (track == async->threads.count)
        ARRAY_PUSH(async->threads, span.track);
    span.track = track;
    span.role = SPAN_CROSSES;
    add_edge(async, span, is_end);
}

/* An event named CpuProfile is a whole profile, and has its own start. */
static void read_profile_event(struct reader *reader)
{
    struct chrome_profiles *profiles = &reader->events.profiles;
    /* The id of a profile does not depend on a category. */
    buffer_truncate(&reader->fields[CATEGORY], 0);
    struct bytes key = key_of_id(reader);
    bool is_chunk = bytes_are(field(reader, NAME), "ProfileChunk");
    int64_t time;
    if (!is_chunk &&
        !time_field(reader, has_field(reader, PROFILE_START) ? PROFILE_START : TIME, &time)) {
        skip_untimed(reader);
        return;
    }
    if (!is_chunk)
        chrome_profiles_start(profiles, key, thread_of_event(reader), time);
    chrome_profiles_add_chunk(profiles, key, &reader->skipped);
    /* The end in a chunk is by V8's clock, which need not be that of the events. */
    if (!is_chunk && time_field(reader, PROFILE_END, &time))
        chrome_profiles_end(profiles, key, time);
}

static uint32_t link_of_sample(struct reader *reader)
{
    struct chrome_samples *samples = &reader->events.samples;
    uint32_t link = NONE;
    if (has_field(reader, STACK_ID))
        return chrome_samples_link(samples, field(reader, STACK_ID));
    if (reader->stack.size == 0 && has_field(reader, NAME))
        buffer_add(&reader->stack, field(reader, NAME).data, field(reader, NAME).size + 1);
    for (size_t at = 0; at < reader->stack.size; at += strlen(reader->stack.data + at) + 1) {
        struct bytes name = bytes_of_text(reader->stack.data + at);
        link =
            links_add(&samples->links, link, frame_names_get(&reader->names, reader->trace, name));
    }
    return link;
}

/* `kind` is what was sampled, or empty. */
static void read_sample(struct reader *reader, struct bytes kind)
{
    struct chrome_sample sample = { .weight = 1 };
    if (!time_field(reader, TIME, &sample.time)) {
        skip_untimed(reader);
        return;
    }
    if (has_field(reader, WEIGHT) && !parse_decimal(field(reader, WEIGHT), &sample.weight))
        sample.weight = NAN;
    sample.thread = thread_of_event(reader);
    sample.link = link_of_sample(reader);
    sample.kind = intern_add_repaired(&reader->events.samples.kinds, kind);
    ARRAY_PUSH(reader->events.samples.list, sample);
}

static void finish_event(struct reader *reader)
{
    char phase = buffer_text(&reader->fields[PHASE])[0];
    struct bytes name = field(reader, NAME);
    /* clang repeats its sums as events on made-up threads, which would count all twice. */
    if (has_field(reader, ARG_AVERAGE) && bytes_start_with(name, "Total "))
        return;
    if (phase == 'X')
        read_complete_event(reader);
    else if (phase == 'B' || phase == 'E')
        read_edge(reader, phase == 'E');
    else if (phase == 'M')
        read_metadata(reader);
    else if ((phase == 'b' || phase == 'e') && bytes_are(name, "Source") &&
             bytes_are(field(reader, CATEGORY), "Source"))
        read_header_edge(reader, phase == 'e');
    else if (phase == 'b' || phase == 'e' || phase == 'S' || phase == 'F')
        read_async_edge(reader, phase == 'e' || phase == 'F');
    else if (bytes_are(name, "CpuProfile") ||
             (phase == 'P' && (bytes_are(name, "Profile") || bytes_are(name, "ProfileChunk"))))
        read_profile_event(reader);
    else if (phase == 'P')
        read_sample(reader, bytes_of_text(""));
}

static void read_stack_frame(struct reader *reader)
{
    struct bytes name = field(reader, NAME);
    if (reader->is_from_dotnet && has_field(reader, CATEGORY)) {
        buffer_format(&reader->fields[CATEGORY], "!%s", buffer_text(&reader->fields[NAME]));
        name = field(reader, CATEGORY);
    }
    chrome_samples_define(&reader->events.samples, field(reader, ID), field(reader, PARENT_ID),
                          frame_names_get(&reader->names, reader->trace, name));
}

static void give_edges_their_modules(struct reader *reader)
{
    for (size_t i = 0; reader->is_from_dotnet && i < reader->links_of_edges.count; i++) {
        struct trace_span *span = &reader->events.spans.edges.items[i];
        uint32_t link = reader->links_of_edges.items[i] - 1;
        if (link != NONE && reader->events.samples.links.list.items[link].is_defined)
            span->frame = span->detailed_frame =
                reader->events.samples.links.list.items[link].frame;
    }
}

static void finish_record(struct reader *reader, int place)
{
    reader->trace->event_count += place != STACK_FRAME;
    if (place == EVENT)
        finish_event(reader);
    else if (place == SAMPLE)
        read_sample(reader, field(reader, NAME));
    else
        read_stack_frame(reader);
    for (size_t i = PHASE; i < FIELD_END; i++)
        if (reader->fields[i].size > 0)
            buffer_truncate(&reader->fields[i], 0);
    buffer_truncate(&reader->stack, 0);
    chrome_profiles_clear_event(&reader->events.profiles);
}

static void visit_list_entry(struct reader *reader, const struct json_item *item)
{
    struct chrome_profiles *profiles = &reader->events.profiles;
    int64_t delta;
    if (item->place == NODE_ID) {
        ARRAY_PUSH(profiles->sampled_ids, v8_id_of(item));
    } else if (item->place == DELTA) {
        ARRAY_PUSH(profiles->deltas, trace_duration_read(item->text, &delta) ? delta : BAD_DELTA);
    } else if (item->place == STACK_ENTRY) {
        buffer_add(&reader->stack, item->text.data, item->text.size);
        buffer_add_char(&reader->stack, '\0');
    }
}

/* Ids are compared as text, so a number that went through a float must lose its ".0". */
static void keep_field(struct reader *reader, const struct json_item *item)
{
    struct buffer *text = &reader->fields[item->place];
    if (item->place == PARENT_ID && item->kind == JSON_WORD)
        return;
    keep_text(text, item);
    if (item->kind == JSON_NUMBER && text->size > 2 && text->data[text->size - 2] == '.' &&
        text->data[text->size - 1] == '0')
        buffer_truncate(text, text->size - 2);
}

static bool visit(void *context, const struct json_item *item, struct error *error)
{
    struct reader *reader = context;
    bool is_record = item->place == EVENT || item->place == SAMPLE || item->place == STACK_FRAME;
    (void)error;
    if (item->place >= PHASE && item->place < FIELD_END)
        keep_field(reader, item);
    else if (item->place == EXPORTER)
        reader->is_from_dotnet = bytes_start_with(item->text, "Microsoft.Diagnostics.Tracing.");
    else if (is_v8_place(item->place))
        v8_nodes_visit(&reader->events.profiles.nodes, item);
    else if (item->kind == JSON_KEY)
        keep_text(&reader->fields[ID], item);
    else if (is_record && item->kind == JSON_OBJECT_END)
        finish_record(reader, item->place);
    else if (is_record && starts_other_than(item, JSON_OBJECT))
        skipped_add(&reader->skipped, "%s is not an object",
                    item->place == EVENT ? "an event" : "a sample or a stack frame");
    else if (starts_value(item))
        visit_list_entry(reader, item);
    return true;
}

static const struct json_handler handler = { rules, COUNT_OF(rules), visit };

/* DevTools may put whole scripts before the events, and others their stack frames or samples. */
static int probe(const struct member *member)
{
    uint64_t places = saved_json_places(member, &handler);
    bool has_event =
        places & PLACE_BIT(PHASE) &&
        (places & PLACE_BIT(PID) || (places & PLACE_BIT(TIME) && places & PLACE_BIT(NAME)));
    uint64_t marks = PLACE_BIT(EVENTS) | PLACE_BIT(DEVTOOLS_MARK) | PLACE_BIT(STACK_FRAME);
    bool has_sample = places & PLACE_BIT(STACK_ID) && places & PLACE_BIT(TIME);
    return places & marks || has_event || has_sample ? 80 : 0;
}

static void reader_free(struct reader *reader)
{
    chrome_events_free(&reader->events);
    frame_names_free(&reader->names);
    frame_names_free(&reader->details);
    ARRAY_FREE(reader->roles);
    ARRAY_FREE(reader->links_of_edges);
    intern_free(&reader->pids);
    intern_free(&reader->tids);
    map_free(&reader->threads);
    intern_free(&reader->async_tracks);
    ARRAY_FREE(reader->open_headers);
    for (size_t i = 0; i < FIELD_END; i++)
        buffer_free(&reader->fields[i]);
    buffer_free(&reader->stack);
    buffer_free(&reader->key);
}

static bool read_trace_events(const struct read_request *request, struct error *error)
{
    struct reader reader = {
        .trace = request->trace,
        .events = { .spans.progress = request->progress,
                    .async.progress = request->progress,
                    .profiles.nodes.trace = request->trace },
    };
    struct error stopped = { 0 };
    request->trace->has_spans = true;
    saved_read_json(request, &handler, &reader, &stopped);
    give_edges_their_modules(&reader);
    for (size_t i = 0; i < reader.open_headers.count; i++)
        add_edge(&reader.events.spans, reader.open_headers.items[i], false);
    if (stopped.kind != ERROR_CANCELLED)
        chrome_events_add_sources(&reader.events, request, &reader.skipped);
    reader_free(&reader);
    return saved_finish(request, &reader.skipped, &stopped, error);
}

const struct format chrome_trace_format = {
    .name = "chrome-trace",
    .description = "Chrome trace events",
    .probe = probe,
    .read = read_trace_events,
};
