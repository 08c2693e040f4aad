#include "model/trace.h"

#include "base/buffer.h"
#include "model/exception.h"

#include <stddef.h>

const char *trace_text(struct trace *trace, struct bytes text)
{
    return intern_text(&trace->strings, intern_add_repaired(&trace->strings, text));
}

/* A few bytes of a file can pair a text with one more line, so each pairing must be cheap. */
static bool is_short(const char *text)
{
    enum { LONGEST_TEXT = 16 * 1024 };
    return strnlen(text, LONGEST_TEXT + 1) <= LONGEST_TEXT;
}

uint32_t trace_frame_at(struct trace *trace, uint32_t frame, const char *file, int64_t line)
{
    if (!trace->keeps_lines || !*file || line < 1 || line > UINT32_MAX)
        return frame;
    struct frame at = frames_get(&trace->frames, frame);
    at.file = file;
    at.line = (uint32_t)line;
    bool is_code = at.kind == FRAME_CODE || at.kind == FRAME_NATIVE;
    return is_code && is_short(at.name) && is_short(at.path) && is_short(file)
               ? frames_add(&trace->frames, &at)
               : frame;
}

struct source *trace_add_source(struct trace *trace, const char *name, const char *unit)
{
    struct source *source = source_new(name, unit);
    ARRAY_PUSH(trace->sources, source);
    return source;
}

struct source *trace_add_named_source(struct trace *trace, const char *name, const char *unit)
{
    struct buffer unused = { 0 };
    buffer_add_text(&unused, name);
    while (trace_find_source(trace, unused.data))
        buffer_format(&unused, "-%zu", trace->sources.count + 1);
    struct source *source = trace_add_source(trace, unused.data, unit);
    buffer_free(&unused);
    return source;
}

struct source *trace_find_source(const struct trace *trace, const char *name)
{
    for (size_t i = 0; i < trace->sources.count; i++) {
        if (strcmp(trace->sources.items[i]->name, name) == 0)
            return trace->sources.items[i];
    }
    return NULL;
}

void trace_free(struct trace *trace)
{
    for (size_t i = 0; i < trace->sources.count; i++)
        source_free(trace->sources.items[i]);
    if (trace->calls)
        calls_free(trace->calls);
    free(trace->calls);
    intern_free(&trace->strings);
    frames_free(&trace->frames);
    ARRAY_FREE(trace->processes);
    ARRAY_FREE(trace->threads);
    ARRAY_FREE(trace->images);
    ARRAY_FREE(trace->assemblies);
    ARRAY_FREE(trace->methods);
    ARRAY_FREE(trace->exceptions);
    ARRAY_FREE(trace->sources);
    ARRAY_FREE(trace->labels.list);
    stacks_free(&trace->labels.sets);
    warnings_free(&trace->warnings);
    *trace = (struct trace){ 0 };
}

const char *exception_status_name(enum exception_status status)
{
    static const char *const names[] = {
        "Incomplete", "Caught", "UnmanagedCaught", "Superseded", "UnhandledInFilter",
    };
    return status < EXCEPTION_STATUS_UNKNOWN ? names[status] : NULL;
}
