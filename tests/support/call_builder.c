#include "tests/support/call_builder.h"

#include "base/base64.h"
#include "base/intern.h"
#include "formats/debugtools/debugtools.h"

#include <stdlib.h>

struct builder {
    struct buffer methods, frames;
    struct intern names;
    ARRAY(const char *) open;
    unsigned sequence;
};

void put_hex(struct buffer *out, struct bytes digits)
{
    for (size_t at = 0; at + 1 < digits.size; at++) {
        if (digits.data[at] == ' ')
            continue;
        char pair[] = { (char)digits.data[at], (char)digits.data[at + 1], '\0' };
        buffer_add_char(out, (char)strtoul(pair, NULL, 16));
        at++;
    }
}

static unsigned function_id(struct builder *builder, const char *name, size_t size)
{
    uint32_t known = intern_count(&builder->names);
    uint32_t index = intern_add(&builder->names, bytes_of(name, size));
    name = intern_text(&builder->names, index);
    const char *dot = strrchr(name, '.'), *type = dot ? name : "Demo.App";
    if (index == known)
        buffer_format(&builder->methods,
                      "<MethodInfo FunctionID=\"%X\" MethodName=\"%s\" TypeName=\"%.*s\" "
                      "ModulePath=\"C:\\bin\\%.*s.dll\" />\n",
                      0xA0 + index, dot ? dot + 1 : name,
                      (int)(dot ? (size_t)(dot - name) : strlen(type)), type,
                      (int)strcspn(type, "."), type);
    return 0xA0 + index;
}

static void add_blob(struct buffer *out, const char *attribute, const char *digits, size_t size)
{
    struct buffer blob = { 0 };
    put_hex(&blob, bytes_of(digits, size));
    if (size > 0) {
        buffer_format(out, " %s=\"", attribute);
        base64_encode(out, buffer_bytes(&blob));
        buffer_add_char(out, '"');
    }
    buffer_free(&blob);
}

/* Writes a start tag as far as its last attribute, and returns the element's name. */
static const char *add_start(struct builder *builder, const char *word, size_t size)
{
    struct buffer *out = &builder->frames;
    size_t name_size = strcspn(word, "={} ");
    const char *detail = name_size < size ? word + name_size + 1 : NULL;
    if (*word == '@') {
        builder->sequence = 0;
        buffer_format(out, "<RootFrame ThreadId=\"%.*s\"", (int)name_size - 1, word + 1);
        if (detail)
            buffer_format(out, " ThreadName=\"%.*s\"", (int)(word + size - detail), detail);
        return "RootFrame";
    }
    bool is_transition = *word == '>' || *word == '<';
    const char *element = is_transition ? "UnmanagedTransitionFrame"
                          : detail      ? "MethodFrameDetailed"
                                        : "MethodFrame";
    buffer_format(out, "<%s FunctionID=\"%X\" Sequence=\"%u\"", element,
                  function_id(builder, word + is_transition, name_size - is_transition),
                  ++builder->sequence);
    if (is_transition)
        buffer_format(out, " Kind=\"%s\"", *word == '>' ? "M2U" : "U2M");
    if (detail) {
        const char *leave = detail + strcspn(detail, "/") + 1;
        add_blob(out, "Enter", detail, (size_t)(leave - 1 - detail));
        add_blob(out, "Leave", leave, (size_t)(word + size - leave));
    }
    return element;
}

void calls_xml(struct buffer *out, const char *calls)
{
    struct builder builder = { 0 };
    while (*calls) {
        size_t size = strcspn(calls, "{} ");
        if (size > 0) {
            const char *element = add_start(&builder, calls, size);
            buffer_add_text(&builder.frames, calls[size] == '{' ? ">\n" : " />\n");
            if (calls[size] == '{')
                ARRAY_PUSH(builder.open, element);
        } else if (*calls == '}' && builder.open.count > 0) {
            buffer_format(&builder.frames, "</%s>\n", builder.open.items[--builder.open.count]);
        }
        calls += MAX(size, 1);
    }
    buffer_format(out,
                  "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n"
                  "<Root>\n<Methods>\n%s</Methods>\n<Frames>\n%s</Frames>\n</Root>\n",
                  buffer_text(&builder.methods), buffer_text(&builder.frames));
    buffer_free(&builder.methods);
    buffer_free(&builder.frames);
    intern_free(&builder.names);
    ARRAY_FREE(builder.open);
}

struct trace trace_of_calls(const char *calls)
{
    struct buffer xml = { 0 };
    calls_xml(&xml, calls);
    struct stream *text = stream_of_bytes(buffer_bytes(&xml));
    struct trace trace = { 0 };
    struct error error;
    if (!debugtools_parse(text, &(struct read_request){ .label = "calls.xml", .trace = &trace },
                          &error))
        abort();
    stream_close(text);
    buffer_free(&xml);
    return trace;
}
