#include "events/catalog.h"

#include "base/text.h"
#include "events/fields.h"
#include "events/known_events.h"
#include "events/metadata.h"
#include "events/providers.h"

enum role {
    ROLE_NONE,
    ROLE_MANIFEST,
    ROLE_EVENT_INFO,
    ROLE_MAP_INFO,
    ROLE_VOLUME,
    ROLE_NAMES_FILE,
    ROLE_USES_FILE,
    ROLE_DYNAMIC, /* the first field names the real event */
};

enum { MANIFEST_ID = 0xFFFE };

struct type_record {
    struct event_type type;
    struct description own, built_in;
};

struct described_version {
    uint8_t version;
    struct description description;
};

/* The types that one piece of metadata can change, and what has been said of them. */
struct family {
    ARRAY(struct type_record *) types;
    ARRAY(struct described_version) versions;
    const char *provider_name;
};

static struct family *family_with_key(struct event_catalog *catalog, struct bytes key)
{
    uint32_t index = intern_add(&catalog->family_keys, key);
    ARRAY_EXTEND(catalog->families, (size_t)index + 1);
    return &catalog->families.items[index];
}

static struct family *provider_family(struct event_catalog *catalog, const struct guid *guid)
{
    return family_with_key(catalog, bytes_of(guid, sizeof *guid));
}

static struct family *event_family(struct event_catalog *catalog, const struct event_type *type)
{
    struct {
        struct guid guid;
        uint32_t id, has_id;
    } key = { type->provider_guid, type->has_id ? type->id : type->opcode, type->has_id };
    return family_with_key(catalog, bytes_of(&key, sizeof key));
}

/* Versions only append fields, so this picks the newest one that is not newer than `version`. */
static struct description described(const struct family *family, uint8_t version)
{
    const struct described_version *best = NULL;
    for (size_t index = 0; index < family->versions.count; index++) {
        const struct described_version *other = &family->versions.items[index];
        if (other->version <= version && (!best || other->version > best->version))
            best = other;
    }
    if (best)
        return best->description;
    return (struct description){ .name = family->versions.count
                                             ? family->versions.items[0].description.name
                                             : NULL };
}

static struct description either(struct description first, struct description second)
{
    return (struct description){
        first.provider_name ? first.provider_name : second.provider_name,
        first.name ? first.name : second.name,
        first.schema ? first.schema : second.schema,
    };
}

static const char *name_by_number(struct arena *arena, const struct event_type *type)
{
    if (type->has_id)
        return arena_format(arena, "EventID(%u)", type->id);
    if (type->provider != PROVIDER_KERNEL)
        return arena_format(arena, "Opcode(%u)", type->opcode);
    const char *group = kernel_group_name((uint8_t)(type->id >> 8));
    if (group)
        return arena_format(arena, "%s/Opcode(%u)", group, type->opcode);
    return arena_format(arena, "Group(%u)/Opcode(%u)", type->id >> 8, type->opcode);
}

/* Sets the type's names and schema from all that is known by now. */
static void settle(struct event_catalog *catalog, struct type_record *record)
{
    struct event_type *type = &record->type;
    struct description traced =
        either(record->own, described(event_family(catalog, type), type->version));
    if (!traced.provider_name)
        traced.provider_name = provider_family(catalog, &type->provider_guid)->provider_name;

    /* Built-in names are the ones that people know. An EventSource knows its own fields best. */
    struct description best = either(record->built_in, traced);
    if (type->provider == PROVIDER_OTHER && type->has_id && type->id != MANIFEST_ID)
        best = either(traced, record->built_in);
    else if ((type->provider == PROVIDER_TPL || type->provider == PROVIDER_FRAMEWORK) &&
             traced.schema && traced.schema->count)
        best.schema = traced.schema;

    char guid[GUID_TEXT_SIZE];
    if (!best.provider_name && !type->provider_name)
        best.provider_name =
            arena_format(&catalog->arena, "Provider(%s)", guid_format(&type->provider_guid, guid));
    if (!best.name && !type->name)
        best.name = name_by_number(&catalog->arena, type);

    struct description before = { type->provider_name, type->name, type->schema };
    best = either(best, before);
    if (type->count && (best.schema != before.schema || best.name != before.name ||
                        best.provider_name != before.provider_name))
        catalog->stream->learnt_schemas_late = true;
    type->provider_name = best.provider_name;
    type->name = best.name;
    type->schema = best.schema;
}

static void settle_family(struct event_catalog *catalog, const struct family *family)
{
    /* The loop needs a copy, because looking a family up may move them all. */
    struct family copy = *family;
    for (size_t index = 0; index < copy.types.count; index++)
        settle(catalog, copy.types.items[index]);
}

static struct description built_in_description(struct event_catalog *catalog,
                                               struct event_type *type)
{
    struct description result = { .provider_name = provider_name_of_guid(&type->provider_guid) };
    const struct known_event *known = known_event_of(type);
    if (type->has_id && type->id == MANIFEST_ID) {
        result.name = "ManifestData";
        result.schema = schema_of_layout(&catalog->arena, "Format:u8 MajorVersion:u8 "
                                                          "MinorVersion:u8 _:u8 TotalChunks:u16 "
                                                          "ChunkNumber:u16");
    } else if (known) {
        result.name = known->name;
        result.schema = known->layout ? schema_of_layout(&catalog->arena, known->layout) : NULL;
        if (catalog->stream->format->omits_opcodes && known->opcode)
            type->opcode = known->opcode;
    }
    return result;
}

static enum role role_of(const struct type_record *record)
{
    static const struct {
        const char *name;
        enum role role;
    } roles[] = {
        { "ManifestData", ROLE_MANIFEST },          { "MetaData/EventInfo", ROLE_EVENT_INFO },
        { "MetaData/EventMapInfo", ROLE_MAP_INFO }, { "SysConfig/VolumeMapping", ROLE_VOLUME },
        { "GC/DynamicEvent", ROLE_DYNAMIC },
    };
    const struct description *built_in = &record->built_in;
    for (size_t index = 0; built_in->name && index < COUNT_OF(roles); index++)
        if (strcmp(built_in->name, roles[index].name) == 0)
            return roles[index].role;
    if (record->type.provider == PROVIDER_KERNEL && event_names_file(record->type.id))
        return ROLE_NAMES_FILE;
    return built_in->schema && built_in->schema->has_file_name ? ROLE_USES_FILE : ROLE_NONE;
}

static struct type_record *add_record(struct event_catalog *catalog, struct bytes key,
                                      struct event_type type)
{
    struct type_record *record = arena_allocate(&catalog->arena, 1, sizeof *record);
    record->type = type;
    record->type.index = intern_add(&catalog->type_keys, key);
    record->type.catalog = catalog;
    ARRAY_PUSH(catalog->types, record);
    return record;
}

const struct event_type *catalog_add(struct event_catalog *catalog, struct bytes key,
                                     struct event_type identity, struct description own)
{
    if (identity.provider == PROVIDER_OTHER)
        identity.provider = provider_of_guid(&identity.provider_guid);
    struct type_record *record = add_record(catalog, key, identity);
    record->own = own;
    record->built_in = built_in_description(catalog, &record->type);
    record->type.role = (uint8_t)role_of(record);

    struct family *family = event_family(catalog, &identity);
    ARRAY_PUSH(family->types, record);
    family = provider_family(catalog, &identity.provider_guid);
    ARRAY_PUSH(family->types, record);
    settle(catalog, record);
    return &record->type;
}

const struct event_type *catalog_find(const struct event_catalog *catalog, struct bytes key)
{
    uint32_t index = intern_find(&catalog->type_keys, key);
    return index == NONE ? NULL : &catalog->types.items[index]->type;
}

void catalog_describe(struct event_catalog *catalog, const struct event_type *identity,
                      struct description description)
{
    struct family *family = event_family(catalog, identity);
    for (size_t index = 0; index < family->versions.count; index++)
        if (family->versions.items[index].version == identity->version)
            return;
    ARRAY_PUSH(family->versions, (struct described_version){ identity->version, description });
    settle_family(catalog, family);
}

void catalog_name_provider(struct event_catalog *catalog, const struct guid *guid, const char *name)
{
    struct family *family = provider_family(catalog, guid);
    if (!family->provider_name && name && *name) {
        family->provider_name = name;
        settle_family(catalog, family);
    }
}

struct value_map *catalog_map(struct event_catalog *catalog, const struct guid *provider,
                              const char *name)
{
    buffer_truncate(&catalog->scratch, 0);
    buffer_add(&catalog->scratch, provider, sizeof *provider);
    buffer_add_text(&catalog->scratch, name);
    uint32_t index = intern_add(&catalog->map_keys, buffer_bytes(&catalog->scratch));
    if (index == catalog->maps.count)
        ARRAY_PUSH(catalog->maps, arena_allocate(&catalog->arena, 1, sizeof(struct value_map)));
    return catalog->maps.items[index];
}

/* Of the collector's dynamic events, only this one has a published layout. */
const struct event_type *catalog_type_by_payload(struct event_catalog *catalog,
                                                 const struct event *event)
{
    if (event->type->role != ROLE_DYNAMIC)
        return event->type;
    buffer_truncate(&catalog->scratch, 0);
    event_field_text(event, "Name", SPELL_PLAIN, &catalog->scratch);
    if (strcmp(buffer_text(&catalog->scratch), "CommittedUsage") != 0)
        return event->type;

    buffer_format(&catalog->scratch, " of type %u", event->type->index);
    const struct event_type *known = catalog_find(catalog, buffer_bytes(&catalog->scratch));
    if (known)
        return known;
    struct event_type type = *event->type;
    type.name = "GC/CommittedUsage";
    type.schema = schema_of_layout(&catalog->arena,
                                   "_:wstr _:u32 Version:u16 TotalCommittedInUse:u64 "
                                   "TotalCommittedInGlobalDecommit:u64 TotalCommittedInFree:u64 "
                                   "TotalCommittedInGlobalFree:u64 TotalBookkeepingCommitted:u64");
    type.general = event->type;
    type.count = 0;
    return &add_record(catalog, buffer_bytes(&catalog->scratch), type)->type;
}

void catalog_learn(struct event_catalog *catalog, const struct event *event)
{
    switch ((enum role)event->type->role) {
    case ROLE_MANIFEST:
        manifest_learn_chunk(catalog, event);
        break;
    case ROLE_EVENT_INFO:
        event_info_learn(catalog, event->payload);
        break;
    case ROLE_MAP_INFO:
        map_info_learn(catalog, event->payload);
        break;
    case ROLE_VOLUME:
        file_names_learn_volume(&catalog->files, event->payload);
        catalog->stream->learnt_files_late |= catalog->file_key_used;
        break;
    case ROLE_NAMES_FILE:
        file_names_learn(&catalog->files, event);
        catalog->stream->learnt_files_late |= catalog->file_key_used;
        break;
    case ROLE_USES_FILE:
        catalog->file_key_used = true;
        break;
    case ROLE_DYNAMIC:
    case ROLE_NONE:
        break;
    }
}

void catalog_begin_pass(struct event_catalog *catalog)
{
    catalog->stream->learnt_schemas_late = catalog->stream->learnt_files_late = false;
}

const char *catalog_text8(struct event_catalog *catalog, struct bytes text)
{
    buffer_truncate(&catalog->scratch, 0);
    utf8_add_repaired(&catalog->scratch, text);
    return arena_text(&catalog->arena, buffer_text(&catalog->scratch));
}

const char *catalog_text16(struct event_catalog *catalog, struct bytes text)
{
    buffer_truncate(&catalog->scratch, 0);
    utf8_add_utf16(&catalog->scratch, text);
    return arena_text(&catalog->arena, buffer_text(&catalog->scratch));
}

const char *catalog_name_with_opcode(struct event_catalog *catalog, struct bytes name,
                                     uint8_t opcode)
{
    static const char *const words[] = {
        NULL,
        "Start",
        "Stop",
        "DataCollectionStart",
        "DataCollectionStop",
        "Extension",
        "Reply",
        "Resume",
        "Suspend",
        "Send",
    };
    enum { RECEIVE = 240 };

    const char *text = catalog_text8(catalog, name);
    if (opcode == 0)
        return text;
    if (opcode >= COUNT_OF(words) && opcode != RECEIVE)
        return arena_format(&catalog->arena, "%s/%u", text, opcode);
    return arena_format(&catalog->arena, "%s/%s", text,
                        opcode == RECEIVE ? "Receive" : words[opcode]);
}

const struct event_type *event_type_at(const struct event_stream *stream, uint32_t index)
{
    const struct event_catalog *catalog = stream->catalog;
    return index < catalog->types.count ? &catalog->types.items[index]->type : NULL;
}

uint64_t event_type_count(const struct event_type *type)
{
    return type->count;
}

struct event_catalog *event_catalog_new(struct event_stream *stream)
{
    struct event_catalog *catalog = allocate(1, sizeof *catalog);
    catalog->stream = stream;
    catalog->manifests = manifests_new();
    return catalog;
}

void event_catalog_free(struct event_catalog *catalog)
{
    for (size_t index = 0; index < catalog->families.count; index++) {
        ARRAY_FREE(catalog->families.items[index].types);
        ARRAY_FREE(catalog->families.items[index].versions);
    }
    ARRAY_FREE(catalog->families);
    ARRAY_FREE(catalog->types);
    ARRAY_FREE(catalog->maps);
    intern_free(&catalog->type_keys);
    intern_free(&catalog->family_keys);
    intern_free(&catalog->map_keys);
    manifests_free(catalog->manifests);
    file_names_free(&catalog->files);
    buffer_free(&catalog->scratch);
    arena_free(&catalog->arena);
    free(catalog);
}
