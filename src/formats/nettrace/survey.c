#include "formats/nettrace/survey.h"

#include "os/relay.h"

/* Keeping runs saves each pass a reading of the block, but must take far less room than it. */
static size_t run_limit(size_t block_size)
{
    return 1 + block_size / (16 * sizeof(struct run_start));
}

static inline void add_run(struct block_survey *survey, struct row_reader reader, size_t end)
{
    const struct cursor *c = &reader.cursor;
    struct bytes payload = reader.row.payload;
    uint32_t payload_at = payload.size ? (uint32_t)(payload.data - c->data) : 0;
    if (survey->runs.count <= run_limit(c->size))
        ARRAY_PUSH(survey->runs, (struct run_start){ payload_at, (uint32_t)end,
                                                     (uint32_t)c->position, reader.row });
}

static inline void count_row(struct block_survey *survey, uint64_t thread, uint32_t sequence)
{
    if (survey->spans.count == 0 || ARRAY_LAST(survey->spans).thread != thread) {
        ARRAY_PUSH(survey->spans, (struct sequence_span){ thread, sequence, sequence, 0 });
        return;
    }
    struct sequence_span *span = &ARRAY_LAST(survey->spans);
    span->lost += events_between(span->last, sequence - 1);
    span->last = sequence;
}

/* No recording spans ten years, so a time that far from its start is damage. */
static int64_t plausible_ticks(const struct event_stream *stream, double direction)
{
    const double longest_ms = 10 * 365 * 86400e3, most_ticks = 9.2e18;
    double ticks = (double)stream->start_ticks + direction * longest_ms * stream->ticks_per_ms;
    return ticks < -most_ticks ? INT64_MIN : ticks > most_ticks ? INT64_MAX : (int64_t)ticks;
}

void survey_block(struct block_survey *survey, const struct nettrace *trace, uint64_t offset,
                  struct bytes body)
{
    const int64_t earliest = plausible_ticks(&trace->stream, -1);
    const int64_t latest = plausible_ticks(&trace->stream, 1);
    struct row_reader reader = row_reader_of(body, trace->is_version_6);
    int64_t first = INT64_MAX, last = INT64_MIN, previous = 0;
    size_t end = 0;

    survey->runs.count = survey->spans.count = 0;
    while (row_next(&reader)) {
        int64_t ticks = (int64_t)reader.row.ticks;
        if (ticks < earliest || ticks > latest) {
            cursor_fail(&reader.cursor);
            break;
        }
        if (ticks < previous || end == 0) {
            add_run(survey, reader, end);
            first = MIN(first, ticks);
        }
        previous = ticks;
        last = MAX(last, ticks);
        end = reader.cursor.position;
        count_row(survey, reader.row.capturing_thread, reader.row.sequence);
    }
    if (survey->runs.count > run_limit(body.size))
        survey->runs.count = 0;
    survey->offset = offset;
    survey->size = (uint32_t)end;
    survey->is_whole = cursor_ok(&reader.cursor);
    survey->first_ticks = first;
    survey->last_ticks = last;
}

void block_survey_free(struct block_survey *survey)
{
    ARRAY_FREE(survey->runs);
    ARRAY_FREE(survey->spans);
}

/*
 * The file is cut into stripes. The caller keeps the event blocks in the first part of each, which
 * is the smaller one because it also has the blocks of all other kinds.
 */
enum { STRIPE_SIZE = 1 << 20, CALLERS_PART = STRIPE_SIZE / 16 * 7, FEWEST_STRIPES = 4 };

struct stripe {
    ARRAY(struct block_survey) surveys;
    size_t used;
};

struct surveyor {
    const struct nettrace *trace;
    struct relay *relay;
    const struct stripe *taken;
    size_t next_survey;

    /* These belong to the thread. */
    struct stripe stripes[RELAY_SLOTS];
    uint64_t next_offset, stripe_end;
    struct block_room room;
};

static bool is_shared(const struct block *block)
{
    return block->kind == BLOCK_EVENTS && block->body % STRIPE_SIZE >= CALLERS_PART;
}

/* It gives up at any damage. The first stripe is empty, since the caller would have to fill it. */
static bool fill_stripe(void *context, unsigned slot)
{
    struct surveyor *surveyor = context;
    const struct nettrace *trace = surveyor->trace;
    struct stripe *stripe = &surveyor->stripes[slot];
    struct block block;
    struct bytes body;

    for (stripe->used = 0; surveyor->next_offset < surveyor->stripe_end;
         surveyor->next_offset = block.end) {
        if (nettrace_find_block(trace, surveyor->next_offset, &block) != HEAD_GOOD ||
            block.kind == BLOCK_END)
            return false;
        if (!is_shared(&block))
            continue;
        if (!nettrace_read_block(trace, &block, &surveyor->room, &body))
            return false;
        ARRAY_EXTEND(stripe->surveys, stripe->used + 1);
        survey_block(&stripe->surveys.items[stripe->used++], trace, block.body, body);
    }
    surveyor->stripe_end = (surveyor->next_offset / STRIPE_SIZE + 1) * STRIPE_SIZE;
    return true;
}

static bool take_stripe(struct surveyor *surveyor)
{
    unsigned slot;
    surveyor->taken = relay_take(surveyor->relay, &slot) ? &surveyor->stripes[slot] : NULL;
    surveyor->next_survey = 0;
    return surveyor->taken;
}

struct surveyor *surveyor_new(const struct nettrace *trace)
{
    if (trace->next_offset + (uint64_t)FEWEST_STRIPES * STRIPE_SIZE > file_size(trace->file))
        return NULL;
    struct surveyor *surveyor = allocate(1, sizeof *surveyor);
    surveyor->trace = trace;
    surveyor->next_offset = trace->next_offset;
    surveyor->relay = relay_new(fill_stripe, surveyor);
    take_stripe(surveyor);
    return surveyor;
}

const struct block_survey *surveyor_find(struct surveyor *surveyor, const struct block *block)
{
    if (!surveyor || !surveyor->taken || !is_shared(block))
        return NULL;
    do {
        for (; surveyor->next_survey < surveyor->taken->used; surveyor->next_survey++) {
            const struct block_survey *survey =
                &surveyor->taken->surveys.items[surveyor->next_survey];
            if (survey->offset >= block->body)
                return survey->offset == block->body ? survey : NULL;
        }
    } while (take_stripe(surveyor));
    return NULL;
}

void surveyor_free(struct surveyor *surveyor)
{
    if (!surveyor)
        return;
    relay_free(surveyor->relay);
    for (struct stripe *stripe = surveyor->stripes; stripe < surveyor->stripes + RELAY_SLOTS;
         stripe++) {
        for (size_t index = 0; index < stripe->surveys.count; index++)
            block_survey_free(&stripe->surveys.items[index]);
        ARRAY_FREE(stripe->surveys);
    }
    ARRAY_FREE(surveyor->room.bytes);
    free(surveyor);
}
