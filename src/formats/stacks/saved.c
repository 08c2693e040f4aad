#include "formats/stacks/saved.h"

#include "base/number.h"

#include <inttypes.h>
#include <math.h>

uint32_t frame_names_get(struct frame_names *names, struct trace *trace, struct bytes name)
{
    uint32_t id = intern_add(&names->names, name);
    if (id == names->frames.count)
        ARRAY_PUSH(names->frames, frames_add_name(&trace->frames, name, names->have_directories));
    return names->frames.items[id];
}

void frame_names_free(struct frame_names *names)
{
    intern_free(&names->names);
    ARRAY_FREE(names->frames);
}

uint32_t stack_of_leaf_first(struct stacks *stacks, uint32_t caller, const uint32_t *frames,
                             size_t count)
{
    while (count > 0)
        caller = stacks_push(stacks, caller, frames[--count]);
    return caller;
}

bool id_of_number(double number, int64_t *id)
{
    if (number != floor(number) || fabs(number) > 0x1p53)
        return false;
    *id = (int64_t)number;
    return true;
}

void skipped_add(struct skipped *skipped, const char *format, ...)
{
    if (skipped->count++ > 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(skipped->first.message, sizeof skipped->first.message, format, arguments);
    va_end(arguments);
}

/* It may stand for any number of lines, so it takes the place of an earlier, lesser complaint. */
static void tell_of_lost_text(struct bytes line, uint64_t number, struct skipped *skipped)
{
    double zeros = 0;
    for (size_t i = 0; i < line.size; i++)
        zeros += line.data[i] == '\0';
    error_set(&skipped->first, ERROR_INPUT,
              "line %" PRIu64 " holds %s NUL byte%s in place of lost text", number,
              number_grouped(zeros, 0).text, plural(zeros));
}

uint64_t saved_read_lines(const struct read_request *request, struct stream *text,
                          struct line_reader reader, struct skipped *skipped, struct error *stopped)
{
    bool has_lost_text = false;
    uint64_t number = 0, unreported = 0;
    progress_begin(request->progress, "reading", stream_total(text));
    for (struct bytes line; stream_line(text, &line);) {
        number++;
        if (!memchr(line.data, '\0', line.size)) {
            reader.read(reader.context, line, number, skipped);
        } else {
            if (!has_lost_text)
                tell_of_lost_text(line, number, skipped);
            has_lost_text = true;
            skipped->count++;
            if (reader.lose)
                reader.lose(reader.context);
        }
        unreported += line.size + 1;
        if (unreported < STREAM_CHUNK)
            continue;
        unreported = 0;
        if (!progress_update(request->progress, stream_consumed(text), stopped))
            break;
    }
    if (stopped->kind == ERROR_NONE && stream_damage(text) && reader.is_converted)
        error_set(stopped, ERROR_INPUT, "%s", stream_damage(text));
    else if (stopped->kind == ERROR_NONE && stream_damage(text))
        error_set(stopped, ERROR_INPUT, "line %" PRIu64 ": %s", number + 1, stream_damage(text));
    stream_close(text);
    return number;
}

void saved_make_default(struct trace *trace, size_t index)
{
    for (struct source **sources = trace->sources.items; index > 0; index--) {
        struct source *chosen = sources[index];
        sources[index] = sources[index - 1];
        sources[index - 1] = chosen;
    }
}
