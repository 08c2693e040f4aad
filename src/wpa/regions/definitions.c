#include "wpa/regions/definitions.h"

#include "base/intern.h"
#include "base/number.h"
#include "base/text.h"
#include "os/path.h"

#include <inttypes.h>

/* Compiles an attribute of `node`, for `pool` to own. An absent one gives NULL, and is no error. */
static bool compile_attribute(struct patterns *pool, const struct xml_node *node,
                              const char *attribute, unsigned flags, struct regex **regex,
                              struct error *error)
{
    const char *expression = xml_node_attribute(node, attribute);
    struct error cause = { 0 };
    *regex = expression ? regex_compile(expression, flags, &cause) : NULL;
    if (*regex)
        ARRAY_PUSH(pool->list, *regex);
    else if (expression)
        return xml_node_fail(node, error, "has a bad %s: %s", attribute, cause.message);
    return true;
}

/* An error code may be written as 0x80070005 where its field is a signed 32-bit number. */
static uint64_t without_sign_extension(uint64_t integer)
{
    return integer >= (uint64_t)INT32_MIN ? (uint32_t)integer : integer;
}

static const char *canonical_value(struct arena *arena, const char *value)
{
    uint64_t integer;
    int64_t negative;
    struct guid guid;
    char text[GUID_TEXT_SIZE];

    if (parse_unsigned(value, &integer))
        return arena_format(arena, "%" PRIu64, without_sign_extension(integer));
    if (parse_signed(value, &negative))
        return arena_format(arena, "%" PRIu64, without_sign_extension((uint64_t)negative));
    if (compare_any_case(value, "true") == 0)
        return "1";
    if (compare_any_case(value, "false") == 0)
        return "0";
    return guid_parse(value, &guid) ? arena_text(arena, guid_format(&guid, text)) : value;
}

void field_add_canonical(const struct field *field, struct buffer *out)
{
    uint64_t integer;
    if ((field->kind == FIELD_INTEGER || field->kind == FIELD_BOOL) &&
        field_integer(field, &integer))
        buffer_format(out, "%" PRIu64, without_sign_extension(integer));
    else
        field_add_text(field, SPELL_PLAIN, out);
}

static bool read_condition(const struct xml_node *node, struct arena *arena, struct patterns *pool,
                           struct payload_condition *condition, struct error *error)
{
    static const enum relation relations[] = { IS_EQUAL, IS_EQUAL, CONTAINS, DOES_NOT_CONTAIN,
                                               MATCHES_REGEX };
    int choice = 0;
    if (!xml_node_text(node, "FieldName", &condition->field, error) ||
        !xml_node_text(node, "FieldValue", &condition->value, error) ||
        !xml_node_choice(node, "FieldValueRelationship",
                         "IsEqual Equal Contains DoesNotContain RegEx", &choice, error))
        return false;
    condition->relation = relations[choice];
    condition->canonical = canonical_value(arena, condition->value);
    return condition->relation != MATCHES_REGEX ||
           compile_attribute(pool, node, "FieldValue", REGEX_WHOLE, &condition->regex, error);
}

/* Reads the PayloadIdentifier children of `node`. */
static bool payload_conditions_read(const struct xml_node *node, struct arena *arena,
                                    struct patterns *pool, struct payload_conditions *conditions,
                                    struct error *error)
{
    size_t count = 0;
    FOR_EACH_CHILD (child, node)
        count += xml_node_is(child, "PayloadIdentifier");
    struct payload_condition *next = arena_allocate(arena, count, sizeof *next);
    *conditions = (struct payload_conditions){ next, count };
    FOR_EACH_CHILD (child, node) {
        if (xml_node_is(child, "PayloadIdentifier") &&
            !read_condition(child, arena, pool, next++, error))
            return false;
    }
    return true;
}

bool payload_field_named(const struct event *event, const char *name, struct field *field)
{
    struct field_reader reader = field_reader_of(event);
    while (field_next(&reader, field))
        if (strcmp(field->name, name) == 0)
            return true;
    return event_field(event, name, field);
}

static bool holds(const struct payload_condition *condition, const struct field *field,
                  struct buffer *text)
{
    buffer_truncate(text, 0);
    field_add_text(field, SPELL_PLAIN, text);
    if (condition->relation == MATCHES_REGEX)
        return regex_matches(condition->regex, buffer_text(text));
    if (condition->relation != IS_EQUAL)
        return (strstr(buffer_text(text), condition->value) != NULL) ==
               (condition->relation == CONTAINS);
    if (strcmp(buffer_text(text), condition->value) == 0)
        return true;
    if (field->kind == FIELD_TEXT)
        return false;
    buffer_truncate(text, 0);
    field_add_canonical(field, text);
    return strcmp(buffer_text(text), condition->canonical) == 0;
}

bool payload_conditions_hold(struct payload_conditions conditions, const struct event *event,
                             struct buffer *scratch, const char **missing)
{
    for (size_t i = 0; i < conditions.count; i++) {
        struct field field;
        if (!payload_field_named(event, conditions.items[i].field, &field)) {
            *missing = conditions.items[i].field;
            return false;
        }
        if (!holds(&conditions.items[i], &field, scratch))
            return false;
    }
    return true;
}

#define EVENT_ATTRIBUTES "Provider Id Version Name Opcode"

static const struct xml_word words[] = {
    { "", "InstrumentationManifest", "*", false },
    { "InstrumentationManifest", "Instrumentation", "*", false },
    { "Instrumentation", "Regions", "", false },
    { "Regions", "RegionRoot", "Guid Name FriendlyName", false },
    { "RegionRoot Region", "Region", "Guid Name FriendlyName", false },
    { "RegionRoot Region", "Metadata", "*", true },
    { "Region", "Start", "Discard", false },
    { "Region", "Stop Match Naming", "", false },
    { "Region", "Filter", "Type", false },
    { "Start Stop", "Event", EVENT_ATTRIBUTES " IgnoreRepetition", false },
    { "Start Stop", "Duration", EVENT_ATTRIBUTES " Duration Multiplier", false },
    { "Start Stop", "Region", "RegionGuid Endpoint", false },
    { "Start Stop Filter", "PayloadIdentifier", "FieldName FieldValue FieldValueRelationship",
      false },
    { "Filter", "Event", EVENT_ATTRIBUTES " Type", false },
    { "Filter", "Region", "RegionGuid Type", false },
    { "Match", "Event", "TID PID AID PreferTID AllThreads", false },
    { "Match", "Parent SelfNest", "TID PID AID", false },
    { "Event Parent SelfNest", "Payload",
      "FieldName TargetFieldName FieldValueRegEx TargetFieldValueRegEx", false },
    { "Naming", "PayloadBased", "NameField InstanceEndpoint Type", false },
    { "Naming", "RegionBased", "RegionGuid Relation IfRelationTrue IfRelationFalse", false },
};

static const struct xml_dialect dialect = { "regions file", words, COUNT_OF(words),
                                            "runtime.regions.xml" };

/* A region's path repeats the labels of all those above it. */
enum { PATH_LIMIT = 4096 };

struct loader {
    struct definitions *definitions;
    struct warnings *warnings;
    struct error *error;
};

static bool read_event_choice(const struct xml_node *node, struct event_choice *choice,
                              struct error *error)
{
    choice->id = choice->version = choice->opcode = ANY_NUMBER;
    choice->name = xml_node_attribute(node, "Name");
    return xml_node_guid(node, "Provider", &choice->provider, error) &&
           xml_node_integer(node, "Id", 0, UINT32_MAX, &choice->id, error) &&
           xml_node_integer(node, "Version", 0, UINT8_MAX, &choice->version, error) &&
           xml_node_integer(node, "Opcode", 0, UINT8_MAX, &choice->opcode, error);
}

static bool read_reference(const struct xml_node *node, struct region_reference *reference,
                           struct error *error)
{
    reference->node = node;
    return xml_node_guid(node, "RegionGuid", &reference->guid, error);
}

static bool read_duration(const struct xml_node *node, struct endpoint *endpoint,
                          struct error *error)
{
    const char *text = xml_node_attribute(node, "Multiplier");
    double nanoseconds = 1;
    if (text && (!parse_real(text, &nanoseconds) || nanoseconds <= 0))
        return xml_node_fail(node, error, "has Multiplier=\"%s\", which is not a positive number",
                             text);
    endpoint->kind = ENDPOINT_DURATION;
    endpoint->ms_per_unit = nanoseconds / 1e6;
    return xml_node_text(node, "Duration", &endpoint->duration_field, error);
}

static bool read_filter_type(const struct xml_node *node, struct endpoint *endpoint,
                             struct error *error)
{
    const struct xml_node *holder = xml_node_attribute(node->parent, "Type") ? node->parent : node;
    const char *text;
    int type = 0;
    if (!xml_node_text(holder, "Type", &text, error) ||
        !xml_node_choice(holder, "Type", "Out In OutPost InPost OutPrev InPrev", &type, error))
        return false;
    endpoint->filter_keeps = type % 2;
    endpoint->filter_span = (enum filter_span)(type / 2);
    return true;
}

/* `node` is an Event, a Duration or a Region. */
static bool read_endpoint(const struct xml_node *node, struct endpoint *endpoint,
                          struct error *error)
{
    if (endpoint->role == ROLE_FILTER && !read_filter_type(node, endpoint, error))
        return false;
    if (!xml_node_is(node, "Region"))
        return read_event_choice(node, &endpoint->event, error) &&
               (xml_node_is(node, "Event") || read_duration(node, endpoint, error));

    int borrowed = endpoint->role == ROLE_START ? ROLE_STOP : ROLE_START;
    if (!xml_node_choice(node, "Endpoint", "Stop Start", &borrowed, error))
        return false;
    endpoint->kind = ENDPOINT_REGION;
    endpoint->borrowed = (enum role)borrowed;
    return read_reference(node, &endpoint->region, error);
}

/* `node` is a Start, a Stop or a Filter. */
static bool read_alternatives(struct loader *loader, const struct xml_node *node, enum role role)
{
    struct definitions *definitions = loader->definitions;
    struct endpoint common = { .definition = (uint32_t)definitions->list.count - 1, .role = role };
    if (!xml_node_flag(node, "Discard", &common.is_discarded, loader->error) ||
        !payload_conditions_read(node, &definitions->arena, &definitions->regexes,
                                 &common.conditions, loader->error))
        return false;

    size_t before = definitions->endpoints.count;
    FOR_EACH_CHILD (child, node) {
        struct endpoint endpoint = common;
        if (xml_node_is(child, "PayloadIdentifier"))
            continue;
        if (!read_endpoint(child, &endpoint, loader->error))
            return false;
        ARRAY_PUSH(definitions->endpoints, endpoint);
        if (role != ROLE_FILTER && endpoint.kind != ENDPOINT_EVENT)
            ARRAY_LAST(definitions->list).is_deferred = true;
    }
    if (definitions->endpoints.count == before)
        xml_node_warn(node, loader->warnings, "names no event or region, so it has no effect");
    return true;
}

static bool read_endpoints(struct loader *loader, struct definition *definition)
{
    static const char *const names[] = { "Stop", "Start", "Filter" };
    definition->first_endpoint = (uint32_t)loader->definitions->endpoints.count;
    for (enum role role = ROLE_STOP; role <= ROLE_FILTER; role++) {
        FOR_EACH_CHILD (child, definition->node) {
            if (xml_node_is(child, names[role]) && !read_alternatives(loader, child, role))
                return false;
        }
    }
    definition->end_endpoint = (uint32_t)loader->definitions->endpoints.count;
    definition->has_start = xml_node_child(definition->node, "Start");
    definition->has_stop = xml_node_child(definition->node, "Stop");
    if (definition->has_start != definition->has_stop)
        xml_node_warn(definition->node, loader->warnings, "\"%s\" has no <%s>, so it stays empty",
                      definition->name, definition->has_start ? "Stop" : "Start");
    return true;
}

static bool read_match(struct loader *loader, const struct xml_node *node, struct match *match)
{
    struct error *error = loader->error;
    struct patterns *pool = &loader->definitions->regexes;
    match->is_given = true;
    if (!xml_node_flag(node, "PID", &match->pid, error) ||
        !xml_node_flag(node, "TID", &match->tid, error) ||
        !xml_node_flag(node, "AID", &match->activity, error) ||
        !xml_node_flag(node, "AllThreads", &match->holds_all_threads, error) ||
        !xml_node_flag(node, "PreferTID", &match->prefers_tid, error))
        return false;

    FOR_EACH_CHILD (child, node) {
        struct shared_field field = { .name[1] = xml_node_attribute(child, "TargetFieldName") };
        if (!xml_node_text(child, "FieldName", &field.name[0], error) ||
            !compile_attribute(pool, child, "FieldValueRegEx", 0, &field.reducer[0], error) ||
            !compile_attribute(pool, child, "TargetFieldValueRegEx", 0, &field.reducer[1], error))
            return false;
        if (!field.name[1]) {
            field.name[1] = field.name[0];
            field.reducer[1] = field.reducer[1] ? field.reducer[1] : field.reducer[0];
        }
        ARRAY_PUSH(match->fields, field);
    }
    return true;
}

static bool read_naming(const struct xml_node *node, struct naming_rule *naming,
                        struct error *error)
{
    if (xml_node_is(node, "RegionBased")) {
        int relation = 0;
        naming->if_present = xml_node_attribute(node, "IfRelationTrue");
        naming->if_absent = xml_node_attribute(node, "IfRelationFalse");
        return xml_node_choice(node, "Relation", "IsPresent", &relation, error) &&
               read_reference(node, &naming->region, error);
    }

    const char *type = xml_node_attribute(node, "Type");
    struct name_field field = { .is_pid = type && strcmp(type, "PID") == 0 };
    int side = -1;
    if (!xml_node_text(node, "NameField", &field.name, error) ||
        !xml_node_choice(node, "InstanceEndpoint", "Stop Start", &side, error))
        return false;
    field.from_start = side != ROLE_STOP;
    field.from_stop = side != ROLE_START;
    ARRAY_PUSH(naming->fields, field);
    return true;
}

static struct match *match_named(struct definition *definition, const struct xml_node *node)
{
    if (xml_node_is(node, "Event"))
        return &definition->pairing;
    return xml_node_is(node, "Parent") ? &definition->parenting : &definition->self_nesting;
}

static bool read_rules(struct loader *loader, struct definition *definition)
{
    FOR_EACH_CHILD (group, definition->node) {
        FOR_EACH_CHILD (rule, group) {
            if (xml_node_is(group, "Match") &&
                !read_match(loader, rule, match_named(definition, rule)))
                return false;
            if (xml_node_is(group, "Naming") &&
                !read_naming(rule, &definition->naming, loader->error))
                return false;
        }
    }
    return true;
}

static bool read_region(struct loader *loader, const struct xml_node *node, uint32_t parent,
                        size_t path_size)
{
    struct definitions *definitions = loader->definitions;
    uint32_t index = (uint32_t)definitions->list.count;
    ARRAY_PUSH(definitions->list, (struct definition){ .node = node, .parent = parent });

    struct definition *definition = &ARRAY_LAST(definitions->list);
    if (!xml_node_guid(node, "Guid", &definition->guid, loader->error) ||
        !xml_node_text(node, "Name", &definition->name, loader->error) ||
        !read_endpoints(loader, definition) || !read_rules(loader, definition))
        return false;
    const char *label = xml_node_attribute(node, "FriendlyName");
    definition->label = label && *label ? label : definition->name;
    path_size += strlen(definition->label);
    if (path_size > PATH_LIMIT)
        return xml_node_fail(node, loader->error, "has a path of more than %d bytes", PATH_LIMIT);

    FOR_EACH_CHILD (child, node) {
        if (xml_node_is(child, "Region") && !read_region(loader, child, index, path_size + 1))
            return false;
    }
    definitions->list.items[index].end = (uint32_t)definitions->list.count;
    return true;
}

static bool read_file(struct loader *loader, const char *path, const struct xml_dialect *language)
{
    struct definitions *definitions = loader->definitions;
    const struct xml_node *top =
        xml_tree_read(&definitions->arena, path, language, loader->warnings, loader->error);
    if (!top)
        return false;

    size_t before = definitions->list.count;
    for (const struct xml_node *node = top; node; node = xml_node_following(node, top))
        if (xml_node_is(node, "RegionRoot") && !read_region(loader, node, NONE, 0))
            return false;
    return definitions->list.count > before ||
           xml_node_fail(top, loader->error, "holds no Instrumentation/Regions/RegionRoot");
}

/* Definitions by GUID, and by GUID within one file, which is preferred. The first one wins. */
struct directory {
    struct intern keys;
    ARRAY(uint32_t) definitions; /* by key */
};

struct directory_key {
    struct guid guid;
    const char *file; /* compared as a pointer; NULL for any */
};

static void enter(struct directory *directory, struct directory_key key, uint32_t definition)
{
    if (intern_add(&directory->keys, bytes_of(&key, sizeof key)) == directory->definitions.count)
        ARRAY_PUSH(directory->definitions, definition);
}

static uint32_t look_up(const struct directory *directory, struct directory_key key)
{
    uint32_t id = intern_find(&directory->keys, bytes_of(&key, sizeof key));
    return id < directory->definitions.count ? directory->definitions.items[id] : NONE;
}

static void resolve(const struct directory *directory, struct region_reference *reference,
                    struct warnings *warnings)
{
    reference->definition = NONE;
    if (!reference->node)
        return;
    struct guid guid = reference->guid;
    uint32_t found = look_up(directory, (struct directory_key){ guid, reference->node->file });
    if (found == NONE)
        found = look_up(directory, (struct directory_key){ guid, NULL });
    if (found == NONE) {
        char text[GUID_TEXT_SIZE];
        xml_node_warn(
            reference->node, warnings,
            "refers to {%s}, which is not defined; add the file that has it with --regions",
            guid_format(&guid, text));
    }
    reference->definition = found;
}

static void resolve_all(struct definitions *definitions, struct warnings *warnings)
{
    struct directory directory = { 0 };
    for (uint32_t i = 0; i < definitions->list.count; i++) {
        const struct definition *definition = &definitions->list.items[i];
        enter(&directory, (struct directory_key){ definition->guid, definition->node->file }, i);
        enter(&directory, (struct directory_key){ definition->guid, NULL }, i);
    }
    for (size_t i = 0; i < definitions->endpoints.count; i++)
        resolve(&directory, &definitions->endpoints.items[i].region, warnings);
    for (size_t i = 0; i < definitions->list.count; i++)
        resolve(&directory, &definitions->list.items[i].naming.region, warnings);
    intern_free(&directory.keys);
    ARRAY_FREE(directory.definitions);
}

/* A definition on the path of the depth-first search, and how far its dependencies are followed. */
struct visit {
    uint32_t definition, next_endpoint, next_child;
};

static struct visit visit_of(const struct definitions *definitions, uint32_t index)
{
    return (struct visit){ index, definitions->list.items[index].first_endpoint, index + 1 };
}

/* A definition needs the regions that it refers to, and a container needs its children. */
static uint32_t next_dependency(const struct definitions *definitions, struct visit *visit)
{
    const struct definition *definition = &definitions->list.items[visit->definition];
    while (visit->next_endpoint < definition->end_endpoint) {
        uint32_t other = definitions->endpoints.items[visit->next_endpoint++].region.definition;
        if (other != NONE)
            return other;
    }
    if (!definition_is_container(definition) || visit->next_child == definition->end)
        return NONE;
    uint32_t child = visit->next_child;
    visit->next_child = definitions->list.items[child].end;
    return child;
}

static bool put_in_order(struct definitions *definitions, struct error *error)
{
    enum { UNSEEN, ON_PATH, PLACED };
    uint8_t *states = allocate(definitions->list.count, sizeof *states);
    ARRAY(struct visit) path = { 0 };
    bool ok = true;

    for (uint32_t first = 0; ok && first < definitions->list.count; first++) {
        if (states[first] == UNSEEN)
            ARRAY_PUSH(path, visit_of(definitions, first));
        while (ok && path.count) {
            uint32_t current = ARRAY_LAST(path).definition;
            states[current] = ON_PATH;
            uint32_t next = next_dependency(definitions, &ARRAY_LAST(path));
            if (next == NONE) {
                states[current] = PLACED;
                ARRAY_PUSH(definitions->order, current);
                path.count--;
            } else if (states[next] == ON_PATH) {
                const struct definition *list = definitions->list.items;
                ok = xml_node_fail(list[current].node, error,
                                   "\"%s\" depends on \"%s\", which in turn depends on it",
                                   list[current].name, list[next].name);
            } else if (states[next] == UNSEEN) {
                ARRAY_PUSH(path, visit_of(definitions, next));
            }
        }
    }
    ARRAY_FREE(path);
    free(states);
    return ok;
}

/* Resolves every reference and fills `order`. An unknown GUID is a warning, a cycle an error. */
static bool definitions_link(struct definitions *definitions, struct warnings *warnings,
                             struct error *error)
{
    resolve_all(definitions, warnings);
    return put_in_order(definitions, error);
}

static bool is_repeat(struct texts files, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (same_file(files.items[i], files.items[index]))
            return true;
    return false;
}

bool definitions_load(struct definitions *definitions, struct texts files,
                      struct warnings *warnings, struct error *error)
{
    struct loader loader = { definitions, warnings, error };
    struct xml_dialect benchmark = dialect;

    benchmark.builtin = "benchmark.regions.xml";
    if (files.count == 0 &&
        (!read_file(&loader, BUILTIN_PATH, &dialect) ||
         (definitions->is_for_benchmark && !read_file(&loader, BUILTIN_PATH, &benchmark))))
        return false;
    for (size_t i = 0; i < files.count; i++)
        if (!is_repeat(files, i) && !read_file(&loader, files.items[i], &dialect))
            return false;
    return definitions_link(definitions, warnings, error);
}

void definitions_free(struct definitions *definitions)
{
    for (size_t i = 0; i < definitions->list.count; i++) {
        struct definition *definition = &definitions->list.items[i];
        ARRAY_FREE(definition->pairing.fields);
        ARRAY_FREE(definition->parenting.fields);
        ARRAY_FREE(definition->self_nesting.fields);
        ARRAY_FREE(definition->naming.fields);
    }
    ARRAY_FREE(definitions->list);
    ARRAY_FREE(definitions->endpoints);
    ARRAY_FREE(definitions->order);
    patterns_free(&definitions->regexes);
    arena_free(&definitions->arena);
}
