#include "query/naming/naming.h"

#include "base/text.h"
#include "query/naming/binaries.h"

#include <inttypes.h>

struct naming {
    struct document *document;
    bool uses_symbols, shows_addresses, shows_arguments, is_tidy;
    struct frames *made;
    struct map made_by_function; /* (image, the function's start) to an id in `made` */
    struct buffer text;
};

struct naming *naming_new(struct document *document, const struct query *query,
                          const double *weights, struct warnings *warnings,
                          struct progress *progress, struct error *error)
{
    struct symbols *symbols = binaries_symbols(document, query);
    const struct frames *frames = &document->trace.frames;
    struct binaries needed = { 0 };
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        if (frames_kind(frames, id) != FRAME_NATIVE || (weights && weights[id] == 0))
            continue;
        struct frame frame = frames_get(frames, id);
        uint32_t binary = binary_of_frame(document, &frame);
        if (binary != NONE)
            binaries_count(&needed, binary, frame.module)->total += weights ? weights[id] : 1;
    }

    struct naming *naming = NULL;
    if (binaries_search(&needed, document, query, progress, error)) {
        binaries_warn(&needed, document, query, warnings);
        naming = allocate(1, sizeof *naming);
        naming->document = document;
        naming->uses_symbols = !query->shape.no_symbols;
        naming->shows_addresses = query->shape.addresses;
        naming->shows_arguments = query->shape.arguments;
        naming->is_tidy = !query->shape.verbatim;
        naming->made = symbols_frames(symbols);
    }
    ARRAY_FREE(needed.list);
    return naming;
}

void naming_free(struct naming *naming)
{
    if (!naming)
        return;
    map_free(&naming->made_by_function);
    buffer_free(&naming->text);
    free(naming);
}

/* NGEN adds "$#Assembly#Token" to some names. */
static void add_function_name(struct buffer *out, const struct function *function)
{
    demangle(out, function->name, function->decoration);
    const char *suffix = strstr(buffer_text(out), "$#");
    if (suffix)
        buffer_truncate(out, (size_t)(suffix - buffer_text(out)));
}

static uint32_t make_function_frame(struct naming *naming, const struct frame *native,
                                    const struct location *location)
{
    static const char cold_mark[] = "[COLD] ";
    struct buffer symbol = { 0 }, *text = &naming->text;
    add_function_name(&symbol, location->function);

    /* The seldom-run part of a precompiled method has the same type and method as the rest. */
    size_t skipped = text_starts_with(buffer_text(&symbol), cold_mark) ? strlen(cold_mark) : 0;
    buffer_truncate(text, 0);
    buffer_format(text, "module!%s", buffer_text(&symbol) + skipped);
    struct frame parts =
        frames_get(naming->made, frames_add_name(naming->made, buffer_bytes(text), false));

    buffer_truncate(text, 0);
    buffer_format(text, "%s!", native->module);
    utf8_add_repaired(text, buffer_bytes(&symbol));
    buffer_free(&symbol);
    return frames_add(naming->made, &(struct frame){ .kind = FRAME_CODE,
                                                     .name = buffer_text(text),
                                                     .module = native->module,
                                                     .path = native->path,
                                                     .type = parts.type,
                                                     .method = parts.method,
                                                     .has_colons = parts.has_colons,
                                                     .is_guess = location->is_guess });
}

/* Returns the id in `made` of the function that was called; NONE if no symbol covers the frame. */
static uint32_t function_frame(struct naming *naming, const struct frame *frame)
{
    /* A call that ends a function returns to the first byte of the next one. */
    uint64_t address = (uint64_t)frame->id - (frame->is_return_address ? 1 : 0);
    struct location innermost;
    if (!frame->image ||
        !symbols_locate(naming->document->symbols, frame->image - 1, address, &innermost))
        return NONE;
    const struct location *location = &innermost;
    while (location->inlined_into)
        location = location->inlined_into;

    uint64_t key = key_of_pair(frame->image, location->function->start);
    uint32_t made = map_get(&naming->made_by_function, key);
    if (made == NONE) {
        made = make_function_frame(naming, frame, location);
        map_put(&naming->made_by_function, key, made);
    }
    return made;
}

/* Returns the id in `made` of the frame "module!0xADDRESS". */
static uint32_t address_frame(struct naming *naming, struct frame frame)
{
    const char *module = *frame.module ? frame.module : "?";
    struct arena arena = { 0 };

    frame.name = arena_format(&arena, "%s!0x%" PRIx64, module, (uint64_t)frame.id);
    frame.stem = arena_format(&arena, "%s!?", module);
    uint32_t id = frames_add(naming->made, &frame);
    arena_free(&arena);
    return id;
}

static struct frame name_native(struct naming *naming, struct frame frame)
{
    uint32_t named = naming->uses_symbols ? function_frame(naming, &frame) : NONE;

    frame.is_return_address = false;
    frame.image = 0;
    if (named == NONE && naming->shows_addresses && frame.id != 0)
        named = address_frame(naming, frame);
    if (named == NONE) {
        frame.id = 0;
        return frame;
    }
    if (frame.is_waker)
        named = frames_add_waker(naming->made, frames_get(naming->made, named));
    return frames_get(naming->made, named);
}

static struct frame show_arguments(struct naming *naming, struct frame frame)
{
    /* The two names of an activity differ in a field at their end, which a diff goes by too. */
    if (frame.marker == MARKER_ACTIVITY) {
        buffer_truncate(&naming->text, 0);
        buffer_format(&naming->text, "%s(%s", frame.stem,
                      frame.with_arguments + strlen(frame.name));
        frame.stem = buffer_text(&naming->text);
        frame = frames_get(naming->made, frames_add(naming->made, &frame));
    }
    frame.name = frame.with_arguments;
    frame.with_arguments = "";
    return frame;
}

struct frame naming_frame(struct naming *naming, uint32_t id)
{
    struct frame frame = frames_get(&naming->document->trace.frames, id);

    if (frame.kind == FRAME_NATIVE)
        return name_native(naming, frame);
    if (naming->shows_arguments && *frame.with_arguments)
        return show_arguments(naming, frame);
    return naming->is_tidy && frame.marker == MARKER_UNRECORDED ? marker_frame(MARKER_NO_STACK)
                                                                : frame;
}
