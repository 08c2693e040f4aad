#include "formats/stacks/saved.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/stacks/packed.h"
#include "model/namesakes.h"
#include "model/other_sources.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

/* These are the spellings that pprof knows. */
static const struct {
    const char *names[4];
    struct unit unit;
} known_units[] = {
    { { "nanosecond", "ns" }, { "ms", 1, 1e6 } },
    { { "microsecond", "us", "\u03BCs", "\u00B5s" }, { "ms", 1, 1e3 } },
    { { "millisecond", "ms" }, { "ms", 1, 1 } },
    { { "second", "sec", "s" }, { "ms", 1e3, 1 } },
    { { "hour", "hr" }, { "ms", 3.6e6, 1 } },
    { { "byte", "b" }, { "bytes", 1, 1 } },
    { { "kilobyte", "kbyte", "kb" }, { "bytes", 0x1p10, 1 } },
    { { "megabyte", "mbyte", "mb" }, { "bytes", 0x1p20, 1 } },
    { { "gigabyte", "gbyte", "gb" }, { "bytes", 0x1p30, 1 } },
    { { "terabyte", "tbyte", "tb" }, { "bytes", 0x1p40, 1 } },
    { { "petabyte", "pbyte", "pb" }, { "bytes", 0x1p50, 1 } },
};

static bool is_spelling_of(const char *name, const char *singular)
{
    size_t size = strlen(singular);
    return compare_any_case_n(name, singular, size) == 0 &&
           (name[size] == '\0' || (size > 1 && compare_any_case(name + size, "s") == 0));
}

struct unit unit_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_units); i++)
        for (size_t k = 0; k < COUNT_OF(known_units[i].names) && known_units[i].names[k]; k++)
            if (is_spelling_of(name, known_units[i].names[k]))
                return known_units[i].unit;
    bool is_unnamed = *name == '\0' || strcmp(name, "none") == 0;
    return (struct unit){ is_unnamed ? "count" : name, 1, 1 };
}

uint32_t frame_names_get(struct frame_names *names, struct trace *trace, struct bytes name)
{
    uint32_t id = intern_add(&names->names, name);
    if (id == names->frames.count)
        ARRAY_PUSH(names->frames, frames_add_name(&trace->frames, name, names->have_directories));
    return names->frames.items[id];
}

void frame_names_free(struct frame_names *names)
{
    intern_free(&names->names);
    ARRAY_FREE(names->frames);
}

uint32_t stack_of_leaf_first(struct stacks *stacks, uint32_t caller, const uint32_t *frames,
                             size_t count)
{
    while (count > 0)
        caller = stacks_push(stacks, caller, frames[--count]);
    return caller;
}

bool id_of_number(double number, int64_t *id)
{
    if (number != floor(number) || fabs(number) > 0x1p53)
        return false;
    *id = (int64_t)number;
    return true;
}

void skipped_add(struct skipped *skipped, const char *format, ...)
{
    if (skipped->count++ > 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(skipped->first.message, sizeof skipped->first.message, format, arguments);
    va_end(arguments);
}

/* It may stand for any number of lines, so it takes the place of an earlier, lesser complaint. */
static void tell_of_lost_text(struct bytes line, uint64_t number, struct skipped *skipped)
{
    double zeros = 0;
    for (size_t i = 0; i < line.size; i++)
        zeros += line.data[i] == '\0';
    error_set(&skipped->first, ERROR_INPUT,
              "line %" PRIu64 " holds %s NUL byte%s in place of lost text", number,
              number_grouped(zeros, 0).text, plural(zeros));
}

uint64_t saved_read_lines(const struct read_request *request, struct stream *text,
                          struct line_reader reader, struct skipped *skipped, struct error *stopped)
{
    bool has_lost_text = false;
    uint64_t number = 0, unreported = 0;
    progress_begin(request->progress, "reading", stream_total(text));
    for (struct bytes line; stream_line(text, &line);) {
        number++;
        if (!memchr(line.data, '\0', line.size)) {
            reader.read(reader.context, line, number, skipped);
        } else {
            if (!has_lost_text)
                tell_of_lost_text(line, number, skipped);
            has_lost_text = true;
            skipped->count++;
            if (reader.lose)
                reader.lose(reader.context);
        }
        unreported += line.size + 1;
        if (unreported < STREAM_CHUNK)
            continue;
        unreported = 0;
        if (!progress_update(request->progress, stream_consumed(text), stopped))
            break;
    }
    if (stopped->kind == ERROR_NONE && stream_damage(text) && reader.is_converted)
        error_set(stopped, ERROR_INPUT, "%s", stream_damage(text));
    else if (stopped->kind == ERROR_NONE && stream_damage(text))
        error_set(stopped, ERROR_INPUT, "line %" PRIu64 ": %s", number + 1, stream_damage(text));
    stream_close(text);
    return number;
}

void saved_make_default(struct trace *trace, size_t index)
{
    for (struct source **sources = trace->sources.items; index > 0; index--) {
        struct source *chosen = sources[index];
        sources[index] = sources[index - 1];
        sources[index - 1] = chosen;
    }
}

static bool note_place(void *context, const struct json_item *item, struct error *error)
{
    uint64_t *places = context;
    (void)error;
    *places |= PLACE_BIT(item->place);
    return true;
}

uint64_t saved_json_places(const struct member *member, const struct json_handler *handler)
{
    struct bytes head = member->text_head;
    size_t start = 0;
    while (start < head.size && isspace(head.data[start]))
        start++;
    if (start == head.size || (head.data[start] != '{' && head.data[start] != '['))
        return 0;

    uint64_t places = 0;
    struct error ignored = { 0 };
    struct json_handler noting = { handler->rules, handler->rule_count, note_place };
    struct stream *text = stream_of_bytes(head);
    json_read(text, &noting, &places, NULL, &ignored);
    stream_close(text);
    return places;
}

void saved_read_json(const struct read_request *request, const struct json_handler *handler,
                     void *context, struct error *stopped)
{
    struct stream *text = input_text(request->input, request->member);
    json_read(text, handler, context, request->progress, stopped);
    stream_close(text);
}

bool starts_value(const struct json_item *item)
{
    return item->kind != JSON_OBJECT_END && item->kind != JSON_ARRAY_END;
}

bool starts_other_than(const struct json_item *item, enum json_kind wanted)
{
    return starts_value(item) && item->kind != wanted;
}

double number_or_nan(const struct json_item *item)
{
    double value;
    return json_item_number(item, &value) ? value : NAN;
}

void keep_text(struct buffer *text, const struct json_item *item)
{
    buffer_truncate(text, 0);
    buffer_add(text, item->text.data, item->text.size);
}

/* The end of every read of saved stacks: what the samples imply, and what was lost. */

/* Far above any real weight or time, and low enough that no sum of them overflows. */
#define LARGEST_NUMBER 1e30

/* The processes and threads that frames stand for, as indexes in the trace's lists. */
struct owners {
    struct trace *trace;
    struct map processes; /* by frame */
    struct map threads; /* by (process, frame) */
};

struct owner {
    uint32_t process, thread;
};

static uint32_t process_of(struct owners *owners, uint32_t frame_id)
{
    struct trace *trace = owners->trace;
    uint32_t index = map_get_or_put(&owners->processes, frame_id, (uint32_t)trace->processes.count);
    if (index == trace->processes.count) {
        struct frame frame = frames_get(&trace->frames, frame_id);
        const char *name = trace_text(trace, bytes_of_text(frame.method));
        ARRAY_PUSH(trace->processes, (struct process){ frame.id, name, "", NAN, NAN, 0, NULL });
    }
    return index;
}

static uint32_t thread_of(struct owners *owners, uint32_t process, uint32_t frame_id)
{
    struct trace *trace = owners->trace;
    uint64_t key = key_of_pair(process, frame_id);
    uint32_t index = map_get_or_put(&owners->threads, key, (uint32_t)trace->threads.count);
    if (index == trace->threads.count) {
        struct frame frame = frames_get(&trace->frames, frame_id);
        const char *name = trace_text(trace, bytes_of_text(frame.method));
        ARRAY_PUSH(trace->threads, (struct thread){ process, frame.id, name, 0 });
    }
    return index;
}

/* A stack belongs to its outermost process frame and its outermost thread frame. */
static void assign_owners(struct owners *owners, struct source *source)
{
    struct trace *trace = owners->trace;
    bool is_default = source == trace->sources.items[0];
    bool is_summed = strcmp(source->unit, "samples") == 0;
    struct owner *of_stack = allocate(stacks_count(&source->stacks), sizeof *of_stack);
    for (uint32_t id = 0; id < stacks_count(&source->stacks); id++) {
        struct stack stack = stacks_get(&source->stacks, id);
        struct owner owner = { NONE, NONE };
        if (stack.caller != NONE)
            owner = of_stack[stack.caller];
        enum frame_kind kind = frames_kind(&trace->frames, stack.frame);
        if (kind == FRAME_PROCESS && owner.process == NONE)
            owner.process = process_of(owners, stack.frame);
        if (kind == FRAME_THREAD && owner.thread == NONE)
            owner.thread = thread_of(owners, owner.process, stack.frame);
        of_stack[id] = owner;
    }
    for (size_t i = 0; i < source->samples.count; i++) {
        struct sample *sample = &source->samples.items[i];
        uint32_t process = sample->stack == NONE ? NONE : of_stack[sample->stack].process;
        if (sample->thread == NONE && sample->stack != NONE)
            sample->thread = of_stack[sample->stack].thread;
        if (process == NONE && sample->thread != NONE)
            process = trace->threads.items[sample->thread].process;
        /* Folded stacks and pprof hold many samples in one. */
        if (process != NONE && is_default)
            trace->processes.items[process].samples +=
                is_summed ? (uint64_t)fmin(fabs(round(sample->weight)), 0x1p53) : 1;
    }
    free(of_stack);
}

static void drop_absurd_samples(struct source *source, struct skipped *skipped)
{
    size_t kept = 0;
    for (size_t i = 0; i < source->samples.count; i++) {
        struct sample sample = source->samples.items[i];
        if (source->label_sets.count > 0)
            source->label_sets.items[kept] = source->label_sets.items[i];
        if (fabs(sample.weight) <= LARGEST_NUMBER && fabs(sample.time_ms) <= LARGEST_NUMBER)
            source->samples.items[kept++] = sample;
        else
            skipped_add(skipped, "a weight or a time is not a number below %g", LARGEST_NUMBER);
    }
    source->samples.count = kept;
    source->label_sets.count = MIN(source->label_sets.count, kept);
}

static void extend_duration(struct trace *trace, const struct source *source)
{
    for (size_t i = 0; i < source->samples.count && source->has_times; i++) {
        struct sample sample = source->samples.items[i];
        double end = sample.time_ms + (source->is_time_metric ? sample.weight : 0);
        trace->duration_ms = MAX(trace->duration_ms, end);
    }
}

/* Thread frames are what the user sees, so they overrule a reader's own list of threads. */
static void prefer_thread_frames(struct trace *trace)
{
    bool has_thread_frames = false;
    for (uint32_t id = 0; id < frames_count(&trace->frames); id++)
        has_thread_frames |= frames_kind(&trace->frames, id) == FRAME_THREAD;
    if (!has_thread_frames)
        return;
    trace->processes.count = trace->threads.count = 0;
    for (size_t i = 0; i < trace->sources.count; i++) {
        struct source *source = trace->sources.items[i];
        packed_unpack(source);
        for (size_t k = 0; k < source->samples.count; k++)
            source->samples.items[k].thread = NONE;
    }
}

static size_t count_weighty_samples(const struct source *source)
{
    size_t count = 0;
    for (size_t i = 0; i < source->samples.count; i++)
        count += source->samples.items[i].weight != 0;
    return count;
}

/* Of equally full sources the last is taken, since pprof lists a count before what it weighs. */
static void choose_default(struct trace *trace, size_t shared_samples)
{
    ARRAY(struct source_size) sizes = { 0 };
    size_t fullest = 0, most = 0, sum = 0;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct source *source = trace->sources.items[i];
        if (i > 0 && source->is_variant)
            continue;
        size_t count = count_weighty_samples(source);
        ARRAY_PUSH(sizes, (struct source_size){ source->name, (double)count });
        sum += count;
        fullest = count >= most ? i : fullest;
        most = MAX(most, count);
    }
    if (most > 0 && sizes.items[0].records == 0) {
        saved_make_default(trace, fullest);
        warn(&trace->sources.items[0]->warnings, WARNING_NOTE,
             "the file's default source, '%s', is empty", sizes.items[0].name);
    }
    source_note_others(trace->sources.items[0], sizes.items, sizes.count,
                       (double)(shared_samples ? shared_samples : sum));
    ARRAY_FREE(sizes);
}

/* Returns the number of samples. */
static size_t complete_trace(struct trace *trace, size_t shared_samples, struct skipped *skipped)
{
    struct owners owners = { .trace = trace };
    size_t samples = 0;
    namesakes_tell_apart(trace);
    prefer_thread_frames(trace);
    for (size_t i = 0; i < trace->sources.count; i++) {
        if (!trace->sources.items[i]->is_variant)
            packed_unpack(trace->sources.items[i]);
        drop_absurd_samples(trace->sources.items[i], skipped);
    }
    if (trace->sources.count > 1)
        choose_default(trace, shared_samples);
    for (size_t i = 0; i < trace->sources.count; i++) {
        struct source *source = trace->sources.items[i];
        stacks_seal(&source->stacks);
        assign_owners(&owners, source);
        extend_duration(trace, source);
        samples += source->samples.count + source->packed_count;
    }
    map_free(&owners.processes);
    map_free(&owners.threads);
    return samples;
}

bool saved_finish(const struct read_request *request, const struct skipped *skipped,
                  const struct error *stopped, struct error *error)
{
    return saved_finish_shared(request, 0, skipped, stopped, error);
}

bool saved_finish_shared(const struct read_request *request, size_t sample_count,
                         const struct skipped *skipped, const struct error *stopped,
                         struct error *error)
{
    if (saved_is_cancelled(request))
        return FAIL(error, ERROR_CANCELLED, "cancelled");
    struct trace *trace = request->trace;
    struct skipped lost = *skipped;
    const char *label = request->label;
    size_t samples = complete_trace(trace, sample_count, &lost);
    if (samples == 0 && stopped->kind != ERROR_NONE)
        return FAIL(error, ERROR_INPUT, "%s: %s; no stack could be read", label, stopped->message);
    if (samples == 0 && lost.count > 0)
        return FAIL(error, ERROR_INPUT, "%s: %s; no samples could be read", label,
                    lost.first.message);
    if (samples == 0)
        return FAIL(error, ERROR_INPUT, "%s: the file holds no samples", label);

    if (lost.count == 1)
        warn_file(&trace->warnings, WARNING_DAMAGE, label, "%s; it was skipped",
                  lost.first.message);
    else if (lost.count > 1)
        warn_file(&trace->warnings, WARNING_DAMAGE, label, "%s; it and %s more were skipped",
                  lost.first.message, number_grouped((double)lost.count - 1, 0).text);
    if (stopped->kind != ERROR_NONE)
        warn_file(&trace->warnings, WARNING_DAMAGE, label, "%s; kept what came before",
                  stopped->message);
    return true;
}
