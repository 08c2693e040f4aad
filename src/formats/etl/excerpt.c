/*
 * A sample and its stack lie in one buffer, so single buffers from all over the file are a fair
 * sample of it. Names lie at both ends: in the rundowns, and where the program under study starts
 * and exits. Far more is listed there, but only for its names, so that neither end gains weight.
 */
#include "formats/etl/excerpt.h"

#include "base/map.h"

/* These are multiples of the bytes that are asked for. */
enum { HEAD_FACTOR = 3, TAIL_FACTOR = 6, SMALLEST_FILE_FACTOR = 48 };

enum {
    USUAL_COMPRESSION = 4,
    FEWEST_BUFFERS = 16,
    SMALLEST_BUFFER = 1024,
    MOST_FLUSHED = 64 << 20,
    BUFFERS_ASKED_FOR_KEYS = 12,
};

static uint64_t expansion_of(const struct log_file *log)
{
    return log->header.is_compressed ? USUAL_COMPRESSION : 1;
}

static uint64_t expanded_size(const struct log_file *log)
{
    return file_size(log->file) * expansion_of(log);
}

/* Such a file has its end, and so its names, somewhere in its middle. */
static bool may_have_wrapped(const struct log_file *log)
{
    const struct log_header *header = &log->header;
    uint64_t size = file_size(log->file);
    return header->is_circular &&
           MAX(size, header->size_limit) - MIN(size, header->size_limit) <= header->buffer_size;
}

/* An even stride could fall in step with the CPUs, so each part gives a buffer from anywhere. */
static void list_spread(struct log_file *log, uint64_t bytes, const struct progress *progress)
{
    uint64_t count = MAX(bytes / MAX(log->header.buffer_size, SMALLEST_BUFFER), FEWEST_BUFFERS);
    uint64_t stride = file_size(log->file) / count + 1;
    for (uint64_t part = 0; part < count && !progress_cancelled(progress); part++)
        log_file_list_some(log, part * stride + hash_number(part + 1) % stride, 0, USE_ALONE);
}

static bool uses_stack_keys(const struct log_file *log)
{
    size_t step = log->buffers.count / BUFFERS_ASKED_FOR_KEYS + 1;
    for (size_t index = 0; index < log->buffers.count; index += step) {
        const struct log_buffer *buffer = &log->buffers.items[index];
        if (lane_has_stack_keys(&(struct lane){ .log = log, .buffers = &buffer }))
            return true;
    }
    return false;
}

static int compare_places(const void *left, const void *right)
{
    const struct log_buffer *a = left, *b = right;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->use, b->use);
}

/* Keeps each buffer once, in file order. Returns the stored size of those that are read whole. */
static uint64_t drop_repeats(struct log_file *log)
{
    uint64_t whole = 0;
    size_t kept = 0;
    ARRAY_SORT(log->buffers, compare_places);
    for (size_t index = 0; index < log->buffers.count; index++) {
        struct log_buffer buffer = log->buffers.items[index];
        if (kept > 0 && log->buffers.items[kept - 1].offset == buffer.offset)
            continue;
        log->buffers.items[kept++] = buffer;
        whole += buffer.use == USE_NAMES ? 0 : BUFFER_HEADER_SIZE + buffer.stored_size;
    }
    log->buffers.count = kept;
    return whole;
}

/*
 * A key stands for the next stack that is defined under it, and is then used again. After a gap
 * that would be the wrong stack, so a file with keys gives all of its end and nothing else.
 */
static uint64_t list_log(struct log_file *log, uint64_t own_bytes, struct excerpt *excerpt,
                         const struct progress *progress)
{
    /* Each CPU's last buffer is written after the rundown. */
    uint64_t flushed = MIN((uint64_t)log->header.cpu_count * log->header.buffer_size, MOST_FLUSHED);
    uint64_t size = file_size(log->file), expansion = expansion_of(log);
    uint64_t tail = MIN((TAIL_FACTOR * excerpt->bytes + flushed) / expansion, size);

    list_spread(log, own_bytes, progress);
    bool has_keys = uses_stack_keys(log);
    if (has_keys)
        log->buffers.count = 0;
    excerpt->is_of_end |= has_keys;
    log_file_list_some(log, 0, HEAD_FACTOR * excerpt->bytes / expansion, USE_NAMES);
    log_file_list_some(log, size - tail, tail, has_keys ? USE_ALL : USE_NAMES);
    return drop_repeats(log);
}

bool etl_list_excerpt(struct etl *etl, struct excerpt *excerpt, const struct progress *progress)
{
    double expanded = 0, stored = 0, whole = 0;
    for (size_t index = 0; index < etl->logs.count; index++) {
        if (may_have_wrapped(&etl->logs.items[index]))
            return false;
        expanded += (double)expanded_size(&etl->logs.items[index]);
        stored += (double)file_size(etl->logs.items[index].file);
    }
    if (expanded < SMALLEST_FILE_FACTOR * (double)excerpt->bytes)
        return false;
    for (size_t index = 0; index < etl->logs.count; index++) {
        struct log_file *log = &etl->logs.items[index];
        double own_bytes = (double)excerpt->bytes * (double)expanded_size(log) / expanded;
        whole += (double)list_log(log, (uint64_t)own_bytes, excerpt, progress);
    }
    excerpt->share = whole / stored;
    return whole > 0 && !progress_cancelled(progress);
}
