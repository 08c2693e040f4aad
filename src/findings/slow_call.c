/* The finding `slow-call`: requests, or a program that serves none, mostly await one call. */
#include "findings/kinds.h"

#include "base/number.h"
#include "findings/blame.h"
#include "query/filter/operation_filter.h"
#include "query/operations.h"

enum { MOST_FINDINGS = 2 };

/* The time that the operations of one name, or the program itself, spend in calls of one name. */
struct dependence {
    uint32_t caller, call; /* groups; the caller is NONE for the program */
    uint32_t count;
    double ms; /* where one caller's calls overlap, only the earliest counts */
};

struct dependences {
    const struct operations *all;
    const struct operation_row **rows; /* by group; NULL where none is selected */
    bool *is_selected; /* by operation */
    bool has_requests;
    ARRAY(struct dependence) list;
};

/* Returns the outermost operation that the call is part of, or NONE. */
static uint32_t caller_of(const struct operations *all, const struct operation *call)
{
    uint32_t caller = NONE;

    for (uint32_t at = call->parent; at != NONE; at = all->list.items[at].parent)
        if (all->groups.items[all->list.items[at].group].role != OPERATION_BACKDROP)
            caller = at;
    return caller;
}

static uint32_t group_of(const struct operations *all, uint32_t index)
{
    return index == NONE ? NONE : all->list.items[index].group;
}

static void index_rows(struct dependences *found, const struct operation_rows *rows)
{
    const struct operations *all = found->all;

    found->rows = allocate(all->groups.count, sizeof *found->rows);
    found->is_selected = allocate(all->list.count, sizeof *found->is_selected);
    for (size_t i = 0; i < rows->list.count; i++) {
        found->rows[rows->list.items[i].group - all->groups.items] = &rows->list.items[i];
        found->has_requests |= rows->list.items[i].group->role == OPERATION_REQUEST;
    }
    for (size_t i = 0; i < rows->instances.count; i++)
        found->is_selected[rows->instances.items[i].index] = true;
}

static int compare_dependences(const void *left, const void *right)
{
    const struct dependence *a = left, *b = right;

    return a->ms != b->ms
               ? COMPARE(b->ms, a->ms)
               : COMPARE(key_of_pair(a->call, a->caller), key_of_pair(b->call, b->caller));
}

static void add_up_calls(struct dependences *found)
{
    const struct operations *all = found->all;
    double *counted_ms = allocate(all->list.count + 1, sizeof *counted_ms); /* by 1 + the caller */
    struct map places = { 0 };

    for (size_t i = 0; i < all->list.count; i++) {
        const struct operation *call = &all->list.items[i];
        if (!found->is_selected[i] || all->groups.items[call->group].role != OPERATION_CALL)
            continue;
        uint32_t caller = caller_of(all, call), group = group_of(all, caller);
        uint32_t place =
            map_get_or_put(&places, key_of_pair(group, call->group), (uint32_t)found->list.count);
        if (place == found->list.count)
            ARRAY_PUSH(found->list, (struct dependence){ group, call->group, 0, 0 });

        double *until_ms = &counted_ms[(uint32_t)(caller + 1)];
        double stop_ms =
            caller == NONE ? call->stop_ms : MIN(call->stop_ms, all->list.items[caller].stop_ms);
        found->list.items[place].count++;
        found->list.items[place].ms += MAX(stop_ms - MAX(call->start_ms, *until_ms), 0);
        *until_ms = MAX(*until_ms, stop_ms);
    }
    ARRAY_SORT(found->list, compare_dependences);
    map_free(&places);
    free(counted_ms);
}

/* A server's calls outside its requests, such as a long poll, keep nobody waiting. */
static double share_of(const struct inquiry *inquiry, const struct dependences *found,
                       const struct dependence *dependence)
{
    if (dependence->caller == NONE)
        return found->has_requests ? 0 : dependence->ms / inquiry->span_ms;

    const struct operation_row *caller = found->rows[dependence->caller];
    return caller && (caller->group->role == OPERATION_REQUEST || !found->has_requests)
               ? dependence->ms / caller->sum_ms
               : 0;
}

static bool is_reported(const struct dependences *found, const uint32_t *reported, size_t count,
                        const struct dependence *dependence)
{
    for (size_t i = 0; i < count; i++)
        if (found->list.items[reported[i]].call == dependence->call)
            return true;
    return false;
}

static bool add_dependence(struct inquiry *inquiry, const struct dependences *found,
                           const struct dependence *dependence, struct error *error)
{
    const struct operations *all = found->all;
    const struct operation_row *call = found->rows[dependence->call];
    const char *caller =
        dependence->caller == NONE ? NULL : all->groups.items[dependence->caller].name;
    bool *is_suspect = allocate(all->list.count, sizeof *is_suspect);
    struct blame blame;

    for (size_t i = 0; i < all->list.count; i++)
        is_suspect[i] = found->is_selected[i] && all->list.items[i].group == dependence->call &&
                        group_of(all, caller_of(all, &all->list.items[i])) == dependence->caller;
    bool ok = blame_operations(inquiry, is_suspect, &blame, error);
    free(is_suspect);
    if (!ok || blame_is_taken(inquiry, blame.frame, false))
        return ok;

    struct finding *finding = finding_add(
        inquiry, dependence->ms, blame.frame,
        "%s spends %.0f%% of its time awaiting %s%s%s: %s call%s, median %s.",
        caller ? caller : "The program", MIN(100 * share_of(inquiry, found, dependence), 100),
        call->group->name, blame.method ? " in " : "", blame.method ? blame.method : "",
        number_grouped(dependence->count, 0).text, plural(dependence->count),
        finding_time(inquiry, call->p50_ms));
    /* A second --operation would only widen the user's own. */
    finding_show(inquiry, finding, "operations",
                 inquiry->query.selection.operations.count > 0 ? NULL : "--operation",
                 operation_selector(inquiry->arena, caller ? caller : call->group->name, 0), NULL);
    return true;
}

static bool report(struct inquiry *inquiry, const struct dependences *found, struct error *error)
{
    double least_sum_ms = finding_threshold(inquiry, "least_sum_ms");
    double least_ms = finding_threshold(inquiry, "least_ms");
    double least_share = finding_threshold(inquiry, "least_share");
    uint32_t reported[MOST_FINDINGS];
    size_t count = 0;

    for (uint32_t i = 0; i < found->list.count && count < MOST_FINDINGS; i++) {
        const struct dependence *dependence = &found->list.items[i];
        if (dependence->ms < least_sum_ms || found->rows[dependence->call]->p50_ms < least_ms ||
            share_of(inquiry, found, dependence) < least_share ||
            is_reported(found, reported, count, dependence))
            continue;
        reported[count++] = i;
        if (!add_dependence(inquiry, found, dependence, error))
            return false;
    }
    return true;
}

static bool has_calls(const struct recording *recording)
{
    return recording &&
           operations_have_role(recording_collected(recording, &operations_collector)->state,
                                OPERATION_CALL);
}

static bool find_slow_calls(struct inquiry *inquiry, struct error *error)
{
    struct operation_rows rows;
    struct warnings told_elsewhere = { 0 };

    if (!has_calls(inquiry->document->recording))
        return true;
    bool ok = query_operations(inquiry->document, &inquiry->query, &rows, &told_elsewhere,
                               inquiry->progress, error);
    struct dependences found = { .all = rows.all };

    if (ok && rows.list.count > 0) {
        index_rows(&found, &rows);
        add_up_calls(&found);
        ok = report(inquiry, &found, error);
    }
    free(found.rows);
    free(found.is_selected);
    ARRAY_FREE(found.list);
    operation_rows_free(&rows);
    warnings_free(&told_elsewhere);
    return ok;
}

const struct finding_kind slow_call_kind = {
    .name = "slow-call",
    .is_alarm = true,
    .needs = { .collectors = { &operations_collector } },
    .find = find_slow_calls,
};
