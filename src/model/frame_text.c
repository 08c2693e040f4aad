#include "model/frame_text.h"

#include "base/text.h"

#include <stdatomic.h>

struct text_pool {
    atomic_uint holders;
    struct intern strings, origins;
    struct arena records;
    struct buffer draft;
    const struct frame_origin *last_origin; /* the next frame mostly has it too */
};

struct text_pool *text_pool_new(void)
{
    struct text_pool *pool = allocate(1, sizeof *pool);

    atomic_init(&pool->holders, 1);
    return pool;
}

void text_pool_hold(struct text_pool *pool)
{
    atomic_fetch_add(&pool->holders, 1);
}

void text_pool_release(struct text_pool *pool)
{
    if (!pool || atomic_fetch_sub(&pool->holders, 1) > 1)
        return;
    intern_free(&pool->strings);
    intern_free(&pool->origins);
    arena_free(&pool->records);
    buffer_free(&pool->draft);
    free(pool);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *pooled(struct text_pool *pool, const char *text)
{
    if (!text || !*text)
        return "";
    return intern_text(&pool->strings, intern_add_repaired(&pool->strings, bytes_of_text(text)));
}

static uint64_t hash_with(uint64_t hash, const char *text)
{
    return hash_number(*text ? hash ^ bytes_hash(bytes_of_text(text)) : hash + 1);
}

static bool is_same(const char *a, const char *b)
{
    return a == b || strcmp(a, b) == 0;
}

static bool origins_equal(const struct frame_origin *a, const struct frame_origin *b)
{
    return a->line == b->line && is_same(a->module, b->module) && is_same(a->path, b->path) &&
           is_same(a->file, b->file) && is_same(a->with_arguments, b->with_arguments) &&
           is_same(a->stem, b->stem);
}

/* Code has no arguments, and nothing else has a line. A frame that has an image has no stem. */
static struct frame_origin origin_of(const struct frame *frame)
{
    return (struct frame_origin){
        .module = or_empty(frame->module),
        .path = or_empty(frame->path),
        .file = frame->line ? or_empty(frame->file) : "",
        .with_arguments = frame->line ? "" : or_empty(frame->with_arguments),
        .stem = frame->image ? "" : or_empty(frame->stem),
        .line = frame->line,
    };
}

static const struct frame_origin *pooled_origin(struct text_pool *pool, struct frame_origin origin)
{
    _Static_assert(sizeof origin == 6 * sizeof(void *) + 8, "it is compared as bytes");
    const char **texts[] = { &origin.module, &origin.path, &origin.file, &origin.with_arguments,
                             &origin.stem };
    uint64_t hash = origin.line;

    if (pool->last_origin && origins_equal(pool->last_origin, &origin))
        return pool->last_origin;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *texts[i] = pooled(pool, *texts[i]);
        hash = hash_with(hash, *texts[i]);
    }
    origin.pool = pool;
    origin.hash = (uint32_t)hash;
    uint32_t id = intern_add(&pool->origins, bytes_of(&origin, sizeof origin));
    return pool->last_origin = (const void *)intern_bytes(&pool->origins, id).data;
}

/* Appends the name and the method. Returns where the method starts in them. */
static size_t add_own_texts(struct buffer *draft, const struct frame *frame)
{
    size_t start = draft->size;

    utf8_add_repaired(draft, bytes_of_text(or_empty(frame->name)));
    size_t name_size = draft->size - start;
    buffer_add_char(draft, '\0');
    utf8_add_repaired(draft, bytes_of_text(or_empty(frame->method)));

    const char *name = draft->data + start, *method = name + name_size + 1;
    if (!text_ends_with(name, method))
        return name_size + 1;
    size_t method_at = name_size - strlen(method);
    buffer_truncate(draft, start + name_size);
    return method_at;
}

const struct frame_text *text_pool_draft(struct text_pool *pool, const struct frame *frame)
{
    struct frame_text head = { pooled_origin(pool, origin_of(frame)), pooled(pool, frame->type), 0,
                               0 };
    size_t name_at = offsetof(struct frame_text, name);

    buffer_truncate(&pool->draft, 0);
    buffer_add(&pool->draft, &head, name_at);
    size_t method_at = add_own_texts(&pool->draft, frame);
    if (method_at > UINT32_MAX)
        out_of_memory();

    struct frame_text *text = (void *)pool->draft.data;
    text->method_at = (uint32_t)method_at;
    text->hash = (uint32_t)hash_with(bytes_hash(bytes_of(text->name, pool->draft.size - name_at)) +
                                         text->origin->hash + method_at,
                                     text->type);
    return text;
}

const struct frame_text *text_pool_keep(struct text_pool *pool)
{
    return (const void *)arena_copy(&pool->records, buffer_bytes(&pool->draft));
}

bool frame_texts_equal(const struct frame_text *a, const struct frame_text *b)
{
    return a == b || (a->hash == b->hash && strcmp(a->name, b->name) == 0 &&
                      strcmp(a->name + a->method_at, b->name + b->method_at) == 0 &&
                      is_same(a->type, b->type) && origins_equal(a->origin, b->origin));
}

bool frame_has_stored_text(const struct frame *frame)
{
    const struct frame_text *text = frame->text;

    if (!text || frame->name != text->name)
        return false;
    struct frame_origin origin = origin_of(frame);
    return frame->method == text->name + text->method_at && frame->type == text->type &&
           origins_equal(&origin, text->origin);
}
