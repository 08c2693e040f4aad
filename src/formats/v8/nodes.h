/*
 * The call tree in V8's profiles of CPU time and of the heap, wherever in a JSON document it lies.
 * Nodes are nested, or refer to their parents or children by id.
 */
#ifndef STACKDIVE_FORMATS_V8_NODES_H
#define STACKDIVE_FORMATS_V8_NODES_H

#include "formats/stacks/links.h"
#include "formats/stacks/saved.h"

/* A reader numbers its own places from V8_PLACE_END, and has a rule that leads to one of these. */
enum v8_place {
    V8_NODES = 1,
    V8_NODE,
    V8_CHILDREN,
    V8_ID,
    V8_PARENT,
    V8_HITS,
    V8_SELF_SIZE,
    V8_CALL_FRAME,
    V8_NAME,
    V8_URL,
    V8_LINE,
    V8_COLUMN,
    V8_PLACE_END,
};

/* clang-format off */
#define V8_NODE_RULES \
    { V8_NODES, NULL, V8_NODE }, \
    { V8_NODE, "children", V8_CHILDREN }, \
    { V8_CHILDREN, NULL, V8_NODE }, /* a nested node, or the id of one */ \
    { V8_NODE, "id", V8_ID }, \
    { V8_NODE, "parent", V8_PARENT }, \
    { V8_NODE, "hitCount", V8_HITS }, \
    { V8_NODE, "selfSize", V8_SELF_SIZE }, \
    { V8_NODE, "functionName", V8_NAME }, \
    { V8_NODE, "url", V8_URL }, \
    { V8_NODE, "lineNumber", V8_LINE }, \
    { V8_NODE, "callFrame", V8_CALL_FRAME }, \
    { V8_CALL_FRAME, "functionName", V8_NAME }, \
    { V8_CALL_FRAME, "url", V8_URL }, \
    { V8_CALL_FRAME, "lineNumber", V8_LINE }, \
    { V8_CALL_FRAME, "columnNumber", V8_COLUMN }
/* clang-format on */

/* The file's ids lie within 2^53 of 0, so this is none of them. */
#define V8_NO_ID (UINT64_C(1) << 62)

struct v8_tick {
    int64_t line; /* from 1 */
    double count;
};

struct v8_node {
    uint64_t id, parent;
    uint32_t frame; /* NONE for the root */
    double weight; /* its own samples or bytes */
    size_t child_count; /* its children follow those of the node before it in `children` */
    size_t first_tick, tick_count;
};

/* Zeroed but for `trace`, it is empty. */
struct v8_nodes {
    struct trace *trace;
    ARRAY(struct v8_node) list; /* those read to their end */
    ARRAY(uint64_t) children;
    ARRAY(struct v8_tick) ticks;
    ARRAY(struct open_v8_node) open;
    ARRAY(uint64_t) open_children;
    uint64_t made_up_ids;
    bool counts_lines_from_0; /* as all but the oldest layout do */
};

static inline bool is_v8_place(int place)
{
    return place > JSON_ROOT && place < V8_PLACE_END;
}

/*
 * Adds the frame that a profile would have for a symbol of V8's perf map, "JS:*fib /app/f.js:1:13",
 * whatever its tier. Returns NONE for a symbol of any other shape.
 */
uint32_t v8_frame_of_symbol(struct frames *frames, struct bytes symbol);
/* V8_NO_ID unless the item is a whole number. */
uint64_t v8_id_of(const struct json_item *item);
/* Takes each item at a V8 place. */
void v8_nodes_visit(struct v8_nodes *nodes, const struct json_item *item);
/* Says that the node being read had `count` samples on a line. */
void v8_nodes_add_tick(struct v8_nodes *nodes, double line, double count);
/* Ends the nodes that a cut left open. False when that leaves some node without a named caller. */
bool v8_nodes_close(struct v8_nodes *nodes);
/* Defines a link for each node in `list`, under the node's id. */
void v8_nodes_link(const struct v8_nodes *nodes, struct links *links);
void v8_nodes_free(struct v8_nodes *nodes);

#endif
