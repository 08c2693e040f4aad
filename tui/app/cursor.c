#include "tui/app/cursor.h"

#include "query/callers.h"
#include "query/hot_path.h"
#include "tui/app/node_path.h"

/* The rows are those that a screen of 24 lines has for the tree. */
enum { MOST_PEERS = 4, ROWS_FOR_PEERS = 16 };

void cursor_set(struct tree_cursor *cursor, uint32_t node)
{
    if (node == 0)
        return;
    cursor->node = node;
    cursor->anchor = (struct anchor){
        .place = places_of_node(&cursor->places, node),
        .name_hash = scene_name_hash(cursor->places.scene, node),
    };
}

uint32_t cursor_opening_node(const struct scene *scene)
{
    if (scene->best_match || scene->tree->count == 1)
        return scene->best_match;
    bool has_path = !scene_is_calls(scene) && !scene->result->is_idle;
    uint32_t end = has_path ? scene_hot_end(scene, 0) : 0;
    return MAX(end, 1);
}

/* The thread that holds the node, or 0; `*rows` grows by the rows that lead from there to it. */
static uint32_t thread_of(const struct scene *scene, uint32_t node, int *rows)
{
    for (; node != 0; node = scene->tree->parent[node]) {
        ++*rows;
        if (scene_frame(scene, node).kind == FRAME_THREAD)
            break;
    }
    return node;
}

/* A deadlock takes two: shows the other threads that spent as long in the same frame, if they fit.
 */
static void reveal_peers(struct scene *scene, uint32_t end)
{
    const struct tree *tree = scene->tree;
    int rows = 0;
    uint32_t thread = tree->cpu ? thread_of(scene, end, &rows) : 0, process = tree->parent[thread];
    uint32_t other = process + 1;
    for (int i = 0; thread && i < MOST_PEERS && other < tree->end[process];
         i++, other = tree->end[other]) {
        uint32_t peer = other == thread ? end : hot_path_end(tree, other);
        int with_peer = rows;
        if (peer == end || tree->frame[peer] != tree->frame[end] ||
            tree->total[peer] < 0.9 * tree->total[end] || !thread_of(scene, peer, &with_peer) ||
            with_peer > ROWS_FOR_PEERS)
            continue;
        rows = with_peer;
        foldout_reveal(&scene->foldout, peer);
    }
}

static uint32_t next_best_node(const struct tree_cursor *cursor, const struct scene *scene)
{
    if (cursor->anchor.place == 0 || (scene->best_match && scene_is_calls(scene)))
        return cursor_opening_node(scene);
    uint32_t namesake = scene_node_named(scene, cursor->anchor.name_hash);
    uint32_t ancestor = places_nearest_node(&cursor->places, cursor->anchor.place);
    /* In an inverted tree a thread is at the far end of every stack, which is no place to start. */
    uint32_t parent = namesake ? scene->tree->parent[namesake] : 0;
    if (parent && tree_is_owner(scene->tree, namesake) && !tree_is_owner(scene->tree, parent))
        return 1;
    if (namesake && !scene->best_match)
        return namesake;
    if (ancestor && !scene->best_match)
        return ancestor;
    return cursor_opening_node(scene);
}

void cursor_settle(struct tree_cursor *cursor, struct scene *scene, bool has_new_paths)
{
    struct places *places = &cursor->places;
    uint32_t place = cursor->anchor.place;
    bool is_new = places->scene != scene;
    places_attach(places, scene);
    if (has_new_paths && place != 0 && !places_node(places, place) && !scene_is_calls(scene)) {
        uint32_t namesake = scene_node_named(scene, cursor->anchor.name_hash);
        if (namesake) {
            places_graft(places, namesake, place);
            places_attach(places, scene);
        }
    }
    uint32_t node = places_node(places, place);
    /* Whoever filters from a thread's row wants to see the matches. */
    if (scene->best_match && tree_is_owner(scene->tree, node) && is_new)
        node = scene->best_match;
    cursor->node = node ? node : next_best_node(cursor, scene);

    /* These folds are not the user's, so they go again with the filter that called for them. */
    places_listen(places, false);
    foldout_reveal(&scene->foldout, cursor->node);
    places_listen(places, true);
}

/* Names that come late give a frame new callers, so the cursor follows its name if it must. */
void cursor_keep(struct tree_cursor *cursor, struct scene *scene)
{
    places_attach(&cursor->places, scene);
    uint32_t node = places_node(&cursor->places, cursor->anchor.place);
    cursor->stays_in_pool &= node != 0;
    if (cursor->stays_in_pool)
        cursor->node = node;
    else
        cursor_settle(cursor, scene, true);
}

static uint32_t node_of_name(const struct tree *tree, const char *name)
{
    uint32_t node = node_of_path(tree, name);
    if (node)
        return node;
    struct callers callers;
    struct error ignored;
    bool found = callers_of(tree, (struct texts){ &name, 1 }, &callers, &ignored);
    callers_free(&callers);
    return found && callers.node != NONE ? callers.node : 0;
}

static uint32_t node_of_call(const struct tree *tree, uint32_t call)
{
    for (uint32_t node = 1; tree->call && node < tree->count; node++)
        if (tree->call[node] == call)
            return node;
    return 0;
}

/* An unnamed frame has become several: the heaviest of them, under the same caller. */
static uint32_t node_in_module(const struct tree_cursor *cursor, const char *module)
{
    const struct scene *scene = cursor->places.scene;
    const struct tree *tree = scene->tree;
    uint32_t caller = places_nearest_node(&cursor->places, cursor->anchor.place), best = 0;
    if (places_node(&cursor->places, cursor->anchor.place))
        return cursor->node;
    for (uint32_t child = caller + 1; child < tree->end[caller]; child = tree->end[child])
        if (strcmp(scene_frame(scene, child).module, module) == 0 &&
            (!best || tree->total[child] > tree->total[best]))
            best = child;
    return best ? best : cursor->node;
}

static uint32_t node_of_goal(const struct tree_cursor *cursor)
{
    const struct scene *scene = cursor->places.scene;
    struct goal goal = cursor->goal;
    switch (goal.kind) {
    case GOAL_RENAMED:
        return node_in_module(cursor, goal.name);
    case GOAL_NAME:
        return node_of_name(scene->tree, goal.name);
    case GOAL_CALL:
        return node_of_call(scene->tree, goal.call);
    default:
        return cursor_opening_node(scene);
    }
}

bool cursor_reach_goal(struct tree_cursor *cursor)
{
    struct scene *scene = cursor->places.scene;
    uint32_t node = node_of_goal(cursor);
    bool is_opening = cursor->goal.kind == GOAL_HOT_PATH && !scene->best_match;
    cursor->goal = (struct goal){ 0 };
    if (node == 0)
        return scene->tree->count == 1;
    places_attach(&cursor->places, scene);
    if (cursor->anchor.place == 0)
        foldout_reveal(&scene->foldout, cursor_opening_node(scene));
    if (is_opening)
        reveal_peers(scene, node);
    foldout_reveal(&scene->foldout, node);
    cursor_set(cursor, node);
    return true;
}
