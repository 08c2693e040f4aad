/*
 * PerfView's saved stacks: numbered frames, stacks that link them, and samples. A sample may
 * instead hold its frames as text, one a line, leaf first.
 *
 * The writer adds two attributes that PerfView ignores: Unit on StackSource, and Verbatim on
 * a Frame whose name only seems to start with a directory.
 */
#include "base/decimal.h"
#include "formats/stacks/lines.h"
#include "formats/stacks/links.h"
#include "formats/stacks/saved.h"
#include "formats/stacks/writers.h"
#include "io/xml.h"

/* Of Frame, Stack and Sample under StackSource, which is the root or a child of StackWindow. */
enum { RECORD_DEPTH = 2 };

enum record_kind { RECORD_NONE, RECORD_FRAME, RECORD_SAMPLE };

/* A sample whose stack is known once the whole file is read. */
struct linked_sample {
    struct sample sample;
    uint32_t link;
};

struct reader {
    struct trace *trace;
    struct source *source; /* NULL before the StackSource element */
    bool is_in_source;
    size_t source_depth;
    struct frame_names names;
    struct map frames; /* by the file's id */
    struct links links;
    ARRAY(int64_t) link_frames; /* by link: the file's id of its frame */
    ARRAY(struct linked_sample) linked;
    struct skipped skipped;

    /* The record whose text is being gathered. */
    enum record_kind record;
    struct buffer text;
    int64_t id; /* of the frame, or of the sample's stack */
    bool is_verbatim;
    struct sample sample;
    ARRAY(uint32_t) leaf_first;
};

static int probe(const struct member *member)
{
    struct bytes root = xml_root_name(member->text_head);
    return bytes_are(root, "StackWindow") || bytes_are(root, "StackSource") ? 90 : 0;
}

/* An absent attribute leaves `value` as it is. */
static bool take_number(struct reader *reader, const struct xml_element *element, const char *name,
                        double *value)
{
    struct bytes text = xml_attribute(element, name);
    if (!text.data || parse_decimal(bytes_trimmed(text), value))
        return true;
    skipped_add(&reader->skipped, "line %ld: %s=\"%.*s\" is not a number%s", xml_line(element),
                name, (int)MIN(text.size, 24), (const char *)text.data,
                bytes_contain(text, ",") ? " (a comma is ambiguous: write 1234.5)" : "");
    return false;
}

/* An absent id is -1, which is also how the file says "none". */
static bool take_id(struct reader *reader, const struct xml_element *element, const char *name,
                    int64_t *id)
{
    double number = -1;
    if (!take_number(reader, element, name, &number))
        return false;
    if (id_of_number(number, id))
        return true;
    skipped_add(&reader->skipped, "line %ld: %s is not a whole number", xml_line(element), name);
    return false;
}

static void read_stack(struct reader *reader, const struct xml_element *element)
{
    int64_t id, caller_id, frame_id;
    if (!take_id(reader, element, "ID", &id) || !take_id(reader, element, "CallerID", &caller_id) ||
        !take_id(reader, element, "FrameID", &frame_id))
        return;
    uint32_t caller = caller_id < 0 ? NONE : links_index(&reader->links, (uint64_t)caller_id);
    uint32_t link = links_index(&reader->links, (uint64_t)id);
    reader->links.list.items[link].caller = caller;
    reader->links.list.items[link].is_defined = true;
    ARRAY_EXTEND(reader->link_frames, (size_t)link + 1);
    reader->link_frames.items[link] = frame_id;
}

static void open_record(struct reader *reader, const struct xml_element *element)
{
    buffer_truncate(&reader->text, 0);
    if (strcmp(element->name, "Stack") == 0) {
        read_stack(reader, element);
    } else if (strcmp(element->name, "Frame") == 0) {
        reader->is_verbatim = xml_attribute(element, "Verbatim").data != NULL;
        if (take_id(reader, element, "ID", &reader->id))
            reader->record = RECORD_FRAME;
    } else if (strcmp(element->name, "Sample") == 0) {
        reader->sample = (struct sample){ .weight = 1, .stack = NONE, .thread = NONE };
        reader->source->has_times |= xml_attribute(element, "Time").data != NULL;
        if (take_id(reader, element, "StackID", &reader->id) &&
            take_number(reader, element, "Time", &reader->sample.time_ms) &&
            take_number(reader, element, "Metric", &reader->sample.weight))
            reader->record = RECORD_SAMPLE;
    }
}

static bool on_open(void *context, const struct xml_element *element, struct error *error)
{
    struct reader *reader = context;
    (void)error;
    if (reader->is_in_source && element->depth == reader->source_depth + RECORD_DEPTH) {
        open_record(reader, element);
    } else if (!reader->source && strcmp(element->name, "StackSource") == 0) {
        struct bytes unit = xml_attribute(element, "Unit");
        reader->source = trace_add_source(reader->trace, "stacks",
                                          unit.size ? trace_text(reader->trace, unit) : "metric");
        struct bytes saved_as = xml_attribute(element, "Source");
        if (saved_as.size > 0)
            reader->source->saved_as = trace_text(reader->trace, saved_as);
        reader->is_in_source = true;
        reader->source_depth = element->depth;
    }
    return true;
}

static bool on_text(void *context, struct bytes text, struct error *error)
{
    struct reader *reader = context;
    if (reader->record == RECORD_NONE)
        return true;
    if (reader->text.size + text.size > LINE_LIMIT)
        return FAIL(error, ERROR_INPUT, "the text of an element is longer than the limit of %d MiB",
                    LINE_LIMIT >> 20);
    buffer_add(&reader->text, text.data, text.size);
    return true;
}

static void close_frame(struct reader *reader)
{
    struct bytes name = buffer_bytes(&reader->text);
    uint32_t frame = frames_add_name(&reader->trace->frames, name, !reader->is_verbatim);
    map_put(&reader->frames, (uint64_t)reader->id, frame);
}

static void close_sample(struct reader *reader)
{
    reader->trace->event_count++;
    if (reader->id >= 0) {
        uint32_t link = links_index(&reader->links, (uint64_t)reader->id);
        ARRAY_PUSH(reader->linked, (struct linked_sample){ reader->sample, link });
        return;
    }
    for (struct bytes rest = buffer_bytes(&reader->text), line; bytes_take_line(&rest, &line);) {
        line = bytes_trimmed(line);
        if (line.size > 0)
            ARRAY_PUSH(reader->leaf_first, frame_names_get(&reader->names, reader->trace, line));
    }
    reader->sample.stack = stack_of_leaf_first(&reader->source->stacks, NONE,
                                               reader->leaf_first.items, reader->leaf_first.count);
    reader->leaf_first.count = 0;
    ARRAY_PUSH(reader->source->samples, reader->sample);
}

static bool on_close(void *context, const char *name, size_t depth, struct error *error)
{
    struct reader *reader = context;
    (void)name, (void)error;
    if (depth == reader->source_depth)
        reader->is_in_source = false;
    if (depth != reader->source_depth + RECORD_DEPTH)
        return true;
    if (reader->record == RECORD_FRAME)
        close_frame(reader);
    else if (reader->record == RECORD_SAMPLE)
        close_sample(reader);
    reader->record = RECORD_NONE;
    return true;
}

static void add_linked_samples(struct reader *reader, const struct read_request *request)
{
    for (size_t i = 0; i < reader->link_frames.count; i++) {
        struct link *link = &reader->links.list.items[i];
        link->frame = map_get(&reader->frames, (uint64_t)reader->link_frames.items[i]);
        link->is_defined &= link->frame != NONE;
    }
    for (size_t i = 0; i < reader->linked.count && !saved_is_cancelled(request); i++) {
        struct linked_sample linked = reader->linked.items[i];
        if (links_resolve(&reader->links, linked.link, &reader->source->stacks,
                          &linked.sample.stack))
            ARRAY_PUSH(reader->source->samples, linked.sample);
        else
            skipped_add(&reader->skipped,
                        "the stack of sample %zu has a missing frame or caller, or a loop", i + 1);
    }
}

static bool read_xml(const struct read_request *request, struct error *error)
{
    static const struct xml_handler handler = { on_open, on_close, on_text, NULL };
    struct reader reader = { .trace = request->trace, .names.have_directories = true };
    struct error stopped = { 0 };
    struct stream *text = input_text(request->input, request->member);
    xml_parse(text, &handler, &reader, request->progress, &stopped);
    stream_close(text);
    if (stopped.kind != ERROR_CANCELLED)
        add_linked_samples(&reader, request);

    frame_names_free(&reader.names);
    map_free(&reader.frames);
    links_free(&reader.links);
    ARRAY_FREE(reader.link_frames);
    ARRAY_FREE(reader.linked);
    buffer_free(&reader.text);
    ARRAY_FREE(reader.leaf_first);
    return saved_finish(request, &reader.skipped, &stopped, error);
}

const struct format perfview_format = {
    .name = "perfview",
    .description = "PerfView XML",
    .probe = probe,
    .read = read_xml,
    .write = perfview_write,
    .extension = ".perfView.xml",
    .writes_times = true,
};
