/* The text that `perf script` prints, as a source for each event. */
#include "base/number.h"
#include "formats/stacks/lines.h"
#include "formats/stacks/perf_lines.h"
#include "formats/stacks/saved.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

enum { MOST_EVENT_KINDS = 4096 };

struct owner_frames {
    uint32_t process, thread;
};

struct reader {
    const struct read_request *request;
    struct trace *trace;
    struct intern events; /* an event's id is the index of its source */
    struct frame_names names;
    struct intern owners; /* pid, tid and command */
    ARRAY(struct owner_frames) owner_frames; /* by owner */
    struct buffer text; /* scratch */
    bool events_have_names, frames_have_files; /* so far */
    bool has_origin;
    int64_t origin_ns;
    uint64_t without_period, unnamed_leaves;

    /* The event being read. */
    struct source *source; /* NULL between events */
    struct sample sample;
    ARRAY(uint32_t) leaf_first;
    struct buffer inlined; /* symbols, each with its NUL, that wait for their caller's file */
    struct buffer inlined_address;
    bool is_leaf_unnamed;
    bool is_last_frame_cut; /* it lacks the file that earlier frames had */
};

static bool is_recording(const struct member *member)
{
    return bytes_start_with(member->head, "PERFILE2") || bytes_start_with(member->head, "2ELIFREP");
}

static int probe(const struct member *member)
{
    if (is_recording(member))
        return 100;
    size_t lines = 0, timed_events = 0;
    struct perf_header header;
    bool follows_header = false;
    for (struct bytes rest = member->text_head, line; bytes_take_line(&rest, &line);) {
        if (bytes_trimmed(line).size == 0 || line.data[0] == '#')
            continue;
        if (follows_header && isblank(line.data[0])) {
            struct perf_frame frame = perf_parse_frame(line);
            int signs = header.has_time + frame.has_address + (frame.file.size > 0);
            if (signs >= 2)
                return 60;
        }
        follows_header = perf_parse_header(line, &header);
        timed_events += follows_header && header.has_time &&
                        (header.event.size > 0 || perf_parse_frame(header.rest).has_address);
        lines++;
    }
    /* On a large machine, `perf script --header` fills the head with comments. */
    if (lines == 0)
        return bytes_contain(member->text_head, "# perf version") ? 60 : 0;
    return timed_events * 2 >= lines ? 60 : 0;
}

static uint32_t add_owner_frame(struct reader *reader, enum frame_kind kind, int64_t id,
                                const char *command)
{
    buffer_truncate(&reader->text, 0);
    if (kind == FRAME_PROCESS)
        buffer_format(&reader->text, "Process %s (%" PRId64 ")", command, id);
    else
        buffer_format(&reader->text, "Thread (%" PRId64 ")", id);
    struct frame frame = { .kind = kind, .name = reader->text.data, .method = command, .id = id };
    return frames_add(&reader->trace->frames, &frame);
}

static uint32_t stack_of_thread(struct reader *reader, const struct perf_header *header)
{
    buffer_truncate(&reader->text, 0);
    buffer_add(&reader->text, &header->pid, sizeof header->pid);
    buffer_add(&reader->text, &header->tid, sizeof header->tid);
    buffer_add(&reader->text, header->command.data, header->command.size);
    uint32_t owner = intern_add(&reader->owners, buffer_bytes(&reader->text));
    if (owner == reader->owner_frames.count) {
        const char *command = trace_text(reader->trace, header->command);
        uint32_t process = add_owner_frame(reader, FRAME_PROCESS, header->pid, command);
        uint32_t thread = add_owner_frame(reader, FRAME_THREAD, header->tid, command);
        ARRAY_PUSH(reader->owner_frames, (struct owner_frames){ process, thread });
    }
    struct stacks *stacks = &reader->source->stacks;
    struct owner_frames frames = reader->owner_frames.items[owner];
    return stacks_push(stacks, stacks_push(stacks, NONE, frames.process), frames.thread);
}

static void push_frame(struct reader *reader, struct perf_frame frame)
{
    if (reader->leaf_first.count == 0)
        reader->is_leaf_unnamed = frame.symbol.size == 0 || bytes_are(frame.symbol, "[unknown]");
    buffer_truncate(&reader->text, 0);
    perf_add_frame_name(&reader->text, frame);
    ARRAY_PUSH(reader->leaf_first,
               frame_names_get(&reader->names, reader->trace, buffer_bytes(&reader->text)));
}

static void push_inlined_frames(struct reader *reader, struct bytes file)
{
    for (size_t at = 0; at < reader->inlined.size;) {
        struct bytes symbol = bytes_of_text(reader->inlined.data + at);
        push_frame(reader, (struct perf_frame){ .symbol = symbol, .file = file });
        at += symbol.size + 1;
    }
    buffer_truncate(&reader->inlined, 0);
}

static void add_frame(struct reader *reader, struct perf_frame frame)
{
    reader->is_last_frame_cut = reader->frames_have_files && frame.file.size == 0;
    reader->frames_have_files |= frame.file.size > 0;
    /* An inlined function is in the file of the next frame at its address, if there is one. */
    if (!bytes_equal(frame.address, buffer_bytes(&reader->inlined_address)))
        push_inlined_frames(reader, bytes_of_text("inlined"));
    /* With -F +srcline, the word "inlined" moves to the next line. */
    if (bytes_are(frame.file, "inlined") || reader->is_last_frame_cut) {
        buffer_truncate(&reader->inlined_address, 0);
        buffer_add(&reader->inlined_address, frame.address.data, frame.address.size);
        buffer_add(&reader->inlined, frame.symbol.data, frame.symbol.size);
        buffer_add_char(&reader->inlined, '\0');
        return;
    }
    push_inlined_frames(reader, frame.file);
    push_frame(reader, frame);
}

static void finish_event(struct reader *reader)
{
    if (!reader->source)
        return;
    push_inlined_frames(reader, bytes_of_text("inlined"));
    reader->sample.stack = stack_of_leaf_first(&reader->source->stacks, reader->sample.stack,
                                               reader->leaf_first.items, reader->leaf_first.count);
    ARRAY_PUSH(reader->source->samples, reader->sample);
    reader->unnamed_leaves += reader->leaf_first.count > 0 && reader->is_leaf_unnamed;
    reader->trace->event_count++;
    reader->leaf_first.count = 0;
    reader->is_last_frame_cut = false;
    reader->source = NULL;
}

/* NULL past the limit. */
static struct source *source_of_event(struct reader *reader, struct bytes event)
{
    const char *name = event.size > 0 ? trace_text(reader->trace, event) : "stacks";
    uint32_t id = intern_add(&reader->events, bytes_of_text(name));
    if (id >= MOST_EVENT_KINDS)
        return NULL;
    if (id < reader->trace->sources.count)
        return reader->trace->sources.items[id];
    return trace_add_source(reader->trace, name,
                            reader->request->weigh_by_period ? "period" : "samples");
}

static void start_event(struct reader *reader, const struct perf_header *header)
{
    reader->sample = (struct sample){ .weight = 1, .thread = NONE };
    reader->sample.stack = stack_of_thread(reader, header);
    if (header->has_time) {
        if (!reader->has_origin)
            reader->origin_ns = header->time_ns;
        reader->has_origin = reader->source->has_times = true;
        reader->sample.time_ms = (double)(header->time_ns - reader->origin_ns) / 1e6;
    }
    if (reader->request->weigh_by_period && isnan(header->period))
        reader->without_period++;
    else if (reader->request->weigh_by_period)
        reader->sample.weight = header->period;

    /* Recorded without -g, a sample has its one frame on the same line. */
    struct perf_frame frame = perf_parse_frame(header->rest);
    if (frame.has_address && frame.file.size > 0)
        add_frame(reader, frame);
}

static void read_header(struct reader *reader, const struct perf_header *header, uint64_t number,
                        struct skipped *skipped)
{
    reader->events_have_names |= header->event.size > 0;
    if (header->event.size == 0 && reader->events_have_names) {
        skipped_add(skipped, "line %" PRIu64 " is truncated before the event's name", number);
        return;
    }
    reader->source = source_of_event(reader, header->event);
    if (reader->source)
        start_event(reader, header);
    else
        skipped_add(skipped, "line %" PRIu64 ": over the limit of %d kinds of event", number,
                    MOST_EVENT_KINDS);
}

/* What --show-task-events and the like add. Only lost samples matter here. */
static bool read_side_record(struct reader *reader, const struct perf_header *header)
{
    struct bytes rest = bytes_trimmed(header->rest);
    if (!bytes_start_with(header->event.size > 0 ? header->event : rest, "PERF_RECORD_"))
        return false;
    static const char lost[] = "PERF_RECORD_LOST lost ";
    uint64_t count;
    buffer_truncate(&reader->text, 0);
    buffer_add(&reader->text, rest.data, rest.size);
    if (bytes_start_with(rest, lost) && parse_unsigned(reader->text.data + strlen(lost), &count))
        reader->trace->events_lost += count;
    return true;
}

/* What -F +srcline prints under a frame: "  main.c:12" or "  libc.so.6[2724a]". */
static bool is_source_line(struct bytes line)
{
    return bytes_start_with(line, "  ") && line.size > 2 && !isblank(line.data[2]) &&
           (bytes_contain(line, ":") || bytes_contain(line, "["));
}

static void read_line(void *context, struct bytes line, uint64_t number, struct skipped *skipped)
{
    struct reader *reader = context;
    struct perf_header header;
    /* Blank lines end no event, so a file that gained some reads the same. */
    if (bytes_trimmed(line).size == 0)
        return;
    bool is_frame_indent = line.data[0] == '\t' && reader->source;
    if (!is_frame_indent && perf_parse_header(line, &header)) {
        finish_event(reader);
        if (!read_side_record(reader, &header))
            read_header(reader, &header, number, skipped);
        return;
    }
    struct perf_frame frame = perf_parse_frame(line);
    if (line.data[0] == '#' || (reader->source && !frame.has_address && is_source_line(line)))
        return;
    if (reader->source && isblank(line.data[0]) && (frame.has_address || frame.file.size > 0)) {
        add_frame(reader, frame);
    } else {
        finish_event(reader);
        skipped_add(skipped, "line %" PRIu64 " is neither an event nor a frame of perf script",
                    number);
    }
}

/* Events come nearly in order, so the first is not always the earliest. */
static void count_times_from_earliest(struct trace *trace)
{
    double earliest = 0;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct source *source = trace->sources.items[i];
        for (size_t k = 0; k < source->samples.count; k++)
            earliest = MIN(earliest, source->samples.items[k].time_ms);
    }
    for (size_t i = 0; i < trace->sources.count && earliest < 0; i++) {
        struct source *source = trace->sources.items[i];
        for (size_t k = 0; k < source->samples.count && source->has_times; k++)
            source->samples.items[k].time_ms -= earliest;
    }
}

/* The first source is the default, which should be the busiest of the events that time the CPU. */
static void choose_default_source(struct trace *trace)
{
    size_t best = 0, best_count = 0;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct source *source = trace->sources.items[i];
        bool is_cpu = strstr(source->name, "cycles") || strstr(source->name, "clock");
        if (is_cpu && source->samples.count > best_count) {
            best = i;
            best_count = source->samples.count;
        }
    }
    saved_make_default(trace, best);
}

static void add_warnings(const struct reader *reader)
{
    struct trace *trace = reader->trace;
    const char *label = reader->request->label;
    if (reader->without_period > 0)
        warn(&trace->warnings, WARNING_PLAIN,
             "%s: %s of the samples give no period and weigh 1; print it with perf script -F "
             "+period",
             label, number_grouped((double)reader->without_period, 0).text);
    if (trace->events_lost > 0)
        warn(&trace->warnings, WARNING_PLAIN,
             "%s: perf lost %s events; record at a lower rate (-F) or with a larger buffer (-m)",
             label, number_grouped((double)trace->events_lost, 0).text);
    if (reader->unnamed_leaves * 20 > trace->event_count)
        warn(&trace->warnings, WARNING_PLAIN,
             "%s: %s of %s samples end in code that perf could not name; install its debug symbols "
             "and run perf script again",
             label, number_grouped((double)reader->unnamed_leaves, 0).text,
             number_grouped((double)trace->event_count, 0).text);
}

static bool read_script(const struct read_request *request, struct error *error)
{
    if (is_recording(input_member(request->input, request->member)))
        return FAIL(error, ERROR_INPUT,
                    "%s: this is perf's own binary format; convert it with: perf script -i FILE | "
                    "stackdive -",
                    request->label);

    struct reader reader = { .request = request, .trace = request->trace };
    struct skipped skipped = { 0 };
    struct error stopped = { 0 };
    reader.names.have_directories = true;
    uint64_t lines = saved_read_lines(request, read_line, &reader, &skipped, &stopped);
    if (stopped.kind == ERROR_NONE && reader.is_last_frame_cut)
        error_set(&stopped, ERROR_INPUT, "line %" PRIu64 ": truncated inside a frame", lines);
    /* An event that was cut lacks its outer frames, and would show under the wrong caller. */
    if (stopped.kind == ERROR_NONE)
        finish_event(&reader);
    count_times_from_earliest(reader.trace);
    choose_default_source(reader.trace);
    add_warnings(&reader);

    intern_free(&reader.events);
    frame_names_free(&reader.names);
    intern_free(&reader.owners);
    ARRAY_FREE(reader.owner_frames);
    buffer_free(&reader.text);
    ARRAY_FREE(reader.leaf_first);
    buffer_free(&reader.inlined);
    buffer_free(&reader.inlined_address);
    return saved_finish(request, &skipped, &stopped, error);
}

const struct format perf_script_format = {
    .name = "perf-script",
    .description = "perf script text",
    .probe = probe,
    .read = read_script,
};
