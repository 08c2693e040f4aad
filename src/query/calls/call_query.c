#include "query/calls/call_query.h"

#include "os/pages.h"
#include "os/thread.h"
#include "query/calls/select.h"
#include "query/unique/unique.h"

#include <math.h>

/*
 * A sketch is the selected calls as a tree with a shape and no weights, which is all that the
 * uniqueness modes need. Only the rows that survive them are weighed.
 */

struct sketch {
    /*
     * It has parent, call, flags (with roles) and frame (the trace's), and maybe times. One that is
     * of every call and only serves a uniqueness mode does without parent, call and frame.
     */
    struct tree tree;
    uint32_t *absorbed; /* by node, the calls that were folded into it; NULL if there can be none */
};

/* Returns NONE for ROOT. */
static uint32_t sketch_call(const struct sketch *sketch, uint32_t node)
{
    return sketch->tree.call ? sketch->tree.call[node] : node - 1;
}

/* Returns how many calls a node stands for. */
static uint32_t sketch_weight(const struct sketch *sketch, const struct calls *calls, uint32_t node)
{
    bool is_call = node > 0 && calls->kind[sketch_call(sketch, node)] != CALL_THREAD;
    return is_call + (sketch->absorbed ? sketch->absorbed[node] : 0);
}

/* The sketch has the two spare marks to itself. */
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

static uint8_t roles_of_thread(uint8_t mark)
{
    return ROLE_OWNER | (mark & MARK_OPENED ? ROLE_OPENED : 0);
}

static bool is_absorbed(const struct sketcher *sketcher, uint32_t call, uint32_t holder)
{
    const struct calls *calls = sketcher->selection->calls;
    const struct tree *tree = &sketcher->sketch->tree;
    if (sketcher->selection->masks.items[calls->frame[call]] & MASK_FOLDED)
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
 * Does what place_call() would for a run of drawn calls under drawn callers, which is the common
 * case, and returns the call after them. It works on local copies, which can stay in registers.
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
            uint8_t roles = roles_of_thread(marks[call]);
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

static void draw_nodes(struct sketcher *sketcher)
{
    size_t room = (size_t)sketcher->selection->calls->count + 1;
    struct tree *tree = &sketcher->sketch->tree;
    tree->parent = reallocate(NULL, room, sizeof *tree->parent);
    tree->call = reallocate(NULL, room, sizeof *tree->call);
    tree->frame = reallocate(NULL, room, sizeof *tree->frame);
    sketcher->holder = reallocate(NULL, room, sizeof *sketcher->holder);
    add_node(tree, NONE, NONE, 0, ROLE_OWNER);
    place_calls(sketcher);
    free(sketcher->holder);
}

/* Returns whether the sketch would only repeat the shape of the trace. */
static bool draws_every_call(const struct call_selection *selection)
{
    const uint8_t *marks = selection->marks;
    uint8_t common = MARK_DRAWN | MARK_IN_SCOPE;
    for (uint32_t call = 0, count = selection->calls->count; call < count; call++)
        common &= marks[call];
    return common == (MARK_DRAWN | MARK_IN_SCOPE) && !query_folds_calls(selection->query) &&
           !selection->query->shape.merge_threads;
}

static void draw_only_roles(const struct sketcher *sketcher)
{
    const struct calls *calls = sketcher->selection->calls;
    const struct sketcher own = *sketcher;
    const uint8_t *marks = own.selection->marks;
    uint8_t *roles = own.sketch->tree.flags;
    roles[0] = ROLE_OWNER;
    for (size_t call = 0, count = calls->count; call < count; call++)
        roles[call + 1] = roles_of(&own, marks[call]);
    for (size_t i = 0; i < calls->threads.count; i++)
        roles[calls->threads.items[i].call + 1] =
            roles_of_thread(marks[calls->threads.items[i].call]);
    own.sketch->tree.count = calls->count + 1;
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
                (struct timed_weight){ calls->span[sketch_call(sketch, node)].start_ms, weight };
        tree->first_time[node + 1] = count;
    }
}

/* Fills a zeroed sketch with the calls that have MARK_DRAWN. `extras` may be NULL. */
static void sketch_draw(struct sketch *sketch, const struct call_selection *selection,
                        const struct result_extras *extras)
{
    const struct query *query = selection->query;
    size_t room = (size_t)selection->calls->count + 1;
    sketch->tree.flags = reallocate(NULL, room, sizeof *sketch->tree.flags);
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
        .match_roles = call_query_picks(query) ? NODE_MATCH | ROLE_TARGET : 0,
        /* Opening a merged row opens every call in it, and those are not known yet. */
        .takes_every_extra = opened_count > 0 && query->shape.unique == UNIQUE_SIBLING,
    };
    if (query->shape.unique != UNIQUE_OFF && draws_every_call(selection))
        draw_only_roles(&sketcher);
    else
        draw_nodes(&sketcher);
    if (extras && extras->times && selection->calls->span)
        add_times(sketch, selection->calls);
}

static void sketch_free(struct sketch *sketch)
{
    tree_free(&sketch->tree);
    free(sketch->absorbed);
}

bool call_query_applies(const struct document *document, const struct query *query)
{
    return document->trace.calls &&
           strcmp(document_source_name(document, &query->selection.source), "calls") == 0;
}

bool call_query_picks(const struct query *query)
{
    return query_picks_frames(query) || query->filters.exclude.count > 0 ||
           query->filters.sequences.count > 0 || query->filters.unmanaged ||
           value_option_given(query);
}

bool call_matches_stand_out(const struct query *query, const struct tree *tree)
{
    struct query rest = *query;
    rest.filters.called_from = rest.filters.exclude = (struct texts){ 0 };
    if (!tree->call || !call_query_picks(query->filters.called_from.count > 0 ? &rest : query))
        return false;
    for (uint32_t node = 1; node < tree->count; node++)
        if (!(tree->flags[node] & NODE_MATCH) &&
            frames_kind(&tree->frames, tree->frame[node]) != FRAME_THREAD)
            return true;
    return false;
}

/*
 * Gives `tree` its shape. Returns the row of each node of the sketch; NULL if it is that node, or
 * when cancelled.
 */
static uint32_t *shape_tree(struct tree *tree, struct sketch *sketch, const struct trace *trace,
                            const struct query *query, const struct progress *progress)
{
    struct tree *from = &sketch->tree;
    if (query->shape.unique == UNIQUE_OFF) {
        *tree = *from;
        *from = (struct tree){ .count = tree->count };
        tree->call = from->call = reallocate(tree->call, tree->count, sizeof *tree->call);
        for (uint32_t node = 0; node < tree->count; node++)
            tree->flags[node] &= ROLE_NODE_FLAGS;
        return NULL;
    }
    struct outline outline = {
        .count = from->count,
        .method_count = frames_count(&trace->frames),
        .parent = from->parent ? from->parent : trace->calls->parent,
        .method = from->parent ? from->frame : trace->calls->frame,
        .lacks_root = !from->parent,
        .roles = from->flags,
        .is_in_call_order = true,
        .has_targets = call_query_picks(query),
        .keeps_callees = query->filters.descendants,
    };
    struct plan plan = plan_make(&outline, query->shape.unique, progress);
    if (progress_cancelled(progress)) {
        plan_free(&plan);
        return NULL;
    }
    if (query->shape.unique == UNIQUE_ADOPT)
        plan_sort(&plan, from->count, NULL);
    if (from->first_time)
        plan_move_times(&plan, from, tree);

    tree->count = plan.count;
    tree->parent = plan.parent;
    tree->flags = plan.flags;
    tree->call = plan.node;
    tree->frame = reallocate(NULL, plan.count, sizeof *tree->frame);
    for (uint32_t row = 0; row < plan.count; row++) {
        tree->call[row] = sketch_call(sketch, plan.node[row]);
        tree->frame[row] = row > 0 ? trace->calls->frame[tree->call[row]] : 0;
    }
    /* The sketch's arrays are freed now, to make room for the weights. */
    uint32_t count = from->count, *call = from->call;
    from->call = NULL;
    tree_free(from);
    *from = (struct tree){ .count = count, .call = call };
    return plan.row_of;
}

/* Replaces the trace's frame ids with the tree's own. */
static void copy_frames(struct tree *tree, const struct frames *frames)
{
    uint32_t *own_id = allocate(frames_count(frames), sizeof *own_id);
    tree->frame[0] = frames_add_marker(&tree->frames, MARKER_ROOT);
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t *id = &own_id[tree->frame[node]];
        if (*id == 0) {
            struct frame frame = frames_get(frames, tree->frame[node]);
            *id = frames_append(&tree->frames, &frame);
        }
        tree->frame[node] = *id;
    }
    free(own_id);
}

/* Returns the total of the drawn threads. With --called-from they hold only what is below that. */
static double total_threads(const struct call_selection *selection, uint32_t *totals)
{
    const struct calls *calls = selection->calls;
    const uint8_t *marks = selection->marks;
    uint32_t thread = 0;
    for (uint32_t call = 0; selection->query->filters.called_from.count > 0 && call < calls->count;
         call++) {
        uint32_t parent = calls->parent[call];
        if (parent == NONE)
            totals[thread = call] = 0;
        else if (marks[call] & MARK_DRAWN && (parent == thread || !(marks[parent] & MARK_DRAWN)))
            totals[thread] += totals[call];
    }
    double sum = 0;
    for (size_t i = 0; i < calls->threads.count; i++)
        if (marks[calls->threads.items[i].call] & MARK_DRAWN)
            sum += totals[calls->threads.items[i].call];
    return sum;
}

struct builder {
    struct tree *tree;
    const struct call_selection *selection;
    struct sketch sketch;
    uint32_t *row_of; /* by node of the sketch; NULL when each node is its own row */
    uint32_t *totals; /* by call */
};

static void count_subtrees(void *context)
{
    struct builder *builder = context;
    builder->totals = call_selection_totals(builder->selection);
}

static void weigh_totals(const struct builder *builder)
{
    const uint32_t *row_of = builder->row_of;
    double *total = builder->tree->total = allocate(builder->tree->count, sizeof *total);

    total[0] = total_threads(builder->selection, builder->totals);
    for (uint32_t node = 1; node < builder->sketch.tree.count; node++) {
        uint32_t row = row_of ? row_of[node] : node;
        if (row != NONE)
            total[row] += builder->totals[sketch_call(&builder->sketch, node)];
    }
}

static void weigh_selves(const struct builder *builder)
{
    const struct calls *calls = builder->selection->calls;
    const struct sketch *sketch = &builder->sketch;
    struct tree *tree = builder->tree;
    if (sketch->absorbed)
        tree->self = allocate(tree->count, sizeof *tree->self);
    if (builder->selection->query->shape.unique == UNIQUE_SIBLING)
        tree->merged = allocate(tree->count, sizeof *tree->merged);
    if (calls->span)
        tree->elapsed_ms = allocate(tree->count, sizeof *tree->elapsed_ms);
    if (!tree->self && !tree->merged && !tree->elapsed_ms)
        return;

    for (uint32_t node = 0; node < sketch->tree.count; node++) {
        uint32_t row = builder->row_of ? builder->row_of[node] : node;
        if (row == NONE)
            continue;
        if (tree->self)
            tree->self[row] += sketch_weight(sketch, calls, node);
        if (tree->merged)
            tree->merged[row]++;
        if (tree->elapsed_ms)
            tree->elapsed_ms[row] +=
                node > 0 ? calls_duration_ms(calls, sketch_call(sketch, node)) : NAN;
    }
}

/* Does the half of the last step that runs beside weigh_selves(), on another thread. */
static void finish_rows(void *context)
{
    struct builder *builder = context;
    struct tree *tree = builder->tree;
    weigh_totals(builder);
    free(builder->totals);
    builder->totals = NULL;
    copy_frames(tree, &builder->selection->trace->frames);
    tree->end = reallocate(NULL, tree->count, sizeof *tree->end);
    tree_link(tree);
}

static bool make_rows(struct builder *builder, struct progress *progress, struct error *error)
{
    const struct call_selection *selection = builder->selection;
    uint32_t call_count = selection->calls->count;
    struct side_task aside;

    side_task_start(&aside, count_subtrees, builder, call_count);
    builder->row_of =
        shape_tree(builder->tree, &builder->sketch, selection->trace, selection->query, progress);
    side_task_wait(&aside);
    if (!progress_update(progress, call_count, error))
        return false;

    side_task_start(&aside, finish_rows, builder, builder->sketch.tree.count);
    weigh_selves(builder);
    side_task_wait(&aside);
    return progress_update(progress, call_count, error);
}

static bool build_tree(struct tree *tree, struct call_selection *selection,
                       const struct result_extras *extras, struct progress *progress,
                       struct error *error)
{
    struct builder builder = { .tree = tree, .selection = selection };
    call_select_tree(selection);
    sketch_draw(&builder.sketch, selection, extras);

    bool ok = progress_update(progress, selection->calls->count, error) &&
              make_rows(&builder, progress, error);
    if (builder.sketch.tree.call == tree->call)
        builder.sketch.tree.call = NULL;
    sketch_free(&builder.sketch);
    free(builder.row_of);
    free(builder.totals);
    return ok;
}

/* The sizes of one query's arrays say nothing of the next one's, so no hole is worth keeping. */
static void make_room(const struct result_extras *extras)
{
    if (extras && extras->keys)
        pages_return_freed();
}

bool call_query_run(const struct trace *trace, const struct query *query,
                    const struct result_extras *extras, struct result *result,
                    struct progress *progress, struct error *error)
{
    struct call_selection selection;

    make_room(extras);
    bool ok = call_select(&selection, trace, query, &result->warnings, progress, error) &&
              build_tree(&result->tree, &selection, extras, progress, error);
    size_t narrowings = query->filters.through.count + query->filters.drop.count +
                        query->shape.focus.count + query->shape.fold_frames.count;
    result->source = result->unit = "calls";
    result->calls = selection.calls;
    result->source_total = selection.chosen_count;
    result->is_filtered =
        call_query_picks(query) || narrowings > 0 || query->shape.unique != UNIQUE_OFF;
    result->last_ms = selection.calls->span ? trace->duration_ms : 0;
    call_selection_free(&selection);
    make_room(extras);
    return ok;
}
