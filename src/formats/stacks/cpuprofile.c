/*
 * V8's CPU profiles, from Node.js and Chrome: a tree of nodes, and the node and time of each
 * sample. The new layout lists `nodes` that refer to each other by id, with `timeDeltas`; the old
 * one nests them under `head`, with `timestamps`, and gives its start and end in seconds.
 */
#include "base/text.h"
#include "formats/stacks/links.h"
#include "formats/stacks/saved_json.h"

#include <math.h>

enum place {
    SAMPLES = 1,
    SAMPLE,
    DELTAS,
    DELTA,
    STAMPS,
    STAMP,
    START,
    END,
    NODES,
    NODE,
    CHILDREN,
    ID,
    PARENT,
    HITS,
    CALL_FRAME,
    NAME,
    URL,
    LINE,
};

static const struct json_rule rules[] = {
    { JSON_ROOT, "nodes", NODES },
    { JSON_ROOT, "head", NODE },
    { NODES, NULL, NODE },
    { NODE, "children", CHILDREN },
    { CHILDREN, NULL, NODE }, /* a nested node, or the id of one */
    { NODE, "id", ID },
    { NODE, "parent", PARENT },
    { NODE, "hitCount", HITS },
    { NODE, "functionName", NAME },
    { NODE, "url", URL },
    { NODE, "lineNumber", LINE },
    { NODE, "callFrame", CALL_FRAME },
    { CALL_FRAME, "functionName", NAME },
    { CALL_FRAME, "url", URL },
    { CALL_FRAME, "lineNumber", LINE },
    { JSON_ROOT, "samples", SAMPLES },
    { SAMPLES, NULL, SAMPLE },
    { JSON_ROOT, "timeDeltas", DELTAS },
    { DELTAS, NULL, DELTA },
    { JSON_ROOT, "timestamps", STAMPS },
    { STAMPS, NULL, STAMP },
    { JSON_ROOT, "startTime", START },
    { JSON_ROOT, "endTime", END },
};

struct open_node {
    const char *name, *url;
    double line, hits;
    uint32_t link, parent; /* NONE until given */
    size_t first_child;
};

struct reader {
    const struct read_request *request;
    struct trace *trace;
    struct skipped skipped;
    struct links links;
    ARRAY(struct open_node) open;
    ARRAY(uint32_t) children; /* links, of the open nodes in turn */
    ARRAY(double) hits; /* by link */
    ARRAY(uint32_t) samples; /* links; NONE for a bad id */
    ARRAY(double) times; /* in microseconds */
    double start, end; /* NAN until given */
    bool is_new_layout; /* which counts lines from 0 */
    bool has_deltas; /* `times` count from `start` */
};

static uint32_t link_of(struct reader *reader, const struct json_item *item)
{
    int64_t id;
    return id_of_number(number_or_nan(item), &id) ? links_index(&reader->links, (uint64_t)id)
                                                  : NONE;
}

/* Most functions of a JavaScript program have no name, so their place tells them apart. */
static uint32_t frame_of(struct reader *reader, const struct open_node *node)
{
    if (strcmp(node->name, "(root)") == 0)
        return NONE;
    struct buffer name = { 0 };
    const char *file = path_base_name(node->url);
    if (*node->name)
        buffer_add_text(&name, node->name);
    else if (*file)
        buffer_format(&name, "(anonymous %s:%.0f)", file, node->line + reader->is_new_layout);
    else
        buffer_add_text(&name, "(anonymous)");
    struct frame frame = { .name = name.data, .method = name.data, .path = node->url };
    uint32_t id = frames_add(&reader->trace->frames, &frame);
    buffer_free(&name);
    return id;
}

static void close_node(struct reader *reader)
{
    struct open_node node = reader->open.items[--reader->open.count];
    /* Nested nodes need no id. The file's ids are below 2^53, so this one is free. */
    if (node.link == NONE)
        node.link = links_index(&reader->links, UINT64_C(1) << 62 | reader->links.list.count);
    struct link *links = reader->links.list.items;
    links[node.link].is_defined = true;
    links[node.link].frame = frame_of(reader, &node);
    if (node.parent != NONE)
        links[node.link].caller = node.parent;
    while (reader->children.count > node.first_child)
        links[reader->children.items[--reader->children.count]].caller = node.link;
    if (reader->open.count > 0)
        ARRAY_PUSH(reader->children, node.link);
    ARRAY_EXTEND(reader->hits, (size_t)node.link + 1);
    reader->hits.items[node.link] = node.hits;
}

static void visit_open_node(struct reader *reader, const struct json_item *item)
{
    struct open_node *node = &ARRAY_LAST(reader->open);
    if (item->place == NODE && item->kind == JSON_OBJECT_END) {
        close_node(reader);
    } else if (item->place == NODE) {
        uint32_t child = link_of(reader, item);
        if (child != NONE)
            ARRAY_PUSH(reader->children, child);
    } else if (item->place == ID) {
        node->link = link_of(reader, item);
    } else if (item->place == PARENT) {
        node->parent = link_of(reader, item);
    } else if (item->place == HITS) {
        node->hits = number_or_nan(item);
    } else if (item->place == NAME) {
        node->name = trace_text(reader->trace, item->text);
    } else if (item->place == URL) {
        node->url = trace_text(reader->trace, item->text);
    } else if (item->place == LINE) {
        node->line = number_or_nan(item);
    }
}

static bool visit(void *context, const struct json_item *item, struct error *error)
{
    struct reader *reader = context;
    (void)error;
    if (item->place == NODES) {
        reader->is_new_layout = true;
    } else if (item->place == NODE && item->kind == JSON_OBJECT) {
        ARRAY_PUSH(reader->open,
                   (struct open_node){ "", "", 0, 0, NONE, NONE, reader->children.count });
    } else if (reader->open.count > 0) {
        visit_open_node(reader, item);
    } else if (item->place == SAMPLE && starts_value(item)) {
        ARRAY_PUSH(reader->samples, link_of(reader, item));
    } else if ((item->place == DELTA || item->place == STAMP) && starts_value(item)) {
        bool adds_up = item->place == DELTA && reader->times.count > 0;
        double time = number_or_nan(item) + (adds_up ? ARRAY_LAST(reader->times) : 0);
        ARRAY_PUSH(reader->times, time);
        reader->has_deltas = item->place == DELTA;
    } else if (item->place == START) {
        reader->start = number_or_nan(item);
    } else if (item->place == END) {
        reader->end = number_or_nan(item);
    }
    return true;
}

static const struct json_handler handler = { rules, COUNT_OF(rules), visit };

static int probe(const struct member *member)
{
    uint64_t places = saved_json_places(member, &handler);
    bool has_frames = places & (PLACE_BIT(CALL_FRAME) | PLACE_BIT(NAME));
    bool is_timed =
        places & PLACE_BIT(START) && places & PLACE_BIT(END) && places & PLACE_BIT(NODES);
    return has_frames || is_timed || places & PLACE_BIT(DELTAS) ? 80 : 0;
}

static void add_sample(struct reader *reader, struct source *source, uint32_t link, double time_ms,
                       double weight)
{
    struct sample sample = { time_ms, weight, NONE, NONE };
    if (link != NONE && links_resolve(&reader->links, link, &source->stacks, &sample.stack))
        ARRAY_PUSH(source->samples, sample);
    else
        skipped_add(&reader->skipped, "a sample is of a node that is missing, or its own parent");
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
        warn(
            &reader->trace->warnings, WARNING_PLAIN,
            "%s: without a startTime and an endTime the last sample has no length, so it was left out",
            reader->request->label);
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
    for (uint32_t link = 0; link < reader->hits.count && reader->samples.count == 0; link++) {
        if (is_whole && reader->hits.items[link] > 0 && !saved_is_cancelled(reader->request))
            add_sample(reader, source, link, 0, reader->hits.items[link]);
    }
    reader->trace->event_count = source->samples.count;
}

static bool read_cpuprofile(const struct read_request *request, struct error *error)
{
    struct reader reader = {
        .request = request, .trace = request->trace, .start = NAN, .end = NAN
    };
    struct error stopped = { 0 };
    saved_read_json(request, &handler, &reader, &stopped);
    if (reader.times.count > 0)
        add_timed_samples(&reader, stopped.kind == ERROR_NONE);
    else
        add_counted_samples(&reader, stopped.kind == ERROR_NONE);

    links_free(&reader.links);
    ARRAY_FREE(reader.open);
    ARRAY_FREE(reader.children);
    ARRAY_FREE(reader.hits);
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
