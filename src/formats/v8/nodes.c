#include "formats/v8/nodes.h"

#include "base/text.h"
#include "model/namesakes.h"

struct open_v8_node {
    struct v8_node node;
    const char *name; /* NULL until given */
    const char *url;
    double line, column;
    size_t first_child; /* in `open_children` */
};

uint64_t v8_id_of(const struct json_item *item)
{
    int64_t id;
    return id_of_number(number_or_nan(item), &id) ? (uint64_t)id : V8_NO_ID;
}

/* Most functions of a JavaScript program have no name, so their place tells them apart. */
static uint32_t add_function(struct frames *frames, const char *given, const char *url, double line,
                             double column)
{
    const char *file = path_base_name(url);
    struct buffer name = { 0 };
    if (*given)
        buffer_add_text(&name, given);
    else if (*file)
        buffer_format(&name, "(anonymous %s:%.0f)", file, line);
    else
        buffer_add_text(&name, "(anonymous)");
    struct frame frame = { .name = name.data, .method = name.data, .path = url };
    frame.id = *given && *url ? source_position(line, column) : 0;
    uint32_t id = frames_add(frames, &frame);
    buffer_free(&name);
    return id;
}

static uint32_t frame_of(const struct v8_nodes *nodes, const struct open_v8_node *open)
{
    const char *given = open->name ? open->name : "";
    if (strcmp(given, "(root)") == 0)
        return NONE;
    return add_function(&nodes->trace->frames, given, open->url,
                        open->line + nodes->counts_lines_from_0, open->column + 1);
}

/* Cuts a final ":12" off the text. Returns the number, or 0 if there is none. */
static double take_last_number(char *text)
{
    char *colon = strrchr(text, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return 0;
    *colon = '\0';
    return strtod(colon + 1, NULL);
}

/* Both may hold spaces, as in "get size /my app/a.js". Returns the space between them, or NULL. */
static char *find_end_of_name(char *text)
{
    for (char *space = strchr(text, ' '); space; space = strchr(space + 1, ' '))
        if (space[1 + strcspn(space + 1, " /:")] != ' ')
            return space;
    return NULL;
}

uint32_t v8_frame_of_symbol(struct frames *frames, struct bytes symbol)
{
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Eval:", "Script:"
    };
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && !bytes_start_with(symbol, kinds[kind]))
        kind++;
    if (kind == COUNT_OF(kinds) || bytes_contain(symbol, "::"))
        return NONE;

    struct buffer text = { 0 };
    utf8_add_repaired(&text, symbol);
    char *name = text.data + strlen(kinds[kind]);
    name += strspn(name, "~^+*'"); /* these mark the tier */
    double last = take_last_number(name), first = take_last_number(name);
    char *space = last > 0 ? find_end_of_name(name) : NULL;
    if (space)
        *space = '\0';
    uint32_t id = add_function(frames, name, space ? space + 1 : "", first > 0 ? first : last,
                               first > 0 ? last : 0);
    buffer_free(&text);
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
    else if (item->place == V8_COLUMN)
        open->column = number_or_nan(item);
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

void v8_nodes_add_tick(struct v8_nodes *nodes, double line, double count)
{
    struct v8_tick tick = { .count = count };
    if (nodes->open.count == 0 || !id_of_number(line, &tick.line) ||
        !(count >= 1 && count < 0x1p53))
        return;
    struct v8_node *node = &ARRAY_LAST(nodes->open).node;
    if (node->first_tick + node->tick_count != nodes->ticks.count)
        node->tick_count = 0;
    node->first_tick = nodes->ticks.count - node->tick_count++;
    ARRAY_PUSH(nodes->ticks, tick);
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

void v8_nodes_free(struct v8_nodes *nodes)
{
    ARRAY_FREE(nodes->list);
    ARRAY_FREE(nodes->children);
    ARRAY_FREE(nodes->ticks);
    ARRAY_FREE(nodes->open);
    ARRAY_FREE(nodes->open_children);
}
