#include "formats/etl/log_file.h"

#include "base/cursor.h"
#include "base/number.h"
#include "formats/etl/event_header.h"

enum { BUFFER_LIMIT = 16 * 1024 * 1024, BUFFER_TYPE_COUNT = 8, SEARCH_CHUNK = 64 * 1024 };
enum { LARGEST_USUAL_BUFFER = 1024 * 1024, SEARCH_STEP = 4096 };
enum { FOLLOWS_LOSS = 2 | 4, CPU_HAS_16_BITS = 0x20, IS_COMPRESSED = 0x40 };
enum { CLOCK_SYSTEM_TIME = 2, CLOCK_CYCLES = 3 };
enum { ALGORITHM_LZNT1 = 2, ALGORITHM_HUFFMAN = 4 };

enum log_mode {
    MODE_CIRCULAR = 2,
    MODE_NEW_FILE = 8, /* the recording goes on in another file when this one is full */
    MODE_BUFFERING = 0x400,
    MODE_LIMIT_IN_KIB = 0x2000,
    MODE_RELOG = 0x10000, /* a merger wrote the file, and kept the size limit of a part */
    MODE_COMPRESSED = 0x4000000,
};

/* Holds a buffer's header and, even compressed, the header of its first record. */
enum { HEAD_SIZE = 512, LOG_HEADER_SIZE = 512 };

static struct bytes read_at(const struct log_file *log, uint64_t offset, uint8_t *into, size_t size)
{
    return bytes_of(into, file_read_at(log->file, offset, into, size));
}

static uint64_t number_at(struct bytes bytes, size_t offset, size_t width)
{
    struct cursor c = cursor_over(bytes);
    cursor_seek(&c, offset);
    return cursor_unsigned(&c, width);
}

static struct bytes after(struct bytes bytes, size_t offset)
{
    struct cursor c = cursor_over(bytes);
    cursor_seek(&c, offset);
    return cursor_take(&c, cursor_left(&c));
}

bool log_file_is_etl(struct bytes head)
{
    struct event_header record;
    return event_header_read(after(head, BUFFER_HEADER_SIZE), &record) &&
           record.kind == HEADER_SYSTEM && record.hook == HOOK_HEADER;
}

/* In a compressed file, the state of the first buffer names the algorithm of all the others. */
static xca_expander *expander_of(struct bytes head, uint64_t mode)
{
    uint64_t algorithm = mode & MODE_COMPRESSED ? number_at(head, 0x2C, 4) : 0;
    return algorithm == ALGORITHM_LZNT1     ? lznt1_expand
           : algorithm == ALGORITHM_HUFFMAN ? xpress_huffman_expand
                                            : xpress_expand;
}

static bool read_header(const struct log_file *log, struct log_header *header, struct error *error)
{
    uint8_t room[LOG_HEADER_SIZE];
    struct bytes head = read_at(log, 0, room, sizeof room);
    struct event_header record;
    if (!log_file_is_etl(head) || !event_header_read(after(head, BUFFER_HEADER_SIZE), &record))
        return FAIL(error, ERROR_INPUT, "%s: not an ETL file", log->label);

    /* Two pointers lie before the later fields. */
    struct bytes fields = after(head, BUFFER_HEADER_SIZE + record.header_size);
    struct bytes later = after(fields, 0xF0 + 2 * (size_t)record.pointer_size);
    if (later.size < 0x18)
        return FAIL(error, ERROR_TRUNCATED, "%s: truncated at byte %zu, inside the ETL header",
                    log->label, head.size);

    uint64_t mode = number_at(fields, 0x20, 4);
    uint64_t clock = number_at(later, 0x10, 4), frequency = number_at(later, 0, 8);
    if (clock == CLOCK_SYSTEM_TIME)
        frequency = 10000000;
    else if (clock == CLOCK_CYCLES)
        frequency = number_at(fields, 0x34, 4) * 1000000;
    if (frequency < 1000 || frequency > UINT64_C(1000000000000))
        return FAIL(error, ERROR_INPUT,
                    "%s: the ETL header is damaged: its clock has no usable rate", log->label);

    *header = (struct log_header){
        .buffer_size = (uint32_t)number_at(fields, 0x00, 4),
        .os_build = (uint32_t)number_at(fields, 0x08, 4),
        .cpu_count = (uint32_t)MIN(number_at(fields, 0x0C, 4), CPU_LIMIT),
        .end_time = number_at(fields, 0x10, 8),
        .size_limit = number_at(fields, 0x1C, 4) << (mode & MODE_LIMIT_IN_KIB ? 10 : 20),
        .is_circular = mode & MODE_CIRCULAR,
        .stops_when_full = !(mode & (MODE_CIRCULAR | MODE_NEW_FILE | MODE_BUFFERING | MODE_RELOG)),
        .is_compressed = mode & MODE_COMPRESSED,
        .expand = expander_of(head, mode),
        .buffers_written = (uint32_t)number_at(fields, 0x24, 4),
        .events_lost = (uint32_t)number_at(fields, 0x30, 4),
        .start_time = number_at(later, 0x08, 8),
        .buffers_lost = (uint32_t)number_at(later, 0x14, 4),
        .pointer_size = record.pointer_size,
        .start_ticks = record.ticks,
        .ticks_per_ms = (double)frequency / 1000,
    };
    return true;
}

bool log_file_open(struct log_file *log, struct file *file, const char *label, struct error *error)
{
    *log = (struct log_file){ .file = file, .label = copy_text(label) };
    if (read_header(log, &log->header, error))
        return true;
    log_file_close(log);
    return false;
}

void log_file_reread_header(struct log_file *log)
{
    struct error ignored;
    read_header(log, &log->header, &ignored);
}

void log_file_close(struct log_file *log)
{
    file_close(log->file);
    free(log->label);
    ARRAY_FREE(log->buffers);
}

/* One event can be 64 KiB of zeros; beyond that, no real records shrink anywhere near this well. */
static uint64_t most_expanded(uint64_t stored)
{
    return MIN(0x10000 + 256 * stored, BUFFER_LIMIT);
}

/* False unless `head` could start a buffer. */
static bool read_buffer_header(struct bytes head, uint64_t offset, struct log_buffer *buffer)
{
    uint64_t stored = number_at(head, 0x00, 4), filled = number_at(head, 0x30, 4);
    uint64_t flags = number_at(head, 0x34, 2);
    *buffer = (struct log_buffer){
        .offset = offset,
        .stored_size = (uint32_t)(stored - BUFFER_HEADER_SIZE),
        .size = (uint32_t)(filled - BUFFER_HEADER_SIZE),
        .cpu = (uint16_t)number_at(head, 0x28, flags & CPU_HAS_16_BITS ? 2 : 1),
        .is_compressed = flags & IS_COMPRESSED,
    };
    return head.size >= BUFFER_HEADER_SIZE && stored >= BUFFER_HEADER_SIZE &&
           stored <= BUFFER_LIMIT && filled >= BUFFER_HEADER_SIZE &&
           filled <= (buffer->is_compressed ? most_expanded(stored) : stored) &&
           buffer->cpu < CPU_LIMIT;
}

static bool read_first_record(const struct log_file *log, struct bytes head,
                              const struct log_buffer *buffer, struct event_header *record)
{
    uint8_t room[RECORD_HEAD_SIZE + XCA_SLACK];
    struct bytes records = after(head, BUFFER_HEADER_SIZE);
    if (buffer->is_compressed)
        records = bytes_of(room, log->header.expand(records, room, RECORD_HEAD_SIZE));
    return event_header_read(records, record) && record->size <= buffer->size;
}

/* Stricter than for a buffer that is where it should be, since any byte could start this one. */
static bool is_sure_buffer(const struct log_file *log, struct bytes head)
{
    struct log_buffer buffer;
    struct event_header record;
    uint64_t nominal = log->header.buffer_size, stored = number_at(head, 0, 4);
    if (stored <= BUFFER_HEADER_SIZE || stored > BUFFER_LIMIT ||
        !read_buffer_header(head, 0, &buffer) || !read_first_record(log, head, &buffer, &record))
        return false;
    if (number_at(head, 0x36, 2) >= BUFFER_TYPE_COUNT ||
        buffer.cpu >= MAX(log->header.cpu_count, 1))
        return false;
    if (buffer.is_compressed)
        return log->header.is_compressed && buffer.size <= nominal &&
               buffer.stored_size <= 2 * nominal;
    return buffer.stored_size + BUFFER_HEADER_SIZE == nominal;
}

static bool is_all_zeros(struct bytes bytes)
{
    return bytes.size == 0 ||
           (bytes.data[0] == 0 && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0);
}

struct search {
    uint64_t found; /* the next buffer, or the end of the file */
    bool all_zeros;
};

static bool find_next_buffer(const struct log_file *log, uint64_t from, uint64_t bad_offset,
                             struct search *search, struct progress *progress, struct error *error)
{
    uint8_t *room = allocate(SEARCH_CHUNK + HEAD_SIZE, 1);
    uint64_t size = file_size(log->file);
    *search = (struct search){ size, true };
    bool going = true;
    for (uint64_t start = from; going && start < size && search->found == size;
         start += SEARCH_CHUNK) {
        struct bytes chunk = read_at(log, start, room, SEARCH_CHUNK + HEAD_SIZE);
        size_t end = is_all_zeros(chunk) ? 0 : MIN(chunk.size, SEARCH_CHUNK);
        for (size_t at = 0; at < end && search->found == size; at++) {
            if (is_sure_buffer(log, after(chunk, at)))
                search->found = start + at;
            else if (chunk.data[at] && start + at >= bad_offset)
                search->all_zeros = false;
        }
        going = progress_update(progress, start, error);
    }
    free(room);
    return going;
}

static void warn_of_cut(struct log_file *log, struct warnings *warnings)
{
    log->is_cut = true;
    warn_file(warnings, WARNING_DAMAGE, log->label,
              "truncated at byte %s; all before it was read, but later events, and the names that "
              "are written last, are missing. Copy the file again, or record again.",
              number_grouped((double)file_size(log->file), 0).text);
}

/* Makes the last buffer end where the next one was found, so that no byte is read for two. */
static void correct_last_size(struct log_file *log, uint64_t offset, struct warnings *warnings)
{
    if (log->buffers.count && ARRAY_LAST(log->buffers).offset == offset) {
        struct log_buffer *last = &ARRAY_LAST(log->buffers);
        uint64_t room = MAX(log->next_offset - offset, BUFFER_HEADER_SIZE) - BUFFER_HEADER_SIZE;
        last->stored_size = (uint32_t)room;
        last->size = (uint32_t)MIN(last->size, last->is_compressed ? most_expanded(room) : room);
    }
    warn_file(warnings, WARNING_DAMAGE, log->label, "the buffer at byte %s has a wrong size",
              number_grouped((double)offset, 0).text);
}

static bool skip_damage(struct log_file *log, struct warnings *warnings, struct progress *progress,
                        struct error *error)
{
    /* The fault may be in the size of the buffer before, which then hides the one after it. */
    uint64_t bad = log->next_offset, from = bad + 1;
    if (log->buffers.count && ARRAY_LAST(log->buffers).offset + BUFFER_HEADER_SIZE +
                                      ARRAY_LAST(log->buffers).stored_size ==
                                  bad)
        from = ARRAY_LAST(log->buffers).offset + 1;

    struct search search;
    if (!find_next_buffer(log, from, bad, &search, progress, error))
        return false;
    log->next_offset = search.found;

    /* A file that was allocated in advance ends in zeros. */
    if (search.found == file_size(log->file) && search.all_zeros)
        return true;
    log->buffers_met = UINT32_MAX;
    if (search.found < bad)
        correct_last_size(log, from - 1, warnings);
    else
        warn_file(warnings, WARNING_DAMAGE, log->label,
                  "damaged at byte %s; skipped %s bytes and their events",
                  number_grouped((double)bad, 0).text,
                  number_grouped((double)(search.found - bad), 0).text);
    return true;
}

static void add_buffer(struct log_file *log, struct bytes head, struct log_buffer buffer)
{
    struct event_header first;
    if (read_first_record(log, head, &buffer, &first) && first.has_time)
        buffer.first_ticks = first.ticks;
    else if (log->buffers.count)
        buffer.first_ticks = ARRAY_LAST(log->buffers).first_ticks;
    if (buffer.size)
        ARRAY_PUSH(log->buffers, buffer);
    log->tells_of_loss |= number_at(head, 0x34, 2) & FOLLOWS_LOSS;
    log->buffers_met++;
    log->next_offset += BUFFER_HEADER_SIZE + (uint64_t)buffer.stored_size;
}

bool log_file_is_full(const struct log_file *log)
{
    if (!log->header.size_limit || !log->buffers.count)
        return false;
    const struct log_buffer *last = &ARRAY_LAST(log->buffers);
    uint64_t end = last->offset + BUFFER_HEADER_SIZE + last->stored_size;
    return end + log->header.buffer_size > log->header.size_limit;
}

/* A CPU's buffers are written in time order, so one that is older than the last marks the seam. */
static bool has_seam(const struct log_file *log)
{
    const struct log_buffer **latest = allocate(CPU_LIMIT, sizeof *latest);
    bool found = false;
    for (size_t index = 1; index < log->buffers.count && !found; index++) {
        const struct log_buffer *buffer = &log->buffers.items[index];
        found = latest[buffer->cpu] && buffer->first_ticks < latest[buffer->cpu]->first_ticks;
        latest[buffer->cpu] = buffer;
    }
    free(latest);
    return found;
}

bool log_file_has_wrapped(const struct log_file *log)
{
    return log->header.is_circular &&
           (has_seam(log) ||
            (log_file_is_full(log) && log->buffers_met < log->header.buffers_written));
}

/* A circular file that is full holds fewer buffers than were written to it. */
static void judge_end(struct log_file *log, struct warnings *warnings)
{
    const struct log_header *header = &log->header;
    if (log->is_cut)
        return;
    if (log->buffers_met < header->buffers_written &&
        !(header->is_circular && log_file_is_full(log))) {
        warn_of_cut(log, warnings);
    } else if (header->end_time == 0) {
        log->is_cut = true;
        warn_file(
            warnings, WARNING_DAMAGE, log->label,
            "ends at byte %s without having been closed, so its last events and the names "
            "that are written last may be missing. Stop the recording before copying the file.",
            number_grouped((double)file_size(log->file), 0).text);
    }
}

/* A buffer that runs past the end is the last one cut short, unless another starts inside it. */
static bool take_overlong(struct log_file *log, struct bytes head, struct log_buffer buffer,
                          struct warnings *warnings, struct progress *progress, struct error *error)
{
    struct search search;
    if (!find_next_buffer(log, buffer.offset + 1, buffer.offset, &search, progress, error))
        return false;
    buffer.is_cut = search.found == file_size(log->file);
    add_buffer(log, head, buffer);
    log->next_offset = search.found;
    if (buffer.is_cut)
        warn_of_cut(log, warnings);
    else
        correct_last_size(log, buffer.offset, warnings);
    return true;
}

bool log_file_index(struct log_file *log, bool is_last, struct warnings *warnings,
                    struct progress *progress, struct error *error)
{
    uint64_t size = file_size(log->file);
    bool going = true;
    while (going && log->next_offset < size) {
        uint8_t room[HEAD_SIZE];
        struct bytes head = read_at(log, log->next_offset, room, sizeof room);
        struct log_buffer buffer;
        bool is_valid = read_buffer_header(head, log->next_offset, &buffer);
        if (is_valid && BUFFER_HEADER_SIZE + buffer.stored_size <= size - log->next_offset) {
            add_buffer(log, head, buffer);
            going = progress_update(progress, log->next_offset, error);
        } else if (!is_last && (is_valid || head.size < BUFFER_HEADER_SIZE || is_all_zeros(head))) {
            return true;
        } else if (is_valid) {
            going = take_overlong(log, head, buffer, warnings, progress, error);
        } else if (head.size < BUFFER_HEADER_SIZE) {
            warn_of_cut(log, warnings);
            log->next_offset = size;
        } else {
            going = skip_damage(log, warnings, progress, error);
        }
    }
    if (going && is_last)
        judge_end(log, warnings);
    return going;
}

/* Plain buffers all have one size, so the search mostly ends where it starts. */
static uint64_t find_near_buffer(const struct log_file *log, uint64_t from)
{
    uint64_t nominal = MAX(MIN(log->header.buffer_size, LARGEST_USUAL_BUFFER), 1);
    uint8_t room[SEARCH_STEP + HEAD_SIZE];
    if (!log->header.is_compressed)
        from += (nominal - from % nominal) % nominal;
    for (uint64_t start = from; start <= from + nominal; start += SEARCH_STEP) {
        struct bytes chunk = read_at(log, start, room, sizeof room);
        for (size_t at = 0; at < MIN(chunk.size, SEARCH_STEP); at++)
            if (is_sure_buffer(log, after(chunk, at)))
                return start + at;
    }
    return file_size(log->file);
}

void log_file_list_some(struct log_file *log, uint64_t offset, uint64_t length, enum buffer_use use)
{
    log->next_offset = offset ? find_near_buffer(log, offset) : 0;
    do {
        uint8_t room[HEAD_SIZE];
        struct bytes head = read_at(log, log->next_offset, room, sizeof room);
        struct log_buffer buffer;
        if (!read_buffer_header(head, log->next_offset, &buffer))
            return;
        buffer.use = use;
        add_buffer(log, head, buffer);
    } while (log->next_offset < offset + length);
}

/* Moves the records that are of use to the front, and marks their end as a writer does. */
static struct bytes keep_some(uint8_t *room, size_t size, enum buffer_use use)
{
    struct event_header record;
    size_t kept = 0, sample_at = 0, sample_end = 0;
    for (size_t at = 0, length; at < size; at += length) {
        struct bytes rest = bytes_of(room + at, size - at);
        if (!event_header_read(rest, &record) || record.size > rest.size)
            break;
        length = (record.size + 7) & ~(size_t)7;
        if (use == USE_NAMES && !record_gives_names(&record, rest))
            continue;
        memmove(room + kept, rest.data, record.size);
        kept += length;
        if (record.hook == HOOK_SAMPLE) {
            sample_at = kept - length;
            sample_end = kept;
        }
    }
    memmove(room + sample_at, room + sample_end, kept - sample_end);
    kept -= sample_end - sample_at;
    memset(room + kept, 0xFF, sizeof(uint32_t));
    return bytes_of(room, kept + sizeof(uint32_t));
}

static struct bytes load_records(const struct log_file *log, const struct log_buffer *buffer,
                                 struct log_memory *records, struct log_memory *scratch)
{
    uint64_t offset = buffer->offset + BUFFER_HEADER_SIZE;
    ARRAY_RESERVE(records->bytes, (size_t)buffer->size + XCA_SLACK);
    uint8_t *room = records->bytes.items;
    if (!buffer->is_compressed)
        return read_at(log, offset, room, buffer->size);

    ARRAY_RESERVE(scratch->bytes, (size_t)buffer->stored_size + 1);
    struct bytes stored = read_at(log, offset, scratch->bytes.items, buffer->stored_size);
    return bytes_of(room, log->header.expand(stored, room, buffer->size));
}

struct bytes log_file_load(const struct log_file *log, const struct log_buffer *buffer,
                           struct log_memory *records, struct log_memory *scratch)
{
    struct bytes all = load_records(log, buffer, records, scratch);
    return buffer->use == USE_ALL ? all : keep_some(records->bytes.items, all.size, buffer->use);
}
