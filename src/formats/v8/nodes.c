#include "formats/v8/nodes.h"

#include "base/text.h"

struct open_v8_node {
    struct v8_node node;
    const char *name; /* NULL until given */
    const char *url;
    double line;
    size_t first_child; /* in `open_children` */
};

uint64_t v8_id_of(const struct json_item *item)
{
    int64_t id;
    return id_of_number(number_or_nan(item), &id) ? (uint64_t)id : V8_NO_ID;
}

/* Most functions of a JavaScript program have no name, so their place tells them apart. */
static uint32_t frame_of(const struct v8_nodes *nodes, const struct open_v8_node *open)
{
    const char *given = open->name ? open->name : "", *file = path_base_name(open->url);
    if (strcmp(given, "(root)") == 0)
        return NONE;
    struct buffer name = { 0 };
    if (*given)
        buffer_add_text(&name, given);
    else if (*file)
        buffer_format(&name, "(anonymous %s:%.0f)", file, open->line + nodes->counts_lines_from_0);
    else
        buffer_add_text(&name, "(anonymous)");
    struct frame frame = { .name = name.data, .method = name.data, .path = open->url };
    uint32_t id = frames_add(&nodes->trace->frames, &frame);
    buffer_free(&name);
    return id;
}

static void close_node(struct v8_nodes *nodes)
{
    struct open_v8_node open = nodes->open.items[--nodes->open.count];
    /* Nested nodes need no id. */
    if (open.node.id == V8_NO_ID)
        open.node.id = V8_NO_ID + ++nodes->made_up_ids;
    open.node.frame = frame_of(nodes, &open);
    open.node.child_count = nodes->open_children.count - open.first_child;
    while (nodes->open_children.count > open.first_child)
        ARRAY_PUSH(nodes->children, nodes->open_children.items[--nodes->open_children.count]);
    ARRAY_PUSH(nodes->list, open.node);
    if (nodes->open.count > 0)
        ARRAY_PUSH(nodes->open_children, open.node.id);
}

static void visit_open_node(struct v8_nodes *nodes, const struct json_item *item)
{
    struct open_v8_node *open = &ARRAY_LAST(nodes->open);
    if (item->place == V8_NODE && item->kind == JSON_OBJECT_END)
        close_node(nodes);
    else if (item->place == V8_NODE && v8_id_of(item) != V8_NO_ID)
        ARRAY_PUSH(nodes->open_children, v8_id_of(item));
    else if (item->place == V8_ID)
        open->node.id = v8_id_of(item);
    else if (item->place == V8_PARENT)
        open->node.parent = v8_id_of(item);
    else if (item->place == V8_HITS || item->place == V8_SELF_SIZE)
        open->node.weight = number_or_nan(item);
    else if (item->place == V8_NAME)
        open->name = trace_text(nodes->trace, item->text);
    else if (item->place == V8_URL && item->kind == JSON_STRING)
        open->url = trace_text(nodes->trace, item->text);
    else if (item->place == V8_LINE)
        open->line = number_or_nan(item);
}

void v8_nodes_visit(struct v8_nodes *nodes, const struct json_item *item)
{
    if (item->place == V8_NODES || item->place == V8_CALL_FRAME)
        nodes->counts_lines_from_0 = true;
    else if (item->place == V8_NODE && item->kind == JSON_OBJECT)
        ARRAY_PUSH(nodes->open,
                   (struct open_v8_node){ .node = { .id = V8_NO_ID, .parent = V8_NO_ID },
                                          .url = "",
                                          .first_child = nodes->open_children.count });
    else if (nodes->open.count > 0)
        visit_open_node(nodes, item);
}

bool v8_nodes_close(struct v8_nodes *nodes)
{
    bool is_named = true;
    while (nodes->open.count > 0) {
        const struct open_v8_node *open = &ARRAY_LAST(nodes->open);
        is_named &= open->name ||
                    (open->first_child == nodes->open_children.count && open->node.weight == 0);
        close_node(nodes);
    }
    return is_named;
}

void v8_nodes_link(const struct v8_nodes *nodes, struct links *links)
{
    for (size_t i = 0, next_child = 0; i < nodes->list.count; i++) {
        const struct v8_node *node = &nodes->list.items[i];
        uint32_t link = links_index(links, node->id);
        links->list.items[link].is_defined = true;
        links->list.items[link].frame = node->frame;
        if (node->parent != V8_NO_ID) {
            uint32_t parent = links_index(links, node->parent);
            links->list.items[link].caller = parent;
        }
        for (size_t k = 0; k < node->child_count; k++) {
            uint32_t child = links_index(links, nodes->children.items[next_child++]);
            links->list.items[child].caller = link;
        }
    }
}

void v8_nodes_clear(struct v8_nodes *nodes)
{
    nodes->list.count = nodes->children.count = 0;
}

void v8_nodes_free(struct v8_nodes *nodes)
{
    ARRAY_FREE(nodes->list);
    ARRAY_FREE(nodes->children);
    ARRAY_FREE(nodes->open);
    ARRAY_FREE(nodes->open_children);
}
