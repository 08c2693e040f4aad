#include "query/threads/threads.h"

/* A thread that has something to do for less of its time than this is idle. */
#define LEAST_BUSY_SHARE 0.05

void time_use_add(struct time_use *use, const struct tracks *tracks, const struct stretch *stretch)
{
    enum wait_reason reason = stretch_site(tracks, stretch)->reason;
    unsigned facts = stretch_facts(tracks, stretch)->facts;
    double length = stretch->length * stretch->share;

    use->total += length;
    if (reason == WAIT_IDLE)
        return;
    *(reason == WAIT_NONE ? &use->running : &use->waiting) += length;
    use->cpu += facts & FACT_ON_CPU ? length : 0;
    *(facts & FACT_ON_CPU ? &use->native_cpu : &use->native) += facts & FACT_IN_NATIVE ? length : 0;
}

static enum thread_state state_of_reason(enum wait_reason reason)
{
    return reason == WAIT_NONE   ? THREAD_RUNNING
           : reason == WAIT_IDLE ? THREAD_IDLE
                                 : THREAD_WAITING;
}

static enum thread_state state_of_use(struct time_use use)
{
    if (use.running + use.waiting < LEAST_BUSY_SHARE * use.total)
        return THREAD_IDLE;
    return use.running >= use.waiting ? THREAD_RUNNING : THREAD_WAITING;
}

/* `by_site` and `by_slot` are all zeroes before and after. */
static uint32_t main_stack(const struct tracks *tracks, const struct thread_row *row,
                           double *by_site, double *by_slot)
{
    const struct track *track = &tracks->list.items[row->track];
    const struct stretch *stretches = tracks->stretches.items;
    const struct stack_facts *stacks = tracks->sites.stacks;
    uint32_t best = stretches[track->first].slot;

    for (size_t i = track->first; i < track->end; i++) {
        if (state_of_reason(stretch_site(tracks, &stretches[i])->reason) == row->state) {
            by_site[stacks[stretches[i].slot].site] += stretches[i].length * stretches[i].share;
            by_slot[stretches[i].slot] += stretches[i].length * stretches[i].share;
        }
    }
    for (size_t i = track->first; i < track->end; i++) {
        uint32_t slot = stretches[i].slot;
        if (stacks[slot].site == stacks[best].site
                ? by_slot[slot] > by_slot[best]
                : by_site[stacks[slot].site] > by_site[stacks[best].site])
            best = slot;
    }
    for (size_t i = track->first; i < track->end; i++)
        by_site[stacks[stretches[i].slot].site] = by_slot[stretches[i].slot] = 0;
    return best;
}

/* Returns, by track, the slot of the stack that it is stuck in, or 0. */
static uint32_t *find_stuck_stacks(const struct tracks *tracks, const struct waits *waits)
{
    uint32_t *slots = allocate(tracks->list.count, sizeof *slots);

    for (size_t i = 0; i < waits->rows.count; i++) {
        for (size_t k = 0; k < waits->rows.items[i].waits.count; k++) {
            const struct wait *wait = &waits->rows.items[i].waits.items[k];
            if (wait->is_stuck && wait->is_kept)
                slots[wait->track] = wait->slot;
        }
    }
    return slots;
}

/* Returns, by site, whether waiting there says as much of a thread as running does. */
static bool *find_telling_sites(const struct tracks *tracks, const struct waits *waits)
{
    bool *is_telling = allocate(tracks->sites.list.count, sizeof *is_telling);

    for (size_t i = 0; i < waits->rows.count; i++) {
        const struct wait_row *row = &waits->rows.items[i];
        uint32_t slot = tracks->sites.list.items[row->site].slot;
        is_telling[row->site] = !wait_is_background(row) &&
                                tracks->sites.stacks[slot].facts & (FACT_HAS_OWN | FACT_IN_REQUEST);
    }
    return is_telling;
}

static int stuck_first(const void *first, const void *second)
{
    const struct thread_row *a = first, *b = second;

    if (a->state != b->state &&
        (MIN(a->state, b->state) == THREAD_STUCK || MAX(a->state, b->state) == THREAD_IDLE))
        return COMPARE(a->state, b->state);
    if (a->rank != b->rank)
        return COMPARE(b->rank, a->rank);
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->track, b->track);
}

static uint64_t group_key(const struct tracks *tracks, const struct thread_row *row)
{
    const struct stack_facts *stack = &tracks->sites.stacks[row->slot];
    const struct site *site = &tracks->sites.list.items[stack->site];
    const struct track *track = &tracks->list.items[row->track];
    bool is_bare = stack->site_slot == stack->owner_slot;
    uint32_t frame = !is_bare              ? site->frame
                     : stack->call == NONE ? NONE
                                           : tracks->catalog.entries[stack->call].twin;
    uint64_t key = hash_number((uint64_t)track->pid) ^ bytes_hash(bytes_of_text(track->process));

    key = hash_number(key) ^ key_of_pair(frame, row->state << 8 | site->reason);
    for (uint32_t slot = stack->site_slot; slot; slot = caller_slot(&tracks->weighed, slot)) {
        uint32_t id = tracks->catalog.entries[slot_frame(&tracks->weighed, slot)].twin;
        if (own_code_has(tracks->own, id))
            key = hash_number(key) ^ id;
    }
    return key;
}

static void group_rows(const struct tracks *tracks, struct thread_rows *rows)
{
    struct map groups = { 0 };
    size_t count = 0;

    for (size_t i = 0; i < rows->list.count; i++) {
        struct thread_row row = rows->list.items[i];
        uint32_t at = map_get_or_put(&groups, group_key(tracks, &row), (uint32_t)count);
        struct thread_row *group = &rows->list.items[at];

        if (at == count) {
            rows->list.items[count++] = row;
            continue;
        }
        rows->next_track[row.track] = rows->next_track[group->track];
        rows->next_track[group->track] = row.track;
        group->count++;
        group->rank += row.rank;
        group->use = (struct time_use){
            group->use.total + row.use.total,     group->use.running + row.use.running,
            group->use.cpu + row.use.cpu,         group->use.native + row.use.native,
            group->use.waiting + row.use.waiting, group->use.native_cpu + row.use.native_cpu
        };
    }
    rows->list.count = count;
    map_free(&groups);
}

struct thread_rows threads_of(const struct tracks *tracks, const struct waits *waits, bool groups)
{
    struct thread_rows rows = { .next_track = allocate(tracks->list.count, sizeof(uint32_t)) };
    uint32_t *stuck = find_stuck_stacks(tracks, waits);
    bool *is_telling = find_telling_sites(tracks, waits);
    double *by_site = allocate(tracks->sites.list.count, sizeof *by_site);
    double *by_slot = allocate(tracks->weighed.slots, sizeof *by_slot);

    for (uint32_t t = 0; t < tracks->list.count; t++) {
        const struct track *track = &tracks->list.items[t];
        struct thread_row row = { t, .count = 1 };
        bool is_kept = false;

        for (size_t i = track->first; i < track->end; i++) {
            time_use_add(&row.use, tracks, &tracks->stretches.items[i]);
            is_kept |= tracks->stretches.items[i].share > 0;
        }
        rows.next_track[t] = NONE;
        if (!is_kept)
            continue;
        row.state = stuck[t] ? THREAD_STUCK : state_of_use(row.use);
        row.slot = stuck[t] ? stuck[t] : main_stack(tracks, &row, by_site, by_slot);
        row.rank = row.use.running +
                   (is_telling[tracks->sites.stacks[row.slot].site] ? row.use.waiting : 0);
        if ((tracks->sites.stacks[row.slot].facts &
             (FACT_IN_TRACING | FACT_HAS_OWN | FACT_IN_POOL)) == FACT_IN_TRACING)
            row.rank = -1;
        ARRAY_PUSH(rows.list, row);
    }
    if (groups)
        group_rows(tracks, &rows);
    ARRAY_SORT(rows.list, stuck_first);
    free(stuck);
    free(is_telling);
    free(by_site);
    free(by_slot);
    return rows;
}

void threads_free(struct thread_rows *rows)
{
    ARRAY_FREE(rows->list);
    free(rows->next_track);
}
