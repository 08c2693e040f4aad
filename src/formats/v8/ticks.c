#include "formats/v8/ticks.h"

#include "base/text.h"

#include <ctype.h>

/* A node's lines take turns, round after round, and a turn lasts about this many samples. */
enum { SAMPLES_PER_TURN = 4 };

/* What is left of a sample after rounding errors is no reason to start the next turn. */
#define SLIVER 1e-9

struct share {
    const struct v8_node *node; /* NULL if it has no lines */
    const char *file;
    double weight, all_ticks;
    size_t samples, rounds, turns_taken;
    double left; /* of the current turn */
    uint32_t stack; /* of the current turn */
};

/* Node.js gives a script's path as a URL. */
static const char *file_of_url(struct trace *trace, const char *url)
{
    if (!text_starts_with(url, "file:///"))
        return url;
    struct buffer path = { 0 };
    const char *at = url + strlen("file://");
    at += at[1] && at[2] == ':'; /* a drive */
    for (; *at; at++) {
        bool is_escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        buffer_add_char(&path,
                        is_escape ? (char)strtol((char[]){ at[1], at[2], '\0' }, NULL, 16) : *at);
        at += is_escape ? 2 : 0;
    }
    const char *file = trace_text(trace, buffer_bytes(&path));
    buffer_free(&path);
    return file;
}

static void start_share(struct share *share, const struct v8_nodes *nodes,
                        const struct v8_node *node, const struct source *source)
{
    share->node = node;
    share->file = file_of_url(nodes->trace, frames_get(&nodes->trace->frames, node->frame).path);
    share->rounds =
        source->has_times ? MAX(1, share->samples / node->tick_count / SAMPLES_PER_TURN) : 1;
    for (size_t i = 0; i < node->tick_count; i++)
        share->all_ticks += nodes->ticks.items[node->first_tick + i].count;
}

static bool is_last_turn(const struct share *share)
{
    return share->turns_taken == share->rounds * share->node->tick_count;
}

static void take_turn(struct share *share, const struct v8_nodes *nodes, struct stacks *stacks,
                      uint32_t sampled_stack)
{
    const struct v8_node *node = share->node;
    struct v8_tick tick =
        nodes->ticks.items[node->first_tick + share->turns_taken++ % node->tick_count];
    struct stack stack = stacks_get(stacks, sampled_stack);

    share->left = share->weight * tick.count / share->all_ticks / (double)share->rounds;
    share->stack = stacks_push(stacks, stack.caller,
                               trace_frame_at(nodes->trace, stack.frame, share->file, tick.line));
}

/* A sample that outlasts a turn is cut there, and the rest of it becomes a new sample. */
static void place_sample(struct share *share, const struct v8_nodes *nodes, struct source *source,
                         size_t index)
{
    for (struct sample rest = source->samples.items[index];; index = source->samples.count - 1) {
        if (share->turns_taken == 0 ||
            (share->left <= SLIVER * rest.weight && !is_last_turn(share)))
            take_turn(share, nodes, &source->stacks, rest.stack);
        bool fits = is_last_turn(share) || !(rest.weight * (1 - SLIVER) > share->left);
        double weight = fits ? rest.weight : share->left;
        source->samples.items[index].weight = weight;
        source->samples.items[index].stack = share->stack;
        share->left -= weight;
        if (fits)
            return;
        rest.weight -= weight;
        rest.time_ms += source->has_times ? weight : 0;
        ARRAY_PUSH(source->samples, rest);
    }
}

void v8_ticks_spread(const struct v8_nodes *nodes, struct links *links, const uint32_t *sampled,
                     struct source *source)
{
    struct share *shares = allocate(links->list.count, sizeof *shares);
    size_t count = source->samples.count;

    for (size_t i = 0; i < count; i++) {
        shares[sampled[i]].weight += source->samples.items[i].weight;
        shares[sampled[i]].samples++;
    }
    for (size_t i = 0; i < nodes->list.count; i++) {
        const struct v8_node *node = &nodes->list.items[i];
        struct share *share = &shares[links_index(links, node->id)];
        if (node->tick_count > 0 && node->frame != NONE && !share->node)
            start_share(share, nodes, node, source);
    }
    for (size_t i = 0; i < count; i++)
        if (shares[sampled[i]].node && source->samples.items[i].stack != NONE)
            place_sample(&shares[sampled[i]], nodes, source, i);
    free(shares);
}
