/* Metadata blocks: the name and the fields of each kind of event, in three encodings. */
#include "formats/nettrace/nettrace.h"

#include "base/text.h"
#include "events/providers.h"

enum type_code {
    CODE_STRUCT = 1,
    CODE_DECIMAL = 15,
    CODE_ARRAY = 19,
    CODE_FIXED_ARRAY = 22,
    CODE_RELATIVE_ARRAY = 24,
    CODE_ABSOLUTE_ARRAY = 25,
};

static const enum wire_type scalar_types[] = {
    [3] = WIRE_BOOL32,  [4] = WIRE_CHAR16,    [5] = WIRE_I8,     [6] = WIRE_U8,
    [7] = WIRE_I16,     [8] = WIRE_U16,       [9] = WIRE_I32,    [10] = WIRE_U32,
    [11] = WIRE_I64,    [12] = WIRE_U64,      [13] = WIRE_F32,   [14] = WIRE_F64,
    [15] = WIRE_BYTES,  [16] = WIRE_FILETIME, [17] = WIRE_GUID,  [18] = WIRE_TEXT16,
    [20] = WIRE_VARINT, [21] = WIRE_VARUINT,  [23] = WIRE_CHAR8, [26] = WIRE_BOOL8,
};

/* Version 4 has no arrays, and names a field last. Version 5 adds a list with sizes and arrays. */
enum encoding { FIELDS_OF_4, FIELDS_OF_5, FIELDS_OF_6 };

enum { TAG_OPCODE = 1, TAG_FIELDS = 2 };
enum {
    ITEM_OPCODE = 1,
    ITEM_KEYWORDS = 3,
    ITEM_MESSAGE,
    ITEM_DESCRIPTION,
    ITEM_KEY_VALUE,
    ITEM_PROVIDER_GUID,
    ITEM_LEVEL,
    ITEM_VERSION
};

struct field_list {
    struct event_catalog *catalog;
    enum encoding encoding;
    struct schema_builder builder;
};

static void read_fields(struct field_list *list, struct cursor *c, unsigned depth);

static uint32_t take_code(const struct field_list *list, struct cursor *c)
{
    return list->encoding == FIELDS_OF_6 ? cursor_u8(c) : cursor_u32(c);
}

static enum extent_kind count_of_code(const struct field_list *list, uint32_t code)
{
    switch (list->encoding == FIELDS_OF_4 ? 0 : code) {
    case CODE_ARRAY:
        return EXTENT_PREFIX;
    case CODE_FIXED_ARRAY:
        return EXTENT_FIXED;
    case CODE_RELATIVE_ARRAY:
        return EXTENT_RELATIVE;
    case CODE_ABSOLUTE_ARRAY:
        return EXTENT_ABSOLUTE;
    default:
        return EXTENT_NONE;
    }
}

/* Adds a field of the type that starts with `code`, and returns its index. */
static uint32_t read_type(struct field_list *list, struct cursor *c, uint32_t code, unsigned depth)
{
    struct schema_field field = { .name = "", .count.kind = count_of_code(list, code) };
    if (field.count.kind != EXTENT_NONE)
        code = take_code(list, c);
    if (code == CODE_STRUCT)
        field.type = WIRE_STRUCT;
    else if (count_of_code(list, code) != EXTENT_NONE)
        field.type = WIRE_ELEMENT;
    else if (code < COUNT_OF(scalar_types))
        field.type = scalar_types[code];
    if (code == CODE_DECIMAL)
        field.length = (struct extent){ EXTENT_FIXED, 16 };

    uint32_t index = schema_add(&list->builder, field);
    if (depth >= SCHEMA_DEPTH_LIMIT || list->builder.failed)
        cursor_fail(c);
    else if (field.type == WIRE_STRUCT)
        read_fields(list, c, depth + 1);
    else if (field.type == WIRE_ELEMENT)
        read_type(list, c, code, depth + 1);
    schema_close_struct(&list->builder, index);
    if (field.count.kind == EXTENT_FIXED)
        list->builder.fields.items[index].count.value = cursor_u16(c);
    return index;
}

static void read_field(struct field_list *list, struct cursor *outer, unsigned depth)
{
    const char *name;
    uint32_t index;
    if (list->encoding == FIELDS_OF_4) {
        index = read_type(list, outer, cursor_u32(outer), depth);
        name = catalog_text16(list->catalog, cursor_text16(outer));
    } else {
        bool is_6 = list->encoding == FIELDS_OF_6;
        size_t size = is_6 ? cursor_u16(outer) : (size_t)cursor_u32(outer) - 4;
        struct cursor c = cursor_over(cursor_take(outer, size));
        name = is_6 ? catalog_text8(list->catalog, take_sized_text(&c))
                    : catalog_text16(list->catalog, cursor_text16(&c));
        index = read_type(list, &c, take_code(list, &c), depth);
        list->builder.failed |= !cursor_ok(&c);
    }
    list->builder.fields.items[index].name = name;
}

static void read_fields(struct field_list *list, struct cursor *c, unsigned depth)
{
    uint32_t count = list->encoding == FIELDS_OF_6 ? cursor_u16(c) : cursor_u32(c);
    for (; count > 0 && cursor_ok(c); count--)
        read_field(list, c, depth);
}

/* NULL for an empty list, which is also what a writer gives for fields that it cannot describe. */
static const struct schema *read_schema(struct event_catalog *catalog, struct cursor *c,
                                        enum encoding encoding)
{
    struct field_list list = { catalog, encoding, { .arena = &catalog->arena } };
    read_fields(&list, c, 0);

    /* EventSource.Write() wraps all its fields in one struct without a name. */
    struct schema_field *fields = list.builder.fields.items;
    size_t count = list.builder.fields.count;
    if (count && fields->type == WIRE_STRUCT && !*fields->name && fields->members == count - 1 &&
        fields->count.kind == EXTENT_NONE)
        memmove(fields, fields + 1, --list.builder.fields.count * sizeof *fields);

    list.builder.failed |= !cursor_ok(c) || count == 0;
    return schema_finish(&list.builder);
}

static void read_kind_of_5(struct event_catalog *catalog, struct cursor *c,
                           struct declared_kind *kind)
{
    kind->description.provider_name = catalog_text16(catalog, cursor_text16(c));
    kind->identity.id = cursor_u32(c);
    kind->description.name = catalog_text16(catalog, cursor_text16(c));
    kind->identity.keywords = cursor_u64(c);
    kind->identity.version = (uint8_t)cursor_u32(c);
    kind->identity.level = (uint8_t)cursor_u32(c);

    /* Without its fields, an event still has its name. */
    struct cursor rest = *c;
    if (cursor_left(&rest))
        kind->description.schema = read_schema(catalog, &rest, FIELDS_OF_4);
    while (cursor_left(&rest)) {
        uint32_t size = cursor_u32(&rest);
        unsigned tag = cursor_u8(&rest);
        struct cursor data = cursor_over(cursor_take(&rest, size));
        if (tag == TAG_OPCODE)
            kind->identity.opcode = cursor_u8(&data);
        else if (tag == TAG_FIELDS)
            kind->description.schema = read_schema(catalog, &data, FIELDS_OF_5);
    }
}

static void read_kind_of_6(struct event_catalog *catalog, struct cursor *c,
                           struct declared_kind *kind)
{
    struct event_type *identity = &kind->identity;
    kind->description.provider_name = catalog_text8(catalog, take_sized_text(c));
    identity->id = (uint32_t)cursor_varint(c);
    kind->description.name = catalog_text8(catalog, take_sized_text(c));
    kind->description.schema = read_schema(catalog, c, FIELDS_OF_6);

    struct cursor items = cursor_left(c) ? take_sized_part(c) : *c;
    while (cursor_left(&items)) {
        unsigned item = cursor_u8(&items);
        if (item == ITEM_OPCODE) {
            identity->opcode = cursor_u8(&items);
        } else if (item == ITEM_KEYWORDS) {
            identity->keywords = cursor_u64(&items);
        } else if (item == ITEM_PROVIDER_GUID) {
            identity->provider_guid = cursor_guid(&items);
        } else if (item == ITEM_LEVEL) {
            identity->level = cursor_u8(&items);
        } else if (item == ITEM_VERSION) {
            identity->version = cursor_u8(&items);
        } else if (item == ITEM_MESSAGE || item == ITEM_DESCRIPTION || item == ITEM_KEY_VALUE) {
            take_sized_text(&items);
            if (item == ITEM_KEY_VALUE)
                take_sized_text(&items);
        } else {
            break;
        }
    }
}

/* "RequestStart" is "Request/Start", and has that opcode even if the metadata gives none. */
static const char *name_of(struct event_catalog *catalog, const char *name, uint8_t *opcode)
{
    static const char *const endings[] = { NULL, "Start", "Stop" };
    struct bytes stem = bytes_of_text(name);
    for (size_t implied = 1; implied < COUNT_OF(endings); implied++) {
        if ((*opcode == 0 || *opcode == implied) && stem.size > strlen(endings[implied]) &&
            text_ends_with_any_case(name, endings[implied])) {
            *opcode = (uint8_t)implied;
            stem.size -= strlen(endings[implied]);
        }
    }
    return stem.size ? catalog_name_with_opcode(catalog, stem, *opcode) : NULL;
}

const struct event_type *nettrace_type_with(struct nettrace *trace, uint32_t kind,
                                            struct overrides overrides)
{
    struct {
        struct overrides overrides;
        uint64_t kind;
    } key = { overrides, kind };
    struct event_catalog *catalog = trace->stream.catalog;
    const struct event_type *type = catalog_find(catalog, bytes_of(&key, sizeof key));
    if (type)
        return type;

    struct event_type identity = trace->kinds.items[kind].identity;
    if (overrides.which & SETS_OPCODE)
        identity.opcode = overrides.opcode;
    if (overrides.which & SETS_KEYWORDS)
        identity.keywords = overrides.keywords;
    if (overrides.which & SETS_LEVEL)
        identity.level = overrides.level;
    if (overrides.which & SETS_VERSION)
        identity.version = overrides.version;
    struct description description = trace->kinds.items[kind].description;
    description.name = name_of(catalog, description.name, &identity.opcode);
    return catalog_add(catalog, bytes_of(&key, sizeof key), identity, description);
}

const struct event_type *nettrace_unknown_type(struct nettrace *trace)
{
    struct bytes key = bytes_of_text("unknown");
    const struct event_type *type = catalog_find(trace->stream.catalog, key);
    if (type)
        return type;
    return catalog_add(trace->stream.catalog, key, (struct event_type){ .has_id = true },
                       (struct description){ "Unknown", "EventWithoutMetadata", NULL });
}

/* Version 6 declares the same metadata again and again, so each distinct text is read once. */
static bool declare_kind(struct nettrace *trace, uint64_t offset, struct cursor *c)
{
    uint64_t id = trace->is_version_6 ? cursor_varint(c) : cursor_u32(c);
    struct bytes text = cursor_take(c, cursor_left(c));
    uint32_t index = intern_find(&trace->kind_keys, text);
    if (index == NONE) {
        struct declared_kind kind = { .identity.has_id = true };
        *c = cursor_over(text);
        (trace->is_version_6 ? read_kind_of_6 : read_kind_of_5)(trace->stream.catalog, c, &kind);
        if (!cursor_ok(c))
            return false;

        struct guid by_name = provider_guid_of_name(kind.description.provider_name);
        if (guid_is_zero(&kind.identity.provider_guid) || provider_name_of_guid(&by_name))
            kind.identity.provider_guid = by_name;
        index = intern_add(&trace->kind_keys, text);
        ARRAY_PUSH(trace->kinds, kind);
        trace->kinds.items[index].type = nettrace_type_with(trace, index, (struct overrides){ 0 });
    }
    history_add(&trace->kind_ids, id, offset, index);
    return true;
}

bool nettrace_take_metadata(struct nettrace *trace, uint64_t offset, struct bytes body)
{
    bool is_good = true;
    if (trace->is_version_6) {
        struct cursor c = cursor_over(body);
        take_sized_part(&c);
        while (cursor_left(&c)) {
            struct cursor row = take_sized_part(&c);
            is_good &= declare_kind(trace, offset, &row);
        }
        return is_good && cursor_ok(&c);
    }

    struct row_reader reader = row_reader_of(body, false);
    while (row_next(&reader)) {
        struct cursor row = cursor_over(reader.row.payload);
        is_good &= declare_kind(trace, offset, &row);
    }
    return is_good && cursor_ok(&reader.cursor);
}
