/* Writes the calls of a tree byte for byte as DebugTools would: with a BOM, and CRLF line ends. */
#include "formats/debugtools/debugtools.h"

#include "base/base64.h"
#include "formats/debugtools/instructions.h"
#include "io/compression/gzip_writer.h"
#include "io/xml.h"

#include <inttypes.h>

/* Indenting without end makes the size quadratic in the depth, and fails DebugTools' importer. */
enum { INDENT_LIMIT = 100, FLUSH_SIZE = 64 * 1024 };

struct writer {
    const struct tree *tree;
    const struct trace *trace;
    const struct calls *calls;
    struct gzip_writer *gzip; /* NULL for bare XML */
    const struct write_request *request;
    struct buffer text;
    size_t depth;
    uint64_t *id_of_frame;
};

static void flush(struct writer *writer)
{
    if (writer->gzip)
        gzip_write(writer->gzip, buffer_bytes(&writer->text));
    else
        fwrite(buffer_text(&writer->text), 1, writer->text.size, writer->request->out);
    buffer_truncate(&writer->text, 0);
}

static void start_line(struct writer *writer)
{
    if (writer->text.size >= FLUSH_SIZE)
        flush(writer);
    buffer_add_text(&writer->text, "\r\n");
    buffer_repeat(&writer->text, "  ", MIN(writer->depth, INDENT_LIMIT));
}

static void begin_element(struct writer *writer, const char *name)
{
    start_line(writer);
    buffer_add_char(&writer->text, '<');
    buffer_add_text(&writer->text, name);
}

static void end_attributes(struct writer *writer, bool has_children)
{
    buffer_add_text(&writer->text, has_children ? ">" : " />");
    writer->depth += has_children;
}

static void close_element(struct writer *writer, const char *name)
{
    writer->depth--;
    start_line(writer);
    buffer_format(&writer->text, "</%s>", name);
}

static void write_method(struct writer *writer, const struct call_method *method, struct map *taken,
                         uint64_t *spare_id)
{
    struct frame frame = frames_get(&writer->trace->frames, method->frame);
    /* Two processes can use one id for different methods, which the format cannot say. */
    uint64_t id = (uint64_t)frame.id;
    while (map_get_or_put(taken, id, method->frame) != method->frame)
        id = ++*spare_id;
    writer->id_of_frame[method->frame] = id;

    begin_element(writer, method->has_token ? "MethodInfoDetailed" : "MethodInfo");
    buffer_format(&writer->text, " FunctionID=\"%" PRIX64 "\"", id);
    xml_add_attribute(&writer->text, "MethodName", frame.method);
    xml_add_attribute(&writer->text, "TypeName", frame.type);
    xml_add_attribute(&writer->text, "ModulePath", frame.path);
    if (method->has_token)
        buffer_format(&writer->text, " Token=\"%" PRIX32 "\"", method->token);
    end_attributes(writer, false);
}

/* Lists the methods that the tree uses, in the order of first use. */
static void write_methods(struct writer *writer)
{
    const struct calls *calls = writer->calls;
    const struct call_method **unlisted =
        allocate(frames_count(&writer->trace->frames), sizeof *unlisted);
    for (size_t i = 0; i < calls->methods.count; i++)
        unlisted[calls->methods.items[i].frame] = &calls->methods.items[i];

    struct map taken = { 0 };
    uint64_t spare_id = 0;
    begin_element(writer, "Methods");
    for (uint32_t node = 1; node < writer->tree->count; node++) {
        uint32_t frame = calls->frame[writer->tree->call[node]];
        if (!unlisted[frame])
            continue;
        if (taken.count == 0)
            end_attributes(writer, true);
        write_method(writer, unlisted[frame], &taken, &spare_id);
        unlisted[frame] = NULL;
    }
    if (taken.count > 0)
        close_element(writer, "Methods");
    else
        end_attributes(writer, false);
    map_free(&taken);
    free(unlisted);
}

static const char *element_of(const struct calls *calls, uint32_t call)
{
    switch (calls->kind[call]) {
    case CALL_THREAD:
        return "RootFrame";
    case CALL_PLAIN:
        return "MethodFrame";
    case CALL_DETAILED:
        return "MethodFrameDetailed";
    default:
        return "UnmanagedTransitionFrame";
    }
}

static void add_blob(struct writer *writer, const char *name, uint32_t blob)
{
    if (blob == NONE)
        return;
    buffer_format(&writer->text, " %s=\"", name);
    base64_encode(&writer->text, intern_bytes(&writer->calls->blobs, blob));
    buffer_add_char(&writer->text, '"');
}

static void open_call(struct writer *writer, uint32_t call, bool has_children)
{
    const struct calls *calls = writer->calls;
    enum call_kind kind = calls->kind[call];
    begin_element(writer, element_of(calls, call));
    if (kind == CALL_THREAD) {
        struct frame thread = frames_get(&writer->trace->frames, calls->frame[call]);
        buffer_format(&writer->text, " ThreadId=\"%" PRId64 "\"", thread.id);
        if (*thread.method)
            xml_add_attribute(&writer->text, "ThreadName", thread.method);
    } else {
        buffer_format(&writer->text, " FunctionID=\"%" PRIX64 "\" Sequence=\"%" PRId64 "\"",
                      writer->id_of_frame[calls->frame[call]], calls->sequence[call]);
    }
    if (call_is_transition(kind))
        xml_add_attribute(&writer->text, "Kind", call_kind_name(kind));
    if (kind == CALL_DETAILED) {
        add_blob(writer, "Enter", calls->values[call].enter);
        add_blob(writer, "Leave", calls->values[call].leave);
    }
    end_attributes(writer, has_children);
}

static void write_subtree(struct writer *writer, uint32_t top)
{
    const struct tree *tree = writer->tree;
    for (uint32_t node = top; node < tree->end[top] && write_goes_on(writer->request); node++) {
        open_call(writer, tree->call[node], tree_has_children(tree, node));
        for (uint32_t done = node; done != top && tree->end[tree->parent[done]] == node + 1;) {
            done = tree->parent[done];
            close_element(writer, element_of(writer->calls, tree->call[done]));
        }
    }
}

/* Threads are written even if the tree has merged them, since DebugTools cannot do without. */
static void write_frames(struct writer *writer)
{
    const struct tree *tree = writer->tree;
    begin_element(writer, "Frames");
    end_attributes(writer, tree->count > 1);
    uint32_t open_thread = NONE;
    for (uint32_t top = 1; top < tree->count; top = tree->end[top]) {
        uint32_t thread = calls_thread_of(writer->calls, tree->call[top])->call;
        if (thread != open_thread && open_thread != NONE)
            close_element(writer, "RootFrame");
        if (thread != open_thread && thread != tree->call[top])
            open_call(writer, thread, true);
        open_thread = thread == tree->call[top] ? NONE : thread;
        write_subtree(writer, top);
    }
    if (open_thread != NONE)
        close_element(writer, "RootFrame");
    if (tree->count > 1)
        close_element(writer, "Frames");
}

/* All of them: a filter on calls says nothing about exceptions. */
static void write_exceptions(struct writer *writer)
{
    for (size_t i = 0; i < writer->trace->exceptions.count; i++) {
        start_line(writer);
        instruction_write(&writer->text, &writer->trace->exceptions.items[i], writer->calls);
    }
}

bool debugtools_write(const struct write_request *request, struct error *error)
{
    if (!request->tree->call)
        return FAIL(error, ERROR_USAGE,
                    "--to debugtools writes single calls, and these stacks are sampled or merged; "
                    "choose another format, such as folded");
    struct writer writer = {
        .tree = request->tree,
        .trace = request->trace,
        .calls = request->trace->calls,
        .gzip = request->raw ? NULL : gzip_begin(request->out),
        .request = request,
        .id_of_frame = allocate(frames_count(&request->trace->frames), sizeof(uint64_t)),
    };
    buffer_add_text(&writer.text, "\xEF\xBB\xBF<?xml version=\"1.0\" encoding=\"utf-8\"?>");
    begin_element(&writer, "Root");
    end_attributes(&writer, true);
    write_methods(&writer);
    write_frames(&writer);
    write_exceptions(&writer);
    close_element(&writer, "Root");

    flush(&writer);
    if (writer.gzip)
        gzip_end(writer.gzip);
    buffer_free(&writer.text);
    free(writer.id_of_frame);
    return true;
}
