#include "model/frames.h"

#include "base/arena.h"
#include "base/buffer.h"
#include "model/command_line.h"
#include "model/frame_text.h"

enum flag {
    IS_RETURN_ADDRESS = 1 << 0,
    IS_GUESS = 1 << 1,
    IS_UNNAMED = 1 << 2,
    IS_WAKER = 1 << 3,
    HAS_COLONS = 1 << 4,
    IS_INLINED = 1 << 5,
};

struct stored_frame {
    const struct frame_text *text;
    int64_t id;
    uint32_t image;
    uint8_t kind, marker, flags;
};

static struct stored_frame stored_of(const struct frame *frame, const struct frame_text *text)
{
    return (struct stored_frame){
        .text = text,
        .id = frame->id,
        .image = frame->image,
        .kind = (uint8_t)frame->kind,
        .marker = (uint8_t)frame->marker,
        .flags = (frame->is_return_address ? IS_RETURN_ADDRESS : 0) |
                 (frame->is_guess ? IS_GUESS : 0) | (frame->is_unnamed ? IS_UNNAMED : 0) |
                 (frame->is_waker ? IS_WAKER : 0) | (frame->has_colons ? HAS_COLONS : 0) |
                 (frame->is_inlined ? IS_INLINED : 0),
    };
}

static uint64_t traits_of(const struct stored_frame *frame)
{
    return key_of_pair(frame->image,
                       (uint32_t)frame->kind << 16 | (uint32_t)frame->marker << 8 | frame->flags);
}

static bool is_equal(const struct stored_frame *a, const struct stored_frame *b)
{
    return a->id == b->id && traits_of(a) == traits_of(b) && frame_texts_equal(a->text, b->text);
}

/* Where a frame is in the index, or would be. */
struct place {
    uint32_t id; /* NONE if it is new */
    const struct frame_text *text; /* the table's record of the same text, or NULL */
    struct id_search search;
};

/*
 * The first frame with some text is indexed by the text alone, so that the others can share its
 * record. Those, such as the addresses in one module, are indexed by all their fields.
 */
static struct place find(const struct frames *frames, const struct stored_frame *wanted)
{
    const struct stored_frame *stored = frames->stored.items;
    struct place place = { .search = id_index_search(&frames->index, wanted->text->hash) };

    while ((place.id = id_search_next(&place.search)) != NONE &&
           !frame_texts_equal(stored[place.id].text, wanted->text))
        continue;
    if (place.id == NONE)
        return place;
    place.text = stored[place.id].text;
    if (is_equal(&stored[place.id], wanted))
        return place;

    uint64_t hash = hash_number(traits_of(wanted) + place.text->hash) ^ (uint64_t)wanted->id;
    place.search = id_index_search(&frames->index, hash_number(hash));
    while ((place.id = id_search_next(&place.search)) != NONE &&
           !is_equal(&stored[place.id], wanted))
        continue;
    return place;
}

/* Brings the index up to date, with room for one more frame. */
static void update_index(struct frames *frames)
{
    if (id_index_reserve(&frames->index, frames->stored.count + 1))
        frames->indexed = 0;
    for (; frames->indexed < frames_count(frames); frames->indexed++) {
        struct place place = find(frames, &frames->stored.items[frames->indexed]);
        if (place.id == NONE)
            id_search_put(&place.search, frames->indexed);
    }
}

/* The frame's text is the table's already, or else the last draft of its pool. */
static uint32_t store(struct frames *frames, struct stored_frame frame)
{
    update_index(frames);
    struct place place = find(frames, &frame);
    if (place.id != NONE)
        return place.id;
    frame.text = place.text ? place.text : text_pool_keep(frames->pool);
    ARRAY_PUSH(frames->stored, frame);
    id_search_put(&place.search, frames->indexed);
    return frames->indexed++;
}

static const struct frame_text *draft(struct frames *frames, const struct frame *frame)
{
    if (!frames->pool)
        frames->pool = text_pool_new();
    return text_pool_draft(frames->pool, frame);
}

uint32_t frames_add(struct frames *frames, const struct frame *frame)
{
    return store(frames, stored_of(frame, draft(frames, frame)));
}

static void share_pool(struct frames *frames, struct text_pool *pool)
{
    for (size_t i = frames->shared.count; i-- > 0;)
        if (frames->shared.items[i] == pool)
            return;
    text_pool_hold(pool);
    ARRAY_PUSH(frames->shared, pool);
}

uint32_t frames_append(struct frames *frames, const struct frame *frame)
{
    const struct frame_text *text = frame->text;

    if (frame_has_stored_text(frame)) {
        share_pool(frames, text->origin->pool);
    } else {
        draft(frames, frame);
        text = text_pool_keep(frames->pool);
    }
    ARRAY_PUSH(frames->stored, stored_of(frame, text));
    return frames_count(frames) - 1;
}

struct frames frames_copy(const struct frames *frames)
{
    struct frames copy = { 0 };

    if (frames->pool)
        share_pool(&copy, frames->pool);
    for (size_t i = 0; i < frames->shared.count; i++)
        share_pool(&copy, frames->shared.items[i]);
    ARRAY_RESERVE(copy.stored, frames->stored.count);
    for (size_t id = 0; id < frames->stored.count; id++)
        ARRAY_PUSH(copy.stored, frames->stored.items[id]);
    return copy;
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
    stored.flags = (uint8_t)((stored.flags & ~IS_RETURN_ADDRESS) |
                             (is_return_address ? IS_RETURN_ADDRESS : 0));
    return store(frames, stored);
}

uint32_t frames_add_il(struct frames *frames, uint32_t like, uint32_t assembly, int64_t position)
{
    struct stored_frame stored = frames->stored.items[like];
    stored.id = position;
    stored.image = assembly + 1;
    return store(frames, stored);
}

uint32_t frames_without_il(struct frames *frames, uint32_t id)
{
    struct stored_frame stored = frames->stored.items[id];
    if (stored.kind != FRAME_CODE || !stored.image)
        return id;
    stored.id = 0;
    stored.image = 0;
    return store(frames, stored);
}

struct frame frames_get(const struct frames *frames, uint32_t id)
{
    const struct stored_frame *stored = &frames->stored.items[id];
    const struct frame_text *text = stored->text;
    const struct frame_origin *origin = text->origin;

    return (struct frame){
        .kind = (enum frame_kind)stored->kind,
        .name = text->name,
        .module = origin->module,
        .path = origin->path,
        .type = text->type,
        .method = text->name + text->method_at,
        .id = stored->id,
        .image = stored->image,
        .line = origin->line,
        .file = origin->file,
        .is_inlined = stored->flags & IS_INLINED,
        .is_return_address = stored->flags & IS_RETURN_ADDRESS,
        .is_guess = stored->flags & IS_GUESS,
        .is_unnamed = stored->flags & IS_UNNAMED,
        .is_waker = stored->flags & IS_WAKER,
        .has_colons = stored->flags & HAS_COLONS,
        .marker = (enum marker)stored->marker,
        .stem = origin->stem,
        .with_arguments = origin->with_arguments,
        .text = text,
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
        &(struct frame){ .module = frames->stored.items[id].text->origin->module });
}

const char *frames_name(const struct frames *frames, uint32_t id)
{
    return frames->stored.items[id].text->name;
}

void frames_free(struct frames *frames)
{
    for (size_t i = 0; i < frames->shared.count; i++)
        text_pool_release(frames->shared.items[i]);
    ARRAY_FREE(frames->shared);
    text_pool_release(frames->pool);
    ARRAY_FREE(frames->stored);
    id_index_free(&frames->index);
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
