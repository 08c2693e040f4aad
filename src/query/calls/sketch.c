#include "query/calls/sketch.h"

#include "query/calls/call_query.h"
#include "query/unique/plan.h"

/* In the sketch's terms, these marks are free. */
enum { MARK_OPENED = MARK_SPARE, MARK_EXTRA = MARK_SPARE_TOO };

struct sketcher {
    struct sketch *sketch;
    const struct call_selection *selection;
    const struct query *query;
    uint32_t *holder; /* by call: the node that its callees go under */
    uint8_t match_roles; /* none, unless the query picks out calls */
    bool takes_every_extra;
};

static uint32_t add_node(struct tree *tree, uint32_t parent, uint32_t call, uint32_t frame,
                         uint8_t roles)
{
    tree->parent[tree->count] = parent;
    tree->call[tree->count] = call;
    tree->frame[tree->count] = frame;
    tree->flags[tree->count] = roles;
    return tree->count++;
}

static uint8_t roles_of(const struct sketcher *sketcher, uint8_t mark)
{
    uint8_t matched = (mark & MARK_MATCH ? NODE_MATCH : 0) | (mark & MARK_TARGET ? ROLE_TARGET : 0);
    return (uint8_t)((mark & MARK_DRAWN ? matched & sketcher->match_roles : ROLE_EXTRA) |
                     (mark & MARK_OPENED ? ROLE_OPENED : 0));
}

static bool is_absorbed(const struct sketcher *sketcher, uint32_t call, uint32_t holder)
{
    const struct calls *calls = sketcher->selection->calls;
    const struct tree *tree = &sketcher->sketch->tree;
    if (sketcher->selection->filter.masks.items[calls->frame[call]] & MASK_FOLDED)
        return true;
    return sketcher->query->shape.recursion == RECURSION_COLLAPSE && holder != 0 &&
           tree->frame[holder] == calls->frame[call] &&
           calls->kind[tree->call[holder]] == calls->kind[call];
}

/* Gives a call that is in scope a node, or its share of one, if it is to be seen. */
static void place_call(struct sketcher *sketcher, uint32_t call, uint32_t holder)
{
    const struct calls *calls = sketcher->selection->calls;
    struct tree *tree = &sketcher->sketch->tree;
    uint8_t *marks = sketcher->selection->marks;
    uint32_t parent = calls->parent[call];
    if (!(marks[call] & MARK_DRAWN)) {
        /* Under --called-from and --merge-threads, a thread does not stand for its top calls. */
        if (!(marks[parent] & (MARK_DRAWN | MARK_EXTRA)) ||
            (calls->kind[parent] == CALL_THREAD &&
             (holder == 0 || sketcher->query->filters.called_from.count > 0)))
            return;
    }
    uint8_t roles = roles_of(sketcher, marks[call]);
    if (sketcher->sketch->absorbed && is_absorbed(sketcher, call, holder)) {
        sketcher->sketch->absorbed[holder]++;
        if (!(tree->flags[holder] & ROLE_OWNER))
            tree->flags[holder] |= roles & (NODE_MATCH | ROLE_TARGET);
    } else if (marks[call] & MARK_DRAWN || tree->flags[holder] & ROLE_OPENED ||
               sketcher->takes_every_extra) {
        sketcher->holder[call] = add_node(tree, holder, call, calls->frame[call], roles);
    } else {
        tree->flags[holder] |= NODE_HAS_MORE;
        return;
    }
    marks[call] |= marks[call] & MARK_DRAWN ? 0 : MARK_EXTRA;
}

/*
 * What place_call() would do for the plain case of a drawn call under a drawn one, for as many as
 * come in a row. Returns the call after them. Its copies keep the loop out of memory.
 */
static uint32_t place_drawn_calls(const struct sketcher *sketcher, uint32_t call)
{
    const struct calls calls = *sketcher->selection->calls;
    const struct sketcher own = *sketcher;
    const uint8_t *marks = own.selection->marks;
    struct tree tree = own.sketch->tree;
    const uint8_t wanted = MARK_DRAWN | MARK_IN_SCOPE;
    for (; call < calls.count; call++) {
        uint32_t parent = calls.parent[call];
        if (parent == NONE || (marks[call] & wanted) != wanted || !(marks[parent] & MARK_DRAWN))
            break;
        own.holder[call] = add_node(&tree, own.holder[parent], call, calls.frame[call],
                                    roles_of(&own, marks[call]));
    }
    own.sketch->tree.count = tree.count;
    return call;
}

static void place_calls(struct sketcher *sketcher)
{
    const struct calls *calls = sketcher->selection->calls;
    const uint8_t *marks = sketcher->selection->marks;
    const uint32_t *parents = calls->parent;
    uint32_t *holder = sketcher->holder;
    uint32_t thread = 0;
    for (uint32_t call = 0, count = calls->count; call < count; call++) {
        uint32_t parent = parents[call];
        if (parent == NONE) {
            uint8_t roles = ROLE_OWNER | (marks[call] & MARK_OPENED ? ROLE_OPENED : 0);
            bool is_shown = marks[call] & MARK_DRAWN && !sketcher->query->shape.merge_threads;
            thread = is_shown
                         ? add_node(&sketcher->sketch->tree, 0, call, calls->frame[call], roles)
                         : 0;
            holder[call] = thread;
            continue;
        }
        /* Only the entries near drawn calls are ever touched, so a small result is cheap. */
        bool is_below_node = marks[parent] & (MARK_DRAWN | MARK_EXTRA);
        if (marks[call] & MARK_IN_SCOPE && (is_below_node || marks[call] & MARK_DRAWN)) {
            holder[call] = is_below_node ? holder[parent] : thread;
            place_call(sketcher, call, holder[call]);
            if (!sketcher->sketch->absorbed)
                call = place_drawn_calls(sketcher, call + 1) - 1;
        }
    }
}

static void add_times(struct sketch *sketch, const struct calls *calls)
{
    struct tree *tree = &sketch->tree;
    tree->first_time = allocate((size_t)tree->count + 1, sizeof *tree->first_time);
    tree->times = allocate(tree->count, sizeof *tree->times);
    uint32_t count = 0;
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t weight = sketch_weight(sketch, calls, node);
        if (weight > 0)
            tree->times[count++] =
                (struct timed_weight){ calls->span[tree->call[node]].start_ms, weight };
        tree->first_time[node + 1] = count;
    }
}

void sketch_draw(struct sketch *sketch, const struct call_selection *selection,
                 const struct result_extras *extras)
{
    const struct query *query = selection->filter.query;
    size_t room = (size_t)selection->calls->count + 1;
    struct tree *tree = &sketch->tree;
    tree->parent = reallocate(NULL, room, sizeof *tree->parent);
    tree->call = reallocate(NULL, room, sizeof *tree->call);
    tree->frame = reallocate(NULL, room, sizeof *tree->frame);
    tree->flags = reallocate(NULL, room, sizeof *tree->flags);
    if (query_folds_calls(query))
        sketch->absorbed = allocate(room, sizeof *sketch->absorbed);

    size_t opened_count = extras ? extras->opened_call_count : 0;
    for (size_t i = 0; i < opened_count; i++)
        if (extras->opened_calls[i] < selection->calls->count)
            selection->marks[extras->opened_calls[i]] |= MARK_OPENED;
    struct sketcher sketcher = {
        .sketch = sketch,
        .selection = selection,
        .query = query,
        .holder = reallocate(NULL, room, sizeof *sketcher.holder),
        .match_roles = call_query_picks(query) ? NODE_MATCH | ROLE_TARGET : 0,
        /* Opening a merged row opens every call in it, and those are not known yet. */
        .takes_every_extra = opened_count > 0 && query->shape.unique == UNIQUE_SIBLING,
    };
    add_node(tree, NONE, NONE, 0, ROLE_OWNER);
    place_calls(&sketcher);
    free(sketcher.holder);
    if (extras && extras->times && selection->calls->span)
        add_times(sketch, selection->calls);
}

void sketch_free(struct sketch *sketch)
{
    tree_free(&sketch->tree);
    free(sketch->absorbed);
}
