/*
 * V8's sampling heap profiles, from `node --heap-prof` and DevTools: nested nodes, each with the
 * bytes that it allocated. The list of samples that follows the tree repeats those bytes.
 */
#include "formats/v8/nodes.h"

static const struct json_rule rules[] = { { JSON_ROOT, "head", V8_NODE }, V8_NODE_RULES };

static bool visit(void *context, const struct json_item *item, struct error *error)
{
    (void)error;
    if (is_v8_place(item->place))
        v8_nodes_visit(context, item);
    return true;
}

static const struct json_handler handler = { rules, COUNT_OF(rules), visit };

/* It outbids a CPU profile of the old layout, which has the same tree. */
static int probe(const struct member *member)
{
    return saved_json_places(member, &handler) & PLACE_BIT(V8_SELF_SIZE) ? 85 : 0;
}

static void add_samples(const struct read_request *request, const struct v8_nodes *nodes,
                        struct skipped *skipped)
{
    struct source *source = trace_add_source(request->trace, "stacks", "bytes");
    struct links links = { 0 };
    v8_nodes_link(nodes, &links);
    for (size_t i = 0; i < nodes->list.count && !saved_is_cancelled(request); i++) {
        const struct v8_node *node = &nodes->list.items[i];
        struct sample sample = { .weight = node->weight, .thread = NONE };
        if (node->weight == 0)
            continue;
        if (links_resolve(&links, links_index(&links, node->id), &source->stacks, &sample.stack))
            ARRAY_PUSH(source->samples, sample);
        else
            skipped_add(skipped, "the parent of a node is missing, or is the node itself");
    }
    request->trace->event_count = source->samples.count;
    links_free(&links);
}

static bool read_heapprofile(const struct read_request *request, struct error *error)
{
    struct v8_nodes nodes = { .trace = request->trace };
    struct skipped skipped = { 0 };
    struct error stopped = { 0 };
    saved_read_json(request, &handler, &nodes, &stopped);
    if (v8_nodes_close(&nodes))
        add_samples(request, &nodes, &skipped);
    v8_nodes_free(&nodes);
    return saved_finish(request, &skipped, &stopped, error);
}

const struct format heapprofile_format = {
    .name = "heapprofile",
    .description = "V8 heap profile",
    .probe = probe,
    .read = read_heapprofile,
};
