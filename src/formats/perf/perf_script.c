/* The text that `perf script` prints, as a source for each event. */
#include "base/buffer.h"
#include "base/number.h"
#include "formats/perf/events.h"
#include "formats/perf/frames.h"
#include "formats/perf/lines.h"
#include "formats/perf/perf_data.h"
#include "formats/stacks/lines.h"
#include "formats/stacks/saved.h"
#include "model/trace.h"

#include <ctype.h>
#include <inttypes.h>

/*
 * The processes and threads of `perf script` text. perf labels a sample with the name that its
 * thread has at that moment, so what the process is called is known only at the end. Until then,
 * the root of each stack holds a task's id in place of a frame.
 */

/* A task is a thread under one name. A zeroed struct has none. */
struct perf_tasks {
    struct intern keys;
    ARRAY(struct perf_task) list; /* in the order of their first lines */
    struct map named_in_records; /* a task, by its tid */
    struct buffer scratch;
};

/* The kernel keeps this much of a name. */
enum { LONGEST_NAME = 15 };

struct perf_task {
    int64_t pid, tid;
    const char *name;
    bool is_program; /* the name is that of an executable */
    bool is_renamed; /* a record says that it took this name without an exec */
    uint64_t samples, samples_of_name; /* the second over all threads of its pid */
    uint32_t process, thread; /* indexes in the lists of `struct owners` */
    uint32_t process_frame, thread_frame;
};

/* For each process and each thread, the task that gives it its name. */
struct owners {
    ARRAY(const struct perf_task *) processes, threads;
    struct map process_of_pid; /* its latest */
    struct map thread_of_ids; /* by (process, tid) */
};

static uint32_t add_task(struct perf_tasks *tasks, struct trace *trace, int64_t pid, int64_t tid,
                         struct bytes name)
{
    const int64_t ids[] = { pid, tid };
    buffer_truncate(&tasks->scratch, 0);
    buffer_add(&tasks->scratch, ids, sizeof ids);
    buffer_add(&tasks->scratch, name.data, name.size);
    uint32_t id = intern_add(&tasks->keys, buffer_bytes(&tasks->scratch));
    if (id == tasks->list.count)
        ARRAY_PUSH(tasks->list,
                   (struct perf_task){ .pid = pid, .tid = tid, .name = trace_text(trace, name) });
    return id;
}

/* Counts a sample, and returns the id of its task. */
static uint32_t perf_tasks_add_sample(struct perf_tasks *tasks, struct trace *trace,
                                      const struct perf_header *header)
{
    uint32_t named =
        header->has_both_ids ? NONE : map_get(&tasks->named_in_records, (uint64_t)header->tid);
    int64_t pid = named == NONE ? header->pid : tasks->list.items[named].pid;
    uint32_t id = add_task(tasks, trace, pid, header->tid, header->command);
    tasks->list.items[id].samples++;
    return id;
}

static void perf_tasks_add_naming(struct perf_tasks *tasks, struct trace *trace,
                                  const struct perf_naming *naming)
{
    uint32_t id = add_task(tasks, trace, naming->pid, naming->tid, naming->name);
    tasks->list.items[id].is_program |= naming->is_exec;
    tasks->list.items[id].is_renamed |= naming->is_renaming;
    map_put(&tasks->named_in_records, (uint64_t)naming->tid, id);
}

/* Most text does not say when a program started, but its frames name the executables. */
static void mark_programs(struct perf_tasks *tasks, const struct frames *frames)
{
    struct intern modules = { 0 };
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        const char *module = frames_get(frames, id).module;
        intern_add(&modules, bytes_of(module, strnlen(module, LONGEST_NAME)));
    }
    for (size_t i = 0; i < tasks->list.count; i++) {
        struct perf_task *task = &tasks->list.items[i];
        task->is_program |= intern_find(&modules, bytes_of_text(task->name)) != NONE;
    }
    intern_free(&modules);
}

static void count_samples_of_names(struct perf_tasks *tasks)
{
    struct intern names = { 0 };
    struct map first_of_name = { 0 }; /* by (pid, name) */
    uint32_t *first = allocate(tasks->list.count, sizeof *first);
    struct perf_task *list = tasks->list.items;
    for (uint32_t i = 0; i < tasks->list.count; i++) {
        uint32_t name = intern_add(&names, bytes_of_text(list[i].name));
        first[i] = map_get_or_put(&first_of_name, key_of_pair((uint32_t)list[i].pid, name), i);
        list[first[i]].samples_of_name += list[i].samples;
    }
    for (size_t i = 0; i < tasks->list.count; i++)
        list[i].samples_of_name = list[first[i]].samples_of_name;
    free(first);
    map_free(&first_of_name);
    intern_free(&names);
}

static bool is_main_thread(const struct perf_task *task)
{
    return task->pid == task->tid;
}

/* The main thread names a process before any other, and a program's name before one made up. */
static bool names_process_better(const struct perf_task *later, const struct perf_task *earlier)
{
    if (is_main_thread(later) != is_main_thread(earlier))
        return is_main_thread(later);
    if (later->is_program != earlier->is_program)
        return later->is_program;
    return is_main_thread(later) || later->samples_of_name > earlier->samples_of_name;
}

/*
 * After an exec, or when a pid is used again, the main thread has a new name and is another
 * program. It was only renamed if a record says so, or if just one of the two names is an
 * executable's.
 */
static bool is_another_program(const struct perf_task *later, const struct perf_task *earlier)
{
    /* perf prints the pids 0 and -1 for the idle task and for all that it cannot see. */
    if (later->pid <= 0)
        return true;
    return is_main_thread(later) && is_main_thread(earlier) && !later->is_renamed &&
           later->is_program == earlier->is_program;
}

static void assign_owners(struct owners *owners, struct perf_task *task)
{
    task->process = map_get(&owners->process_of_pid, (uint64_t)task->pid);
    if (task->process == NONE || is_another_program(task, owners->processes.items[task->process])) {
        task->process = (uint32_t)owners->processes.count;
        map_put(&owners->process_of_pid, (uint64_t)task->pid, task->process);
        ARRAY_PUSH(owners->processes, task);
    } else if (names_process_better(task, owners->processes.items[task->process])) {
        owners->processes.items[task->process] = task;
    }

    /* A thread starts under its parent's name, so its last name is its own. */
    uint64_t key = key_of_pair(task->process, (uint32_t)task->tid);
    task->thread = map_get_or_put(&owners->thread_of_ids, key, (uint32_t)owners->threads.count);
    ARRAY_EXTEND(owners->threads, (size_t)task->thread + 1);
    owners->threads.items[task->thread] = task;
}

static void add_owner_frames(struct perf_task *task, const struct owners *owners,
                             struct frames *frames, struct buffer *text)
{
    const char *process = owners->processes.items[task->process]->name;
    const char *thread = owners->threads.items[task->thread]->name;
    buffer_truncate(text, 0);
    buffer_format(text, "Process %s (%" PRId64 ")", process, task->pid);
    task->process_frame = frames_add(
        frames, &(struct frame){ FRAME_PROCESS, text->data, .method = process, .id = task->pid });

    buffer_truncate(text, 0);
    buffer_format(text, "Thread (%" PRId64 ")", task->tid);
    if (*thread && strcmp(thread, process) != 0)
        buffer_format(text, " (%s)", thread);
    task->thread_frame = frames_add(
        frames, &(struct frame){ FRAME_THREAD, text->data, .method = thread, .id = task->tid });
}

static void replace_roots(const struct perf_tasks *tasks, struct source *source)
{
    struct stacks old = source->stacks, *stacks = &source->stacks;
    stacks_seal(&old);
    *stacks = (struct stacks){ 0 };
    uint32_t *moved = allocate(stacks_count(&old), sizeof *moved);
    for (uint32_t id = 0; id < stacks_count(&old); id++) {
        struct stack stack = stacks_get(&old, id);
        if (stack.caller == NONE) {
            const struct perf_task *task = &tasks->list.items[stack.frame];
            uint32_t process = stacks_push(stacks, NONE, task->process_frame);
            moved[id] = stacks_push(stacks, process, task->thread_frame);
        } else {
            moved[id] = stacks_push(stacks, moved[stack.caller], stack.frame);
        }
    }
    for (size_t i = 0; i < source->samples.count; i++)
        source->samples.items[i].stack = moved[source->samples.items[i].stack];
    free(moved);
    stacks_free(&old);
}

/* Replaces the root of every stack in the trace by a process and a thread, and frees the tasks. */
static void perf_tasks_finish(struct perf_tasks *tasks, struct trace *trace)
{
    struct owners owners = { 0 };
    mark_programs(tasks, &trace->frames);
    count_samples_of_names(tasks);
    for (size_t i = 0; i < tasks->list.count; i++)
        assign_owners(&owners, &tasks->list.items[i]);
    for (size_t i = 0; i < tasks->list.count; i++) {
        if (tasks->list.items[i].samples > 0)
            add_owner_frames(&tasks->list.items[i], &owners, &trace->frames, &tasks->scratch);
    }
    for (size_t i = 0; i < trace->sources.count; i++)
        replace_roots(tasks, trace->sources.items[i]);

    ARRAY_FREE(owners.processes);
    ARRAY_FREE(owners.threads);
    map_free(&owners.process_of_pid);
    map_free(&owners.thread_of_ids);
    intern_free(&tasks->keys);
    ARRAY_FREE(tasks->list);
    map_free(&tasks->named_in_records);
    buffer_free(&tasks->scratch);
}

/* The rest recognises the text and reads it line by line. */

struct source_line {
    size_t frame; /* its place in the stack, from the leaf */
    const char *file;
    uint32_t line;
};

struct reader {
    struct trace *trace;
    struct perf_sources sources;
    struct perf_tasks tasks;
    struct perf_frames frames;
    bool events_have_names, frames_have_files, has_full_headers; /* so far */
    bool is_recording;
    bool has_origin;
    int64_t origin_ns;

    /* The event being read. */
    struct source *source; /* NULL between events */
    struct sample sample;
    uint32_t task;
    ARRAY(uint32_t) leaf_first;
    struct buffer inlined; /* symbols, each with its NUL, that wait for their caller's file */
    struct buffer inlined_address;
    size_t frames_read; /* with those that wait */
    ARRAY(struct source_line) source_lines; /* only if the trace keeps lines */
    bool is_idle; /* so that its lack of names hides nothing */
    bool has_frame_in_header;
    bool is_whole; /* its last line was blank, or was a header with its frame */
    bool is_last_frame_cut; /* it lacks the file that earlier frames had */
};

/* What -F +srcline prints under a frame: "  main.c:12" or "  libc.so.6[2724a]". */
static bool is_source_line(struct bytes line)
{
    return bytes_start_with(line, "  ") && line.size > 2 && !isblank(line.data[2]) &&
           (bytes_contain(line, ":") || bytes_contain(line, "["));
}

/* A log may have times and labels too, so it takes ids or a frame as well. */
static bool is_telling(const struct perf_header *header)
{
    struct perf_frame frame = perf_parse_frame(header->rest);
    if (!header->has_time || header->tid == -1)
        return perf_is_surely_frame(frame);
    return frame.has_address || header->event.size + header->record.size > 0;
}

/* Text without times and events is known by its frames alone. */
static bool is_mostly_frames(struct bytes text)
{
    enum { LONG_ADDRESS = 12 };
    size_t lines = 0, frames = 0;
    struct perf_header header;
    for (struct bytes line; bytes_take_line(&text, &line);) {
        if (bytes_trimmed(line).size == 0 || line.data[0] == '#')
            continue;
        bool is_bare = perf_parse_bare_header(line, &header);
        struct perf_frame frame = perf_parse_frame(is_bare ? header.rest : line);
        frames += perf_is_surely_frame(frame) &&
                  (is_bare ? frame.file.size > 0 || frame.address.size >= LONG_ADDRESS
                           : line.data[0] == '\t');
        lines++;
    }
    return frames > 1 && frames * 2 >= lines;
}

static int probe(const struct member *member)
{
    if (perf_data_is_recording(member))
        return BID_NEEDS_TOOL;
    size_t lines = 0, events = 0;
    struct perf_header header;
    bool follows_header = false;
    for (struct bytes rest = member->text_head, line; bytes_take_line(&rest, &line);) {
        if (bytes_trimmed(line).size == 0 || line.data[0] == '#')
            continue;
        if (follows_header) {
            struct perf_frame frame = perf_parse_frame(line);
            int signs = header.has_time + frame.has_address + (frame.file.size > 0);
            if ((isblank(line.data[0]) && signs >= 2) || perf_is_surely_frame(frame))
                return 60;
        }
        bool is_of_frame = follows_header && is_source_line(line);
        follows_header = perf_parse_header(line, &header);
        events += follows_header && is_telling(&header);
        lines += follows_header || !is_of_frame;
    }
    /* On a large machine, `perf script --header` fills the head with comments. */
    if (lines == 0)
        return bytes_contain(member->text_head, "# perf version") ? 60 : 0;
    return events * 2 >= lines || is_mostly_frames(member->text_head) ? 60 : 0;
}

static void push_frame(struct reader *reader, struct perf_frame frame)
{
    ARRAY_PUSH(reader->leaf_first, perf_frames_get(&reader->frames, reader->trace, frame));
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
    reader->frames_read++;
    reader->is_last_frame_cut = reader->frames_have_files && frame.file.size == 0;
    reader->frames_have_files |= frame.file.size > 0 && !bytes_are(frame.file, "inlined");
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

static void add_source_line(struct reader *reader, struct bytes text)
{
    struct bytes file;
    uint32_t line = perf_parse_source_line(text, &file);
    if (line > 0 && reader->frames_read > 0)
        ARRAY_PUSH(
            reader->source_lines,
            (struct source_line){ reader->frames_read - 1, trace_text(reader->trace, file), line });
}

static void drop_frames(struct reader *reader)
{
    reader->leaf_first.count = reader->frames_read = reader->source_lines.count = 0;
    buffer_truncate(&reader->inlined, 0);
    reader->has_frame_in_header = reader->is_whole = reader->is_last_frame_cut = false;
}

static void finish_event(struct reader *reader)
{
    if (!reader->source)
        return;
    push_inlined_frames(reader, bytes_of_text("inlined"));
    if (!reader->is_idle)
        perf_frames_count_sample(&reader->frames, reader->leaf_first.items,
                                 reader->leaf_first.count);
    for (size_t i = 0; i < reader->source_lines.count; i++) {
        struct source_line at = reader->source_lines.items[i];
        uint32_t *frame = &reader->leaf_first.items[at.frame];
        *frame = trace_frame_at(reader->trace, *frame, at.file, at.line);
    }
    struct stacks *stacks = &reader->source->stacks;
    reader->sample.stack = stack_of_leaf_first(stacks, stacks_push(stacks, NONE, reader->task),
                                               reader->leaf_first.items, reader->leaf_first.count);
    ARRAY_PUSH(reader->source->samples, reader->sample);
    reader->trace->event_count++;
    drop_frames(reader);
    reader->source = NULL;
}

/* An event that was cut lacks its outer frames, and would show under the wrong caller. */
static void break_off(void *context)
{
    struct reader *reader = context;
    if (reader->is_whole)
        finish_event(reader);
    drop_frames(reader);
    reader->source = NULL;
}

static void start_event(struct reader *reader, const struct perf_header *header)
{
    reader->sample = (struct sample){ .weight = header->period, .thread = NONE };
    reader->task = perf_tasks_add_sample(&reader->tasks, reader->trace, header);
    reader->is_idle = header->pid == 0 && bytes_start_with(header->command, "swapper");
    if (header->has_time) {
        if (!reader->has_origin)
            reader->origin_ns = header->time_ns;
        reader->has_origin = reader->source->has_times = true;
        reader->sample.time_ms = (double)(header->time_ns - reader->origin_ns) / 1e6;
    }

    struct perf_frame frame = perf_parse_header_frame(header);
    if (perf_is_surely_frame(frame) &&
        (frame.file.size > 0 || !perf_event_named(header->event).is_tracepoint)) {
        add_frame(reader, frame);
        reader->has_frame_in_header = true;
        reader->is_whole = !reader->is_last_frame_cut;
    }
}

static void read_sample(struct reader *reader, const struct perf_header *header, uint64_t number,
                        struct skipped *skipped)
{
    /* perf makes such a sample out of a record that damage has zeroed. */
    if (reader->is_recording && header->has_time && header->time_ns == 0 && header->period == 0 &&
        header->tid == 0) {
        skipped_add(skipped, "a record is cut or damaged");
        return;
    }
    reader->events_have_names |= header->event.size > 0;
    if (header->event.size == 0 && reader->events_have_names) {
        skipped_add(skipped, "line %" PRIu64 " is truncated before the event's name", number);
        return;
    }
    reader->source = perf_sources_get(&reader->sources, reader->trace, header->event);
    if (reader->source)
        start_event(reader, header);
    else
        skipped_add(skipped, "line %" PRIu64 ": over the limit of %d kinds of event", number,
                    PERF_MOST_EVENTS);
}

/* What --show-task-events, --show-lost-events and the like add. */
static void read_record(struct reader *reader, const struct perf_header *header)
{
    struct perf_naming naming;
    if (perf_parse_naming(header, &naming))
        perf_tasks_add_naming(&reader->tasks, reader->trace, &naming);
    reader->trace->events_lost += perf_parse_lost(header);
}

static bool continues_stack(const struct reader *reader, struct bytes line, struct perf_frame frame)
{
    if (reader->has_frame_in_header && line.data[0] != '\t')
        return false;
    if (isblank(line.data[0]))
        return frame.has_address || frame.file.size > 0;
    return perf_is_surely_frame(frame) && (frame.file.size > 0 || !reader->frames_have_files);
}

/* Once a header has had a time or an event, a line that has neither is damage. */
static bool is_header(struct reader *reader, struct bytes line, struct perf_header *header)
{
    if (!perf_parse_header(line, header))
        return !reader->has_full_headers && perf_parse_bare_header(line, header);
    reader->has_full_headers |= header->record.size == 0;
    return true;
}

static void read_line(void *context, struct bytes line, uint64_t number, struct skipped *skipped)
{
    struct reader *reader = context;
    struct perf_header header;
    /* Blank lines end no event, so a file that gained some reads the same. */
    if (bytes_trimmed(line).size == 0) {
        reader->is_whole = reader->source != NULL;
        return;
    }
    bool is_frame_indent = line.data[0] == '\t' && reader->source;
    if (!is_frame_indent && is_header(reader, line, &header)) {
        finish_event(reader);
        if (header.record.size > 0)
            read_record(reader, &header);
        else
            read_sample(reader, &header, number, skipped);
        return;
    }
    struct perf_frame frame = perf_parse_frame(line);
    if (line.data[0] == '#' || bytes_start_with(line, "PERF_RECORD_"))
        return;
    if (reader->source && !frame.has_address && is_source_line(line)) {
        if (reader->trace->keeps_lines)
            add_source_line(reader, line);
        return;
    }
    if (reader->source && continues_stack(reader, line, frame)) {
        /* Above a stack, the header holds the data address that -F +addr prints. */
        if (reader->has_frame_in_header)
            drop_frames(reader);
        reader->is_whole = false;
        add_frame(reader, frame);
    } else if (!reader->has_full_headers && reader->trace->event_count == 0 && !reader->source) {
        skipped_add(skipped,
                    "line %" PRIu64 " is neither an event nor a frame of perf script, whose -F "
                    "must include tid, or time and event",
                    number);
    } else {
        finish_event(reader);
        skipped_add(skipped, "line %" PRIu64 " is neither an event nor a frame of perf script",
                    number);
    }
}

static void finish_reading(struct reader *reader, const struct read_request *request)
{
    struct trace *trace = reader->trace;
    perf_tasks_finish(&reader->tasks, trace);
    perf_sources_finish(&reader->sources, request);
    if (trace->events_lost > 0)
        warn_file(&trace->warnings, WARNING_INCOMPLETE, request->label,
                  "perf lost %s events; record at a lower rate (-F) or with a larger buffer (-m)",
                  number_grouped((double)trace->events_lost, 0).text);
    perf_frames_warn(&reader->frames, request->label, &trace->warnings);

    perf_frames_free(&reader->frames);
    ARRAY_FREE(reader->leaf_first);
    ARRAY_FREE(reader->source_lines);
    buffer_free(&reader->inlined);
    buffer_free(&reader->inlined_address);
}

static bool starts_with_full_headers(const struct member *member)
{
    struct perf_header header;
    for (struct bytes rest = member->text_head, line; bytes_take_line(&rest, &line);)
        if (!bytes_start_with(line, "\t") && perf_parse_header(line, &header) &&
            header.record.size == 0)
            return true;
    return false;
}

/* With -F +srcline, the very first frame may be an inlined one, which alone shows no file. */
static bool starts_with_inlined_frames(const struct member *member)
{
    bool is_inlined = false;
    for (struct bytes rest = member->text_head, line; bytes_take_line(&rest, &line);) {
        if (bytes_start_with(line, "\t") && perf_parse_frame(line).file.size > 0)
            return is_inlined;
        is_inlined |= is_source_line(line) && bytes_end_with(line, " (inlined)");
    }
    return false;
}

static bool read_script(const struct read_request *request, struct error *error)
{
    const struct member *member = input_member(request->input, request->member);
    bool is_recording = perf_data_is_recording(member);
    struct stream *text = is_recording ? perf_data_as_text(request, error)
                                       : input_text(request->input, request->member);
    if (!text)
        return false;
    request->trace->has_periods = true;

    struct reader reader = { .trace = request->trace,
                             .is_recording = is_recording,
                             .frames_have_files =
                                 !is_recording && starts_with_inlined_frames(member),
                             .has_full_headers = is_recording || starts_with_full_headers(member) };
    struct skipped skipped = { 0 };
    struct error stopped = { 0 };
    struct line_reader line_reader = { &reader, read_line, break_off, is_recording };
    uint64_t lines = saved_read_lines(request, text, line_reader, &skipped, &stopped);
    if (stopped.kind == ERROR_NONE && reader.is_last_frame_cut && !reader.is_whole)
        error_set(&stopped, ERROR_INPUT, "line %" PRIu64 ": truncated inside a frame", lines);
    if (stopped.kind == ERROR_NONE)
        finish_event(&reader);
    else
        break_off(&reader);
    finish_reading(&reader, request);
    return saved_finish(request, &skipped, &stopped, error);
}

const struct format perf_script_format = {
    .name = "perf-script",
    .description = "perf script text, or perf.data if perf is installed",
    .probe = probe,
    .read = read_script,
};
