#include "query/counters.h"

#include "query/filter/moment_filter.h"

#include <math.h>

static void add_row(struct counter_list *list, const struct counter *counter,
                    struct moment_filter *filter)
{
    struct point *points = arena_allocate(&list->arena, counter->readings.count, sizeof *points);
    struct counter_row row = { pid_of_thread(filter->trace, counter->thread),
                               counter->provider,
                               counter->name,
                               counter->title,
                               counter->unit,
                               counter->is_incrementing,
                               NAN,
                               NAN,
                               NAN,
                               NAN,
                               NAN,
                               { points, 0 } };
    double sum = 0, weight = 0;

    for (size_t i = 0; i < counter->readings.count; i++) {
        const struct counter_reading *reading = &counter->readings.items[i];
        if (!moment_filter_holds(filter, counter->thread, reading->time_ms))
            continue;
        points[row.series.count++] = (struct point){ reading->time_ms, reading->mean };
        row.min = fmin(row.min, reading->min);
        row.max = fmax(row.max, reading->max);
        row.last = reading->mean;
        sum += reading->mean * reading->weight;
        weight += reading->weight;
    }
    if (row.series.count > 0) {
        row.mean = sum / weight;
        row.sum = counter->is_incrementing ? sum : NAN;
    }
    if (row.series.count > 0 || moment_filter_holds(filter, counter->thread, counter->first_ms))
        ARRAY_PUSH(list->rows, row);
}

static int compare_rows(const void *left, const void *right)
{
    const struct counter_row *a = left, *b = right;
    int by_provider = strcmp(a->provider, b->provider);

    return a->pid != b->pid ? COMPARE(a->pid, b->pid)
           : by_provider    ? by_provider
                            : strcmp(a->name, b->name);
}

bool counters_select(struct document *document, const struct query *query,
                     struct counter_list *list, struct progress *progress, struct error *error)
{
    const struct collected *collected;
    struct moment_filter filter = { 0 };
    bool ok = document_collect(document, &counters_collector, &collected, progress, error) &&
              moment_filter_init(&filter, document, query, &list->warnings, progress, error);

    if (ok && collected) {
        const struct counters *all = collected->state;
        list->unfiltered_count = all->list.count;
        for (size_t i = 0; i < all->list.count; i++)
            add_row(list, &all->list.items[i], &filter);
        ARRAY_SORT(list->rows, compare_rows);
    }
    ok = ok && moment_filter_finish(&filter, &list->warnings, error);
    moment_filter_free(&filter);
    return ok;
}

void counter_list_free(struct counter_list *list)
{
    ARRAY_FREE(list->rows);
    warnings_free(&list->warnings);
    arena_free(&list->arena);
}
