/* A greedy XPRESS compressor, for synthetic ETL files. */
#include "tests/support/payload.h"
#include "tests/support/xca_compress.h"

enum { WINDOW = 8192, LEAST_MATCH = 3 };

struct compressor {
    struct buffer *out;
    size_t flags_at, half_at; /* where the open flag word and the open half byte are */
    uint32_t flags;
    unsigned flag_count;
    bool has_half;
};

static void open_flags(struct compressor *state)
{
    state->flags_at = state->out->size;
    state->flags = state->flag_count = 0;
    put_number(state->out, 0, 4);
}

static void add_flag(struct compressor *state, bool is_match)
{
    state->flags = state->flags << 1 | is_match;
    if (++state->flag_count == 32) {
        patch_number(state->out, state->flags_at, state->flags, 4);
        open_flags(state);
    }
}

static void add_long_length(struct compressor *state, size_t length)
{
    size_t half = MIN(length - 10, 15);
    if (state->has_half) {
        state->out->data[state->half_at] = (char)(state->out->data[state->half_at] | half << 4);
    } else {
        state->half_at = state->out->size;
        put_number(state->out, half, 1);
    }
    state->has_half = !state->has_half;
    if (length >= 25)
        put_number(state->out, MIN(length - 25, 255), 1);
    if (length >= 25 + 255)
        put_number(state->out, length - 3 <= UINT16_MAX ? length - 3 : 0, 2);
    if (length - 3 > UINT16_MAX)
        put_number(state->out, length - 3, 4);
}

void xpress_compress(struct bytes plain, struct buffer *out)
{
    struct match_finder finder = { 0 };
    struct compressor state = { .out = out };
    open_flags(&state);
    for (size_t at = 0, length; at < plain.size; at += MAX(length, 1)) {
        struct lz_match match = match_find(&finder, plain, at, WINDOW);
        length = match.length;
        if (length == 0) {
            buffer_add_char(out, (char)plain.data[at]);
        } else {
            put_number(out, (match.distance - 1) << 3 | MIN(length - LEAST_MATCH, 7), 2);
            if (length >= 10)
                add_long_length(&state, length);
        }
        add_flag(&state, length != 0);
    }
    uint64_t unused = (UINT64_C(1) << (32 - state.flag_count)) - 1;
    patch_number(out, state.flags_at, (uint64_t)state.flags << (32 - state.flag_count) | unused, 4);
}
