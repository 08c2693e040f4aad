#include "query/operations.h"

#include "query/filter/moment_filter.h"
#include "query/filter/operation_filter.h"

#include <math.h>

static bool is_in_range(const struct query_selection *selection, const struct operation *operation)
{
    double nearest_ms =
        selection->start_ms.is_set
            ? fmin(fmax(selection->start_ms.value, operation->start_ms), operation->stop_ms)
            : operation->start_ms;

    return query_holds_time(selection, nearest_ms);
}

/* Clears the choice of each operation that the rest of the selection leaves out. */
static bool narrow(struct document *document, const struct query *query,
                   const struct operations *all, uint8_t *choices, struct warnings *warnings,
                   struct progress *progress, struct error *error)
{
    struct query of_starts = *query;
    struct moment_filter filter = { 0 };

    of_starts.selection.operations.count = 0;
    of_starts.selection.start_ms.is_set = of_starts.selection.end_ms.is_set = false;
    bool ok = moment_filter_init(&filter, document, &of_starts, warnings, progress, error);
    for (size_t i = 0; ok && i < all->list.count; i++) {
        const struct operation *operation = &all->list.items[i];
        if (!is_in_range(&query->selection, operation) ||
            !moment_filter_holds(&filter, operation->thread, operation->start_ms))
            choices[i] = OPERATION_LEFT_OUT;
    }
    ok = ok && moment_filter_finish(&filter, warnings, error);
    moment_filter_free(&filter);
    return ok;
}

int compare_timed_operations(const void *left, const void *right)
{
    const struct timed_operation *a = left, *b = right;

    return a->ms != b->ms ? COMPARE(b->ms, a->ms) : COMPARE(a->index, b->index);
}

static int compare_rows(const void *left, const void *right)
{
    const struct operation_row *a = left, *b = right;

    return a->sum_ms != b->sum_ms ? COMPARE(b->sum_ms, a->sum_ms) : COMPARE(a->group, b->group);
}

/* This is the nearest rank: the least time that so many of each hundred do not pass. */
static double percentile(const struct operation_row *row, uint64_t percent)
{
    return row->instances[row->count - (row->count * percent + 99) / 100].ms;
}

static void add_row(struct operation_rows *rows, uint32_t group, struct timed_operation *instances,
                    uint32_t count)
{
    struct operation_row row = { &rows->all->groups.items[group], instances, .count = count };

    for (uint32_t i = 0; i < count; i++) {
        const struct operation *operation = &rows->all->list.items[instances[i].index];
        row.sum_ms += instances[i].ms;
        row.unfinished += operation->is_unfinished;
        row.guesses += operation->is_guess;
    }
    sort_items(instances, count, sizeof *instances, compare_timed_operations);
    row.p50_ms = percentile(&row, 50);
    row.p99_ms = percentile(&row, 99);
    row.max_ms = instances[0].ms;
    ARRAY_PUSH(rows->list, row);
}

static void add_rows(struct operation_rows *rows, const uint8_t *choices)
{
    const struct operations *all = rows->all;
    /* Once the instances are placed, each group's entry has moved from its start to its end. */
    uint32_t *places = allocate(all->groups.count + 1, sizeof *places);

    for (size_t i = 0; i < all->list.count; i++)
        places[all->list.items[i].group + 1] += choices[i] != OPERATION_LEFT_OUT;
    for (size_t group = 0; group < all->groups.count; group++)
        places[group + 1] += places[group];
    ARRAY_EXTEND(rows->instances, places[all->groups.count]);
    for (uint32_t i = 0; i < all->list.count; i++)
        if (choices[i] != OPERATION_LEFT_OUT)
            rows->instances.items[places[all->list.items[i].group]++] =
                (struct timed_operation){ operation_ms(&all->list.items[i]), i,
                                          choices[i] == OPERATION_INSIDE_CHOSEN };
    for (uint32_t group = 0, first = 0; group < all->groups.count; first = places[group++])
        if (places[group] > first)
            add_row(rows, group, rows->instances.items + first, places[group] - first);
    ARRAY_SORT(rows->list, compare_rows);
    free(places);
}

bool query_operations(struct document *document, const struct query *query,
                      struct operation_rows *rows, struct warnings *warnings,
                      struct progress *progress, struct error *error)
{
    const struct collected *collected;

    *rows = (struct operation_rows){ 0 };
    if (!document_collect(document, &operations_collector, &collected, progress, error))
        return false;
    if (!collected)
        return true;
    rows->all = collected->state;

    uint8_t *choices = choose_operations(rows->all, query->selection.operations, warnings, error);
    bool ok = choices && narrow(document, query, rows->all, choices, warnings, progress, error);
    if (ok)
        add_rows(rows, choices);
    free(choices);
    return ok;
}

void operation_rows_free(struct operation_rows *rows)
{
    ARRAY_FREE(rows->list);
    ARRAY_FREE(rows->instances);
}
