/* Pairs the starts and stops of regions. WPA does not document which start a stop takes. */
#include "wpa/regions/search.h"

#include "analysis/coverage.h"

enum { CLR_JITTING_STARTED = 145 };

void region_search_begin(struct region_search *search, struct recording *recording,
                         const struct definitions *definitions)
{
    *search = (struct region_search){
        .recording = recording,
        .definitions = definitions,
        .index = endpoint_index_new(definitions),
        .findings = allocate(definitions->list.count, sizeof *search->findings),
    };
}

void region_search_free(struct region_search *search)
{
    for (size_t i = 0; i < search->definitions->list.count; i++) {
        struct region_finding *finding = &search->findings[i];
        ARRAY_FREE(finding->waiting);
        ARRAY_FREE(finding->pairs);
        ARRAY_FREE(finding->unmatched.list);
        ARRAY_FREE(finding->idle_stops.list);
        ARRAY_FREE(finding->keys);
    }
    free(search->findings);
    endpoint_index_free(search->index);
    intern_free(&search->keys);
    open_starts_free(&search->starts);
    ARRAY_FREE(search->open);
    map_free(&search->compiling);
    arena_free(&search->arena);
    buffer_free(&search->key);
    buffer_free(&search->scratch);
}

struct event mark_as_event(const struct mark *mark)
{
    return (struct event){ .type = mark->type,
                           .time_ms = mark->time_ms,
                           .pid = mark->pid,
                           .tid = mark->tid,
                           .pointer_size = mark->pointer_size,
                           .payload = mark->payload };
}

static struct mark mark_of_event(struct recording *recording, const struct event *event)
{
    struct mark mark = { .type = event->type,
                         .time_ms = event->time_ms,
                         .number = event->number,
                         .pid = event->pid,
                         .tid = event->tid,
                         .activity = event->activity,
                         .payload = event->payload,
                         .pointer_size = event->pointer_size };
    if (event->type->provider == PROVIDER_KERNEL) {
        struct owner owner = recording_owner(recording, event);
        if (owner.process != NONE)
            mark.pid = recording->trace->processes.items[owner.process].pid;
        if (owner.thread != NONE)
            mark.tid = recording->trace->threads.items[owner.thread].tid;
    }
    return mark;
}

static struct mark *keep(struct region_search *search, struct mark *mark)
{
    if (!mark->kept) {
        mark->kept = arena_allocate(&search->arena, 1, sizeof *mark);
        *mark->kept = *mark;
        mark->kept->payload.data = (const uint8_t *)arena_copy(&search->arena, mark->payload);
    }
    return mark->kept;
}

static bool add_shared_value(struct region_search *search, const struct field *field,
                             struct regex *reducer)
{
    if (!reducer) {
        field_add_canonical(field, &search->key);
    } else {
        buffer_truncate(&search->scratch, 0);
        field_add_text(field, SPELL_PLAIN, &search->scratch);
        if (!regex_matches(reducer, buffer_text(&search->scratch)))
            return false;
        struct bytes part = regex_capture(reducer, regex_group_count(reducer) ? 1 : 0);
        buffer_add(&search->key, part.data, part.size);
    }
    buffer_add_char(&search->key, '\0');
    return true;
}

bool region_search_make_key(struct region_search *search, uint32_t definition,
                            const struct match *match, int side, const struct mark *mark)
{
    struct buffer *key = &search->key;
    buffer_truncate(key, 0);
    buffer_add(key, &definition, sizeof definition);
    if (match->pid)
        buffer_add(key, &mark->pid, sizeof mark->pid);
    if (match->tid)
        buffer_add(key, &mark->tid, sizeof mark->tid);
    if (match->activity)
        buffer_add(key, &mark->activity, sizeof mark->activity);

    for (size_t i = 0; i < match->fields.count; i++) {
        const struct shared_field *shared = &match->fields.items[i];
        struct event event = mark_as_event(mark);
        struct field field;
        if (!payload_field_named(&event, shared->name[side], &field)) {
            search->findings[definition].missing_field = shared->name[side];
            return false;
        }
        if (!add_shared_value(search, &field, shared->reducer[side]))
            return false;
    }
    return true;
}

/* .NET Framework logs some events twice, in two versions. */
static bool repeats(const struct open_start *open, const struct mark *mark)
{
    const struct event_type *a = open->type, *b = mark->type;
    return open->tid == mark->tid && a->version != b->version && a->id == b->id &&
           a->opcode == b->opcode && guid_equal(&a->provider_guid, &b->provider_guid);
}

static bool is_runtime_event(const struct event_type *type, uint32_t id)
{
    return type->provider == PROVIDER_CLR && type->id == id;
}

static void open_instance(struct region_search *search, const struct endpoint *endpoint,
                          struct mark *mark)
{
    struct region_finding *finding = &search->findings[endpoint->definition];
    uint32_t fresh = intern_count(&search->keys);
    uint32_t key = intern_add(&search->keys, buffer_bytes(&search->key));
    if (key == fresh)
        ARRAY_PUSH(finding->keys, key);
    uint32_t older = open_starts_newest(&search->starts, key);
    if (older != NONE && repeats(&search->open.items[older], mark))
        return;

    uint32_t entry = open_starts_push(&search->starts, key, mark->tid, endpoint->is_discarded);
    struct mark *kept = endpoint->is_discarded ? NULL : keep(search, mark);
    ARRAY_EXTEND(search->open, (size_t)entry + 1);
    search->open.items[entry] = (struct open_start){ kept, mark->type, NULL, mark->tid };
    if (is_runtime_event(mark->type, CLR_JITTING_STARTED))
        map_put(&search->compiling, (uint64_t)mark->tid, entry);
}

static bool close_instance(struct region_search *search, uint32_t definition, struct mark *mark)
{
    uint32_t key = intern_find(&search->keys, buffer_bytes(&search->key));
    uint32_t entry = search->definitions->list.items[definition].pairing.prefers_tid
                         ? open_starts_preferred(&search->starts, key, mark->tid)
                         : open_starts_newest(&search->starts, key);
    if (entry == NONE)
        return false;

    struct open_start *open = &search->open.items[entry];
    if (open->mark)
        ARRAY_PUSH(search->findings[definition].pairs,
                   (struct pair){ .start = open->mark, .stop = keep(search, mark) });
    open->mark = NULL;
    open_starts_remove(&search->starts, entry);
    return true;
}

void region_search_pair(struct region_search *search, struct hit hit)
{
    const struct endpoint *endpoint = &search->definitions->endpoints.items[hit.endpoint];
    const struct definition *definition = &search->definitions->list.items[endpoint->definition];
    struct region_finding *finding = &search->findings[endpoint->definition];
    bool is_stop = endpoint->role == ROLE_STOP;
    bool has_key = region_search_make_key(search, endpoint->definition, &definition->pairing,
                                          is_stop, hit.mark);

    if (is_stop) {
        if (has_key && !close_instance(search, endpoint->definition, hit.mark) &&
            definition->is_deferred)
            ARRAY_PUSH(finding->idle_stops.list, hit.mark);
    } else if (has_key) {
        open_instance(search, endpoint, hit.mark);
    } else if (!endpoint->is_discarded) {
        ARRAY_PUSH(finding->unmatched.list, keep(search, hit.mark));
    }
}

void region_search_abandon_open(struct region_search *search, uint32_t definition)
{
    struct region_finding *finding = &search->findings[definition];
    for (size_t i = 0; i < finding->keys.count; i++) {
        uint32_t entry = open_starts_newest(&search->starts, finding->keys.items[i]);
        for (; entry != NONE; entry = open_starts_older(&search->starts, entry)) {
            const struct open_start *open = &search->open.items[entry];
            if (open->mark && open->over_by)
                ARRAY_PUSH(finding->pairs, (struct pair){ open->mark, open->over_by, true, false });
            else if (open->mark)
                ARRAY_PUSH(finding->unmatched.list, open->mark);
        }
    }
}

static bool are_alternatives(const struct endpoint *a, const struct endpoint *b)
{
    return a->definition == b->definition && a->role == b->role && a->kind == b->kind;
}

/* The start stays open, since the stop that its definition asks for may yet come. */
static void note_as_over(struct region_search *search, uint32_t entry, struct mark *mark)
{
    struct open_start *open = entry == NONE ? NULL : &search->open.items[entry];
    if (open && open->mark && !open->over_by)
        open->over_by = keep(search, mark);
}

/* A newer runtime may log the stop in a version that the file did not foresee. */
static void take_other_versions(struct region_search *search, const struct event *event)
{
    const uint32_t *ids;
    size_t count = endpoint_index_other_versions(search->index, event, &ids);
    for (size_t i = 0; i < count; i++) {
        const struct endpoint *endpoint = &search->definitions->endpoints.items[ids[i]];
        const struct match *match = &search->definitions->list.items[endpoint->definition].pairing;
        const char *missing_field;
        if (endpoint->role != ROLE_STOP ||
            !payload_conditions_hold(endpoint->conditions, event, &search->scratch, &missing_field))
            continue;
        struct mark mark = mark_of_event(search->recording, event);
        uint32_t key = region_search_make_key(search, endpoint->definition, match, 1, &mark)
                           ? intern_find(&search->keys, buffer_bytes(&search->key))
                           : NONE;
        if (key != NONE)
            note_as_over(search, open_starts_newest(&search->starts, key), &mark);
    }
}

/* A compilation that fails, as for want of an assembly, logs no stop: it throws. */
static void take_throw(struct region_search *search, const struct event *event)
{
    uint32_t entry = map_get(&search->compiling, (uint64_t)event->tid);
    if (entry == NONE || search->open.items[entry].tid != event->tid ||
        !is_runtime_event(search->open.items[entry].type, CLR_JITTING_STARTED))
        return;
    struct mark mark = mark_of_event(search->recording, event);
    note_as_over(search, entry, &mark);
}

void region_search_take_event(struct region_search *search, const struct event *event)
{
    const uint32_t *ids;
    size_t count = endpoint_index_match(search->index, event, &ids);
    take_other_versions(search, event);
    if (is_runtime_event(event->type, CLR_THROW))
        take_throw(search, event);
    if (count == 0)
        return;

    const struct endpoint *endpoints = search->definitions->endpoints.items;
    struct mark mark = mark_of_event(search->recording, event);
    for (size_t i = 0; i < count; i++) {
        const struct endpoint *endpoint = &endpoints[ids[i]];
        if (endpoint->role == ROLE_FILTER ||
            (i > 0 && are_alternatives(endpoint, &endpoints[ids[i - 1]])))
            continue;
        if (search->definitions->list.items[endpoint->definition].is_deferred)
            ARRAY_PUSH(search->findings[endpoint->definition].waiting,
                       (struct hit){ keep(search, &mark), ids[i] });
        else
            region_search_pair(search, (struct hit){ &mark, ids[i] });
    }
}
