/*
 * <Root> holds <Methods>, then <Frames>. The nesting of the frames is the call tree, so the open
 * element is always `current`, and closing one steps to its caller.
 */
#include "base/base64.h"
#include "base/number.h"
#include "formats/debugtools/debugtools.h"
#include "formats/debugtools/instructions.h"
#include "io/filters.h"
#include "io/xml.h"

enum section { SECTION_NONE, SECTION_METHODS, SECTION_FRAMES };

enum flaw { FLAW_ELEMENT, FLAW_ATTRIBUTE, FLAW_METHOD, FLAW_BLOB, FLAW_EXCEPTION, FLAW_COUNT };

/* Frames that were exported without their threads get this one. */
enum { NO_THREAD_ID = -1 };

struct reader {
    struct stream *text;
    struct xml_parse *xml;
    struct trace *trace;
    struct calls *calls;
    struct map frame_of_id;
    enum section section;
    size_t skipped_depth; /* of the element whose content is being ignored, or 0 */
    uint32_t current;
    uint32_t rootless; /* the latest thread, if it is one for frames without any; else NONE */
    struct {
        const char *plain_call, *id, *sequence;
    } names; /* where the parser keeps the three that nearly every element has */
    struct buffer blob;
    struct call_references references;
    struct {
        size_t count;
        long first_line; /* 0: unknown */
    } flaws[FLAW_COUNT];
};

static void note_flaw(struct reader *reader, enum flaw flaw, const struct xml_element *element)
{
    if (reader->flaws[flaw].count++ == 0 && element)
        reader->flaws[flaw].first_line = xml_line(element);
}

/* `known` remembers the address of a name that was equal, which saves comparing it again. */
static inline bool is_named(const char *name, const char *wanted, const char **known)
{
    if (name != *known && (name[0] != wanted[0] || strcmp(name, wanted) != 0))
        return false;
    *known = name;
    return true;
}

static inline struct bytes attribute_named(const struct xml_element *element, const char *wanted,
                                           const char **known)
{
    for (size_t i = 0; i < element->attribute_count; i++)
        if (is_named(xml_attribute_name(element, i), wanted, known))
            return xml_attribute_value(element, i);
    return (struct bytes){ 0 };
}

static bool parse_hex(struct bytes text, uint64_t *value)
{
    /* A table, because the digits of ids are as good as random and there are millions. */
    enum { IS_DIGIT = 0x10 };
    static const uint8_t digits[UINT8_MAX + 1] = {
        ['0'] = 0x10, 0x11, 0x12, 0x13, 0x14, 0x15,         0x16, 0x17, 0x18, 0x19, ['A'] = 0x1A,
        0x1B,         0x1C, 0x1D, 0x1E, 0x1F, ['a'] = 0x1A, 0x1B, 0x1C, 0x1D, 0x1E, 0x1F,
    };
    uint64_t number = 0;
    unsigned in_all = IS_DIGIT;
    for (size_t i = 0; i < text.size; i++) {
        in_all &= digits[text.data[i]];
        number = number << 4 | (digits[text.data[i]] & 15);
    }
    bool ok = in_all && text.size > 0 && text.size <= 16;
    *value = ok ? number : 0;
    return ok;
}

static bool parse_whole(struct bytes text, int64_t *value)
{
    bool is_negative = text.size > 0 && text.data[0] == '-';
    uint64_t number = 0;
    bool ok = text.size > is_negative && text.size - is_negative <= 19;
    for (size_t i = is_negative; i < text.size; i++) {
        unsigned digit = text.data[i] - (unsigned)'0';
        ok &= digit < 10;
        number = number * 10 + digit;
    }
    ok &= number <= (uint64_t)INT64_MAX + is_negative;
    *value = ok ? (int64_t)(is_negative ? 0 - number : number) : 0;
    return ok;
}

static const char *text_of(struct reader *reader, const struct xml_element *element,
                           const char *attribute)
{
    struct bytes value = xml_attribute(element, attribute);
    return value.data ? trace_text(reader->trace, value) : "";
}

static void read_method(struct reader *reader, const struct xml_element *element)
{
    uint64_t id, token;
    if (!parse_hex(xml_attribute(element, "FunctionID"), &id)) {
        note_flaw(reader, FLAW_ATTRIBUTE, element);
        return;
    }
    if (map_get(&reader->frame_of_id, id) != NONE)
        return;
    struct call_method method = { .has_token = parse_hex(xml_attribute(element, "Token"), &token) };
    method.token = (uint32_t)token;
    method.frame = calls_method_frame(
        &reader->trace->frames, id, text_of(reader, element, "ModulePath"),
        text_of(reader, element, "TypeName"), text_of(reader, element, "MethodName"));
    ARRAY_PUSH(reader->calls->methods, method);
    map_put(&reader->frame_of_id, id, method.frame);
}

static uint32_t frame_of(struct reader *reader, uint64_t id, const struct xml_element *element)
{
    uint32_t frame = map_get(&reader->frame_of_id, id);
    if (frame == NONE) {
        note_flaw(reader, FLAW_METHOD, element);
        frame = calls_method_frame(&reader->trace->frames, id, "", "", "");
        ARRAY_PUSH(reader->calls->methods, (struct call_method){ .frame = frame });
        map_put(&reader->frame_of_id, id, frame);
    }
    return frame;
}

static uint32_t add_thread(struct reader *reader, int64_t tid, const char *name)
{
    struct trace *trace = reader->trace;
    uint32_t frame = calls_thread_frame(&trace->frames, tid, name);
    struct thread thread = { NONE, tid, frames_get(&trace->frames, frame).method, 0 };
    ARRAY_PUSH(trace->threads, thread);
    return calls_add_thread(reader->calls, frame, -1, tid);
}

static void read_thread(struct reader *reader, const struct xml_element *element)
{
    int64_t tid;
    if (!parse_whole(xml_attribute(element, "ThreadId"), &tid)) {
        note_flaw(reader, FLAW_ATTRIBUTE, element);
        tid = NO_THREAD_ID;
    }
    reader->current = add_thread(reader, tid, text_of(reader, element, "ThreadName"));
    reader->rootless = NONE;
}

static uint32_t read_blob(struct reader *reader, const struct xml_element *element,
                          const char *attribute)
{
    buffer_truncate(&reader->blob, 0);
    if (base64_decode(&reader->blob, xml_attribute(element, attribute)))
        return calls_add_blob(reader->calls, buffer_bytes(&reader->blob));
    note_flaw(reader, FLAW_BLOB, element);
    return NONE;
}

static enum call_kind direction_of(struct reader *reader, const struct xml_element *element)
{
    struct bytes kind = xml_attribute(element, "Kind");
    if (bytes_are(kind, "U2M"))
        return CALL_UNMANAGED_TO_MANAGED;
    if (!bytes_are(kind, "M2U"))
        note_flaw(reader, FLAW_ATTRIBUTE, element);
    return CALL_MANAGED_TO_UNMANAGED;
}

static void read_call(struct reader *reader, const struct xml_element *element, enum call_kind kind)
{
    uint64_t id;
    int64_t sequence;
    bool has_id = parse_hex(attribute_named(element, "FunctionID", &reader->names.id), &id);
    struct bytes sequence_text = attribute_named(element, "Sequence", &reader->names.sequence);
    if (!parse_whole(sequence_text, &sequence) || !has_id)
        note_flaw(reader, FLAW_ATTRIBUTE, element);

    if (element->depth == 2) {
        if (reader->rootless == NONE)
            reader->rootless = add_thread(reader, NO_THREAD_ID, "");
        reader->current = reader->rootless;
    }
    uint32_t frame = frame_of(reader, id, element);
    reader->current = calls_add(reader->calls, reader->current, frame, sequence, kind);
    if (kind == CALL_DETAILED) {
        reader->calls->values[reader->current].enter = read_blob(reader, element, "Enter");
        reader->calls->values[reader->current].leave = read_blob(reader, element, "Leave");
    }
}

/* False for an element that has no place where it stands. */
static bool read_element(struct reader *reader, const struct xml_element *element)
{
    const char *name = element->name;
    if (reader->section == SECTION_FRAMES) {
        if (is_named(name, "MethodFrame", &reader->names.plain_call))
            read_call(reader, element, CALL_PLAIN);
        else if (strcmp(name, "MethodFrameDetailed") == 0)
            read_call(reader, element, CALL_DETAILED);
        else if (strcmp(name, "UnmanagedTransitionFrame") == 0)
            read_call(reader, element, direction_of(reader, element));
        else if (element->depth == 2 && strcmp(name, "RootFrame") == 0)
            read_thread(reader, element);
        else
            return false;
    } else if (reader->section == SECTION_METHODS) {
        if (strcmp(name, "MethodInfo") != 0 && strcmp(name, "MethodInfoDetailed") != 0)
            return false;
        read_method(reader, element);
    } else if (strcmp(name, "Methods") == 0) {
        reader->section = SECTION_METHODS;
    } else if (strcmp(name, "Frames") == 0) {
        reader->section = SECTION_FRAMES;
    } else {
        return false;
    }
    return true;
}

static bool on_open(void *context, const struct xml_element *element, struct error *error)
{
    struct reader *reader = context;
    if (element->depth == 0)
        return strcmp(element->name, "Root") == 0 ||
               FAIL(error, ERROR_INPUT, "this XML is not a DebugTools export");
    if (reader->calls->count >= CALLS_LIMIT - 1)
        return FAIL(error, ERROR_INPUT, "there are more calls than can be held");
    if (!reader->skipped_depth && !read_element(reader, element)) {
        note_flaw(reader, FLAW_ELEMENT, element);
        reader->skipped_depth = element->depth;
    }
    return true;
}

static bool on_close(void *context, const char *name, size_t depth, struct error *error)
{
    (void)name, (void)error;
    struct reader *reader = context;
    if (reader->skipped_depth) {
        if (depth == reader->skipped_depth)
            reader->skipped_depth = 0;
    } else if (depth <= 1) {
        reader->section = SECTION_NONE;
    } else if (reader->section == SECTION_FRAMES) {
        reader->current = reader->calls->parent[reader->current];
    }
    return true;
}

static bool on_instruction(void *context, const char *target, const char *data, struct error *error)
{
    (void)error;
    struct reader *reader = context;
    if (strcmp(target, "exception") == 0 &&
        !instruction_read(reader->trace, data, &reader->references))
        note_flaw(reader, FLAW_EXCEPTION, NULL);
    return true;
}

static void warn_of_flaws(const struct reader *reader, const char *label)
{
    static const struct {
        enum warning_kind kind;
        const char *thing, *outcome;
    } texts[FLAW_COUNT] = {
        [FLAW_ELEMENT] = { WARNING_DAMAGE, "unknown element", "skipped, with everything inside" },
        [FLAW_ATTRIBUTE] = { WARNING_DAMAGE, "element",
                             "with a missing or malformed id, sequence or kind" },
        [FLAW_METHOD] = { WARNING_PLAIN, "method", "missing from <Methods>, so shown by id" },
        [FLAW_BLOB] = { WARNING_DAMAGE, "Enter or Leave value", "not base64, so shown as <Error>" },
        [FLAW_EXCEPTION] = { WARNING_DAMAGE, "malformed exception", "skipped" },
    };
    for (size_t flaw = 0; flaw < FLAW_COUNT; flaw++) {
        double count = (double)reader->flaws[flaw].count;
        char place[48] = "";
        if (reader->flaws[flaw].first_line > 0)
            snprintf(place, sizeof place, " (first on line %ld)", reader->flaws[flaw].first_line);
        if (count > 0)
            warn_file(&reader->trace->warnings, texts[flaw].kind, label, "%s %s%s %s%s",
                      number_grouped(count, 0).text, texts[flaw].thing, plural(count),
                      texts[flaw].outcome, place);
    }
}

static struct reader *reader_new(struct stream *text, struct trace *trace)
{
    static const struct xml_handler handler = { .open = on_open,
                                                .close = on_close,
                                                .instruction = on_instruction };
    struct reader *reader = allocate(1, sizeof *reader);
    *reader = (struct reader){ .text = text, .trace = trace, .current = NONE, .rootless = NONE };
    reader->xml = xml_begin(text, &handler, reader);
    trace->calls = allocate(1, sizeof *trace->calls);
    return reader;
}

static void reader_free(struct reader *reader)
{
    xml_end(reader->xml);
    ARRAY_FREE(reader->references.list);
    map_free(&reader->frame_of_id);
    buffer_free(&reader->blob);
    free(reader);
}

static bool read_on(struct reader *reader, const struct read_request *request, bool *can_go_on,
                    struct error *error)
{
    struct trace *trace = reader->trace;
    const char *label = request->label;
    struct error cause = { 0 };
    reader->calls = trace->calls;
    enum xml_result result =
        xml_continue(reader->xml, request->may_grow && *can_go_on, request->progress, &cause);
    call_references_resolve(&reader->references, trace);

    trace->event_count = trace->calls->count - trace->calls->threads.count;
    *can_go_on = result == XML_UNFINISHED;
    if (*can_go_on)
        return FAIL(error, ERROR_TRUNCATED, "%s: the XML is truncated", label);
    bool is_empty = trace->event_count == 0 && trace->calls->methods.count == 0;
    bool is_unfinished = request->may_grow && cause.kind == ERROR_TRUNCATED;
    if (result == XML_REFUSED || (result == XML_DAMAGED && (is_empty || is_unfinished))) {
        *error = cause;
        if (error->kind != ERROR_CANCELLED)
            error_prefix(error, label);
        return false;
    }
    double kept = (double)trace->event_count;
    if (result == XML_DAMAGED)
        warn_file(&trace->warnings, WARNING_DAMAGE, label,
                  "%s; kept the %s call%s before that. Export or copy the trace again",
                  cause.message, number_grouped(kept, 0).text, plural(kept));
    warn_of_flaws(reader, label);
    return true;
}

bool debugtools_parse(struct stream *text, const struct read_request *request, struct error *error)
{
    struct reader *reader = reader_new(text, request->trace);
    bool ok = read_on(reader, request, &(bool){ false }, error);
    reader_free(reader);
    return ok;
}

static int probe(const struct member *member)
{
    struct bytes head = member->text_head;
    if (!bytes_are(xml_root_name(head), "Root"))
        return 0;
    return bytes_contain(head, "Methods") || bytes_contain(head, "Frames") ? 90 : 0;
}

static void abandon(void *unfinished)
{
    struct reader *reader = unfinished;
    stream_close(reader->text);
    reader_free(reader);
}

static bool read_growing(const struct read_request *request, struct error *error)
{
    struct reader *reader = *request->unfinished;
    if (reader)
        stream_resume(reader->text);
    else
        reader = reader_new(input_text(request->input, request->member), request->trace);
    bool can_go_on = true, ok = read_on(reader, request, &can_go_on, error);
    *request->unfinished = can_go_on ? reader : NULL;
    if (!can_go_on)
        abandon(reader);
    return ok;
}

static bool read_member(const struct read_request *request, struct error *error)
{
    /* The member of an archive cannot be resumed. */
    if (request->unfinished && !*input_member(request->input, request->member)->name)
        return read_growing(request, error);
    struct stream *text = stream_read_ahead(input_text(request->input, request->member));
    bool ok = debugtools_parse(text, request, error);
    stream_close(text);
    return ok;
}

const struct format debugtools_format = {
    .name = "debugtools",
    .description = "DebugTools call trace",
    .probe = probe,
    .read = read_member,
    .abandon = abandon,
    .can_grow = true,
    .write = debugtools_write,
    .extension = ".gz",
    .writes_binary = true,
};
