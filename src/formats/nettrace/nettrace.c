/*
 * Opens a nettrace and follows its chain of blocks, which are tagged objects up to version 5 and
 * sized blocks in version 6.
 */
#include "formats/nettrace/nettrace.h"

#include "base/number.h"
#include "formats/format.h"
#include "formats/nettrace/survey.h"

enum { BLOCKS_AT = 20, TRACE_BODY_SIZE = 48, NAME_LIMIT = 32 };
enum { HEAD_SIZE = 64, BLOCK_LIMIT = 64 * 1024 * 1024, SEARCH_CHUNK = 64 * 1024 };

static struct bytes read_into(const struct nettrace *trace, struct block_room *room,
                              uint64_t offset, size_t size)
{
    ARRAY_RESERVE(room->bytes, size + 1);
    return bytes_of(room->bytes.items, file_read_at(trace->file, offset, room->bytes.items, size));
}

/* Whether the byte is as expected, or past the end, where anything may yet come. */
static bool may_be(struct cursor *c, unsigned expected)
{
    return cursor_u8(c) == expected || !cursor_ok(c);
}

const char *nettrace_block_name(enum block_kind kind)
{
    static const char *const names[] = {
        [BLOCK_END] = "",
        [BLOCK_TRACE] = "Trace",
        [BLOCK_EVENTS] = "EventBlock",
        [BLOCK_METADATA] = "MetadataBlock",
        [BLOCK_SEQUENCE_POINT] = "SPBlock",
        [BLOCK_STACKS] = "StackBlock",
    };
    return names[kind];
}

static enum head_state read_object_head(struct bytes head, uint64_t offset, struct block *block)
{
    struct cursor c = cursor_over(head);
    unsigned tag = cursor_u8(&c);
    if (tag == TAG_END_OF_STREAM) {
        *block = (struct block){ BLOCK_END, offset + 1, 0, offset + 1 };
        return HEAD_GOOD;
    }
    if (tag != TAG_BEGIN || !may_be(&c, TAG_BEGIN) || !may_be(&c, TAG_END_OF_STREAM))
        return head.size ? HEAD_BAD : HEAD_SHORT;
    cursor_skip(&c, 8);
    uint32_t name_size = cursor_u32(&c);
    struct bytes name = cursor_take(&c, name_size);
    if (name_size > NAME_LIMIT || !may_be(&c, TAG_END))
        return HEAD_BAD;

    block->kind = BLOCK_UNKNOWN;
    for (unsigned kind = BLOCK_TRACE; kind <= BLOCK_STACKS; kind++)
        if (bytes_are(name, nettrace_block_name(kind)))
            block->kind = kind;
    block->size = block->kind == BLOCK_TRACE ? TRACE_BODY_SIZE : cursor_u32(&c);
    block->body = offset + c.position;
    if (block->kind != BLOCK_TRACE)
        block->body += -block->body & 3;
    block->end = block->body + block->size + 1;
    return !cursor_ok(&c) ? HEAD_SHORT : block->size > BLOCK_LIMIT ? HEAD_BAD : HEAD_GOOD;
}

enum head_state nettrace_next_block(struct bytes stream, uint64_t offset, uint64_t at,
                                    struct block *block, struct bytes *body)
{
    if (at - offset >= stream.size)
        return HEAD_SHORT;
    struct bytes head = bytes_of(stream.data + (at - offset), stream.size - (at - offset));
    enum head_state state = read_object_head(head, at, block);
    if (state != HEAD_GOOD)
        return state;
    if (block->end - offset > stream.size)
        return HEAD_SHORT;
    *body = bytes_of(stream.data + (block->body - offset), block->size);
    return HEAD_GOOD;
}

static enum head_state read_head(const struct nettrace *trace, struct bytes head, uint64_t offset,
                                 struct block *block)
{
    if (!trace->is_version_6)
        return read_object_head(head, offset, block);
    struct cursor c = cursor_over(head);
    uint32_t word = cursor_u32(&c);
    block->kind = MIN(word >> 24, BLOCK_UNKNOWN);
    block->size = word & 0xFFFFFF;
    block->body = offset + c.position;
    block->end = block->body + block->size;
    if (!cursor_ok(&c))
        return HEAD_SHORT;
    return block->kind == BLOCK_END && block->size ? HEAD_BAD : HEAD_GOOD;
}

enum head_state nettrace_find_block(const struct nettrace *trace, uint64_t offset,
                                    struct block *block)
{
    uint8_t head[HEAD_SIZE];
    size_t size = file_read_at(trace->file, offset, head, sizeof head);
    enum head_state state = read_head(trace, bytes_of(head, size), offset, block);
    return state == HEAD_GOOD && block->end > file_size(trace->file) ? HEAD_SHORT : state;
}

bool nettrace_read_block(const struct nettrace *trace, const struct block *block,
                         struct block_room *room, struct bytes *body)
{
    struct bytes whole = read_into(trace, room, block->body, block->end - block->body);
    *body = bytes_of(whole.data, block->size);
    return whole.size == block->end - block->body &&
           (trace->is_version_6 || whole.data[block->size] == TAG_END);
}

static void take_trace_keys(struct nettrace *trace, struct cursor *c)
{
    struct buffer text = { 0 };
    for (uint32_t count = cursor_u32(c); count > 0 && cursor_ok(c); count--) {
        struct bytes key = take_sized_text(c), value = take_sized_text(c);
        uint64_t number;
        buffer_truncate(&text, 0);
        buffer_add(&text, value.data, value.size);
        if (!parse_unsigned(buffer_text(&text), &number) || number > INT32_MAX)
            continue;
        if (bytes_are(key, "ProcessId"))
            trace->pid = (int64_t)number;
        else if (bytes_are(key, "HardwareThreadCount"))
            trace->stream.cpu_count = (uint32_t)number;
    }
    buffer_free(&text);
}

static bool take_trace_block(struct nettrace *trace, struct bytes body)
{
    struct event_stream *stream = &trace->stream;
    struct cursor c = cursor_over(body);
    cursor_skip(&c, 16);
    stream->start_ticks = (int64_t)cursor_u64(&c);
    stream->ticks_per_ms = (double)(int64_t)cursor_u64(&c) / 1000;
    uint32_t pointer_size = cursor_u32(&c);
    stream->pointer_size = (uint8_t)pointer_size;
    if (trace->is_version_6) {
        take_trace_keys(trace, &c);
    } else {
        trace->pid = cursor_u32(&c);
        stream->cpu_count = cursor_u32(&c);
    }
    return cursor_ok(&c) && stream->ticks_per_ms >= 1 && (pointer_size == 4 || pointer_size == 8);
}

static bool nettrace_read_header(struct nettrace *trace, struct error *error)
{
    uint8_t head[BLOCKS_AT];
    struct cursor c = cursor_over(bytes_of(head, file_read_at(trace->file, 0, head, sizeof head)));
    cursor_skip(&c, strlen("Nettrace"));
    trace->is_version_6 = cursor_u32(&c) == 0;
    uint32_t major = cursor_u32(&c);
    if (cursor_ok(&c) && trace->is_version_6 && major != 6)
        return FAIL(error, ERROR_INPUT,
                    "%s: nettrace version %u cannot be read; versions 4 to 6 can", trace->label,
                    major);

    struct block block;
    enum head_state state =
        nettrace_find_block(trace, trace->is_version_6 ? BLOCKS_AT : OBJECTS_AT, &block);
    if (state == HEAD_SHORT)
        return FAIL(error, ERROR_TRUNCATED,
                    "%s: truncated at byte %s, inside the nettrace header; it holds no events",
                    trace->label, number_grouped((double)file_size(trace->file), 0).text);

    struct block_room room = { 0 };
    bool is_good = state == HEAD_GOOD && block.kind == BLOCK_TRACE &&
                   take_trace_block(trace, read_into(trace, &room, block.body, block.size));
    ARRAY_FREE(room.bytes);
    if (!is_good)
        return FAIL(error, ERROR_INPUT, "%s: the nettrace header is damaged", trace->label);
    trace->next_offset = block.end;
    return true;
}

/* Version 6 has no tags to search for, but an event block's header is distinct enough. */
static bool is_sure_block(const struct nettrace *trace, struct bytes head, uint64_t offset)
{
    struct block block;
    if (read_head(trace, head, offset, &block) != HEAD_GOOD || block.end > file_size(trace->file))
        return false;
    if (!trace->is_version_6)
        return block.kind >= BLOCK_EVENTS && block.kind < BLOCK_UNKNOWN;

    struct cursor c = cursor_over(head);
    cursor_skip(&c, 4);
    unsigned header_size = cursor_u16(&c), flags = cursor_u16(&c);
    uint64_t first = cursor_u64(&c), last = cursor_u64(&c);
    return block.kind == BLOCK_EVENTS && block.size > 20 && header_size == 20 && flags <= 1 &&
           first <= last && (double)(last - first) < trace->stream.ticks_per_ms * 1e10;
}

/* Sets `found` to the next block after `from`, or to the end of the file. */
static bool search_block(const struct nettrace *trace, uint64_t from, uint64_t *found,
                         struct progress *progress, struct error *error)
{
    struct block_room room = { 0 };
    uint64_t size = *found = file_size(trace->file);
    bool going = true;
    for (uint64_t start = from + 1; going && start < size && *found == size;
         start += SEARCH_CHUNK) {
        struct bytes chunk = read_into(trace, &room, start, SEARCH_CHUNK + HEAD_SIZE);
        for (size_t at = 0; at < MIN(chunk.size, SEARCH_CHUNK) && *found == size; at++)
            if (is_sure_block(trace, bytes_of(chunk.data + at, chunk.size - at), start + at))
                *found = start + at;
        going = progress_update(progress, start, error);
    }
    ARRAY_FREE(room.bytes);
    return going;
}

static void warn_of_cut(struct nettrace *trace)
{
    trace->stream.is_cut = trace->stream.has_ended = true;
    warn_file(&trace->warnings, WARNING_DAMAGE, trace->label,
              "truncated at byte %s, as by a crash or a kill: the last events are missing, and the "
              "method names that are written last. Stop a recording before its program ends",
              number_grouped((double)file_size(trace->file), 0).text);
}

/* The stacks defined so far may have been defined again in what was lost. */
static void note_damage(struct nettrace *trace, uint64_t offset)
{
    stack_table_forget(&trace->stacks, offset);
    trace->horizons.labels = offset;
    trace->is_damaged = true;
}

static bool skip_damage(struct nettrace *trace, enum head_state state, struct progress *progress,
                        struct error *error)
{
    uint64_t bad = trace->next_offset, found;
    if (!search_block(trace, bad, &found, progress, error))
        return false;
    trace->next_offset = found;
    trace->stream.has_ended = found == file_size(trace->file);
    if (trace->stream.has_ended && state == HEAD_SHORT) {
        warn_of_cut(trace);
        return true;
    }
    trace->stream.is_cut = trace->stream.has_ended;
    note_damage(trace, found);
    warn_file(&trace->warnings, WARNING_DAMAGE, trace->label,
              "damaged at byte %s; skipped %s bytes and their events, and some events after them "
              "lack their stacks",
              number_grouped((double)bad, 0).text, number_grouped((double)(found - bad), 0).text);
    return true;
}

struct indexer {
    struct block_room room;
    struct block_survey survey;
    struct surveyor *surveyor;
};

/* False when the block's size must be wrong. */
static bool take_block(struct nettrace *trace, const struct block *block, struct indexer *indexer)
{
    if (block->kind == BLOCK_END) {
        trace->stream.has_ended = block->end == file_size(trace->file);
        return trace->stream.has_ended;
    }

    const struct block_survey *survey = surveyor_find(indexer->surveyor, block);
    struct bytes body = { 0 };
    if (!survey && !nettrace_read_block(trace, block, &indexer->room, &body))
        return false;
    if (!survey && block->kind == BLOCK_EVENTS) {
        survey_block(&indexer->survey, trace, block->body, body);
        survey = &indexer->survey;
    }

    double place = (double)trace->next_offset;
    if (block->kind == BLOCK_UNKNOWN || block->kind == BLOCK_TRACE) {
        warn_file(&trace->warnings, WARNING_NOTE, trace->label,
                  "skipped a block of an unknown kind at byte %s", number_grouped(place, 0).text);
    } else if (survey ? !nettrace_take_events(trace, survey)
                      : !nettrace_take_block(trace, block->kind, block->body, body)) {
        trace->is_damaged = true;
        warn_file(&trace->warnings, WARNING_DAMAGE, trace->label,
                  "damaged in the block at byte %s; skipped the rest of it",
                  number_grouped(place, 0).text);
    }
    trace->next_offset = block->end;
    return true;
}

/*
 * Lists the blocks after those met so far, skipping damage. Unless `is_last`, it stops before one
 * that may yet be completed. False only when cancelled.
 */
static bool nettrace_index(struct nettrace *trace, bool is_last, struct progress *progress,
                           struct error *error)
{
    struct indexer indexer = { .surveyor = surveyor_new(trace) };
    bool going = true;
    while (going && !trace->stream.has_ended) {
        struct block block;
        enum head_state state = nettrace_find_block(trace, trace->next_offset, &block);
        if (state == HEAD_SHORT && !is_last)
            break;
        if (state == HEAD_GOOD && take_block(trace, &block, &indexer))
            going = progress_update(progress, trace->next_offset, error);
        else
            going = skip_damage(trace, state, progress, error);
    }
    surveyor_free(indexer.surveyor);
    block_survey_free(&indexer.survey);
    ARRAY_FREE(indexer.room.bytes);
    return going;
}

/* What holds for every nettrace, and how to record one. */

const struct event_format nettrace_facts = {
    .sample_unit = "samples",
    .has_runtime_sampler = true,
    .omits_opcodes = true,
    .advice = {
        [ADVICE_NO_SAMPLES] =
            /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): the texts span lines */
            "no thread was sampled in managed code. Record the provider "
            "Microsoft-DotNETCore-SampleProfiler, as `stackdive record` does",
        [ADVICE_NO_THREAD_TIME] =
            "the recording has no thread samples. Record the provider "
            "Microsoft-DotNETCore-SampleProfiler, as `stackdive record` does",
        [ADVICE_NO_STACKS] =
            "no event has a stack. Record without DOTNET_EventPipeEnableStackwalk=0; --source "
            "all-events shows the events without",
        [ADVICE_RECORD_STACKS] = "`stackdive record` records stacks",
        [ADVICE_EVENT_STACKS] =
            "The runtime records none for some events, such as GC/Start: --source gc-triggered "
            "shows what caused collections",
        [ADVICE_RUNTIME_STACKS] = "",
        [ADVICE_MISSING_STACKS] = "record with call stacks turned on",
        [ADVICE_LOST_EVENTS] = "record fewer keywords, or raise DOTNET_EventPipeCircularMB",
        [ADVICE_NO_SYMBOLS] = "the recorder found none; install the debug symbols and record again",
    },
};

static void warn_of_lost_events(struct nettrace *trace)
{
    double lost = (double)trace->stream.events_lost;
    if (lost > 0)
        warn_file(
            &trace->warnings, WARNING_INCOMPLETE, trace->label,
            "%s event%s lost while recording, so totals are too low. Record with a larger "
            "buffer (DOTNET_EventPipeCircularMB, or dotnet-trace --buffersize), or with fewer "
            "providers.",
            number_grouped(lost, 0).text, lost == 1 ? " was" : "s were");
}

static bool nettrace_grow(struct event_stream *stream, bool is_last, struct progress *progress,
                          struct error *error)
{
    struct nettrace *trace = stream->reader;
    trace->first_new_block = trace->blocks.count;
    trace->old_event_count = stream->event_count;
    progress_begin(progress, "listing blocks", file_size(trace->file));
    if (!nettrace_index(trace, is_last, progress, error))
        return false;
    stream->has_grown = trace->blocks.count > trace->first_new_block;
    if (stream->has_grown)
        trace->planned.count = 0;
    if (stream->has_ended)
        warn_of_lost_events(trace);
    return true;
}

static void nettrace_close(struct event_stream *stream)
{
    struct nettrace *trace = stream->reader;

    history_free(&trace->thread_ids);
    history_free(&trace->label_ids);
    history_free(&trace->kind_ids);
    intern_free(&trace->stacks.stacks);
    ARRAY_FREE(trace->stacks.slots);
    history_free(&trace->stacks.earlier_series);
    intern_free(&trace->threads);
    intern_free(&trace->label_lists);
    intern_free(&trace->kind_keys);
    intern_free(&trace->thread_names);
    map_free(&trace->sequence_slots);
    ARRAY_FREE(trace->kinds);
    ARRAY_FREE(trace->sequences);
    ARRAY_FREE(trace->blocks);
    ARRAY_FREE(trace->planned);
    ARRAY_FREE(trace->run_starts);
    ARRAY_FREE(trace->checkpoints);
    warnings_free(&trace->warnings);
    event_catalog_free(stream->catalog);
    file_close(trace->file);
    free(trace->label);
    free(trace);
}

struct event_stream *nettrace_open_file(struct file *file, const char *label, struct error *error)
{
    static const struct event_stream_ops ops = { .scan = nettrace_scan,
                                                 .scan_from = nettrace_scan_from,
                                                 .grow = nettrace_grow,
                                                 .scan_new = nettrace_scan_new,
                                                 .close = nettrace_close };
    struct nettrace *trace = allocate(1, sizeof *trace);
    trace->stream =
        (struct event_stream){ .ops = &ops, .reader = trace, .format = &nettrace_facts };
    trace->stream.catalog = event_catalog_new(&trace->stream);
    trace->file = file;
    trace->label = copy_text(label);
    trace->pid = NO_ID;
    if (nettrace_read_header(trace, error))
        return &trace->stream;
    nettrace_close(&trace->stream);
    return NULL;
}

static struct event_stream *nettrace_open(const struct read_request *request, struct error *error)
{
    struct file *file = input_file(request->input, request->member, &request->trace->warnings,
                                   request->progress, error);
    struct event_stream *stream = file ? nettrace_open_file(file, request->label, error) : NULL;
    if (!stream || nettrace_grow(stream, !request->may_grow, request->progress, error))
        return stream;
    nettrace_close(stream);
    return NULL;
}

static int nettrace_probe(const struct member *member)
{
    struct cursor c = cursor_over(member->head);
    cursor_skip(&c, strlen("Nettrace"));
    uint32_t next = cursor_u32(&c);
    return bytes_start_with(member->head, "Nettrace") && (next == 0 || next == 20) ? 100 : 0;
}

const struct format nettrace_format = {
    .name = "nettrace",
    .description = ".NET EventPipe, versions 4 to 6, from dotnet-trace or the runtime",
    .probe = nettrace_probe,
    .open_events = nettrace_open,
    .can_grow = true,
};
