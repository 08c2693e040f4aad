/*
 * Makes one row at a time, depth first: no hashing is needed, and the rows come out in pre-order.
 * The later roots get their rows on a second core.
 */
#include "query/unique/sibling.h"

#include "model/preorder.h"
#include "os/thread.h"

enum { ROWS_PER_CHECK = 1 << 12 };

/* Nodes that will share a row, chained through `row_of` until they have it. */
struct group {
    uint32_t first, parent_row;
};

struct merger {
    const struct outline *outline;
    const struct progress *progress;
    struct plan plan; /* a copy, for the sake of its own count */
    const uint32_t *size; /* by node, without the node itself */
    struct latest_child {
        uint32_t parent_row, node;
    } * latest; /* by method; node 0 until there is one */
    ARRAY(struct group) waiting;
};

static void group_children(struct merger *merger, uint32_t node, uint32_t row)
{
    const struct outline *outline = merger->outline;
    struct plan *plan = &merger->plan;
    uint32_t last = node + merger->size[node];
    for (uint32_t child = node + 1; child <= last; child += merger->size[child] + 1) {
        struct latest_child *latest = &merger->latest[outline->method[child]];
        if (outline->roles[child] & ROLE_EXTRA && !(plan->flags[row] & ROLE_OPENED)) {
            plan->flags[row] |= NODE_HAS_MORE;
            continue;
        }
        if (latest->node != 0 && latest->parent_row == row && !(outline->roles[child] & ROLE_OWNER))
            plan->row_of[latest->node] = child;
        else
            ARRAY_PUSH(merger->waiting, (struct group){ child, row });
        *latest = (struct latest_child){ row, child };
    }
}

static void merge_group(struct merger *merger, struct group group)
{
    struct plan *plan = &merger->plan;
    uint32_t row = plan_add_row(plan, group.parent_row, group.first, 0);
    uint8_t roles = 0;
    for (uint32_t node = group.first; node != NONE; node = plan->row_of[node]) {
        roles |= merger->outline->roles[node];
        __builtin_prefetch(&merger->size[node]);
        __builtin_prefetch(&merger->outline->method[node]);
    }
    plan->flags[row] = roles;

    size_t first = merger->waiting.count;
    for (uint32_t node = group.first, next; node != NONE; node = next) {
        next = plan->row_of[node];
        plan->row_of[node] = row;
        group_children(merger, node, row);
    }
    /* The stack must give them back in call order. */
    for (size_t last = merger->waiting.count; first + 1 < last; first++, last--) {
        struct group swapped = merger->waiting.items[first];
        merger->waiting.items[first] = merger->waiting.items[last - 1];
        merger->waiting.items[last - 1] = swapped;
    }
}

static void merge_waiting(void *context)
{
    /* A copy, so that the two cores never write near each other. */
    struct merger own = *(struct merger *)context;
    while (own.waiting.count > 0 &&
           (own.plan.count % ROWS_PER_CHECK != 0 || !progress_cancelled(own.progress)))
        merge_group(&own, own.waiting.items[--own.waiting.count]);
    ARRAY_FREE(own.waiting);
    free(own.latest);
    ((struct merger *)context)->plan.count = own.plan.count;
}

static uint32_t nodes_in(const struct merger *merger, struct group group)
{
    uint32_t count = 0;
    for (uint32_t node = group.first; node != NONE; node = merger->plan.row_of[node])
        count += merger->size[node] + 1;
    return count;
}

/* Takes away the last groups, with about half of the nodes. Their rows go at the end of the room.
 */
static struct merger split_off(struct merger *early)
{
    struct merger late = { early->outline, early->progress, early->plan, early->size,
                           .latest = allocate(early->outline->method_count, sizeof *late.latest) };
    uint32_t half = early->outline->count / 2;
    late.plan.count = early->outline->count;
    while (late.waiting.count + 1 < early->waiting.count && late.plan.count > half + half / 8) {
        struct group group = early->waiting.items[late.waiting.count];
        late.plan.count -= nodes_in(early, group);
        ARRAY_PUSH(late.waiting, group);
    }
    early->waiting.count -= late.waiting.count;
    for (size_t i = 0; i < early->waiting.count; i++)
        early->waiting.items[i] = early->waiting.items[i + late.waiting.count];
    return late;
}

static void renumber(uint32_t *rows, uint32_t count, uint32_t from, uint32_t by)
{
    for (uint32_t i = 0; i < count; i++)
        rows[i] -= rows[i] >= from && rows[i] != NONE ? by : 0;
}

/* Appends the rows [from, to), which lie further on in the same arrays. */
static void close_gap(struct plan *plan, uint32_t node_count, uint32_t from, uint32_t to)
{
    uint32_t count = to - from, gap = from - plan->count;
    renumber(plan->parent + from, count, from, gap);
    renumber(plan->row_of, node_count, from, gap);
    memmove(plan->parent + plan->count, plan->parent + from, count * sizeof *plan->parent);
    memmove(plan->node + plan->count, plan->node + from, count * sizeof *plan->node);
    memmove(plan->flags + plan->count, plan->flags + from, count * sizeof *plan->flags);
    plan->count += count;
}

void plan_merges(struct plan *plan, const struct outline *outline, const struct progress *progress)
{
    uint32_t *size = preorder_descendants(outline->parent, outline->count);
    struct merger early = { outline, progress, *plan, size,
                            .latest = allocate(outline->method_count, sizeof *early.latest) };
    memset(plan->row_of, 0xFF, outline->count * sizeof *plan->row_of);
    merge_group(&early, (struct group){ 0, NONE });

    struct merger late = split_off(&early);
    uint32_t late_start = late.plan.count;
    struct side_task aside;
    side_task_start(&aside, merge_waiting, &late, outline->count - late_start);
    merge_waiting(&early);
    side_task_wait(&aside);
    free(size);
    plan->count = early.plan.count;
    close_gap(plan, outline->count, late_start, late.plan.count);
}
