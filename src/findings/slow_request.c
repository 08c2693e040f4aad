/* The finding `slow-request`: some requests of a route take far longer than its median. */
#include "findings/kinds.h"

#include "base/bisect.h"
#include "base/number.h"
#include "findings/blame.h"
#include "query/filter/operation_filter.h"
#include "query/operations.h"

#include <math.h>

/* At most this many routes are looked into, the costliest first, and this many are reported. */
enum { MOST_SUSPECTS = 12, MOST_FINDINGS = 3 };

/* The requests of one route that are far above its median. */
struct tail {
    const struct operation_row *row;
    const struct operation *slowest;
    uint32_t count, unfinished, guesses;
    double sum_ms;
};

static bool has_tail(const struct operation_row *row, double least_count, double bar_ms)
{
    return row->group->role == OPERATION_REQUEST && row->count >= least_count &&
           row->max_ms >= bar_ms;
}

/* Returns when the route first answered. The requests that started before then found it cold. */
static double first_answer_ms(const struct operations *all, const struct operation_row *row)
{
    double first_ms = INFINITY;

    for (size_t i = 0; i < all->list.count && all->list.items[i].start_ms < first_ms; i++)
        if (&all->groups.items[all->list.items[i].group] == row->group)
            first_ms = fmin(first_ms, all->list.items[i].stop_ms);
    return first_ms;
}

/* Returns how long the whole process stood still during the request, as for a GC or a busy host. */
static double stalled_ms(const struct operation_time *time, const struct operation *request,
                         double least_ms)
{
    const struct stall *stalls = time->stalls.items;
    size_t at = 0;
    double ms = 0;

    BISECT(at, time->stalls.count, middle, stalls[middle].end_ms < request->start_ms);
    for (; at < time->stalls.count && stalls[at].start_ms < request->stop_ms; at++)
        if (stalls[at].end_ms - stalls[at].start_ms >= least_ms)
            ms += MIN(stalls[at].end_ms, request->stop_ms) -
                  MAX(stalls[at].start_ms, request->start_ms);
    return ms;
}

static struct tail find_tail(struct inquiry *inquiry, const struct operation_time *time,
                             const struct operations *all, const struct operation_row *row,
                             double bar_ms, bool *is_slow)
{
    struct tail tail = { .row = row };
    double warm_ms = first_answer_ms(all, row), jit_ms = finding_threshold(inquiry, "method_ms");
    double cold_ms = finding_threshold(inquiry, "cold_ms");
    double stall_ms = finding_threshold(inquiry, "least_ms");

    for (uint32_t i = 0; i < row->count && row->instances[i].ms >= bar_ms; i++) {
        uint32_t index = row->instances[i].index;
        const struct operation *request = &all->list.items[index];
        double excused_ms = stalled_ms(time, request, stall_ms) +
                            time->compiled.items[index] * jit_ms +
                            (request->start_ms < warm_ms ? cold_ms : 0);
        if ((request->is_guess && request->has_moved) || row->instances[i].ms - excused_ms < bar_ms)
            continue;
        is_slow[index] = true;
        tail.slowest = tail.slowest ? tail.slowest : request;
        tail.count++;
        tail.guesses += request->is_guess;
        tail.unfinished += request->is_unfinished;
        tail.sum_ms += row->instances[i].ms;
    }
    return tail;
}

/* Returns the name of the call that the slow requests spent most of their time in, or NULL. */
static const char *dominant_call(const struct operations *all, const bool *is_slow, double sum_ms)
{
    double *times = allocate(all->groups.count, sizeof *times);
    const char *name = NULL;

    for (size_t i = 0; i < all->list.count && !name; i++) {
        const struct operation *call = &all->list.items[i];
        if (is_slow[i] && all->groups.items[call->group].role == OPERATION_CALL &&
            (times[call->group] += operation_ms(call)) > sum_ms / 2)
            name = all->groups.items[call->group].name;
    }
    free(times);
    return name;
}

static void add_tail(struct inquiry *inquiry, const struct tail *tail, const struct blame *blame,
                     const char *call)
{
    const struct operation_row *row = tail->row;
    struct buffer cause = { 0 };

    if (call || blame->method)
        buffer_add_text(&cause, call || blame->is_await ? ", awaiting" : ",");
    if (call)
        buffer_format(&cause, " %s", call);
    if (blame->method)
        buffer_format(&cause, " in %s%s%s", blame->caller ? blame->caller : "",
                      blame->caller ? " > " : "", blame->method);
    struct finding *finding =
        finding_add(inquiry, tail->sum_ms - tail->count * row->p50_ms, blame->frame,
                    "%s: %s of %s requests took %s%s%s%s; the median is %s.", row->group->name,
                    number_grouped(tail->count, 0).text, number_grouped(row->count, 0).text,
                    tail->slowest->is_unfinished ? "over "
                    : tail->count > 1            ? "up to "
                                                 : "",
                    finding_time(inquiry, operation_ms(tail->slowest)),
                    tail->unfinished == tail->count ? " and never finished" : "",
                    buffer_text(&cause), finding_time(inquiry, row->p50_ms));
    /* A second --operation would only widen the user's own. */
    if (inquiry->query.selection.operations.count > 0)
        finding_show(inquiry, finding, "operations", "--by", "instance", NULL);
    else
        finding_show(inquiry, finding, "tree", "--operation",
                     operation_selector(inquiry->arena, row->group->name, tail->slowest->number),
                     NULL);
    buffer_free(&cause);
}

/* Without a cause of its own, a tail most likely comes of a lock that is already named. */
static bool has_lock_alarm(const struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->found.count; i++)
        if (inquiry->found.items[i].kind == &lock_kind)
            return true;
    return false;
}

static bool is_alarming(struct inquiry *inquiry, const struct tail *tail, const struct blame *blame,
                        bool has_cause)
{
    double least = finding_threshold(inquiry, has_cause ? "least_lost_ms" : "least_unexplained_ms");
    bool is_own_work = blame->frame && !blame->is_await;

    /* A pair that was guessed is believed only if its thread is seen at work in between. */
    return (is_own_work || tail->guesses == 0) && tail->sum_ms >= least &&
           (has_cause || !has_lock_alarm(inquiry)) &&
           !blame_is_taken(inquiry, blame->frame, is_own_work);
}

static bool look_into(struct inquiry *inquiry, const struct operations *all,
                      const struct operation_row *row, double bar_ms, struct error *error)
{
    const struct operation_time *time = blame_gather(inquiry, error);
    if (!time)
        return false;

    bool *is_slow = allocate(all->list.count, sizeof *is_slow);
    struct tail tail = find_tail(inquiry, time, all, row, bar_ms, is_slow);
    struct blame blame;
    bool ok = tail.count == 0 || blame_operations(inquiry, is_slow, &blame, error);

    if (ok && tail.count > 0) {
        const char *call = dominant_call(all, is_slow, tail.sum_ms);
        if (blame.frame_ms < finding_threshold(inquiry, "least_share") * tail.sum_ms)
            blame.frame = blame.method = NULL;
        if (is_alarming(inquiry, &tail, &blame, call || blame.frame))
            add_tail(inquiry, &tail, &blame, call);
    }
    free(is_slow);
    return ok;
}

/* This spares a busy, quick service the sorting of all its requests. */
static bool has_long_request(const struct recording *recording, double least_ms)
{
    const struct operations *all =
        recording ? recording_collected(recording, &operations_collector)->state : NULL;

    for (size_t i = 0; all && i < all->list.count; i++)
        if (operation_ms(&all->list.items[i]) >= least_ms &&
            all->groups.items[all->list.items[i].group].role == OPERATION_REQUEST)
            return true;
    return false;
}

static bool find_slow_requests(struct inquiry *inquiry, struct error *error)
{
    double least_count = finding_threshold(inquiry, "least_count");
    double factor = finding_threshold(inquiry, "factor");
    double least_ms = finding_threshold(inquiry, "least_ms");
    struct operation_rows rows;
    struct warnings told_elsewhere = { 0 };
    size_t before = inquiry->found.count, suspects = 0;

    if (!has_long_request(inquiry->document->recording, least_ms))
        return true;
    bool ok = query_operations(inquiry->document, &inquiry->query, &rows, &told_elsewhere,
                               inquiry->progress, error);

    for (size_t i = 0; ok && i < rows.list.count && inquiry->found.count < before + MOST_FINDINGS;
         i++) {
        const struct operation_row *row = &rows.list.items[i];
        double bar_ms = fmax(factor * row->p50_ms, row->p50_ms + least_ms);
        if (has_tail(row, least_count, bar_ms) && suspects++ < MOST_SUSPECTS)
            ok = look_into(inquiry, rows.all, row, bar_ms, error);
    }
    operation_rows_free(&rows);
    warnings_free(&told_elsewhere);
    return ok;
}

const struct finding_kind slow_request_kind = {
    .name = "slow-request",
    .is_alarm = true,
    .needs = { .collectors = { &operations_collector } },
    .find = find_slow_requests,
};
