#include "tui/widgets/foldout.h"

#include <string.h>

enum { IS_OPEN = 1, POOL_IS_OPEN = 2 };

#define POOL_ROW ((uint64_t)1 << 32)

void foldout_over(struct foldout *foldout, uint32_t count, const uint32_t *parent,
                  const uint32_t *end)
{
    *foldout = (struct foldout){
        .count = count, .parent = parent, .end = end, .state = allocate(count, 1)
    };
}

void foldout_of_parents(struct foldout *foldout, uint32_t count, const uint32_t *parent)
{
    uint32_t *arrays = allocate(count, 2 * sizeof *arrays), *end = arrays + count;
    memcpy(arrays, parent, count * sizeof *arrays);
    for (uint32_t node = count; node-- > 0;) {
        end[node] = MAX(end[node], node + 1);
        if (node > 0)
            end[parent[node]] = MAX(end[parent[node]], end[node]);
    }
    foldout_over(foldout, count, arrays, end);
    foldout->own_arrays = arrays;
}

void foldout_add_pool(struct foldout *foldout, struct pool pool)
{
    map_put(&foldout->pool_of_parent, foldout->parent[pool.first], (uint32_t)foldout->pools.count);
    ARRAY_PUSH(foldout->pools, pool);
}

void foldout_free(struct foldout *foldout)
{
    free(foldout->own_arrays);
    free(foldout->state);
    ARRAY_FREE(foldout->pools);
    map_free(&foldout->pool_of_parent);
    ARRAY_FREE(foldout->runs);
    ARRAY_FREE(foldout->trail);
    ARRAY_FREE(foldout->forks);
    *foldout = (struct foldout){ 0 };
}

void foldout_fold(struct foldout *foldout, uint32_t node, enum fold fold)
{
    uint8_t *state = &foldout->state[node];
    switch (fold) {
    case FOLD_CLOSE:
        *state = 0;
        break;
    case FOLD_OPEN:
        *state |= IS_OPEN;
        break;
    case FOLD_OPEN_POOL:
        *state = IS_OPEN | POOL_IS_OPEN;
        break;
    case FOLD_CLOSE_ALL:
    case FOLD_OPEN_ALL:
        memset(state, fold == FOLD_OPEN_ALL ? IS_OPEN | POOL_IS_OPEN : 0,
               foldout->end[node] - node);
        break;
    }
    foldout->trail.count = 0; /* its forks depend on which runs are shut */
    if (foldout->on_fold)
        foldout->on_fold(foldout->context, node, fold);
}

uint8_t *foldout_save(const struct foldout *foldout)
{
    return memcpy(allocate(foldout->count, 1), foldout->state, foldout->count);
}

void foldout_restore(struct foldout *foldout, const uint8_t *saved)
{
    memcpy(foldout->state, saved, foldout->count);
    foldout->trail.count = 0;
}

bool foldout_is_open(const struct foldout *foldout, uint32_t node)
{
    return node == 0 || (foldout->state[node] & IS_OPEN);
}

/* Returns the shut run whose first node is this one or lies above it, or NULL. */
static const struct run_of_nodes *run_over(const struct foldout *foldout, uint32_t node)
{
    size_t low = 0, high = foldout->runs.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct run_of_nodes *run = &foldout->runs.items[middle];
        if (node < run->first)
            high = middle;
        else if (node >= foldout->end[run->first])
            low = middle + 1;
        else
            return foldout->state[run->first] & POOL_IS_OPEN ? NULL : run;
    }
    return NULL;
}

/* `run` is what run_over() gives for the node. */
static bool is_hidden_by(const struct foldout *foldout, const struct run_of_nodes *run,
                         uint32_t node)
{
    return run && node != run->first && (node <= run->last || node >= foldout->end[run->last]);
}

const struct run_of_nodes *foldout_run(const struct foldout *foldout, uint64_t row)
{
    const struct run_of_nodes *run = run_over(foldout, row_node(row));
    return run && run->first == row ? run : NULL;
}

void foldout_open_run(struct foldout *foldout, uint64_t row)
{
    const struct run_of_nodes *run = foldout_run(foldout, row);
    bool was_open = foldout_is_open(foldout, run->first);
    foldout_reveal(foldout, run->last);
    if (was_open != foldout_is_open(foldout, run->last))
        foldout_fold(foldout, run->last, was_open ? FOLD_OPEN : FOLD_CLOSE);
}

/* The row that stands for a node among its siblings: itself, or the pool that holds it. */
static uint64_t row_among_siblings(const struct foldout *foldout, uint32_t node)
{
    uint32_t parent = foldout->parent[node];
    if (foldout->state[parent] & POOL_IS_OPEN)
        return node;
    uint32_t pool = map_get(&foldout->pool_of_parent, parent);
    if (pool == NONE || node < foldout->pools.items[pool].first)
        return node;
    return POOL_ROW | foldout->pools.items[pool].first;
}

void foldout_reveal(struct foldout *foldout, uint32_t node)
{
    const struct run_of_nodes *run = run_over(foldout, node);
    if (is_hidden_by(foldout, run, node))
        foldout_fold(foldout, run->first, FOLD_OPEN_POOL);
    for (; node != 0; node = foldout->parent[node]) {
        if (row_among_siblings(foldout, node) != node)
            foldout_fold(foldout, foldout->parent[node], FOLD_OPEN_POOL);
        else if (!foldout_is_open(foldout, foldout->parent[node]))
            foldout_fold(foldout, foldout->parent[node], FOLD_OPEN);
    }
}

/* The row that shows `node`, given that `ancestor` is visible and open. */
static uint64_t row_showing_below(const struct foldout *foldout, uint32_t ancestor, uint32_t node)
{
    const struct run_of_nodes *run = run_over(foldout, node);
    uint64_t row = is_hidden_by(foldout, run, node) ? run->first : node;
    for (; node != ancestor; node = foldout->parent[node]) {
        uint64_t own = row_among_siblings(foldout, node);
        if ((own != node || !foldout_is_open(foldout, node)) && !is_hidden_by(foldout, run, node))
            row = own;
    }
    return row;
}

/* Returns the last visible row before the place `end`, which lies below `ancestor` or ends it. */
static uint64_t row_before(const struct foldout *foldout, uint32_t ancestor, uint32_t end)
{
    const struct run_of_nodes *run = run_over(foldout, end - 1);
    return row_showing_below(foldout, ancestor,
                             (run ? MIN(end, foldout->end[run->last]) : end) - 1);
}

uint64_t foldout_row_showing(const struct foldout *foldout, uint32_t node)
{
    return node == 0 ? foldout_first(foldout) : row_showing_below(foldout, 0, node);
}

uint64_t foldout_first(const struct foldout *foldout)
{
    return foldout->count > 1 ? row_among_siblings(foldout, 1) : NO_ROW;
}

uint64_t foldout_last(const struct foldout *foldout)
{
    return foldout->count > 1 ? row_before(foldout, 0, foldout->count) : NO_ROW;
}

uint64_t foldout_next(const struct foldout *foldout, uint64_t row)
{
    uint32_t node = row_node(row), next;
    const struct run_of_nodes *run = run_over(foldout, node);
    if (row & POOL_ROW)
        next = foldout->end[foldout->parent[node]];
    else
        next = foldout_is_open(foldout, node) ? node + 1 : foldout->end[node];
    if (run && next <= run->last)
        next = run->last + 1;
    if (run && next >= foldout->end[run->last])
        next = MAX(next, foldout->end[run->first]);
    return next < foldout->count ? row_among_siblings(foldout, next) : NO_ROW;
}

uint64_t foldout_previous(const struct foldout *foldout, uint64_t row)
{
    uint32_t node = row_node(row);
    return node > 1 ? row_before(foldout, foldout->parent[node], node) : NO_ROW;
}

uint64_t foldout_next_sibling(const struct foldout *foldout, uint64_t row)
{
    if ((row & POOL_ROW) || !foldout_has_next_sibling(foldout, row_node(row)))
        return NO_ROW;
    return row_among_siblings(foldout, foldout->end[row_node(row)]);
}

uint64_t foldout_previous_sibling(const struct foldout *foldout, uint64_t row)
{
    uint32_t parent = foldout->parent[row_node(row)], node = row_node(row) - 1;
    if (node == parent)
        return NO_ROW;
    while (foldout->parent[node] != parent)
        node = foldout->parent[node];
    return node;
}

const struct pool *foldout_pool(const struct foldout *foldout, uint64_t row)
{
    if (row == NO_ROW || !(row & POOL_ROW))
        return NULL;
    return &foldout->pools.items[map_get(&foldout->pool_of_parent, foldout->parent[row_node(row)])];
}

void foldout_trace(struct foldout *foldout, uint32_t node)
{
    uint32_t shared = 0;
    for (; foldout->trail.count > 0; foldout->trail.count--) {
        uint32_t last = ARRAY_LAST(foldout->trail);
        if (last <= node && node < foldout->end[last]) {
            shared = last;
            break;
        }
    }
    while (foldout->forks.count > 0 && ARRAY_LAST(foldout->forks) > shared)
        foldout->forks.count--;

    size_t kept = foldout->trail.count, length = kept;
    for (uint32_t step = node; step != shared; step = foldout->parent[step])
        length++;
    ARRAY_EXTEND(foldout->trail, length);
    for (uint32_t step = node; step != shared; step = foldout->parent[step])
        foldout->trail.items[--length] = step;

    const struct run_of_nodes *run = run_over(foldout, node);
    for (size_t i = kept; i < foldout->trail.count; i++) {
        uint32_t step = foldout->trail.items[i];
        if (run && step > run->first && step <= run->last)
            continue;
        if (step != foldout->parent[step] + 1 || foldout_has_next_sibling(foldout, step))
            ARRAY_PUSH(foldout->forks, step);
    }
}
