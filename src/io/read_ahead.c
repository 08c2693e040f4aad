#include "io/filters.h"

#include "base/thread.h"

enum { SLOT_COUNT = 4 };

struct slot {
    uint8_t bytes[STREAM_CHUNK];
    size_t size; /* 0 marks the end */
    uint64_t consumed;
};

/* The thread fills slots in a ring, and the reader empties them in the same order. */
struct read_ahead {
    struct stream *inner;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t filled, emptied;
    bool closing;

    size_t position; /* in the slot being emptied */
    uint64_t consumed;
    struct slot slots[SLOT_COUNT];
};

static bool wait_for_room(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    while (ahead->filled - ahead->emptied == SLOT_COUNT && !ahead->closing)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    bool go_on = !ahead->closing;
    pthread_mutex_unlock(&ahead->lock);
    return go_on;
}

static void advance(struct read_ahead *ahead, uint64_t *counter)
{
    pthread_mutex_lock(&ahead->lock);
    ++*counter;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
}

static void *fill_slots(void *state)
{
    struct read_ahead *ahead = state;
    for (size_t size = 1; size > 0 && wait_for_room(ahead);) {
        struct slot *slot = &ahead->slots[ahead->filled % SLOT_COUNT];
        size = slot->size = stream_read(ahead->inner, slot->bytes, sizeof slot->bytes);
        slot->consumed = stream_consumed(ahead->inner);
        advance(ahead, &ahead->filled);
    }
    return NULL;
}

static size_t empty_slot(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct read_ahead *ahead = state;
    pthread_mutex_lock(&ahead->lock);
    while (ahead->filled == ahead->emptied)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    pthread_mutex_unlock(&ahead->lock);

    const struct slot *slot = &ahead->slots[ahead->emptied % SLOT_COUNT];
    if (slot->size == 0) {
        stream_pass_damage(ahead->inner, damage);
        return 0;
    }
    size = MIN(size, slot->size - ahead->position);
    memcpy(into, slot->bytes + ahead->position, size);
    ahead->consumed = slot->consumed;
    ahead->position += size;
    if (ahead->position == slot->size) {
        ahead->position = 0;
        advance(ahead, &ahead->emptied);
    }
    return size;
}

static uint64_t ahead_consumed(const void *state)
{
    return ((const struct read_ahead *)state)->consumed;
}

static void free_ahead(struct read_ahead *ahead)
{
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}

static void close_ahead(void *state)
{
    struct read_ahead *ahead = state;
    pthread_mutex_lock(&ahead->lock);
    ahead->closing = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);

    stream_close(ahead->inner);
    free_ahead(ahead);
}

struct stream *stream_read_ahead(struct stream *inner)
{
    static const struct stream_source source = { empty_slot, ahead_consumed, close_ahead };
    struct read_ahead *ahead = allocate(1, sizeof *ahead);
    uint64_t total = stream_total(inner);
    ahead->inner = inner;
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    if (thread_start(&ahead->thread, fill_slots, ahead))
        return stream_new(&source, ahead, total);
    free_ahead(ahead);
    return inner;
}
