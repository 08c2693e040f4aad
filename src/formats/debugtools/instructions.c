#include "formats/debugtools/instructions.h"

#include "base/number.h"
#include "base/text.h"
#include "io/xml.h"

#include <inttypes.h>
#include <math.h>

struct call_reference {
    int64_t tid, sequence;
    size_t exception;
    bool is_handler;
    uint32_t call;
};

static void add_call(struct buffer *out, const char *name, const struct calls *calls, uint32_t call)
{
    if (call != NONE && calls->kind[call] != CALL_THREAD)
        buffer_format(out, " %s=\"%" PRId64 "\"", name, calls->sequence[call]);
}

void instruction_write(struct buffer *out, const struct exception *exception,
                       const struct calls *calls)
{
    buffer_format(out, "<?exception ThreadId=\"%" PRId64 "\"", exception->tid);
    xml_add_attribute(out, "Type", exception->type);
    buffer_format(out, " Sequence=\"%" PRId64 "\"", exception->sequence);
    xml_add_attribute(out, "Status", exception_status_name(exception->status));
    add_call(out, "ThrownFrame", calls, exception->thrown_call);
    add_call(out, "HandledFrame", calls, exception->handled_call);
    /* By name as well, since a filter may have left those calls out. */
    xml_add_attribute(out, "ThrownMethod", exception->thrown_frame);
    xml_add_attribute(out, "HandledMethod", exception->handled_frame);
    xml_add_attribute(out, "Message", exception->message);
    if (exception->pid >= 0)
        buffer_format(out, " ProcessId=\"%" PRId64 "\"", exception->pid);
    if (!isnan(exception->time_ms))
        xml_add_attribute(out, "TimeMs", number_plain(exception->time_ms, 6).text);
    buffer_add_text(out, "?>");
}

/* Appends what the reference at `text` stands for, and returns its length; 0 if it is none. */
static size_t add_reference(struct buffer *out, const char *text)
{
    static const char *const named[][2] = {
        { "&lt;", "<" }, { "&gt;", ">" }, { "&amp;", "&" }, { "&quot;", "\"" }, { "&apos;", "'" },
    };
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (text_starts_with(text, named[i][0])) {
            buffer_add_text(out, named[i][1]);
            return strlen(named[i][0]);
        }
    }
    if (text[1] != '#')
        return 0;
    char *end;
    unsigned long code = text[2] == 'x' ? strtoul(text + 3, &end, 16) : strtoul(text + 2, &end, 10);
    if (*end != ';' || code == 0 || code > 0x10FFFF)
        return 0;
    utf8_add(out, (uint32_t)code);
    return (size_t)(end + 1 - text);
}

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* Reads Name="value", which the XML parser leaves as it stands. Returns what follows, or NULL. */
static const char *read_pair(const char *text, struct bytes *name, struct buffer *value)
{
    *name = bytes_of(text, strcspn(text, "= \t\r\n"));
    text = skip_space(text + name->size);
    if (*text != '=')
        return NULL;
    text = skip_space(text + 1);
    char quote = *text;
    if (quote != '"' && quote != '\'')
        return NULL;
    buffer_truncate(value, 0);
    for (text++; *text && *text != quote;) {
        size_t length = *text == '&' ? add_reference(value, text) : 0;
        if (length == 0)
            buffer_add_char(value, *text++);
        text += length;
    }
    return *text ? skip_space(text + 1) : NULL;
}

static enum exception_status status_named(const char *name)
{
    enum exception_status status = EXCEPTION_INCOMPLETE;
    while (status < EXCEPTION_STATUS_UNKNOWN && strcmp(exception_status_name(status), name) != 0)
        status++;
    return status;
}

struct instruction {
    struct exception exception;
    int64_t sequence_of[2]; /* the call that threw, and the one that handled */
    bool has_sequence_of[2];
};

static bool set_field(struct instruction *it, struct trace *trace, struct bytes name,
                      const struct buffer *value)
{
    struct exception *exception = &it->exception;
    const char *text = buffer_text(value);
    bool is_handler = bytes_are(name, "HandledFrame");
    if (is_handler || bytes_are(name, "ThrownFrame"))
        return it->has_sequence_of[is_handler] = parse_signed(text, &it->sequence_of[is_handler]);
    if (bytes_are(name, "ThreadId"))
        return parse_signed(text, &exception->tid);
    if (bytes_are(name, "ProcessId"))
        return parse_signed(text, &exception->pid);
    if (bytes_are(name, "Sequence"))
        return parse_signed(text, &exception->sequence);
    if (bytes_are(name, "TimeMs"))
        return parse_real(text, &exception->time_ms);

    if (bytes_are(name, "Status"))
        exception->status = status_named(text);
    else if (bytes_are(name, "Type"))
        exception->type = trace_text(trace, buffer_bytes(value));
    else if (bytes_are(name, "Message"))
        exception->message = trace_text(trace, buffer_bytes(value));
    else if (bytes_are(name, "ThrownMethod"))
        exception->thrown_frame = trace_text(trace, buffer_bytes(value));
    else if (bytes_are(name, "HandledMethod"))
        exception->handled_frame = trace_text(trace, buffer_bytes(value));
    return true;
}

bool instruction_read(struct trace *trace, const char *data, struct call_references *references)
{
    struct instruction it = { .exception = { .pid = -1,
                                             .tid = -1,
                                             .time_ms = NAN,
                                             .status = EXCEPTION_STATUS_UNKNOWN,
                                             .stack = NONE,
                                             .thrown_call = NONE,
                                             .handled_call = NONE } };
    struct buffer value = { 0 };
    struct bytes name;
    bool ok = data && *data;
    while (ok && *data) {
        data = read_pair(data, &name, &value);
        ok = data && set_field(&it, trace, name, &value);
    }
    buffer_free(&value);
    if (!ok)
        return false;

    for (int i = 0; i < 2; i++) {
        struct call_reference reference = { it.exception.tid, it.sequence_of[i],
                                            trace->exceptions.count, i == 1, NONE };
        if (it.has_sequence_of[i])
            ARRAY_PUSH(references->list, reference);
    }
    ARRAY_PUSH(trace->exceptions, it.exception);
    return true;
}

static uint64_t key_of_call(int64_t tid, int64_t sequence)
{
    return hash_number((uint64_t)tid) ^ (uint64_t)sequence;
}

/* Gives its call to the first reference of each key, which `first` leads to. */
static void find_calls(struct call_references *references, const struct map *first,
                       const struct trace *trace)
{
    const struct calls *calls = trace->calls;
    int64_t tid = 0;
    for (uint32_t call = 0; call < calls->count; call++) {
        if (calls->kind[call] == CALL_THREAD) {
            tid = frames_get(&trace->frames, calls->frame[call]).id;
            continue;
        }
        uint32_t index = map_get(first, key_of_call(tid, calls->sequence[call]));
        if (index != NONE && references->list.items[index].call == NONE)
            references->list.items[index].call = call;
    }
}

void call_references_resolve(struct call_references *references, struct trace *trace)
{
    struct call_reference *list = references->list.items;
    struct map first = { 0 };
    for (uint32_t i = 0; i < references->list.count; i++)
        map_get_or_put(&first, key_of_call(list[i].tid, list[i].sequence), i);
    if (references->list.count > 0)
        find_calls(references, &first, trace);

    for (size_t i = 0; i < references->list.count; i++) {
        uint32_t call = list[map_get(&first, key_of_call(list[i].tid, list[i].sequence))].call;
        if (call == NONE)
            continue;
        struct exception *it = &trace->exceptions.items[list[i].exception];
        const char **name = list[i].is_handler ? &it->handled_frame : &it->thrown_frame;
        const char *found = frames_name(&trace->frames, trace->calls->frame[call]);
        /* Two threads can share an id, and then the name tells whether this is the call meant. */
        if (*name && strcmp(*name, found) != 0)
            continue;
        *name = found;
        *(list[i].is_handler ? &it->handled_call : &it->thrown_call) = call;
    }
    map_free(&first);
}
