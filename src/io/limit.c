#include "io/filters.h"

#include "base/number.h"

struct limited {
    struct stream *inner;
    uint64_t limit;
};

static size_t read_limited(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct limited *limited = state;
    size_t got = stream_read(limited->inner, into, size);
    stream_pass_damage(limited->inner, damage);
    if (stream_offset(limited->inner) > limited->limit)
        error_set(
            damage, ERROR_INPUT,
            "it unpacks to more than %s MiB, the limit for a file of its size; if it really is that large, unpack it first",
            number_grouped((double)(limited->limit >> 20), 0).text);
    return got;
}

static uint64_t limited_consumed(const void *state)
{
    return stream_consumed(((const struct limited *)state)->inner);
}

static void close_limited(void *state)
{
    stream_close(((struct limited *)state)->inner);
    free(state);
}

struct stream *stream_limited(struct stream *inner, uint64_t limit)
{
    static const struct stream_source source = { read_limited, limited_consumed, close_limited };
    struct limited *limited = allocate(1, sizeof *limited);
    *limited = (struct limited){ inner, limit };
    return stream_new(&source, limited, stream_total(inner));
}
