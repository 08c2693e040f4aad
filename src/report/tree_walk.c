#include "report/tree_walk.h"

/* Past the limit the oldest lines are dropped, a step at a time, and their number is shown. */
enum { COLUMN_LIMIT = 48, FLAT_COLUMN_LIMIT = 16, COLUMN_STEP = 10 };

struct walk_level {
    uint32_t node;
    uint32_t shown_children, children_left;
    size_t column_count;
    enum { SHOWN, TOO_DEEP, TOO_LIGHT } state;
};

static void enter(struct tree_walk *walk, struct walk_level level)
{
    const struct tree *tree = walk->tree;
    if (level.state == SHOWN && walk->levels.count <= walk->max_depth)
        for (uint32_t child = level.node + 1; child < tree->end[level.node];
             child = tree->end[child])
            level.shown_children += tree->total[child] >= walk->min_total;
    level.children_left = level.shown_children;
    level.column_count = walk->columns.count;
    ARRAY_PUSH(walk->levels, level);
}

bool tree_walk_next(struct tree_walk *walk)
{
    const struct tree *tree = walk->tree;
    if (walk->node + 1 >= tree->count)
        return false;
    if (walk->node++ == 0)
        enter(walk, (struct walk_level){ 0 });
    while (ARRAY_LAST(walk->levels).node != tree->parent[walk->node])
        walk->levels.count--;

    struct walk_level *parent = &ARRAY_LAST(walk->levels);
    struct walk_level level = { .node = walk->node, .state = parent->state };
    walk->depth = (uint32_t)walk->levels.count - 1;
    if (level.state == SHOWN && tree->total[walk->node] < walk->min_total)
        level.state = TOO_LIGHT;
    else if (level.state == SHOWN && walk->depth > walk->max_depth)
        level.state = TOO_DEEP;
    walk->too_deep += level.state == TOO_DEEP;
    walk->too_light += level.state == TOO_LIGHT;
    walk->is_shown = level.state == SHOWN;

    walk->columns.count = parent->column_count;
    walk->is_indented = walk->is_shown && walk->depth > 0 &&
                        !(walk->flattens_chains && walk->depth > 1 && parent->shown_children == 1);
    if (walk->is_indented)
        ARRAY_PUSH(walk->columns, --parent->children_left > 0);
    enter(walk, level);
    return true;
}

static const char *draw(struct tree_walk *walk, bool ends_in_branch)
{
    /* By character set, then by being the branch to this row, then by going on below. */
    static const char *const lines[2][2][2] = {
        { { "  ", "│ " }, { "└─", "├─" } },
        { { "  ", "| " }, { "`-", "|-" } },
    };
    size_t count = walk->columns.count, first = 0;
    size_t limit = walk->flattens_chains ? FLAT_COLUMN_LIMIT : COLUMN_LIMIT;
    buffer_truncate(&walk->guide, 0);
    if (count > limit) {
        first = (count - limit + COLUMN_STEP - 1) / COLUMN_STEP * COLUMN_STEP;
        buffer_format(&walk->guide, "[%zu] ", first);
    }
    for (size_t i = first; i < count; i++)
        buffer_add_text(
            &walk->guide,
            lines[walk->ascii][ends_in_branch && i + 1 == count][walk->columns.items[i]]);
    return buffer_text(&walk->guide);
}

const char *tree_walk_guide(struct tree_walk *walk)
{
    return draw(walk, walk->is_indented);
}

const char *tree_walk_cut_guide(struct tree_walk *walk)
{
    if (walk->depth != walk->max_depth || !tree_has_children(walk->tree, walk->node))
        return NULL;
    ARRAY_PUSH(walk->columns, false);
    const char *guide = draw(walk, true);
    walk->columns.count--;
    return guide;
}

void tree_walk_free(struct tree_walk *walk)
{
    ARRAY_FREE(walk->levels);
    ARRAY_FREE(walk->columns);
    buffer_free(&walk->guide);
}
