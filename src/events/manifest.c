/*
 * Puts an instrumentation manifest together from its chunks, and reads it. Events name their
 * templates, and maps their texts, before those are defined, so both are joined at the end.
 */
#include "events/metadata.h"

#include "base/cursor.h"
#include "base/number.h"
#include "base/text.h"
#include "io/xml.h"

struct declared_event {
    struct event_type identity;
    const char *name;
    uint32_t template; /* a symbol, or NONE */
};

struct declared_value {
    struct value_map *map;
    struct value_name entry;
};

/* What a template's id or a string's id stands for. */
struct symbol {
    const struct schema *schema;
    const char *text;
};

struct manifest_reader {
    struct event_catalog *catalog;
    struct guid provider;
    ARRAY(struct declared_event) events;
    ARRAY(struct declared_value) values;
    struct intern symbol_names;
    ARRAY(struct symbol) symbols;

    struct value_map *map; /* the open one, unless an earlier manifest has filled it in */
    uint32_t template, open_struct; /* NONE when there is none */
    struct schema_builder builder;
};

static const char *const in_types[] = {
    [WIRE_TEXT16] = "win:UnicodeString",
    [WIRE_TEXT8] = "win:AnsiString",
    [WIRE_I8] = "win:Int8",
    [WIRE_U8] = "win:UInt8",
    [WIRE_I16] = "win:Int16",
    [WIRE_U16] = "win:UInt16",
    [WIRE_I32] = "win:Int32",
    [WIRE_U32] = "win:UInt32",
    [WIRE_I64] = "win:Int64",
    [WIRE_U64] = "win:UInt64",
    [WIRE_F32] = "win:Float",
    [WIRE_F64] = "win:Double",
    [WIRE_BOOL32] = "win:Boolean",
    [WIRE_BYTES] = "win:Binary",
    [WIRE_GUID] = "win:GUID",
    [WIRE_POINTER] = "win:Pointer",
    [WIRE_FILETIME] = "win:FILETIME",
    [WIRE_SYSTEMTIME] = "win:SYSTEMTIME",
    [WIRE_SID] = "win:SID",
    [WIRE_HEX32] = "win:HexInt32",
    [WIRE_HEX64] = "win:HexInt64",
};

/* NULL when the element has no such attribute. */
static const char *text_of(struct manifest_reader *reader, const struct xml_element *element,
                           const char *attribute)
{
    struct bytes value = xml_attribute(element, attribute);
    return value.data ? catalog_text8(reader->catalog, value) : NULL;
}

static bool number_of(struct manifest_reader *reader, const struct xml_element *element,
                      const char *attribute, uint64_t *number)
{
    const char *text = text_of(reader, element, attribute);
    return text && parse_unsigned(text, number);
}

static uint32_t symbol_of(struct manifest_reader *reader, struct bytes name)
{
    if (!name.data)
        return NONE;
    uint32_t symbol = intern_add(&reader->symbol_names, name);
    ARRAY_EXTEND(reader->symbols, (size_t)symbol + 1);
    return symbol;
}

static void open_event(struct manifest_reader *reader, const struct xml_element *element)
{
    uint64_t id, version = 0;
    if (!number_of(reader, element, "value", &id))
        return;
    number_of(reader, element, "version", &version);

    const char *task = text_of(reader, element, "task");
    const char *opcode = text_of(reader, element, "opcode");
    if (!task) {
        task = text_of(reader, element, "symbol");
        opcode = NULL;
    }
    struct declared_event event = {
        .identity = { .provider_guid = reader->provider,
                      .has_id = true,
                      .id = (uint32_t)id,
                      .version = (uint8_t)version },
        .name = name_of_task(&reader->catalog->arena, task, opcode),
        .template = symbol_of(reader, xml_attribute(element, "template")),
    };
    ARRAY_PUSH(reader->events, event);
}

static struct extent extent_of(struct manifest_reader *reader, const struct xml_element *element,
                               const char *attribute)
{
    struct bytes name = xml_attribute(element, attribute);
    uint64_t number;
    if (!name.data)
        return (struct extent){ 0 };
    if (number_of(reader, element, attribute, &number))
        return (struct extent){ EXTENT_FIXED, (uint32_t)number };
    return schema_extent_of(&reader->builder, schema_find(&reader->builder, name));
}

static uint32_t add_field(struct manifest_reader *reader, const struct xml_element *element,
                          enum wire_type type)
{
    const char *name = text_of(reader, element, "name");
    const char *map = text_of(reader, element, "map");
    struct schema_field field = { .name = name ? name : "", .type = type };
    field.count = extent_of(reader, element, "count");
    field.length = extent_of(reader, element, "length");
    field.map = map ? catalog_map(reader->catalog, &reader->provider, map) : NULL;
    return schema_add(&reader->builder, field);
}

static void open_data(struct manifest_reader *reader, const struct xml_element *element)
{
    enum wire_type type = WIRE_UNKNOWN;
    for (unsigned index = WIRE_TEXT16; index < COUNT_OF(in_types); index++)
        if (bytes_are(xml_attribute(element, "inType"), in_types[index]))
            type = index;
    add_field(reader, element, type);
}

static void open_map(struct manifest_reader *reader, const struct xml_element *element)
{
    const char *name = text_of(reader, element, "name");
    reader->map = name ? catalog_map(reader->catalog, &reader->provider, name) : NULL;
    if (reader->map && reader->map->count)
        reader->map = NULL;
    if (reader->map)
        reader->map->is_bits = strcmp(element->name, "bitMap") == 0;
}

static void open_map_entry(struct manifest_reader *reader, const struct xml_element *element)
{
    struct declared_value value = { reader->map, { .name = text_of(reader, element, "message") } };
    if (value.map && value.entry.name && number_of(reader, element, "value", &value.entry.value))
        ARRAY_PUSH(reader->values, value);
}

static void open_string(struct manifest_reader *reader, const struct xml_element *element)
{
    uint32_t symbol = symbol_of(reader, xml_attribute(element, "id"));
    if (symbol != NONE && !reader->symbols.items[symbol].text)
        reader->symbols.items[symbol].text = text_of(reader, element, "value");
}

static bool open_element(void *context, const struct xml_element *element, struct error *error)
{
    (void)error;
    struct manifest_reader *reader = context;
    const char *name = element->name;
    if (reader->template != NONE) {
        if (strcmp(name, "data") == 0)
            open_data(reader, element);
        else if (strcmp(name, "struct") == 0 && reader->open_struct == NONE)
            reader->open_struct = add_field(reader, element, WIRE_STRUCT);
    } else if (strcmp(name, "template") == 0) {
        reader->template = symbol_of(reader, xml_attribute(element, "tid"));
        reader->builder = (struct schema_builder){ .arena = &reader->catalog->arena };
    } else if (strcmp(name, "provider") == 0) {
        catalog_name_provider(reader->catalog, &reader->provider, text_of(reader, element, "name"));
    } else if (strcmp(name, "event") == 0) {
        open_event(reader, element);
    } else if (strcmp(name, "valueMap") == 0 || strcmp(name, "bitMap") == 0) {
        open_map(reader, element);
    } else if (strcmp(name, "map") == 0) {
        open_map_entry(reader, element);
    } else if (strcmp(name, "string") == 0) {
        open_string(reader, element);
    }
    return true;
}

static bool close_element(void *context, const char *name, size_t depth, struct error *error)
{
    (void)depth;
    (void)error;
    struct manifest_reader *reader = context;
    bool ends_template = reader->template != NONE && strcmp(name, "template") == 0;
    if (reader->open_struct != NONE && (ends_template || strcmp(name, "struct") == 0)) {
        schema_close_struct(&reader->builder, reader->open_struct);
        reader->open_struct = NONE;
    }
    if (ends_template) {
        reader->symbols.items[reader->template].schema = schema_finish(&reader->builder);
        reader->template = NONE;
    }
    return true;
}

/* A message such as $(string.ID) stands for an entry of the string table. */
static const char *text_of_message(const struct manifest_reader *reader, const char *message)
{
    static const char prefix[] = "$(string.";
    if (!text_starts_with(message, prefix) || !text_ends_with(message, ")"))
        return message;
    struct bytes id = bytes_of(message + strlen(prefix), strlen(message) - strlen(prefix) - 1);
    uint32_t symbol = intern_find(&reader->symbol_names, id);
    const char *text = symbol == NONE ? NULL : reader->symbols.items[symbol].text;
    return text ? text : message;
}

static void fill_maps(struct manifest_reader *reader)
{
    struct value_name *entries =
        arena_allocate(&reader->catalog->arena, reader->values.count, sizeof *entries);
    for (size_t index = 0; index < reader->values.count; index++) {
        struct value_map *map = reader->values.items[index].map;
        if (index == 0 || map != reader->values.items[index - 1].map)
            *map = (struct value_map){ .is_bits = map->is_bits, .entries = &entries[index] };
        entries[index] = reader->values.items[index].entry;
        entries[index].name = text_of_message(reader, entries[index].name);
        map->count++;
    }
}

static void describe_events(struct manifest_reader *reader)
{
    static const struct schema no_fields = { 0 };
    for (size_t index = 0; index < reader->events.count; index++) {
        const struct declared_event *event = &reader->events.items[index];
        struct description description = { .name = event->name, .schema = &no_fields };
        if (event->template != NONE)
            description.schema = reader->symbols.items[event->template].schema;
        catalog_describe(reader->catalog, &event->identity, description);
    }
}

void manifest_learn(struct event_catalog *catalog, const struct guid *provider, struct bytes xml)
{
    static const struct xml_handler handler = { .open = open_element, .close = close_element };
    struct manifest_reader reader = {
        .catalog = catalog, .provider = *provider, .template = NONE, .open_struct = NONE
    };
    struct error ignored = { 0 };
    struct stream *text = stream_of_bytes(xml);
    xml_parse(text, &handler, &reader, NULL, &ignored);
    stream_close(text);

    fill_maps(&reader);
    describe_events(&reader);
    ARRAY_FREE(reader.builder.fields);
    ARRAY_FREE(reader.events);
    ARRAY_FREE(reader.values);
    ARRAY_FREE(reader.symbols);
    intern_free(&reader.symbol_names);
}

enum { FORMAT_XML = 1, MAGIC = 0x5B, MANIFEST_LIMIT = 16 * 1024 * 1024 };

/* The chunks of different providers and processes interleave, so each pair has its own buffer. */
struct partial_manifest {
    struct buffer xml;
    unsigned next_chunk;
};

struct manifests {
    struct intern writers; /* a provider and a process */
    ARRAY(struct partial_manifest) partials;
    struct map known; /* hashes: every process repeats the same manifest */
};

struct manifests *manifests_new(void)
{
    return allocate(1, sizeof(struct manifests));
}

void manifests_free(struct manifests *manifests)
{
    for (size_t index = 0; index < manifests->partials.count; index++)
        buffer_free(&manifests->partials.items[index].xml);
    ARRAY_FREE(manifests->partials);
    intern_free(&manifests->writers);
    map_free(&manifests->known);
    free(manifests);
}

static struct partial_manifest *partial_of(struct manifests *manifests, const struct event *event)
{
    struct {
        struct guid provider;
        int64_t pid;
    } key = { event->type->provider_guid, event->pid };
    uint32_t index = intern_add(&manifests->writers, bytes_of(&key, sizeof key));
    ARRAY_EXTEND(manifests->partials, (size_t)index + 1);
    return &manifests->partials.items[index];
}

void manifest_learn_chunk(struct event_catalog *catalog, const struct event *event)
{
    struct cursor c = cursor_over(event->payload);
    unsigned format = cursor_u8(&c);
    cursor_skip(&c, 2);
    unsigned magic = cursor_u8(&c), total = cursor_u16(&c), chunk = cursor_u16(&c);
    struct bytes text = cursor_take(&c, cursor_left(&c));
    if (!cursor_ok(&c) || format != FORMAT_XML || magic != MAGIC)
        return;

    struct partial_manifest *partial = partial_of(catalog->manifests, event);
    if (chunk == 0) {
        buffer_truncate(&partial->xml, 0);
        partial->next_chunk = 0;
    }
    if (chunk != partial->next_chunk || partial->xml.size > MANIFEST_LIMIT)
        return;
    buffer_add(&partial->xml, text.data, text.size);
    if (++partial->next_chunk != total)
        return;

    const struct guid *provider = &event->type->provider_guid;
    struct bytes xml = buffer_bytes(&partial->xml);
    uint64_t hash = bytes_hash(xml) ^ bytes_hash(bytes_of(provider, sizeof *provider));
    if (map_get(&catalog->manifests->known, hash) == NONE) {
        map_put(&catalog->manifests->known, hash, 0);
        manifest_learn(catalog, provider, xml);
    }
    buffer_free(&partial->xml);
    partial->next_chunk = 0;
}
