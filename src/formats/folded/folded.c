/* Folded stacks: "root;callee;leaf weight" on each line, in any order. */
#include "formats/folded/lines.h"
#include "formats/stacks/saved.h"
#include "formats/stacks/writers.h"

#include <inttypes.h>

/* A frame of the previous line, and the stack up to it. */
struct step {
    size_t end; /* the offset just past its name */
    uint32_t frame, stack;
};

/* One count of each line, as a source. */
struct column {
    struct source *source; /* NULL when the file lacks this column */
    struct buffer previous; /* the frames of the previous line */
    ARRAY(struct step) steps;
    ARRAY(uint32_t) sample_plus_one; /* by stack + 1: equal lines add up to one sample */
};

struct reader {
    struct trace *trace;
    struct frame_names names;
    struct column last, before;
};

static size_t shared_size(const uint8_t *a, const uint8_t *b, size_t size)
{
    size_t at = 0;
    while (at + sizeof(uint64_t) <= size && memcmp(a + at, b + at, sizeof(uint64_t)) == 0)
        at += sizeof(uint64_t);
    while (at < size && a[at] == b[at])
        at++;
    return at;
}

/* Neighbouring lines mostly start alike, so only the frames after that start are looked up. */
static uint32_t stack_of(struct reader *reader, struct column *column, struct bytes frames)
{
    if (frames.size == 0)
        return NONE;
    struct bytes previous = buffer_bytes(&column->previous);
    size_t shared = shared_size(previous.data, frames.data, MIN(previous.size, frames.size));
    while (column->steps.count > 0 && ARRAY_LAST(column->steps).end >= shared)
        column->steps.count--;
    buffer_truncate(&column->previous, shared);
    buffer_add(&column->previous, frames.data + shared, frames.size - shared);

    size_t kept = column->steps.count;
    uint32_t stack = kept > 0 ? ARRAY_LAST(column->steps).stack : NONE;
    size_t start = kept > 0 ? ARRAY_LAST(column->steps).end + 1 : 0;
    while (start <= frames.size) {
        const uint8_t *separator = memchr(frames.data + start, ';', frames.size - start);
        size_t end = separator ? (size_t)(separator - frames.data) : frames.size;
        struct bytes name = bytes_of(frames.data + start, end - start);
        if (name.size > 0 && (name.data[0] <= ' ' || name.data[name.size - 1] <= ' '))
            name = folded_unpadded(name);
        uint32_t frame = frame_names_get(&reader->names, reader->trace, name);
        ARRAY_PUSH(column->steps, (struct step){ end, frame, NONE });
        start = end + 1;
    }
    /* A loop of its own is faster: the look-ups of names above then overlap in the processor. */
    for (size_t i = kept; i < column->steps.count; i++) {
        stack = stacks_push(&column->source->stacks, stack, column->steps.items[i].frame);
        column->steps.items[i].stack = stack;
    }
    return stack;
}

static void add_weight(struct reader *reader, struct column *column, struct bytes frames,
                       double weight)
{
    uint32_t stack = stack_of(reader, column, frames);
    size_t slot = stack == NONE ? 0 : (size_t)stack + 1;
    ARRAY_EXTEND(column->sample_plus_one, slot + 1);
    uint32_t *sample = &column->sample_plus_one.items[slot];
    if (*sample == 0) {
        ARRAY_PUSH(column->source->samples, (struct sample){ .stack = stack, .thread = NONE });
        *sample = (uint32_t)column->source->samples.count;
    }
    column->source->samples.items[*sample - 1].weight += weight;
}

static void read_stack(struct reader *reader, struct folded_line line, uint64_t number,
                       struct skipped *skipped)
{
    double before = 0;
    if (reader->before.source && !folded_take_count(&line, &before)) {
        skipped_add(skipped, "line %" PRIu64 " has one count, where the others have two", number);
        return;
    }
    /* A count of 0 in a differential file says that the stack is not in that profile. */
    if (before != 0)
        add_weight(reader, &reader->before, line.frames, before);
    if (line.weight != 0 || !reader->before.source)
        add_weight(reader, &reader->last, line.frames, line.weight);
    reader->trace->event_count++;
}

static void read_line(void *context, struct bytes text, uint64_t number, struct skipped *skipped)
{
    struct folded_line line = folded_split(text);
    if (line.kind == FOLDED_STACK)
        read_stack(context, line, number, skipped);
    else if (line.kind == FOLDED_COMMA)
        skipped_add(skipped,
                    "line %" PRIu64 ": the comma in the weight is ambiguous (write 1234.5)",
                    number);
    else if (line.kind == FOLDED_STRAY)
        skipped_add(skipped, "line %" PRIu64 " is not a folded stack (it has no weight at its end)",
                    number);
}

static void column_free(struct column *column)
{
    buffer_free(&column->previous);
    ARRAY_FREE(column->steps);
    ARRAY_FREE(column->sample_plus_one);
}

static void add_sources(struct reader *reader, const struct read_request *request)
{
    bool is_differential = folded_is_differential(request);
    reader->last.source =
        trace_add_source(reader->trace, is_differential ? "after" : "stacks", "samples");
    if (!is_differential)
        return;
    reader->before.source = trace_add_source(reader->trace, "before", "samples");
    reader->before.source->is_variant = true;
    warn_file(&reader->trace->warnings, WARNING_NOTE, request->label,
              "each line ends in two counts, which are the sources 'before' and 'after'");
}

static bool read_folded(const struct read_request *request, struct error *error)
{
    struct reader reader = { .trace = request->trace };
    struct skipped skipped = { 0 };
    struct error stopped = { 0 };
    add_sources(&reader, request);
    saved_read_lines(request, input_text(request->input, request->member),
                     (struct line_reader){ .context = &reader, .read = read_line }, &skipped,
                     &stopped);
    frame_names_free(&reader.names);
    column_free(&reader.last);
    column_free(&reader.before);
    return saved_finish(request, &skipped, &stopped, error);
}

const struct format folded_format = {
    .name = "folded",
    .description = "folded stacks",
    .probe = folded_probe,
    .read = read_folded,
    .write = folded_write,
    .extension = ".folded",
};
