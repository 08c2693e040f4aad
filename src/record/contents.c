#include "record/contents.h"

#include "base/text.h"
#include "formats/nettrace/nettrace.h"

#include <fnmatch.h>

enum { PROCESS_INFO = 1 };

static bool look_for_sdk(void *context, const struct event *event)
{
    struct trace_contents *contents = context;
    if (event->type->provider != PROVIDER_EVENTPIPE || event->type->id != PROCESS_INFO)
        return true;
    struct buffer command_line = { 0 };
    struct cursor c = cursor_over(event->payload);
    utf8_add_utf16(&command_line, cursor_text16(&c));
    contents->is_of_sdk = fnmatch("*/sdk/[0-9]*.[0-9]*/*.dll*", buffer_text(&command_line), 0) == 0;
    buffer_free(&command_line);
    return true;
}

struct trace_contents trace_contents_of(struct arena *arena, const char *path)
{
    struct trace_contents contents = { 0 };
    struct error error = { 0 };
    struct warnings warnings = { 0 };
    struct file *file = file_open(path, &error);
    struct event_stream *stream = file ? nettrace_open_file(file, path, &error) : NULL;
    if (!stream)
        return contents;

    stream->ops->grow(stream, true, NULL, &error);
    contents.is_readable = true;
    stream->ops->scan(stream, (struct event_sink){ look_for_sdk, &contents }, &warnings, NULL,
                      &error);
    contents.is_damaged = warnings_count(&warnings, WARNING_DAMAGE) > 0;
    const struct event_type *type;
    for (uint32_t i = 0; (type = event_type_at(stream, i)); i++)
        if (!texts_contain(contents.providers, type->provider_name))
            contents.providers = texts_with(arena, contents.providers, type->provider_name);
    warnings_free(&warnings);
    stream->ops->close(stream);
    return contents;
}
