#include "io/filters.h"

#include "os/relay.h"

struct slot {
    uint8_t bytes[STREAM_CHUNK];
    size_t size; /* 0 marks the end */
    uint64_t consumed;
};

struct read_ahead {
    struct stream *inner;
    struct relay *relay;
    const struct slot *current; /* NULL before the first read */
    size_t position; /* in that slot */
    struct slot slots[RELAY_SLOTS];
};

static bool fill_slot(void *state, unsigned index)
{
    struct read_ahead *ahead = state;
    struct slot *slot = &ahead->slots[index];
    slot->size = stream_read(ahead->inner, slot->bytes, sizeof slot->bytes);
    slot->consumed = stream_consumed(ahead->inner);
    return slot->size > 0;
}

static size_t empty_slot(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct read_ahead *ahead = state;
    if (!ahead->current || ahead->position == ahead->current->size) {
        unsigned index;
        if (!relay_take(ahead->relay, &index))
            return 0;
        ahead->current = &ahead->slots[index];
        ahead->position = 0;
    }
    if (ahead->current->size == 0)
        stream_pass_damage(ahead->inner, damage);

    size = MIN(size, ahead->current->size - ahead->position);
    memcpy(into, ahead->current->bytes + ahead->position, size);
    ahead->position += size;
    return size;
}

static uint64_t ahead_consumed(const void *state)
{
    const struct read_ahead *ahead = state;
    return ahead->current ? ahead->current->consumed : 0;
}

static void close_ahead(void *state)
{
    struct read_ahead *ahead = state;
    relay_free(ahead->relay);
    stream_close(ahead->inner);
    free(ahead);
}

struct stream *stream_read_ahead(struct stream *inner)
{
    static const struct stream_source source = { empty_slot, ahead_consumed, close_ahead };
    struct read_ahead *ahead = allocate(1, sizeof *ahead);
    ahead->inner = inner;
    ahead->relay = relay_new(fill_slot, ahead);
    return stream_new(&source, ahead, stream_total(inner));
}
