#include "io/filters.h"

#include "base/number.h"

#define ZLIB_CONST
#include <zlib.h>

struct gunzip {
    struct stream *inner;
    z_stream zlib;
    bool between_members, finished;
};

bool is_gzip(struct bytes head)
{
    return bytes_start_with(head, "\x1F\x8B\x08");
}

static bool have_input(struct gunzip *gunzip)
{
    if (gunzip->zlib.avail_in == 0) {
        struct bytes chunk = stream_next(gunzip->inner);
        gunzip->zlib.next_in = chunk.data;
        gunzip->zlib.avail_in = (uInt)chunk.size;
    }
    return gunzip->zlib.avail_in > 0;
}

/* The magic number may straddle two chunks, so only what is at hand is compared. */
static bool member_follows(struct gunzip *gunzip)
{
    return have_input(gunzip) &&
           memcmp(gunzip->zlib.next_in, "\x1F\x8B\x08", MIN(gunzip->zlib.avail_in, 3)) == 0;
}

static void report_damage(const struct gunzip *gunzip, int status, struct error *damage)
{
    struct number_text at =
        number_grouped((double)(stream_offset(gunzip->inner) - gunzip->zlib.avail_in), 0);
    if (status == Z_BUF_ERROR)
        error_set(damage, ERROR_TRUNCATED, "the gzip data is truncated at byte %s", at.text);
    else
        error_set(damage, ERROR_INPUT, "the gzip data is damaged at or before byte %s (%s)",
                  at.text, gunzip->zlib.msg ? gunzip->zlib.msg : "unreadable");
}

static void inflate_some(struct gunzip *gunzip, struct error *damage)
{
    int status = Z_STREAM_END;
    if (!gunzip->between_members ||
        (member_follows(gunzip) && inflateReset(&gunzip->zlib) == Z_OK)) {
        have_input(gunzip);
        status = inflate(&gunzip->zlib, Z_NO_FLUSH);
        gunzip->between_members = status == Z_STREAM_END;
        if (status == Z_OK || status == Z_STREAM_END)
            return;
    }
    if (status == Z_MEM_ERROR)
        out_of_memory();

    gunzip->finished = true;
    if (status != Z_STREAM_END)
        report_damage(gunzip, status, damage);
    stream_pass_damage(gunzip->inner, damage);
}

static size_t read_gunzip(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct gunzip *gunzip = state;
    uInt room = (uInt)MIN(size, STREAM_CHUNK);
    gunzip->zlib.next_out = into;
    gunzip->zlib.avail_out = room;
    while (gunzip->zlib.avail_out > 0 && !gunzip->finished) {
        /* On a file that is still growing, waiting for input would hold back what is ready. */
        if (gunzip->zlib.avail_in == 0 && gunzip->zlib.avail_out < room)
            break;
        inflate_some(gunzip, damage);
    }
    return room - gunzip->zlib.avail_out;
}

static uint64_t gunzip_consumed(const void *state)
{
    const struct gunzip *gunzip = state;
    uint64_t consumed = stream_consumed(gunzip->inner);
    return consumed - MIN(consumed, gunzip->zlib.avail_in);
}

static uint64_t resume_gunzip(void *state)
{
    struct gunzip *gunzip = state;
    gunzip->finished = false;
    return stream_resume(gunzip->inner);
}

static void close_gunzip(void *state)
{
    struct gunzip *gunzip = state;
    inflateEnd(&gunzip->zlib);
    stream_close(gunzip->inner);
    free(gunzip);
}

struct stream *stream_gunzip(struct stream *inner)
{
    static const struct stream_source source = { read_gunzip, gunzip_consumed, close_gunzip,
                                                 resume_gunzip };
    struct gunzip *gunzip = allocate(1, sizeof *gunzip);
    gunzip->inner = inner;
    if (inflateInit2(&gunzip->zlib, 16 + MAX_WBITS) != Z_OK)
        out_of_memory();
    return stream_new(&source, gunzip, stream_total(inner));
}
