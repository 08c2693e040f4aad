#include "query/naming/native_frames.h"

#include "base/text.h"
#include "model/names.h"

/* NGEN adds "$#Assembly#Token" to some names. */
static void add_function_name(struct buffer *out, const struct function *function)
{
    demangle(out, function->name, function->decoration);
    const char *suffix = strstr(buffer_text(out), "$#");
    if (suffix)
        buffer_truncate(out, (size_t)(suffix - buffer_text(out)));
}

static uint32_t make_function_frame(struct native_frames *frames, const struct frame *native,
                                    const struct location *location)
{
    static const char cold_mark[] = "[COLD] ";
    struct frames *made = symbols_frames(frames->symbols);
    struct buffer symbol = { 0 }, *text = &frames->text;
    add_function_name(&symbol, location->function);

    /* The seldom-run part of a precompiled method has the same type and method as the rest. */
    size_t skipped = text_starts_with(buffer_text(&symbol), cold_mark) ? strlen(cold_mark) : 0;
    buffer_truncate(text, 0);
    buffer_format(text, "module!%s", buffer_text(&symbol) + skipped);
    struct frame parts = frames_get(made, frames_add_name(made, buffer_bytes(text), false));

    buffer_truncate(text, 0);
    buffer_format(text, "%s!", native->module);
    utf8_add_repaired(text, buffer_bytes(&symbol));
    /* The name without its mark becomes the stem. */
    buffer_truncate(&symbol, 0);
    if (location->inlined_into) {
        buffer_add_text(&symbol, buffer_text(text));
        buffer_add_text(text, INLINED_SUFFIX);
    }
    uint32_t id = frames_add(made, &(struct frame){ .kind = FRAME_CODE,
                                                    .name = buffer_text(text),
                                                    .module = native->module,
                                                    .path = native->path,
                                                    .type = parts.type,
                                                    .method = parts.method,
                                                    .has_colons = parts.has_colons,
                                                    .is_guess = location->is_guess,
                                                    .is_inlined = location->inlined_into != NULL,
                                                    .stem = buffer_text(&symbol) });
    buffer_free(&symbol);
    return id;
}

static uint32_t frame_at(struct native_frames *frames, const struct frame *native,
                         const struct location *location)
{
    struct frames *made = symbols_frames(frames->symbols);
    struct map *known = location->inlined_into ? &frames->inlined : &frames->called;
    uint64_t key = key_of_pair(native->image, location->function->start);
    uint32_t id = map_get(known, key);

    if (id == NONE) {
        id = make_function_frame(frames, native, location);
        map_put(known, key, id);
    }
    if (!location->file)
        return id;
    struct frame frame = frames_get(made, id);
    frame.file = location->file->path;
    frame.line = location->line;
    return frames_add(made, &frame);
}

static bool locate(struct native_frames *frames, const struct frame *native,
                   enum location_detail detail, struct location *innermost)
{
    /* A call that ends a function, or a line, returns to the first byte of the next one. */
    uint64_t address = (uint64_t)native->id - (native->is_return_address ? 1 : 0);

    return native->image && symbols_locate(frames->symbols, native->image - 1, address,
                                           frames->has_lines ? LOCATE_LINES : detail, innermost);
}

uint32_t native_frames_called(struct native_frames *frames, const struct frame *native)
{
    struct location innermost;
    const struct location *location = &innermost;

    if (!locate(frames, native, LOCATE_FUNCTION, &innermost))
        return NONE;
    while (location->inlined_into)
        location = location->inlined_into;
    return frame_at(frames, native, location);
}

void native_frames_inlined(struct native_frames *frames, const struct frame *native)
{
    struct location innermost;

    frames->chain.count = 0;
    if (!locate(frames, native, LOCATE_INLINED, &innermost))
        return;
    for (const struct location *link = &innermost; link->inlined_into; link = link->inlined_into)
        ARRAY_PUSH(frames->chain, frame_at(frames, native, link));
}

void native_frames_free(struct native_frames *frames)
{
    map_free(&frames->called);
    map_free(&frames->inlined);
    ARRAY_FREE(frames->chain);
    buffer_free(&frames->text);
}
