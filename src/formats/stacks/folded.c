/* Folded stacks: "root;callee;leaf weight" on each line, in any order. */
#include "base/decimal.h"
#include "formats/stacks/lines.h"
#include "formats/stacks/saved.h"
#include "formats/stacks/writers.h"

#include <ctype.h>
#include <inttypes.h>

enum line_kind {
    LINE_STACK,
    LINE_IGNORED, /* blank, or a comment */
    LINE_COMMA, /* the weight reads 1,234: a thousand and more, or one and a bit */
    LINE_STRAY,
};

struct folded_line {
    enum line_kind kind;
    struct bytes frames;
    double weight;
};

static bool is_number_with_comma(struct bytes word)
{
    for (size_t i = 0; i < word.size; i++) {
        if (!isdigit(word.data[i]) && (i == 0 || (word.data[i] != ',' && word.data[i] != '.')))
            return false;
    }
    return bytes_contain(word, ",");
}

static struct folded_line split_line(struct bytes text)
{
    while (text.size > 0 && isblank(text.data[text.size - 1]))
        text.size--;
    if (text.size == 0 || (bytes_start_with(text, "# ") && !bytes_contain(text, ";")))
        return (struct folded_line){ .kind = LINE_IGNORED };

    size_t start = text.size;
    while (start > 0 && !isblank(text.data[start - 1]))
        start--;
    struct bytes last_word = bytes_of(text.data + start, text.size - start);
    struct folded_line line = { LINE_STACK, bytes_of(text.data, start ? start - 1 : 0), 0 };
    if (start > 0 && parse_decimal(last_word, &line.weight))
        return line;
    if (text.data[0] == '#')
        line.kind = LINE_IGNORED;
    else
        line.kind = start > 0 && is_number_with_comma(last_word) ? LINE_COMMA : LINE_STRAY;
    return line;
}

/* Recognition. Many a log has lines that end in a number, so the names must look like frames. */

static bool starts_like_a_log_line(struct bytes text)
{
    size_t at = text.size > 0 && text.data[0] == '[', digits = 0;
    for (; at < text.size && isdigit(text.data[at]); at++)
        digits++;
    return digits >= 2 && at + 1 < text.size && text.data[at] != '\0' &&
           strchr("-:/", text.data[at]) && isdigit(text.data[at + 1]);
}

static bool has_joined_frames(struct bytes text)
{
    for (size_t i = 1; i + 1 < text.size; i++) {
        if (text.data[i] == ';' && !isblank(text.data[i + 1]))
            return true;
    }
    return false;
}

static bool looks_like_one_frame(struct bytes name)
{
    bool has_letter = false, has_space = false;
    for (size_t i = 0; i < name.size; i++) {
        has_letter |= isalpha(name.data[i]) || name.data[i] >= 0x80 || name.data[i] == '?';
        has_space |= isblank(name.data[i]) != 0;
    }
    bool is_code =
        bytes_contain(name, "(") || bytes_contain(name, "!") || bytes_contain(name, "::");
    /* A quote is more likely the start of some JSON. */
    if (bytes_contain(name, "\":"))
        return false;
    return name.size == 0 || (has_letter && (!has_space || is_code));
}

static int probe(const struct member *member)
{
    struct bytes rest = member->text_head, text;
    size_t lines = 0, weighted = 0, joined = 0, single = 0;
    bool is_whole = member->head.size < INPUT_HEAD_SIZE;
    while (bytes_take_line(&rest, &text)) {
        if (memchr(text.data, '\0', text.size)) {
            lines++;
            continue;
        }
        /* One deep stack can outrun the head. */
        if (rest.size == 0 && !is_whole && lines == 0)
            return has_joined_frames(text) && !bytes_contain(text, "={") ? 5 : 0;
        struct folded_line line = split_line(text);
        if (line.kind == LINE_IGNORED || (rest.size == 0 && line.kind == LINE_STRAY && joined > 0))
            continue;
        lines += rest.size > 0 || is_whole || line.kind != LINE_STRAY;
        if (line.kind == LINE_STRAY || starts_like_a_log_line(text))
            continue;
        weighted++;
        joined += has_joined_frames(line.frames);
        single += looks_like_one_frame(line.frames);
    }
    if (joined > 0 && weighted * 2 >= lines)
        return BID_GUESS;
    return weighted == lines && single * 2 >= lines && lines > 0 ? 10 : 0;
}

/* A frame of the previous line, and the stack up to it. */
struct step {
    size_t end; /* the offset just past its name */
    uint32_t frame, stack;
};

struct reader {
    struct trace *trace;
    struct source *source;
    struct frame_names names;
    struct buffer previous; /* the frames of the previous line */
    ARRAY(struct step) steps;
    ARRAY(uint32_t) sample_plus_one; /* by stack + 1: equal lines add up to one sample */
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
static uint32_t stack_of(struct reader *reader, struct bytes frames)
{
    if (frames.size == 0)
        return NONE;
    struct bytes previous = buffer_bytes(&reader->previous);
    size_t shared = shared_size(previous.data, frames.data, MIN(previous.size, frames.size));
    while (reader->steps.count > 0 && ARRAY_LAST(reader->steps).end >= shared)
        reader->steps.count--;
    buffer_truncate(&reader->previous, shared);
    buffer_add(&reader->previous, frames.data + shared, frames.size - shared);

    size_t kept = reader->steps.count;
    uint32_t stack = kept > 0 ? ARRAY_LAST(reader->steps).stack : NONE;
    size_t start = kept > 0 ? ARRAY_LAST(reader->steps).end + 1 : 0;
    while (start <= frames.size) {
        const uint8_t *separator = memchr(frames.data + start, ';', frames.size - start);
        size_t end = separator ? (size_t)(separator - frames.data) : frames.size;
        struct bytes name = bytes_of(frames.data + start, end - start);
        uint32_t frame = frame_names_get(&reader->names, reader->trace, name);
        ARRAY_PUSH(reader->steps, (struct step){ end, frame, NONE });
        start = end + 1;
    }
    /* A loop of its own is faster: the look-ups of names above then overlap in the processor. */
    for (size_t i = kept; i < reader->steps.count; i++) {
        stack = stacks_push(&reader->source->stacks, stack, reader->steps.items[i].frame);
        reader->steps.items[i].stack = stack;
    }
    return stack;
}

static void add_weight(struct reader *reader, uint32_t stack, double weight)
{
    size_t slot = stack == NONE ? 0 : (size_t)stack + 1;
    ARRAY_EXTEND(reader->sample_plus_one, slot + 1);
    uint32_t *sample = &reader->sample_plus_one.items[slot];
    if (*sample == 0) {
        ARRAY_PUSH(reader->source->samples, (struct sample){ .stack = stack, .thread = NONE });
        *sample = (uint32_t)reader->source->samples.count;
    }
    reader->source->samples.items[*sample - 1].weight += weight;
    reader->trace->event_count++;
}

static void read_line(void *context, struct bytes text, uint64_t number, struct skipped *skipped)
{
    struct folded_line line = split_line(text);
    if (line.kind == LINE_STACK)
        add_weight(context, stack_of(context, line.frames), line.weight);
    else if (line.kind == LINE_COMMA)
        skipped_add(skipped,
                    "line %" PRIu64 ": the comma in the weight is ambiguous (write 1234.5)",
                    number);
    else if (line.kind == LINE_STRAY)
        skipped_add(skipped, "line %" PRIu64 " is not a folded stack (it has no weight at its end)",
                    number);
}

static bool read_folded(const struct read_request *request, struct error *error)
{
    struct reader reader = { .trace = request->trace };
    struct skipped skipped = { 0 };
    struct error stopped = { 0 };
    reader.source = trace_add_source(request->trace, "stacks", "samples");
    saved_read_lines(request, read_line, &reader, &skipped, &stopped);
    frame_names_free(&reader.names);
    buffer_free(&reader.previous);
    ARRAY_FREE(reader.steps);
    ARRAY_FREE(reader.sample_plus_one);
    return saved_finish(request, &skipped, &stopped, error);
}

const struct format folded_format = {
    .name = "folded",
    .description = "folded stacks",
    .probe = probe,
    .read = read_folded,
    .write = folded_write,
    .extension = ".folded",
};
