#include "wpa/regions/endpoint_index.h"

#include "base/intern.h"

struct link {
    uint32_t endpoint, next;
};

/* Lists of endpoints, each under a 64-bit key. */
struct chains {
    struct map heads;
    ARRAY(struct link) links;
};

/* A field of one event type, whose value picks the endpoints to try. */
struct keyed_field {
    const char *name;
    uint32_t id;
};

/* What to do with the events of one type. */
struct plan {
    bool is_made;
    ARRAY(uint32_t) always; /* endpoints to try on every event */
    ARRAY(struct keyed_field) keyed_fields;
    ARRAY(uint32_t) other_versions; /* endpoints that want another version of it */
};

struct endpoint_index {
    const struct endpoint *endpoints;
    struct endpoint_evidence *evidence; /* by endpoint */
    struct intern providers;
    const struct event_type **provider_types; /* by provider */
    struct chains by_event; /* provider, and event id or NONE */

    ARRAY(struct plan) plans; /* by event type */
    struct intern texts; /* field names and values */
    struct map keyed_field_ids; /* by event type and field name */
    struct chains by_value; /* keyed field, and value */

    ARRAY(uint32_t) found;
    struct buffer scratch;
};

static void chain_add(struct chains *chains, uint64_t key, uint32_t endpoint)
{
    ARRAY_PUSH(chains->links, (struct link){ endpoint, map_get(&chains->heads, key) });
    map_put(&chains->heads, key, (uint32_t)chains->links.count - 1);
}

static void chains_free(struct chains *chains)
{
    map_free(&chains->heads);
    ARRAY_FREE(chains->links);
}

static void add_chain_to_found(struct endpoint_index *index, const struct chains *chains,
                               uint64_t key)
{
    for (uint32_t at = map_get(&chains->heads, key); at != NONE; at = chains->links.items[at].next)
        ARRAY_PUSH(index->found, chains->links.items[at].endpoint);
}

static struct bytes bytes_of_guid(const struct guid *guid)
{
    return bytes_of(guid->bytes, sizeof guid->bytes);
}

struct endpoint_index *endpoint_index_new(const struct definitions *definitions)
{
    struct endpoint_index *index = allocate(1, sizeof *index);
    index->endpoints = definitions->endpoints.items;
    index->evidence = allocate(definitions->endpoints.count, sizeof *index->evidence);
    for (uint32_t i = 0; i < definitions->endpoints.count; i++) {
        const struct endpoint *endpoint = &index->endpoints[i];
        if (endpoint->kind == ENDPOINT_REGION)
            continue;
        uint32_t provider = intern_add(&index->providers, bytes_of_guid(&endpoint->event.provider));
        uint32_t id = endpoint->event.id == ANY_NUMBER ? NONE : (uint32_t)endpoint->event.id;
        chain_add(&index->by_event, key_of_pair(provider, id), i);
    }
    index->provider_types =
        allocate(intern_count(&index->providers), sizeof *index->provider_types);
    return index;
}

void endpoint_index_free(struct endpoint_index *index)
{
    for (size_t i = 0; i < index->plans.count; i++) {
        ARRAY_FREE(index->plans.items[i].always);
        ARRAY_FREE(index->plans.items[i].keyed_fields);
        ARRAY_FREE(index->plans.items[i].other_versions);
    }
    ARRAY_FREE(index->plans);
    free(index->evidence);
    intern_free(&index->providers);
    free(index->provider_types);
    chains_free(&index->by_event);
    intern_free(&index->texts);
    map_free(&index->keyed_field_ids);
    chains_free(&index->by_value);
    ARRAY_FREE(index->found);
    buffer_free(&index->scratch);
    free(index);
}

/* A type is named "Task/Opcode"; a file may have that, "TaskOpcode" or only "Task". */
static bool has_name(const struct event_type *type, const char *wanted)
{
    size_t task = strcspn(type->name, "/");
    if (strncmp(type->name, wanted, task) != 0)
        return false;
    const char *rest = type->name + task;
    wanted += task;
    return !*wanted || strcmp(wanted, rest) == 0 || (*rest && strcmp(wanted, rest + 1) == 0);
}

static uint32_t text_id(struct endpoint_index *index, const char *text)
{
    return intern_add(&index->texts, bytes_of_text(text));
}

static void plan_endpoint(struct endpoint_index *index, const struct event_type *type, uint32_t id)
{
    struct plan *plan = &index->plans.items[type->index];
    struct payload_conditions conditions = index->endpoints[id].conditions;
    const struct payload_condition *equality = NULL;
    for (size_t i = 0; i < conditions.count; i++) {
        if (!event_type_has_field(type, conditions.items[i].field)) {
            index->evidence[id].missing_field = conditions.items[i].field;
            return;
        }
        if (!equality && conditions.items[i].relation == IS_EQUAL)
            equality = &conditions.items[i];
    }
    if (!equality) {
        ARRAY_PUSH(plan->always, id);
        return;
    }

    uint64_t key = key_of_pair(type->index, text_id(index, equality->field));
    uint32_t fresh = (uint32_t)index->keyed_field_ids.count;
    uint32_t field = map_get_or_put(&index->keyed_field_ids, key, fresh);
    if (field == fresh)
        ARRAY_PUSH(plan->keyed_fields, (struct keyed_field){ equality->field, field });
    chain_add(&index->by_value, key_of_pair(field, text_id(index, equality->value)), id);
    if (strcmp(equality->value, equality->canonical) != 0)
        chain_add(&index->by_value, key_of_pair(field, text_id(index, equality->canonical)), id);
}

static void make_plan(struct endpoint_index *index, const struct event_type *type)
{
    index->plans.items[type->index].is_made = true;
    uint32_t provider = intern_find(&index->providers, bytes_of_guid(&type->provider_guid));
    if (provider == NONE)
        return;
    index->provider_types[provider] = type;

    /* A classic event has no id, and files give its opcode in that place. */
    uint32_t id = type->has_id ? type->id : type->opcode;
    index->found.count = 0;
    add_chain_to_found(index, &index->by_event, key_of_pair(provider, NONE));
    if (id != NONE)
        add_chain_to_found(index, &index->by_event, key_of_pair(provider, id));

    for (size_t i = 0; i < index->found.count; i++) {
        uint32_t endpoint = index->found.items[i];
        const struct event_choice *choice = &index->endpoints[endpoint].event;
        if ((choice->opcode != ANY_NUMBER && choice->opcode != type->opcode) ||
            (choice->name && !has_name(type, choice->name)))
            continue;
        if (choice->version != ANY_NUMBER && choice->version != type->version) {
            index->evidence[endpoint].other_version = type;
            ARRAY_PUSH(index->plans.items[type->index].other_versions, endpoint);
        } else {
            index->evidence[endpoint].type = type;
            plan_endpoint(index, type, endpoint);
        }
    }
}

static void find_by_value(struct endpoint_index *index, const struct event *event,
                          struct keyed_field keyed)
{
    struct field field;
    if (!payload_field_named(event, keyed.name, &field))
        return;
    for (int canonical = 0; canonical <= (field.kind != FIELD_TEXT); canonical++) {
        buffer_truncate(&index->scratch, 0);
        if (canonical)
            field_add_canonical(&field, &index->scratch);
        else
            field_add_text(&field, SPELL_PLAIN, &index->scratch);
        uint32_t value = intern_find(&index->texts, buffer_bytes(&index->scratch));
        if (value != NONE)
            add_chain_to_found(index, &index->by_value, key_of_pair(keyed.id, value));
    }
}

static int compare_ids(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Leaves in `found` each candidate, once, whose conditions all hold. */
static void keep_satisfied(struct endpoint_index *index, const struct event *event)
{
    size_t kept = 0;
    uint32_t previous = NONE;
    ARRAY_SORT(index->found, compare_ids);
    for (size_t i = 0; i < index->found.count; i++) {
        uint32_t id = index->found.items[i];
        struct endpoint_evidence *evidence = &index->evidence[id];
        if (id != previous && payload_conditions_hold(index->endpoints[id].conditions, event,
                                                      &index->scratch, &evidence->missing_field)) {
            if (evidence->hits++ == 0)
                evidence->first_ms = event->time_ms;
            evidence->last_ms = event->time_ms;
            index->found.items[kept++] = id;
        }
        previous = id;
    }
    index->found.count = kept;
}

size_t endpoint_index_match(struct endpoint_index *index, const struct event *event,
                            const uint32_t **endpoints)
{
    ARRAY_EXTEND(index->plans, (size_t)event->type->index + 1);
    const struct plan *plan = &index->plans.items[event->type->index];
    if (!plan->is_made)
        make_plan(index, event->type);
    if (!plan->always.count && !plan->keyed_fields.count)
        return 0;

    index->found.count = 0;
    for (size_t i = 0; i < plan->always.count; i++)
        ARRAY_PUSH(index->found, plan->always.items[i]);
    for (size_t i = 0; i < plan->keyed_fields.count; i++)
        find_by_value(index, event, plan->keyed_fields.items[i]);
    keep_satisfied(index, event);
    *endpoints = index->found.items;
    return index->found.count;
}

size_t endpoint_index_other_versions(const struct endpoint_index *index, const struct event *event,
                                     const uint32_t **endpoints)
{
    const struct plan *plan = &index->plans.items[event->type->index];
    *endpoints = plan->other_versions.items;
    return plan->other_versions.count;
}

struct endpoint_evidence endpoint_index_evidence(const struct endpoint_index *index,
                                                 uint32_t endpoint)
{
    struct endpoint_evidence evidence = index->evidence[endpoint];
    uint32_t provider =
        intern_find(&index->providers, bytes_of_guid(&index->endpoints[endpoint].event.provider));
    evidence.provider_type = provider == NONE ? NULL : index->provider_types[provider];
    return evidence;
}
