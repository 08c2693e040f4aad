/* Why a region is empty, has starts that never stop, or counts something else than it seems to. */
#include "wpa/regions/search.h"

#include "analysis/coverage.h"
#include "base/number.h"
#include "events/providers.h"

#include <inttypes.h>

enum { CLR_SUSPEND_BEGIN = 9, SUSPEND_FOR_OTHER = 0 };

struct explanation {
    const struct region_search *search;
    const struct definition *definition;
    const struct region_finding *finding;
    struct buffer text;
};

PRINTF_LIKE(2, 3) static void add_clause(struct explanation *why, const char *format, ...)
{
    va_list arguments;
    if (why->text.size)
        buffer_add_text(&why->text, "; ");
    va_start(arguments, format);
    buffer_vformat(&why->text, format, arguments);
    va_end(arguments);
}

static void add_event(struct explanation *why, const struct event_choice *choice,
                      const struct endpoint_evidence *evidence)
{
    if (choice->name)
        buffer_format(&why->text, "event %s", choice->name);
    else if (choice->id != ANY_NUMBER)
        buffer_format(&why->text, "event %" PRId64, choice->id);
    else if (choice->opcode != ANY_NUMBER)
        buffer_format(&why->text, "opcode %" PRId64, choice->opcode);
    else
        buffer_add_text(&why->text, "any event");
    buffer_format(&why->text, " of %s", evidence->provider_type->provider_name);
}

static const char *role_name(enum role role)
{
    return role == ROLE_START ? "start" : "stop";
}

static void explain_silent_event(struct explanation *why, const struct endpoint *endpoint,
                                 const struct endpoint_evidence *evidence)
{
    if (!evidence->provider_type) {
        char guid[GUID_TEXT_SIZE];
        const char *name = provider_name_of_guid(&endpoint->event.provider);
        add_clause(why, "provider %s is not in the trace",
                   name ? name : guid_format(&endpoint->event.provider, guid));
        return;
    }

    add_clause(why, "the %s, ", role_name(endpoint->role));
    add_event(why, &endpoint->event, evidence);
    if (evidence->type && evidence->missing_field)
        buffer_format(&why->text, ", has no field %s", evidence->missing_field);
    else if (evidence->type)
        buffer_add_text(&why->text, ", was never seen with the wanted payload");
    else if (evidence->other_version)
        buffer_format(&why->text, ", was seen only in version %d, not in version %" PRId64,
                      evidence->other_version->version, endpoint->event.version);
    else
        buffer_add_text(&why->text, ", was never seen");
}

static int closeness(const struct endpoint_evidence *evidence)
{
    return evidence->type ? 3 : evidence->other_version ? 2 : evidence->provider_type != NULL;
}

/* If no alternative for this end ever occurred, says so of the one that came closest. */
static bool explain_silent_end(struct explanation *why, enum role role)
{
    const struct region_search *search = why->search;
    const struct endpoint *closest = NULL;
    struct endpoint_evidence best = { 0 };
    for (uint32_t id = why->definition->first_endpoint; id < why->definition->end_endpoint; id++) {
        const struct endpoint *endpoint = &search->definitions->endpoints.items[id];
        if (endpoint->role != role || endpoint->is_discarded)
            continue;
        struct endpoint_evidence evidence = endpoint_index_evidence(search->index, id);
        uint32_t lender = endpoint->region.definition;
        if (evidence.hits || (lender != NONE && search->findings[lender].pairs.count))
            return false;
        if (!closest || closeness(&evidence) > closeness(&best)) {
            closest = endpoint;
            best = evidence;
        }
    }

    if (!closest)
        add_clause(why, "the definition has no %s", role_name(role));
    else if (closest->kind != ENDPOINT_REGION)
        explain_silent_event(why, closest, &best);
    else if (closest->region.definition == NONE)
        add_clause(why, "the %s comes from a region that is not defined", role_name(role));
    else
        add_clause(why, "the %s comes from the region %s, which is empty", role_name(role),
                   search->definitions->list.items[closest->region.definition].label);
    return true;
}

static bool accepts_version(const struct explanation *why, const struct event_type *type)
{
    for (uint32_t id = why->definition->first_endpoint; id < why->definition->end_endpoint; id++)
        if (why->search->definitions->endpoints.items[id].role == ROLE_STOP &&
            endpoint_index_evidence(why->search->index, id).type == type)
            return true;
    return false;
}

static bool explain_other_stop_version(struct explanation *why)
{
    for (uint32_t id = why->definition->first_endpoint; id < why->definition->end_endpoint; id++) {
        const struct endpoint *endpoint = &why->search->definitions->endpoints.items[id];
        struct endpoint_evidence evidence = endpoint_index_evidence(why->search->index, id);
        if (endpoint->role != ROLE_STOP || !evidence.other_version ||
            accepts_version(why, evidence.other_version))
            continue;
        add_clause(why, "the stop, ");
        add_event(why, &endpoint->event, &evidence);
        buffer_format(&why->text,
                      ", was also seen in version %d, which Version=\"%" PRId64 "\" leaves out",
                      evidence.other_version->version, endpoint->event.version);
        return true;
    }
    return false;
}

static void explain_unmatched(struct explanation *why)
{
    double open = 0, over = 0;
    for (size_t i = 0; i < why->finding->pairs.count; i++) {
        struct pair pair = why->finding->pairs.items[i];
        open += pair.is_open;
        over += pair.is_unmatched && !pair.is_open;
    }
    if (open > 0)
        add_clause(why, "%s start%s never stopped", number_grouped(open, 0).text, plural(open));
    if (over > 0)
        add_clause(why, "%s start%s had no stop, but another event shows the end",
                   number_grouped(over, 0).text, plural(over));
    if (open + over > 0 && !explain_silent_end(why, ROLE_STOP) &&
        !explain_other_stop_version(why) && why->finding->missing_field)
        add_clause(why, "the events have no field %s", why->finding->missing_field);
    if (open > 0)
        add_clause(why, "what never stopped lasts to the end of the trace");
}

/* A definition may say in its own words why it is empty, which presumes a recorded provider. */
static const char *own_reason(const struct explanation *why)
{
    const struct definition *definition = why->definition;
    const struct xml_node *reason =
        xml_node_child(xml_node_child(definition->node, "Metadata"), "WhenEmpty");
    if (!reason || definition->first_endpoint == definition->end_endpoint ||
        !endpoint_index_evidence(why->search->index, definition->first_endpoint).provider_type)
        return NULL;
    return reason->text;
}

static void explain_empty(struct explanation *why)
{
    const char *reason =
        why->finding->filtered_out ? "a Filter removed every instance" : own_reason(why);
    if (reason) {
        add_clause(why, "%s", reason);
        return;
    }
    if (explain_silent_end(why, ROLE_START) || explain_silent_end(why, ROLE_STOP))
        return;
    if (why->finding->missing_field)
        add_clause(why, "the events have no field %s", why->finding->missing_field);
    else
        add_clause(why, "no start and stop belong together");
}

/* EventPipe's sampler suspends the runtime for every sample, with the events of a collection. */
static void explain_sampler_suspensions(struct explanation *why)
{
    double count = 0, ms = 0;
    for (size_t i = 0; i < why->finding->pairs.count; i++) {
        struct pair pair = why->finding->pairs.items[i];
        if (pair.start->type->provider != PROVIDER_CLR || pair.start->type->id != CLR_SUSPEND_BEGIN)
            continue;
        struct event event = mark_as_event(pair.start);
        uint64_t reason;
        if (event_field_integer(&event, "Reason", &reason) && reason == SUSPEND_FOR_OTHER) {
            count++;
            ms += pair.stop->time_ms - pair.start->time_ms;
        }
    }
    if (count > 0)
        add_clause(why,
                   "includes %s suspension%s (%s ms) by the sampler, not by a collection; "
                   "the built-in GC pauses leave them out",
                   number_grouped(count, 0).text, plural(count), number_grouped(ms, 1).text);
}

const char *region_search_explain(struct region_search *search, uint32_t definition,
                                  struct arena *arena)
{
    struct explanation why = {
        search, &search->definitions->list.items[definition], &search->findings[definition], { 0 }
    };
    if (why.finding->pairs.count)
        explain_unmatched(&why);
    else
        explain_empty(&why);
    if (why.finding->missing_name_field)
        add_clause(&why, "instances have no name, as the events have no field %s",
                   why.finding->missing_name_field);
    if (search->recording && search->recording->format->has_runtime_sampler)
        explain_sampler_suspensions(&why);

    const char *text = why.text.size ? arena_text(arena, buffer_text(&why.text)) : NULL;
    buffer_free(&why.text);
    return text;
}

static enum region_coverage coverage_of_start(const struct region_search *search, uint32_t id)
{
    const struct endpoint *endpoint = &search->definitions->endpoints.items[id];
    if (endpoint->kind == ENDPOINT_REGION)
        return endpoint->region.definition == NONE
                   ? REGION_NOT_RECORDED
                   : search->findings[endpoint->region.definition].coverage;

    struct endpoint_evidence evidence = endpoint_index_evidence(search->index, id);
    bool misses_events = evidence.missing_field || (evidence.other_version && !evidence.type);
    if (!evidence.provider_type || (misses_events && !evidence.hits))
        return REGION_NOT_RECORDED;
    if (evidence.provider_type->provider != PROVIDER_CLR || endpoint->event.id == ANY_NUMBER)
        return REGION_PROVIDER_RECORDED;

    struct buffer ignored = { 0 };
    bool is_recorded =
        coverage_of_runtime_event(search->recording, (uint32_t)endpoint->event.id, &ignored);
    buffer_free(&ignored);
    return is_recorded ? REGION_RECORDED : REGION_NOT_RECORDED;
}

/* A container is covered as well as its best child, and a region as well as its best start. */
enum region_coverage region_search_coverage(const struct region_search *search, uint32_t definition)
{
    const struct definition *list = search->definitions->list.items, *own = &list[definition];
    const struct region_finding *finding = &search->findings[definition];
    enum region_coverage best = REGION_NOT_RECORDED;

    for (uint32_t child = definition + 1; definition_is_container(own) && child < own->end;
         child = list[child].end)
        best = MAX(best, search->findings[child].coverage);
    for (uint32_t id = own->first_endpoint; id < own->end_endpoint; id++) {
        const struct endpoint *endpoint = &search->definitions->endpoints.items[id];
        enum region_coverage coverage =
            endpoint->role == ROLE_START ? coverage_of_start(search, id) : REGION_NOT_RECORDED;
        best = MAX(best, coverage);
    }
    if (finding->pairs.count > 0)
        return MAX(best, REGION_PROVIDER_RECORDED);
    return finding->missing_field ? REGION_NOT_RECORDED : best;
}
