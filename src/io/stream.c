#include "io/stream.h"

#include "base/number.h"

struct stream {
    const struct stream_source *source;
    void *state;
    uint64_t total, produced;
    bool ended;
    struct error damage;

    /* The unread bytes are chunk[start, end). */
    uint8_t *chunk;
    size_t start, end;

    /* No CR or LF lies between `start` and these, so that no byte is searched twice. */
    size_t next_cr, next_lf;
    bool skip_lf; /* the last line ended in a CR */
    struct buffer long_line;
};

struct stream *stream_new(const struct stream_source *source, void *state, uint64_t total)
{
    struct stream *stream = allocate(1, sizeof *stream);
    stream->source = source;
    stream->state = state;
    stream->total = total;
    stream->chunk = reallocate(NULL, STREAM_CHUNK, 1);
    return stream;
}

static size_t produce(struct stream *stream, uint8_t *into, size_t size)
{
    if (stream->ended)
        return 0;
    size_t got = stream->source->read(stream->state, into, size, &stream->damage);
    stream->produced += got;
    stream->ended = got == 0 || stream->damage.kind != ERROR_NONE;
    return got;
}

/* Has `wanted` bytes ready if the source does, reading ahead no further than `most`. */
static size_t fill(struct stream *stream, size_t wanted, size_t most)
{
    if (stream->end - stream->start < wanted && !stream->ended) {
        memmove(stream->chunk, stream->chunk + stream->start, stream->end - stream->start);
        stream->end -= stream->start;
        stream->start = stream->next_cr = stream->next_lf = 0;
        while (stream->end < wanted && !stream->ended)
            stream->end += produce(stream, stream->chunk + stream->end, most - stream->end);
    }
    return stream->end - stream->start;
}

struct bytes stream_next(struct stream *stream)
{
    size_t size = fill(stream, 1, STREAM_CHUNK);
    stream->start += size;
    return bytes_of(stream->chunk + stream->start - size, size);
}

struct bytes stream_peek(struct stream *stream, size_t size)
{
    size = MIN(size, STREAM_CHUNK);
    size_t ready = fill(stream, size, MAX(size, 4096));
    return bytes_of(stream->chunk + stream->start, MIN(size, ready));
}

size_t stream_read(struct stream *stream, void *into, size_t size)
{
    size_t done = 0;
    while (done < size) {
        uint8_t *place = (uint8_t *)into + done;
        size_t got;
        if (stream->start == stream->end && size - done >= STREAM_CHUNK / 4) {
            got = produce(stream, place, size - done);
        } else {
            size_t ready = fill(stream, 1, STREAM_CHUNK);
            got = MIN(ready, size - done);
            memcpy(place, stream->chunk + stream->start, got);
            stream->start += got;
        }
        if (got == 0)
            break;
        done += got;
    }
    return done;
}

bool stream_read_all(struct stream *stream, struct buffer *out, size_t limit)
{
    for (struct bytes chunk; (chunk = stream_next(stream)).size; limit -= chunk.size) {
        if (chunk.size > limit)
            return false;
        buffer_add(out, chunk.data, chunk.size);
    }
    return true;
}

static size_t find_next(const struct stream *stream, size_t *known, uint8_t wanted)
{
    size_t from = MAX(*known, stream->start);
    const uint8_t *found = memchr(stream->chunk + from, wanted, stream->end - from);
    *known = found ? (size_t)(found - stream->chunk) : stream->end;
    return *known;
}

/* Takes the chunk's bytes up to a line end, and that too; `ends_line` tells if there was one. */
static struct bytes take_line_part(struct stream *stream, bool *ends_line)
{
    if (stream->skip_lf && stream->chunk[stream->start] == '\n')
        stream->start++;

    size_t cr = find_next(stream, &stream->next_cr, '\r');
    size_t lf = find_next(stream, &stream->next_lf, '\n');
    size_t stop = MIN(cr, lf);
    struct bytes part = bytes_of(stream->chunk + stream->start, stop - stream->start);
    *ends_line = stop < stream->end;
    stream->skip_lf = cr < lf;
    stream->start = stop + *ends_line;
    return part;
}

bool stream_line(struct stream *stream, struct bytes *line)
{
    buffer_truncate(&stream->long_line, 0);
    bool ends_line = false;
    while (!ends_line && fill(stream, 1, STREAM_CHUNK)) {
        *line = take_line_part(stream, &ends_line);
        if (ends_line && stream->long_line.size == 0)
            return true;
        if (stream->long_line.size + line->size > LINE_LIMIT) {
            error_set(&stream->damage, ERROR_INPUT, "a line is longer than the limit of %d MiB",
                      LINE_LIMIT >> 20);
            stream->ended = true;
            stream->start = stream->end;
            return false;
        }
        buffer_add(&stream->long_line, line->data, line->size);
    }
    *line = buffer_bytes(&stream->long_line);
    return line->size > 0 && !stream_damage(stream);
}

const char *stream_damage(const struct stream *stream)
{
    return stream->damage.kind == ERROR_NONE ? NULL : stream->damage.message;
}

void stream_pass_damage(const struct stream *stream, struct error *damage)
{
    if (stream_damage(stream) && stream->start == stream->end)
        *damage = stream->damage;
}

bool stream_can_resume(const struct stream *stream)
{
    return stream->source->resume && stream->ended &&
           (stream->damage.kind == ERROR_NONE || stream->damage.kind == ERROR_TRUNCATED);
}

uint64_t stream_resume(struct stream *stream)
{
    if (stream_can_resume(stream)) {
        stream->ended = false;
        stream->damage.kind = ERROR_NONE;
    }
    if (stream->source->resume)
        stream->total = stream->source->resume(stream->state);
    return stream->total;
}

uint64_t stream_offset(const struct stream *stream)
{
    return stream->produced - (stream->end - stream->start);
}

uint64_t stream_total(const struct stream *stream)
{
    return stream->total;
}

uint64_t stream_consumed(const struct stream *stream)
{
    return stream->source->consumed(stream->state);
}

void stream_close(struct stream *stream)
{
    if (!stream)
        return;
    stream->source->close(stream->state);
    buffer_free(&stream->long_line);
    free(stream->chunk);
    free(stream);
}

struct file *stream_to_file(struct stream *stream, struct progress *progress, struct error *error)
{
    struct file *file = file_temporary(error);
    progress_begin(progress, "unpacking", stream_total(stream));
    for (struct bytes chunk; file && (chunk = stream_next(stream)).size;) {
        if (!file_append(file, chunk, error) ||
            !progress_update(progress, stream_consumed(stream), error)) {
            file_close(file);
            return NULL;
        }
    }
    return file;
}

/* A file, or with no file, bytes in memory. */
struct plain {
    struct file *file;
    const uint8_t *memory;
    uint64_t offset, size;
};

static size_t read_plain(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct plain *plain = state;
    size_t wanted = (size_t)MIN(size, plain->size - plain->offset), got = wanted;
    if (plain->file)
        got = file_read_at(plain->file, plain->offset, into, wanted);
    else if (wanted)
        memcpy(into, plain->memory + plain->offset, wanted);

    plain->offset += got;
    if (got < wanted)
        error_set(damage, ERROR_INPUT,
                  "truncated at byte %s: the file shrank, or the rest cannot be read",
                  number_grouped((double)plain->offset, 0).text);
    return got;
}

static uint64_t plain_consumed(const void *state)
{
    return ((const struct plain *)state)->offset;
}

static uint64_t resume_plain(void *state)
{
    struct plain *plain = state;
    if (plain->file)
        plain->size = MAX(plain->size, file_size(plain->file));
    return plain->size;
}

static void close_plain(void *state)
{
    file_close(((struct plain *)state)->file);
    free(state);
}

static struct stream *stream_of_plain(struct plain plain)
{
    static const struct stream_source source = { read_plain, plain_consumed, close_plain,
                                                 resume_plain };
    return stream_new(&source, memcpy(allocate(1, sizeof plain), &plain, sizeof plain), plain.size);
}

struct stream *stream_of_file(struct file *file)
{
    return stream_of_plain((struct plain){ .file = file_share(file), .size = file_size(file) });
}

struct stream *stream_of_bytes(struct bytes bytes)
{
    return stream_of_plain((struct plain){ .memory = bytes.data, .size = bytes.size });
}
