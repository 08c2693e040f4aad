#include "model/frames.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "model/command_line.h"

enum flag {
    IS_RETURN_ADDRESS = 1 << 0,
    IS_GUESS = 1 << 1,
    IS_UNNAMED = 1 << 2,
    IS_WAKER = 1 << 3,
    HAS_COLONS = 1 << 4,
    HAS_IMAGE = 1 << 5,
    IS_INLINED = 1 << 6,
    HAS_LINE = 1 << 7,
};

/* It is hashed and compared as bytes, so it has no padding. */
struct stored_frame {
    int64_t id;
    uint32_t name, module, path, type, method; /* string ids */
    uint32_t line_or_arguments; /* code has no arguments, and nothing else has a line */
    uint32_t image_or_stem;
    uint8_t kind, marker;
    uint16_t flags;
};

_Static_assert(sizeof(struct stored_frame) == 40, "a stored frame has no padding");

struct stored_line {
    uint32_t file, line;
};

/* Slots hold a frame's id + 1, or 0. */
static uint32_t *find(const struct frames *frames, const struct stored_frame *wanted)
{
    size_t mask = frames->slot_count - 1;
    struct bytes key = bytes_of(wanted, sizeof *wanted);
    for (size_t at = bytes_hash(key) & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &frames->slots[at];
        if (!*slot || bytes_equal(key, bytes_of(&frames->stored.items[*slot - 1], key.size)))
            return slot;
    }
}

static void grow_index(struct frames *frames)
{
    free(frames->slots);
    frames->slot_count = frames->slot_count ? frames->slot_count * 2 : 64;
    frames->slots = allocate(frames->slot_count, sizeof *frames->slots);
    for (uint32_t id = 0; id < frames_count(frames); id++)
        *find(frames, &frames->stored.items[id]) = id + 1;
}

static uint32_t store(struct frames *frames, const struct stored_frame *frame)
{
    if (frames->stored.count * 2 >= frames->slot_count)
        grow_index(frames);
    uint32_t *slot = find(frames, frame);
    if (!*slot) {
        ARRAY_PUSH(frames->stored, *frame);
        *slot = frames_count(frames);
    }
    return *slot - 1;
}

static uint32_t store_text(struct frames *frames, const char *text)
{
    return text && *text ? intern_add_repaired(&frames->strings, bytes_of_text(text)) : NONE;
}

static const char *stored_text(const struct frames *frames, uint32_t id)
{
    return id == NONE ? "" : intern_text(&frames->strings, id);
}

static uint32_t store_line(struct frames *frames, const struct frame *frame)
{
    struct stored_line line = { store_text(frames, frame->file), frame->line };

    return intern_add(&frames->lines, bytes_of(&line, sizeof line));
}

uint32_t frames_add(struct frames *frames, const struct frame *frame)
{
    struct stored_frame stored = {
        .id = frame->id,
        .name = store_text(frames, frame->name),
        .module = store_text(frames, frame->module),
        .path = store_text(frames, frame->path),
        .type = store_text(frames, frame->type),
        .method = store_text(frames, frame->method),
        .line_or_arguments =
            frame->line ? store_line(frames, frame) : store_text(frames, frame->with_arguments),
        .image_or_stem = frame->image ? frame->image : store_text(frames, frame->stem),
        .kind = (uint8_t)frame->kind,
        .marker = (uint8_t)frame->marker,
        .flags = (frame->is_return_address ? IS_RETURN_ADDRESS : 0) |
                 (frame->is_guess ? IS_GUESS : 0) | (frame->is_unnamed ? IS_UNNAMED : 0) |
                 (frame->is_waker ? IS_WAKER : 0) | (frame->has_colons ? HAS_COLONS : 0) |
                 (frame->image ? HAS_IMAGE : 0) | (frame->is_inlined ? IS_INLINED : 0) |
                 (frame->line ? HAS_LINE : 0),
    };
    return store(frames, &stored);
}

uint32_t frames_add_marker(struct frames *frames, enum marker marker)
{
    struct frame frame = marker_frame(marker);
    return frames_add(frames, &frame);
}

uint32_t frames_add_group(struct frames *frames, const char *name)
{
    return frames_add(frames, &(struct frame){ .kind = FRAME_GROUP, .name = name });
}

uint32_t frames_add_waker(struct frames *frames, struct frame frame)
{
    struct arena arena = { 0 };

    frame.is_waker = true;
    frame.name = arena_format(&arena, "%s" WAKER_SUFFIX, frame.name);
    if (*frame.stem)
        frame.stem = arena_format(&arena, "%s" WAKER_SUFFIX, frame.stem);
    uint32_t id = frames_add(frames, &frame);
    arena_free(&arena);
    return id;
}

uint32_t frames_add_address(struct frames *frames, uint32_t like, uint64_t address,
                            bool is_return_address)
{
    struct stored_frame stored = frames->stored.items[like];
    stored.id = (int64_t)address;
    stored.flags = (uint16_t)((stored.flags & ~IS_RETURN_ADDRESS) |
                              (is_return_address ? IS_RETURN_ADDRESS : 0));
    return store(frames, &stored);
}

uint32_t frames_add_il(struct frames *frames, uint32_t like, uint32_t assembly, int64_t position)
{
    struct stored_frame stored = frames->stored.items[like];
    stored.id = position;
    stored.image_or_stem = assembly + 1;
    stored.flags |= HAS_IMAGE;
    return store(frames, &stored);
}

uint32_t frames_without_il(struct frames *frames, uint32_t id)
{
    struct stored_frame stored = frames->stored.items[id];
    if (stored.kind != FRAME_CODE || !(stored.flags & HAS_IMAGE))
        return id;
    stored.id = 0;
    stored.image_or_stem = NONE;
    stored.flags &= (uint16_t)~HAS_IMAGE;
    return store(frames, &stored);
}

struct frame frames_get(const struct frames *frames, uint32_t id)
{
    const struct stored_frame *stored = &frames->stored.items[id];
    struct stored_line line = { NONE, 0 };

    if (stored->flags & HAS_LINE)
        memcpy(&line, intern_text(&frames->lines, stored->line_or_arguments), sizeof line);
    return (struct frame){
        .kind = (enum frame_kind)stored->kind,
        .name = stored_text(frames, stored->name),
        .module = stored_text(frames, stored->module),
        .path = stored_text(frames, stored->path),
        .type = stored_text(frames, stored->type),
        .method = stored_text(frames, stored->method),
        .id = stored->id,
        .image = stored->flags & HAS_IMAGE ? stored->image_or_stem : 0,
        .line = line.line,
        .file = stored_text(frames, line.file),
        .is_inlined = stored->flags & IS_INLINED,
        .is_return_address = stored->flags & IS_RETURN_ADDRESS,
        .is_guess = stored->flags & IS_GUESS,
        .is_unnamed = stored->flags & IS_UNNAMED,
        .is_waker = stored->flags & IS_WAKER,
        .has_colons = stored->flags & HAS_COLONS,
        .marker = (enum marker)stored->marker,
        .stem = stored->flags & HAS_IMAGE ? "" : stored_text(frames, stored->image_or_stem),
        .with_arguments = line.line ? "" : stored_text(frames, stored->line_or_arguments),
    };
}

enum frame_kind frames_kind(const struct frames *frames, uint32_t id)
{
    return (enum frame_kind)frames->stored.items[id].kind;
}

enum marker frames_marker(const struct frames *frames, uint32_t id)
{
    return (enum marker)frames->stored.items[id].marker;
}

bool frames_has_module(const struct frames *frames, uint32_t id)
{
    return frame_has_module(
        &(struct frame){ .module = stored_text(frames, frames->stored.items[id].module) });
}

const char *frames_name(const struct frames *frames, uint32_t id)
{
    return stored_text(frames, frames->stored.items[id].name);
}

void frames_free(struct frames *frames)
{
    intern_free(&frames->strings);
    intern_free(&frames->lines);
    ARRAY_FREE(frames->stored);
    free(frames->slots);
    *frames = (struct frames){ 0 };
}

void frame_add_assembly(struct buffer *out, const char *process_name)
{
    const char *assembly = process_name_assembly(process_name);

    if (assembly)
        buffer_format(out, strchr(assembly, ' ') ? ARGUMENTS_MARK " \"%s\"" : ARGUMENTS_MARK " %s",
                      assembly);
}

void frame_add_long_name(struct buffer *out, const struct frame *frame)
{
    if (frame->path && strchr(frame->name, '!')) {
        size_t directory = strlen(frame->path);
        while (directory && !strchr("/\\", frame->path[directory - 1]))
            directory--;
        /* A name that was saved with its directory has it already. */
        if (strncmp(frame->name, frame->path, directory) != 0)
            buffer_add(out, frame->path, directory);
    }
    buffer_add_text(out, frame->name);
}
