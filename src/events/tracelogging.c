#include "events/metadata.h"

#include "base/cursor.h"

enum { TYPE_MASK = 0x1F, SHAPE_MASK = 0x60, MORE_FOLLOWS = 0x80 };
enum { SHAPE_FIXED = 0x20, SHAPE_VARIABLE = 0x40, SHAPE_CUSTOM = 0x60 };

static void skip_tags(struct cursor *c)
{
    while (cursor_u8(c) & MORE_FOLLOWS)
        continue;
}

/* TraceLogging numbers its display hints in its own way. */
static enum wire_type hinted_type(unsigned type, unsigned hint)
{
    enum { STRING = 2, BOOLEAN = 3, HEX = 4, PORT = 7, IPV4 = 8, NTSTATUS = 14, HRESULT = 15 };
    static const struct {
        unsigned hint;
        enum wire_type from, to;
    } hints[] = {
        { STRING, WIRE_U8, WIRE_CHAR8 },   { STRING, WIRE_U16, WIRE_CHAR16 },
        { BOOLEAN, WIRE_U8, WIRE_BOOL8 },  { BOOLEAN, WIRE_U32, WIRE_BOOL32 },
        { HEX, WIRE_U32, WIRE_HEX32 },     { HEX, WIRE_U64, WIRE_HEX64 },
        { PORT, WIRE_U16, WIRE_PORT },     { IPV4, WIRE_U32, WIRE_IPV4 },
        { HRESULT, WIRE_I32, WIRE_HEX32 }, { NTSTATUS, WIRE_U32, WIRE_HEX32 },
    };
    for (size_t index = 0; index < COUNT_OF(hints); index++)
        if (hints[index].hint == hint && hints[index].from == type)
            return hints[index].to;
    if (type == WIRE_BYTES)
        return WIRE_COUNTED_BYTES;
    return type <= WIRE_COUNTED_BYTES ? type : WIRE_UNKNOWN;
}

static void read_field(struct event_catalog *catalog, struct schema_builder *builder,
                       struct cursor *c, unsigned depth)
{
    struct schema_field field = { .name = catalog_text8(catalog, cursor_text8(c)) };
    unsigned in = cursor_u8(c);
    unsigned out = in & MORE_FOLLOWS ? cursor_u8(c) : 0;
    if (out & MORE_FOLLOWS)
        skip_tags(c);
    out &= ~(unsigned)MORE_FOLLOWS;

    field.type = hinted_type(in & TYPE_MASK, out);
    if ((in & SHAPE_MASK) == SHAPE_FIXED) {
        field.count = (struct extent){ EXTENT_FIXED, cursor_u16(c) };
    } else if ((in & SHAPE_MASK) == SHAPE_VARIABLE) {
        field.count.kind = EXTENT_PREFIX;
    } else if ((in & SHAPE_MASK) == SHAPE_CUSTOM) {
        cursor_skip(c, cursor_u16(c));
        field.type = WIRE_COUNTED_BYTES;
    }
    builder->failed |= !cursor_ok(c) || depth >= SCHEMA_DEPTH_LIMIT;

    uint32_t index = schema_add(builder, field);
    if (field.type == WIRE_STRUCT) {
        for (unsigned member = 0; member < out && !builder->failed; member++)
            read_field(catalog, builder, c, depth + 1);
        schema_close_struct(builder, index);
    }
}

/* Both items start with their own size. */
static struct cursor item_content(struct bytes item)
{
    struct cursor c = cursor_over(item);
    size_t size = cursor_u16(&c);
    return cursor_over(cursor_take(&c, size - 2));
}

struct description tracelogging_describe(struct event_catalog *catalog, struct bytes schema,
                                         struct bytes traits, uint8_t opcode)
{
    struct description description = { 0 };
    struct cursor c = item_content(traits);
    struct bytes name = cursor_text8(&c);
    if (name.size)
        description.provider_name = catalog_text8(catalog, name);

    c = item_content(schema);
    skip_tags(&c);
    name = cursor_text8(&c);
    if (!cursor_ok(&c))
        return description;
    if (name.size)
        description.name = catalog_name_with_opcode(catalog, name, opcode);

    struct schema_builder builder = { .arena = &catalog->arena };
    while (cursor_left(&c) && !builder.failed)
        read_field(catalog, &builder, &c, 0);
    description.schema = schema_finish(&builder);
    return description;
}
