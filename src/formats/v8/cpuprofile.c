/*
 * V8's CPU profiles, from Node.js and Chrome: a tree of nodes, and the node and time of each
 * sample. The new layout lists `nodes` that refer to each other by id, with `timeDeltas`; the old
 * one nests them under `head`, with `timestamps`, and gives its start and end in seconds.
 */
#include "formats/v8/ticks.h"

#include <math.h>

enum place {
    SAMPLES = V8_PLACE_END,
    SAMPLE,
    DELTAS,
    DELTA,
    STAMPS,
    STAMP,
    START,
    END,
    TICKS,
    TICK,
    TICK_LINE,
    TICK_COUNT
};

static const struct json_rule rules[] = {
    { JSON_ROOT, "nodes", V8_NODES },
    { JSON_ROOT, "head", V8_NODE },
    V8_NODE_RULES,
    { JSON_ROOT, "samples", SAMPLES },
    { SAMPLES, NULL, SAMPLE },
    { JSON_ROOT, "timeDeltas", DELTAS },
    { DELTAS, NULL, DELTA },
    { JSON_ROOT, "timestamps", STAMPS },
    { STAMPS, NULL, STAMP },
    { JSON_ROOT, "startTime", START },
    { JSON_ROOT, "endTime", END },
    { V8_NODE, "positionTicks", TICKS },
    { TICKS, NULL, TICK },
    { TICK, "line", TICK_LINE },
    { TICK, "ticks", TICK_COUNT },
};

struct reader {
    const struct read_request *request;
    struct trace *trace;
    struct skipped skipped;
    struct v8_nodes nodes;
    struct links links;
    ARRAY(uint32_t) samples; /* links */
    ARRAY(double) times; /* in microseconds */
    double start, end; /* NAN until given */
    bool is_new_layout;
    bool has_deltas; /* `times` count from `start` */

    /* These are used only if the trace keeps lines. */
    double tick_line, tick_count;
    ARRAY(uint32_t) sampled; /* the link of each of the source's samples */
};

static void visit_tick(struct reader *reader, const struct json_item *item)
{
    if (item->place == TICK && item->kind == JSON_OBJECT)
        reader->tick_line = reader->tick_count = NAN;
    else if (item->place == TICK && item->kind == JSON_OBJECT_END)
        v8_nodes_add_tick(&reader->nodes, reader->tick_line, reader->tick_count);
    else if (item->place == TICK_LINE)
        reader->tick_line = number_or_nan(item);
    else if (item->place == TICK_COUNT)
        reader->tick_count = number_or_nan(item);
}

static bool visit(void *context, const struct json_item *item, struct error *error)
{
    struct reader *reader = context;
    (void)error;
    reader->is_new_layout |= item->place == V8_NODES;
    if (is_v8_place(item->place)) {
        v8_nodes_visit(&reader->nodes, item);
    } else if (item->place == SAMPLE && starts_value(item)) {
        ARRAY_PUSH(reader->samples, links_index(&reader->links, v8_id_of(item)));
    } else if ((item->place == DELTA || item->place == STAMP) && starts_value(item)) {
        bool adds_up = item->place == DELTA && reader->times.count > 0;
        double time = number_or_nan(item) + (adds_up ? ARRAY_LAST(reader->times) : 0);
        ARRAY_PUSH(reader->times, time);
        reader->has_deltas = item->place == DELTA;
    } else if (item->place == START) {
        reader->start = number_or_nan(item);
    } else if (item->place == END) {
        reader->end = number_or_nan(item);
    } else if (item->place >= TICK && reader->trace->keeps_lines) {
        visit_tick(reader, item);
    }
    return true;
}

static const struct json_handler handler = { rules, COUNT_OF(rules), visit };

static int probe(const struct member *member)
{
    uint64_t places = saved_json_places(member, &handler);
    bool has_frames = places & (PLACE_BIT(V8_CALL_FRAME) | PLACE_BIT(V8_NAME));
    bool is_timed =
        places & PLACE_BIT(START) && places & PLACE_BIT(END) && places & PLACE_BIT(V8_NODES);
    return has_frames || is_timed || places & PLACE_BIT(DELTAS) ? 80 : 0;
}

static void add_sample(struct reader *reader, struct source *source, uint32_t link, double time_ms,
                       double weight)
{
    struct sample sample = { time_ms, weight, NONE, NONE };
    if (!links_resolve(&reader->links, link, &source->stacks, &sample.stack)) {
        skipped_add(&reader->skipped, "a sample is of a node that is missing, or its own parent");
        return;
    }
    ARRAY_PUSH(source->samples, sample);
    if (reader->nodes.ticks.count > 0)
        ARRAY_PUSH(reader->sampled, link);
}

/* A sample lasts until the next one, and the last until the end. Time never steps back. */
static void add_timed_samples(struct reader *reader, bool is_whole)
{
    struct source *source = trace_add_source(reader->trace, "stacks", "ms");
    size_t count = MIN(reader->samples.count, reader->times.count);
    double end = reader->is_new_layout ? reader->end : reader->end * 1e6;
    double origin = reader->has_deltas ? 0 : reader->times.items[0];
    if (reader->has_deltas)
        end -= reader->start;
    if (is_whole && count < reader->samples.count)
        skipped_add(&reader->skipped, "sample %zu and those after it have no time", count + 1);
    else if (is_whole && isnan(end))
        warn_file(
            &reader->trace->warnings, WARNING_PLAIN, reader->request->label,
            "without a startTime and an endTime the last sample has no length, so it was left out");
    if (!is_whole || count < reader->samples.count)
        end = NAN;

    source->has_times = source->is_time_metric = true;
    double now = fmax(origin, reader->times.items[0]);
    for (size_t i = 0; i < count && !saved_is_cancelled(reader->request); i++) {
        double next = fmax(now, i + 1 < count ? reader->times.items[i + 1] : end);
        if (isnan(reader->times.items[i]))
            skipped_add(&reader->skipped, "the time of sample %zu is not a number", i + 1);
        else if (next > now)
            add_sample(reader, source, reader->samples.items[i], (now - origin) / 1e3,
                       (next - now) / 1e3);
        now = next;
    }
    reader->trace->event_count = count;
}

/* Without times there are the samples themselves, or each node's count of them. */
static void add_counted_samples(struct reader *reader, bool is_whole)
{
    struct source *source = trace_add_source(reader->trace, "stacks", "samples");
    for (size_t i = 0; i < reader->samples.count && !saved_is_cancelled(reader->request); i++)
        add_sample(reader, source, reader->samples.items[i], 0, 1);
    /* Until the tree is whole, a node's parent may be yet to come. */
    for (size_t i = 0; i < reader->nodes.list.count && reader->samples.count == 0; i++) {
        const struct v8_node *node = &reader->nodes.list.items[i];
        if (is_whole && node->weight > 0 && !saved_is_cancelled(reader->request))
            add_sample(reader, source, links_index(&reader->links, node->id), 0, node->weight);
    }
    reader->trace->event_count = source->samples.count;
}

static bool read_cpuprofile(const struct read_request *request, struct error *error)
{
    struct reader reader = { .request = request,
                             .trace = request->trace,
                             .nodes.trace = request->trace,
                             .start = NAN,
                             .end = NAN };
    struct error stopped = { 0 };
    saved_read_json(request, &handler, &reader, &stopped);
    v8_nodes_link(&reader.nodes, &reader.links);
    if (reader.times.count > 0)
        add_timed_samples(&reader, stopped.kind == ERROR_NONE);
    else
        add_counted_samples(&reader, stopped.kind == ERROR_NONE);
    if (reader.sampled.count > 0)
        v8_ticks_spread(&reader.nodes, &reader.links, reader.sampled.items,
                        ARRAY_LAST(reader.trace->sources));

    ARRAY_FREE(reader.sampled);
    links_free(&reader.links);
    v8_nodes_free(&reader.nodes);
    ARRAY_FREE(reader.samples);
    ARRAY_FREE(reader.times);
    return saved_finish(request, &reader.skipped, &stopped, error);
}

const struct format cpuprofile_format = {
    .name = "cpuprofile",
    .description = "V8 CPU profile",
    .probe = probe,
    .read = read_cpuprofile,
};
