#include "wpa/regions/figures.h"

#include <math.h>

static int compare_spans(const void *a, const void *b)
{
    return COMPARE(((const struct span *)a)->start_ms, ((const struct span *)b)->start_ms);
}

static bool are_sorted(const struct span *items, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (items[i].start_ms < items[i - 1].start_ms)
            return false;
    return true;
}

struct spans spans_unite(struct span *items, size_t count)
{
    size_t kept = 0;
    if (!are_sorted(items, count))
        sort_items(items, count, sizeof *items, compare_spans);
    for (size_t i = 0; i < count; i++) {
        if (kept && items[i].start_ms <= items[kept - 1].stop_ms)
            items[kept - 1].stop_ms = MAX(items[kept - 1].stop_ms, items[i].stop_ms);
        else
            items[kept++] = items[i];
    }
    return (struct spans){ items, kept };
}

/* Overwrites `items` with their union, which the result then points at. */
static struct region_figures figures_of_spans(struct span *items, size_t count)
{
    struct region_figures figures = { .count = count };
    for (size_t i = 0; i < count; i++) {
        figures.sum_ms += items[i].stop_ms - items[i].start_ms;
        figures.max_ms = MAX(figures.max_ms, items[i].stop_ms - items[i].start_ms);
    }
    figures.spans = spans_unite(items, count);
    for (size_t i = 0; i < figures.spans.count; i++)
        figures.wall_ms += items[i].stop_ms - items[i].start_ms;
    return figures;
}

static void add_up_instances(struct arena *arena, struct region *region)
{
    struct span *spans = arena_allocate(arena, region->instance_count, sizeof *spans);
    region->orphan_count = 0;
    for (size_t i = 0; i < region->instance_count; i++) {
        spans[i] = region->instances[i].span;
        region->orphan_count += region->instances[i].is_orphan;
    }
    region->figures = figures_of_spans(spans, region->instance_count);
    for (size_t i = 0; i < region->instance_count; i++)
        region->figures.unmatched += region->instances[i].is_unmatched;
}

/* The union of the regions from `first` up to `end`: with `siblings`, not of their descendants. */
static struct region_figures unite_regions(struct regions *regions, size_t first, size_t end,
                                           bool siblings)
{
    const struct region *items = regions->items;
    size_t count = 0;
    for (size_t i = first; i < end; i = siblings ? items[i].end : i + 1)
        count += items[i].figures.spans.count;

    struct span *spans = arena_allocate(&regions->arena, count, sizeof *spans);
    struct region_figures totals = { 0 };
    count = 0;
    for (size_t i = first; i < end; i = siblings ? items[i].end : i + 1) {
        const struct region_figures *part = &items[i].figures;
        for (size_t k = 0; k < part->spans.count; k++)
            spans[count++] = part->spans.items[k];
        totals.count += part->count;
        totals.unmatched += part->unmatched;
        totals.sum_ms += part->sum_ms;
        totals.max_ms = MAX(totals.max_ms, part->max_ms);
    }
    struct region_figures united = figures_of_spans(spans, count);
    totals.spans = united.spans;
    totals.wall_ms = united.wall_ms;
    return totals;
}

static struct span clipped(struct span span, struct span range)
{
    return (struct span){ MAX(span.start_ms, range.start_ms), MIN(span.stop_ms, range.stop_ms) };
}

/* The parts of `whole`, within the range, that `taken` leaves free. */
static struct region_figures gaps(struct regions *regions, struct span whole, struct spans taken)
{
    struct span *spans = arena_allocate(&regions->arena, taken.count + 1, sizeof *spans);
    size_t count = 0;
    whole = clipped(whole, regions->range);
    for (size_t i = 0; i <= taken.count; i++) {
        struct span gap = { i > 0 ? taken.items[i - 1].stop_ms : -INFINITY,
                            i < taken.count ? taken.items[i].start_ms : INFINITY };
        gap = clipped(gap, whole);
        if (gap.stop_ms > gap.start_ms)
            spans[count++] = gap;
    }
    return figures_of_spans(spans, count);
}

void regions_add_up(struct regions *regions, double shutdown_ms, double rundown_ms)
{
    for (size_t i = regions->count; i-- > 0;) {
        struct region *region = &regions->items[i];
        if (region->is_container)
            region->figures = unite_regions(regions, i + 1, region->end, true);
        else
            add_up_instances(&regions->arena, region);
    }

    rundown_ms = isnan(rundown_ms) ? INFINITY : rundown_ms;
    shutdown_ms = isnan(shutdown_ms) ? rundown_ms : shutdown_ms;
    struct spans none = { 0 }, covered = unite_regions(regions, 0, regions->count, false).spans;
    regions->uncovered = gaps(regions, (struct span){ -INFINITY, shutdown_ms }, covered);
    regions->shutdown = gaps(regions, (struct span){ shutdown_ms, rundown_ms }, none);
    regions->rundown = gaps(regions, (struct span){ rundown_ms, INFINITY }, none);
}

static bool overlaps(struct span span, struct span range)
{
    if (span.start_ms == span.stop_ms)
        return span.start_ms >= range.start_ms && span.start_ms <= range.stop_ms;
    return span.start_ms < range.stop_ms && span.stop_ms > range.start_ms;
}

/* Replaces the instances with a copy of those that are in scope. */
static void narrow_instances(struct arena *arena, const struct region_scope *scope,
                             struct region *region)
{
    struct region_instance *copy = arena_allocate(arena, region->instance_count, sizeof *copy);
    size_t kept = 0;
    for (size_t i = 0; i < region->instance_count; i++) {
        const struct region_instance *instance = &region->instances[i];
        if (overlaps(instance->span, scope->range) &&
            (!scope->keeps || scope->keeps(scope->context, instance))) {
            copy[kept] = *instance;
            copy[kept++].span = clipped(instance->span, scope->range);
        }
    }
    region->instances = copy;
    region->instance_count = kept;
}

static double start_of(const struct region_figures *figures)
{
    return figures->spans.count ? figures->spans.items[0].start_ms : NAN;
}

struct regions *regions_narrow(const struct regions *all, const struct region_scope *scope)
{
    struct regions *regions = allocate(1, sizeof *regions);
    regions->items = arena_allocate(&regions->arena, all->count, sizeof *regions->items);
    regions->origin = (struct regions *)all;
    regions->origin->copies++;
    regions->count = all->count;
    regions->duration_ms = all->duration_ms;
    regions->range = clipped(all->range, scope->range);
    regions->range.stop_ms = MAX(regions->range.stop_ms, regions->range.start_ms);
    warnings_add_all(&regions->warnings, &all->warnings);

    for (size_t i = 0; i < all->count; i++) {
        struct region *region = &regions->items[i];
        *region = all->items[i];
        narrow_instances(&regions->arena, scope, region);
        bool lost_some = region->instance_count < all->items[i].instance_count;
        if (lost_some && region->instance_count == 0)
            region->why = "it has no instance in the chosen processes, threads and time";
        else if (lost_some && region->why)
            region->why = arena_format(&regions->arena, "in the whole trace, %s", region->why);
    }
    regions_add_up(regions, start_of(&all->shutdown), start_of(&all->rundown));
    return regions;
}

void regions_free(struct regions *regions)
{
    /* Whichever goes last, of an original and its copies, frees the original. */
    while (regions && atomic_fetch_sub(&regions->copies, 1) == 0) {
        struct regions *origin = regions->origin;
        warnings_free(&regions->warnings);
        arena_free(&regions->arena);
        free(regions);
        regions = origin;
    }
}

static int compare_parts(const void *left, const void *right)
{
    const struct region_part *a = left, *b = right;
    if (a->figures.sum_ms != b->figures.sum_ms)
        return COMPARE(b->figures.sum_ms, a->figures.sum_ms);
    return COMPARE(a->first->number, b->first->number);
}

/* Equal for the instances of one part. */
static uint64_t part_key(const struct region_instance *instance, enum region_split by)
{
    if (by == SPLIT_BY_NAME)
        return (uintptr_t)instance->name; /* equal names are one string */
    return by == SPLIT_BY_THREAD ? (uint64_t)instance->tid : instance->number;
}

size_t region_split(const struct region *region, enum region_split by, struct arena *arena,
                    struct region_part **parts)
{
    size_t count = region->instance_count;
    uint32_t *part_of = allocate(count, sizeof *part_of);
    size_t *next = allocate(count + 1, sizeof *next); /* by part: where its next span goes */
    struct map ids = { 0 };
    for (size_t i = 0; i < count; i++) {
        part_of[i] = map_get_or_put(&ids, part_key(&region->instances[i], by), (uint32_t)ids.count);
        next[part_of[i] + 1]++;
    }
    size_t part_count = ids.count;
    for (size_t part = 1; part < part_count; part++)
        next[part] += next[part - 1];

    struct region_part *list = arena_allocate(arena, part_count, sizeof *list);
    struct span *spans = arena_allocate(arena, count, sizeof *spans);
    for (size_t i = 0; i < count; i++) {
        if (!list[part_of[i]].first)
            list[part_of[i]].first = &region->instances[i];
        spans[next[part_of[i]]++] = region->instances[i].span;
    }
    for (size_t part = 0, first = 0; part < part_count; first = next[part++])
        list[part].figures = figures_of_spans(spans + first, next[part] - first);
    for (size_t i = 0; i < count; i++)
        list[part_of[i]].figures.unmatched += region->instances[i].is_unmatched;
    if (by != SPLIT_BY_INSTANCE)
        sort_items(list, part_count, sizeof *list, compare_parts);

    map_free(&ids);
    free(next);
    free(part_of);
    *parts = list;
    return part_count;
}

const struct region *regions_named(const struct regions *regions, const char *name)
{
    for (size_t i = 0; i < regions->count; i++)
        if (strcmp(regions->items[i].name, name) == 0)
            return &regions->items[i];
    return NULL;
}

struct runtime_totals regions_runtime_totals(const struct regions *built_in)
{
    return (struct runtime_totals){ regions_named(built_in, "JIT")->figures,
                                    regions_named(built_in, "GC pauses")->figures };
}
