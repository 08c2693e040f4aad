/* What can be decided about a definition only once the pass is over. */
#include "wpa/regions/search.h"

#include "base/bisect.h"
#include "base/number.h"

#include <math.h>

static int compare_marks(const struct mark *a, const struct mark *b)
{
    return a->time_ms != b->time_ms ? COMPARE(a->time_ms, b->time_ms)
                                    : COMPARE(a->number, b->number);
}

static int compare_hits(const void *left, const void *right)
{
    const struct hit *a = left, *b = right;
    int order = compare_marks(a->mark, b->mark);
    return order ? order : COMPARE(a->endpoint, b->endpoint);
}

static int compare_pairs(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    if (a->start->time_ms != b->start->time_ms)
        return COMPARE(a->start->time_ms, b->start->time_ms);
    if (a->stop->time_ms != b->stop->time_ms)
        return COMPARE(b->stop->time_ms, a->stop->time_ms);
    return COMPARE(a->start->number, b->start->number);
}

static void borrow(struct region_search *search, uint32_t id)
{
    const struct endpoint *endpoint = &search->definitions->endpoints.items[id];
    struct region_finding *finding = &search->findings[endpoint->definition];
    const struct region_finding *lender = &search->findings[endpoint->region.definition];
    for (size_t i = 0; i < lender->pairs.count; i++) {
        struct pair pair = lender->pairs.items[i];
        if (pair.is_open && endpoint->borrowed == ROLE_STOP)
            continue;
        struct mark *mark = endpoint->borrowed == ROLE_START ? pair.start : pair.stop;
        struct event event = mark_as_event(mark);
        if (payload_conditions_hold(endpoint->conditions, &event, &search->scratch,
                                    &finding->missing_field))
            ARRAY_PUSH(finding->waiting, (struct hit){ mark, id });
    }
}

/* A carrier is an event that says how long something took. */
struct carrier {
    uint32_t key;
    const struct mark *mark;
    double duration_ms;
};

/* These carriers stand in for one end of a definition. They are sorted by key and then time. */
struct carriers {
    uint32_t definition;
    enum role role;
    struct intern keys;
    ARRAY(struct carrier) list;
};

static int compare_carriers(const void *left, const void *right)
{
    const struct carrier *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : compare_marks(a->mark, b->mark);
}

static bool read_duration(struct region_search *search, const struct endpoint *endpoint,
                          const struct mark *mark, double *ms)
{
    struct event event = mark_as_event(mark);
    struct field field;
    if (!payload_field_named(&event, endpoint->duration_field, &field)) {
        search->findings[endpoint->definition].missing_field = endpoint->duration_field;
        return false;
    }
    if (!field_number(&field, ms)) {
        buffer_truncate(&search->scratch, 0);
        field_add_text(&field, SPELL_PLAIN, &search->scratch);
        if (!parse_real(buffer_text(&search->scratch), ms))
            return false;
    }
    *ms *= endpoint->ms_per_unit;
    return isfinite(*ms) && *ms >= 0;
}

static void collect_carriers(struct region_search *search, struct carriers *carriers)
{
    const struct match *match = &search->definitions->list.items[carriers->definition].pairing;
    const struct region_finding *finding = &search->findings[carriers->definition];
    for (size_t i = 0; i < finding->waiting.count; i++) {
        struct hit hit = finding->waiting.items[i];
        const struct endpoint *endpoint = &search->definitions->endpoints.items[hit.endpoint];
        struct carrier carrier = { .mark = hit.mark };
        if (endpoint->kind == ENDPOINT_DURATION && endpoint->role == carriers->role &&
            read_duration(search, endpoint, hit.mark, &carrier.duration_ms) &&
            region_search_make_key(search, carriers->definition, match, carriers->role == ROLE_STOP,
                                   hit.mark)) {
            carrier.key = intern_add(&carriers->keys, buffer_bytes(&search->key));
            ARRAY_PUSH(carriers->list, carrier);
        }
    }
    ARRAY_SORT(carriers->list, compare_carriers);
}

/* Returns the carrier with the same key that is nearest in time, perhaps the event itself. */
static const struct carrier *nearest_carrier(struct region_search *search,
                                             const struct carriers *carriers,
                                             const struct mark *mark)
{
    const struct match *match = &search->definitions->list.items[carriers->definition].pairing;
    if (!region_search_make_key(search, carriers->definition, match, carriers->role != ROLE_STOP,
                                mark))
        return NULL;
    struct carrier wanted = { intern_find(&carriers->keys, buffer_bytes(&search->key)), mark, 0 };
    const struct carrier *list = carriers->list.items;
    size_t low = 0;
    BISECT(low, carriers->list.count, middle, compare_carriers(&list[middle], &wanted) < 0);

    const struct carrier *before =
        low > 0 && list[low - 1].key == wanted.key ? &list[low - 1] : NULL;
    if (low == carriers->list.count || list[low].key != wanted.key)
        return before;
    if (before && mark->time_ms - before->mark->time_ms < list[low].mark->time_ms - mark->time_ms)
        return before;
    return &list[low];
}

static struct mark *moved_to(struct region_search *search, const struct mark *mark, double time_ms)
{
    struct mark *copy = arena_allocate(&search->arena, 1, sizeof *copy);
    *copy = *mark;
    copy->kept = copy;
    copy->time_ms = time_ms;
    return copy;
}

/* Gives each of the `lone` ends its missing end, of that `role`, and removes those that get one. */
static void complete_by_duration(struct region_search *search, uint32_t definition, enum role role,
                                 struct marks *lone)
{
    struct carriers carriers = { .definition = definition, .role = role };
    collect_carriers(search, &carriers);

    size_t left = 0;
    for (size_t i = 0; i < lone->list.count; i++) {
        struct mark *known = lone->list.items[i];
        const struct carrier *carrier = nearest_carrier(search, &carriers, known);
        if (!carrier) {
            lone->list.items[left++] = known;
            continue;
        }
        struct mark *derived =
            moved_to(search, carrier->mark,
                     known->time_ms + (role == ROLE_STOP ? 1 : -1) * carrier->duration_ms);
        ARRAY_PUSH(search->findings[definition].pairs,
                   role == ROLE_STOP ? (struct pair){ .start = known, .stop = derived }
                                     : (struct pair){ .start = derived, .stop = known });
    }
    lone->list.count = left;
    intern_free(&carriers.keys);
    ARRAY_FREE(carriers.list);
}

/* What never stopped was still going on when the trace ended. */
static void extend_to_end(struct region_search *search, struct region_finding *finding)
{
    for (size_t i = 0; i < finding->unmatched.list.count; i++) {
        struct mark *start = finding->unmatched.list.items[i];
        struct mark *end = moved_to(search, start, search->recording->trace->duration_ms);
        ARRAY_PUSH(finding->pairs, (struct pair){ start, end, true, true });
    }
    ARRAY_FREE(finding->unmatched.list);
}

static void pair_waiting(struct region_search *search, uint32_t index)
{
    const struct definition *definition = &search->definitions->list.items[index];
    const struct endpoint *endpoints = search->definitions->endpoints.items;
    struct region_finding *finding = &search->findings[index];

    for (uint32_t id = definition->first_endpoint; id < definition->end_endpoint; id++)
        if (endpoints[id].role != ROLE_FILTER && endpoints[id].region.definition != NONE)
            borrow(search, id);
    ARRAY_SORT(finding->waiting, compare_hits);
    for (size_t i = 0; i < finding->waiting.count; i++)
        if (endpoints[finding->waiting.items[i].endpoint].kind != ENDPOINT_DURATION)
            region_search_pair(search, finding->waiting.items[i]);
}

/* When a filter's trigger occurred. */
struct trigger {
    bool occurs;
    double first_ms, last_ms;
};

static struct trigger trigger_of(const struct region_search *search, uint32_t id)
{
    uint32_t region = search->definitions->endpoints.items[id].region.definition;
    if (region == NONE) {
        struct endpoint_evidence evidence = endpoint_index_evidence(search->index, id);
        return (struct trigger){ evidence.hits > 0, evidence.first_ms, evidence.last_ms };
    }
    const struct region_finding *other = &search->findings[region];
    if (other->pairs.count == 0)
        return (struct trigger){ 0 };
    return (struct trigger){ true, other->pairs.items[0].start->time_ms,
                             ARRAY_LAST(other->pairs).start->time_ms };
}

static bool passes(const struct endpoint *filter, struct trigger trigger, const struct mark *start)
{
    bool applies = trigger.occurs;
    if (filter->filter_span == FILTER_AFTER_LAST)
        applies = applies && start->time_ms > trigger.last_ms;
    else if (filter->filter_span == FILTER_BEFORE_FIRST)
        applies = applies && start->time_ms < trigger.first_ms;
    return applies == filter->filter_keeps;
}

static void apply_filter(struct region_search *search, uint32_t id)
{
    const struct endpoint *filter = &search->definitions->endpoints.items[id];
    struct region_finding *finding = &search->findings[filter->definition];
    struct trigger trigger = trigger_of(search, id);

    size_t kept = 0;
    for (size_t i = 0; i < finding->pairs.count; i++)
        if (passes(filter, trigger, finding->pairs.items[i].start))
            finding->pairs.items[kept++] = finding->pairs.items[i];
    finding->filtered_out += finding->pairs.count - kept;
    finding->pairs.count = kept;
}

static void span_children(struct region_search *search, uint32_t container)
{
    const struct definition *list = search->definitions->list.items;
    struct pair whole = { 0 };
    for (uint32_t child = container + 1; child < list[container].end; child = list[child].end) {
        const struct region_finding *finding = &search->findings[child];
        for (size_t i = 0; i < finding->pairs.count; i++) {
            struct pair pair = finding->pairs.items[i];
            if (!whole.start || pair.start->time_ms < whole.start->time_ms)
                whole.start = pair.start;
            if (!whole.stop || pair.stop->time_ms > whole.stop->time_ms)
                whole.stop = pair.stop;
            whole.is_open |= pair.is_open;
        }
    }
    if (whole.start)
        ARRAY_PUSH(search->findings[container].pairs, whole);
}

void region_search_settle(struct region_search *search, uint32_t index)
{
    const struct definition *definition = &search->definitions->list.items[index];
    struct region_finding *finding = &search->findings[index];
    if (definition_is_container(definition)) {
        span_children(search, index);
        finding->coverage = region_search_coverage(search, index);
        return;
    }

    if (definition->is_deferred)
        pair_waiting(search, index);
    region_search_abandon_open(search, index);
    if (definition->is_deferred) {
        complete_by_duration(search, index, ROLE_START, &finding->idle_stops);
        complete_by_duration(search, index, ROLE_STOP, &finding->unmatched);
    }
    extend_to_end(search, finding);
    for (uint32_t id = definition->first_endpoint; id < definition->end_endpoint; id++)
        if (search->definitions->endpoints.items[id].role == ROLE_FILTER)
            apply_filter(search, id);
    ARRAY_SORT(finding->pairs, compare_pairs);
    finding->coverage = region_search_coverage(search, index);
}
