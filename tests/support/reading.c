#include "tests/support/reading.h"

#include "formats/format.h"
#include "formats/stacks/packed.h"

#include <inttypes.h>

/* Weights by the text of their stack. */
struct sums {
    struct intern stacks;
    ARRAY(double) weights;
};

static void add_sum(struct sums *sums, struct bytes stack, double weight)
{
    uint32_t id = intern_add(&sums->stacks, stack);
    ARRAY_EXTEND(sums->weights, (size_t)id + 1);
    sums->weights.items[id] += weight;
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *finish_sums(struct sums *sums, bool exact)
{
    ARRAY(const char *) lines = { 0 };
    struct buffer text = { 0 };
    for (uint32_t id = 0; id < sums->weights.count; id++) {
        if (sums->weights.items[id] != 0)
            ARRAY_PUSH(lines, test_format("%s %.*g\n", intern_text(&sums->stacks, id),
                                          exact ? 17 : 12, sums->weights.items[id]));
    }
    ARRAY_SORT(lines, compare_lines);
    for (size_t i = 0; i < lines.count; i++)
        buffer_add_text(&text, lines.items[i]);
    ARRAY_FREE(lines);
    ARRAY_FREE(sums->weights);
    intern_free(&sums->stacks);
    return test_keep(&text);
}

const char *folded_normalised(const char *folded, bool exact)
{
    struct sums sums = { 0 };
    for (const char *line = folded; *line;) {
        const char *end = line + strcspn(line, "\n"), *space = end;
        while (space > line && *space != ' ')
            space--;
        add_sum(&sums, bytes_of(line, (size_t)(space - line)), strtod(space, NULL));
        line = end + (*end != '\0');
    }
    return finish_sums(&sums, exact);
}

static const char *describe_stacks(const struct trace *trace, const struct source *source,
                                   bool exact)
{
    struct sums sums = { 0 };
    struct buffer stack = { 0 };
    ARRAY(uint32_t) frames = { 0 };
    for (size_t i = 0; i < source->samples.count; i++) {
        struct sample sample = source->samples.items[i];
        for (uint32_t id = sample.stack; id != NONE; id = stacks_get(&source->stacks, id).caller)
            ARRAY_PUSH(frames, stacks_get(&source->stacks, id).frame);
        buffer_truncate(&stack, 0);
        while (frames.count > 0) {
            struct frame frame = frames_get(&trace->frames, frames.items[--frames.count]);
            buffer_add_text(&stack, *frame.with_arguments ? frame.with_arguments : frame.name);
            buffer_add_text(&stack, frames.count > 0 ? ";" : "");
        }
        add_sum(&sums, buffer_bytes(&stack), sample.weight);
    }
    buffer_free(&stack);
    ARRAY_FREE(frames);
    return finish_sums(&sums, exact);
}

static void describe_source(const struct trace *trace, struct reading_options options,
                            struct reading *reading)
{
    struct buffer text = { 0 };
    struct source *source =
        options.source ? trace_find_source(trace, options.source) : trace->sources.items[0];
    ck_assert_msg(source, "no source %s", options.source);
    packed_unpack(source);
    reading->stacks = describe_stacks(trace, source, options.exact);
    for (size_t i = 0; i < source->samples.count && source->has_times; i++)
        buffer_format(&text, "%s%g", i ? " " : "", source->samples.items[i].time_ms);
    reading->times = test_keep(&text);
}

static void describe_trace(const struct trace *trace, struct reading *reading)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < trace->sources.count; i++)
        buffer_format(&text, "%s%s:%s", i ? " " : "", trace->sources.items[i]->name,
                      trace->sources.items[i]->unit);
    reading->sources = test_keep(&text);
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct thread *thread = &trace->threads.items[i];
        buffer_add_text(&text, i ? " " : "");
        if (thread->process != NONE)
            buffer_format(&text, "%s(%" PRId64 ")/", trace->processes.items[thread->process].name,
                          trace->processes.items[thread->process].pid);
        buffer_format(&text, "%s(%" PRId64 ")", thread->name, thread->tid);
    }
    reading->threads = test_keep(&text);
    for (size_t i = 0; i < trace->warnings.list.count; i++)
        buffer_format(&text, "%s\n", trace->warnings.list.items[i].message);
    reading->warnings = test_keep(&text);
    reading->is_damaged = warnings_count(&trace->warnings, WARNING_DAMAGE) > 0;
    reading->duration_ms = trace->duration_ms;
    reading->events_lost = trace->events_lost;
}

struct reading read_saved(struct bytes file, struct reading_options options)
{
    struct reading reading = { "", "", "", false, "", "", "", "", 0, 0 };
    struct trace trace = { 0 };
    struct error error = { 0 };
    struct read_request request = { .input = input_of_bytes("file", file, &error),
                                    .weight = options.weight,
                                    .trace = &trace };
    const struct format *format = request.input ? format_recognise(&request, &error) : NULL;
    if (format)
        reading.format = format->name;
    if (format && format->read && format->read(&request, &error)) {
        describe_trace(&trace, &reading);
        describe_source(&trace, options, &reading);
    } else {
        reading.error = arena_text(test_arena(), error.message);
    }
    trace_free(&trace);
    input_close(request.input);
    return reading;
}

struct reading read_saved_text(const char *file)
{
    return read_saved(bytes_of_text(file), (struct reading_options){ 0 });
}

const char *with_double_quotes(const char *text)
{
    char *copy = arena_text(test_arena(), text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

struct reading read_quoted(const char *file)
{
    return read_saved_text(with_double_quotes(file));
}
