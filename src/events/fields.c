/* Finds the fields of a payload and gives their numbers. field_text.c spells them. */
#include "events/fields.h"

#include "base/text.h"
#include "events/catalog.h"

#include <math.h>

static const struct {
    uint8_t size; /* 0 when it varies */
    bool is_signed;
    enum field_kind kind;
} wire_types[] = {
    [WIRE_UNKNOWN] = { 0, false, FIELD_OTHER },
    [WIRE_TEXT16] = { 0, false, FIELD_TEXT },
    [WIRE_TEXT8] = { 0, false, FIELD_TEXT },
    [WIRE_I8] = { 1, true, FIELD_INTEGER },
    [WIRE_U8] = { 1, false, FIELD_INTEGER },
    [WIRE_I16] = { 2, true, FIELD_INTEGER },
    [WIRE_U16] = { 2, false, FIELD_INTEGER },
    [WIRE_I32] = { 4, true, FIELD_INTEGER },
    [WIRE_U32] = { 4, false, FIELD_INTEGER },
    [WIRE_I64] = { 8, true, FIELD_INTEGER },
    [WIRE_U64] = { 8, false, FIELD_INTEGER },
    [WIRE_F32] = { 4, true, FIELD_REAL },
    [WIRE_F64] = { 8, true, FIELD_REAL },
    [WIRE_BOOL32] = { 4, false, FIELD_BOOL },
    [WIRE_BYTES] = { 0, false, FIELD_OTHER },
    [WIRE_GUID] = { 16, false, FIELD_OTHER },
    [WIRE_POINTER] = { 0, false, FIELD_INTEGER },
    [WIRE_FILETIME] = { 8, false, FIELD_OTHER },
    [WIRE_SYSTEMTIME] = { 16, false, FIELD_OTHER },
    [WIRE_SID] = { 0, false, FIELD_OTHER },
    [WIRE_HEX32] = { 4, false, FIELD_INTEGER },
    [WIRE_HEX64] = { 8, false, FIELD_INTEGER },
    [WIRE_COUNTED_TEXT16] = { 0, false, FIELD_TEXT },
    [WIRE_COUNTED_TEXT8] = { 0, false, FIELD_TEXT },
    [WIRE_STRUCT] = { 0, false, FIELD_STRUCT },
    [WIRE_COUNTED_BYTES] = { 0, false, FIELD_OTHER },
    [WIRE_ELEMENT] = { 0, false, FIELD_STRUCT },
    [WIRE_SIZE] = { 0, false, FIELD_INTEGER },
    [WIRE_BOOL8] = { 1, false, FIELD_BOOL },
    [WIRE_CHAR16] = { 2, false, FIELD_TEXT },
    [WIRE_CHAR8] = { 1, false, FIELD_TEXT },
    [WIRE_VARINT] = { 0, true, FIELD_INTEGER },
    [WIRE_VARUINT] = { 0, false, FIELD_INTEGER },
    [WIRE_USER_SID] = { 0, false, FIELD_OTHER },
    [WIRE_IPV4] = { 4, false, FIELD_OTHER },
    [WIRE_IPV6] = { 16, false, FIELD_OTHER },
    [WIRE_PORT] = { 2, false, FIELD_INTEGER },
    [WIRE_PATH] = { 0, false, FIELD_TEXT },
    [WIRE_FILE_KEY] = { 0, false, FIELD_INTEGER },
    [WIRE_FILE_NAME] = { 0, false, FIELD_TEXT },
    [WIRE_TICKS] = { 8, true, FIELD_REAL },
    [WIRE_START_TICKS] = { 8, true, FIELD_REAL },
    [WIRE_TIME_TICKS] = { 8, true, FIELD_REAL },
};

static void take_field(struct field_reader *reader, const struct schema_field *layout,
                       struct field *field);

static size_t fixed_size(const struct field_reader *reader, enum wire_type type)
{
    bool is_pointer = type == WIRE_POINTER || type == WIRE_SIZE || type == WIRE_FILE_KEY;
    return is_pointer ? reader->event->pointer_size : wire_types[type].size;
}

static struct bytes taken_since(const struct cursor *c, size_t start)
{
    return c->position > start ? bytes_of(c->data + start, c->position - start)
                               : (struct bytes){ 0 };
}

static uint32_t take_extent(struct field_reader *reader, struct extent extent)
{
    if (extent.kind == EXTENT_FIELD)
        return reader->context.sizes[extent.value - 1];
    return extent.kind == EXTENT_PREFIX ? cursor_u16(&reader->cursor) : extent.value;
}

static struct bytes take_text(struct field_reader *reader, const struct schema_field *layout)
{
    struct cursor *c = &reader->cursor;
    size_t unit = layout->type == WIRE_TEXT8 ? 1 : 2;
    if (layout->length.kind != EXTENT_NONE)
        return cursor_take(c, unit * take_extent(reader, layout->length));

    /* Providers do leave the NUL off the last string. */
    struct cursor trial = *c;
    struct bytes text = unit == 1 ? cursor_text8(&trial) : cursor_text16(&trial);
    if (!cursor_ok(&trial) && cursor_left(c) >= unit)
        return cursor_take(c, cursor_left(c));
    *c = trial;
    return text;
}

static struct bytes take_sid(struct cursor *c)
{
    size_t start = c->position;
    cursor_skip(c, 1);
    cursor_skip(c, 6 + 4 * (size_t)cursor_u8(c));
    return taken_since(c, start);
}

static struct bytes take_user_sid(struct field_reader *reader)
{
    if (cursor_u32(&reader->cursor) == 0)
        return (struct bytes){ 0 };
    cursor_skip(&reader->cursor, 2 * (size_t)reader->event->pointer_size - 4);
    return take_sid(&reader->cursor);
}

static struct bytes take_members(struct field_reader *reader, const struct schema_field *layout)
{
    size_t start = reader->cursor.position;
    if (++reader->depth > SCHEMA_DEPTH_LIMIT)
        cursor_fail(&reader->cursor);
    struct field member;
    for (uint32_t at = 1; at <= layout->members && cursor_ok(&reader->cursor);
         at += 1 + layout[at].members)
        take_field(reader, &layout[at], &member);
    reader->depth--;
    return taken_since(&reader->cursor, start);
}

/* Takes one value, whatever the layout's count. */
static struct bytes take_value(struct field_reader *reader, const struct schema_field *layout)
{
    struct cursor *c = &reader->cursor;
    size_t start = c->position;
    switch (layout->type) {
    case WIRE_UNKNOWN:
        cursor_fail(c);
        return (struct bytes){ 0 };
    case WIRE_TEXT16:
    case WIRE_TEXT8:
    case WIRE_PATH:
        return take_text(reader, layout);
    case WIRE_BYTES:
        return cursor_take(c, layout->length.kind == EXTENT_REST
                                  ? cursor_left(c)
                                  : take_extent(reader, layout->length));
    case WIRE_COUNTED_TEXT16:
    case WIRE_COUNTED_TEXT8:
    case WIRE_COUNTED_BYTES:
        return cursor_take(c, cursor_u16(c));
    case WIRE_SID:
        return take_sid(c);
    case WIRE_USER_SID:
        return take_user_sid(reader);
    case WIRE_STRUCT:
    case WIRE_ELEMENT:
        return take_members(reader, layout);
    case WIRE_VARINT:
    case WIRE_VARUINT:
        cursor_varint(c);
        return taken_since(c, start);
    default:
        return cursor_take(c, fixed_size(reader, layout->type));
    }
}

/* Takes `count` elements, or all that are left if it is NONE. Returns how many it took. */
static uint32_t take_elements(struct field_reader *reader, const struct schema_field *layout,
                              uint32_t count)
{
    struct cursor *c = &reader->cursor;
    size_t size = fixed_size(reader, layout->type);
    if (size) {
        if (count == NONE)
            count = (uint32_t)(cursor_left(c) / size);
        if (count > cursor_left(c) / size)
            cursor_fail(c);
        cursor_skip(c, count * size);
        return count;
    }

    uint32_t taken = 0;
    while (taken < count && cursor_ok(c) && (count != NONE || cursor_left(c))) {
        size_t start = c->position;
        take_value(reader, layout);
        /* Elements of no size would let a few bytes stand for endless work. */
        if (c->position == start)
            break;
        taken++;
    }
    return taken;
}

static void take_list(struct field_reader *reader, const struct schema_field *layout,
                      struct field *field)
{
    struct cursor *c = &reader->cursor;
    enum extent_kind kind = layout->count.kind;
    if (kind != EXTENT_RELATIVE && kind != EXTENT_ABSOLUTE) {
        uint32_t count = kind == EXTENT_REST ? NONE : take_extent(reader, layout->count);
        size_t start = c->position;
        field->count = take_elements(reader, layout, count);
        field->value = taken_since(c, start);
        return;
    }

    size_t offset = cursor_u16(c), size = cursor_u16(c);
    struct cursor after = *c;
    cursor_seek(c, offset + (kind == EXTENT_RELATIVE ? c->position : 0));
    field->value = cursor_take(c, size);
    /* Within a list or struct, such lists could all share their bytes, and multiply the work. */
    if (cursor_ok(c) && reader->depth == 0) {
        *c = cursor_over(field->value);
        field->count = take_elements(reader, layout, NONE);
        if (cursor_ok(c))
            *c = after;
    } else {
        cursor_fail(c);
    }
}

static void remember(struct field_reader *reader, const struct field *field)
{
    const struct schema_field *layout = field->layout;
    uint64_t value = 0;
    if (layout->slot || layout->type == WIRE_FILE_KEY)
        field_integer(field, &value);
    if (layout->slot)
        reader->context.sizes[layout->slot - 1] = (uint32_t)MIN(value, NONE - 1);
    if (layout->type == WIRE_FILE_KEY) {
        reader->context.file_keys[1] = reader->context.file_keys[0];
        reader->context.file_keys[0] = value;
    }
}

static void begin_field(const struct field_reader *reader, const struct schema_field *layout,
                        enum field_kind kind, struct field *field)
{
    field->name = layout->name;
    field->kind = kind;
    field->event = reader->event;
    field->layout = layout;
    if (kind == FIELD_LIST || kind == FIELD_STRUCT || layout->type == WIRE_FILE_NAME)
        field->context = reader->context;
}

static void take_field(struct field_reader *reader, const struct schema_field *layout,
                       struct field *field)
{
    if (layout->count.kind != EXTENT_NONE) {
        bool is_text = layout->type == WIRE_CHAR16 || layout->type == WIRE_CHAR8;
        begin_field(reader, layout, is_text ? FIELD_TEXT : FIELD_LIST, field);
        take_list(reader, layout, field);
        return;
    }

    size_t start = reader->cursor.position;
    begin_field(reader, layout, wire_types[layout->type].kind, field);
    field->value = take_value(reader, layout);
    if (layout->bits)
        cursor_seek(&reader->cursor, start);
    remember(reader, field);
}

struct field_reader field_reader_of(const struct event *event)
{
    struct field_reader reader = { .event = event, .cursor = cursor_over(event->payload) };
    const struct schema *schema = event->type->schema;
    if (schema && schema->count) {
        reader.next = schema->fields;
        reader.end = schema->fields + schema->count;
        reader.may_end_early = schema->may_end_early;
    }
    return reader;
}

struct field_reader field_reader_inside(const struct field *field)
{
    struct field_reader reader = { .event = field->event,
                                   .cursor = cursor_over(field->value),
                                   .context = field->context };
    if (field->kind == FIELD_LIST) {
        reader.next = reader.end = field->layout;
        reader.elements_left = field->count;
    } else {
        reader.next = field->layout + 1;
        reader.end = reader.next + field->layout->members;
    }
    return reader;
}

bool field_next(struct field_reader *reader, struct field *field)
{
    if (reader->elements_left) {
        reader->elements_left--;
        begin_field(reader, reader->next, wire_types[reader->next->type].kind, field);
        field->value = take_value(reader, reader->next);
        return cursor_ok(&reader->cursor);
    }

    while (reader->next != reader->end && cursor_ok(&reader->cursor)) {
        const struct schema_field *layout = reader->next;
        if (reader->may_end_early && !cursor_left(&reader->cursor) &&
            layout->type != WIRE_FILE_NAME)
            return false;
        reader->next += 1 + layout->members;
        take_field(reader, layout, field);
        if (layout->name)
            return cursor_ok(&reader->cursor);
    }
    return false;
}

bool event_field(const struct event *event, const char *name, struct field *field)
{
    struct field_reader reader = field_reader_of(event);
    while (field_next(&reader, field))
        if (compare_any_case(field->name, name) == 0)
            return true;
    return false;
}

bool event_type_has_field(const struct event_type *type, const char *name)
{
    const struct schema *schema = type->schema;
    for (uint32_t at = 0; schema && at < schema->count; at += 1 + schema->fields[at].members)
        if (schema->fields[at].name && compare_any_case(schema->fields[at].name, name) == 0)
            return true;
    return false;
}

bool event_is_decodable(const struct event *event)
{
    if (!event->type->schema)
        return event->payload.size == 0;
    struct field_reader reader = field_reader_of(event);
    struct field field;
    while (field_next(&reader, &field))
        continue;
    return cursor_ok(&reader.cursor);
}

bool field_integer(const struct field *field, uint64_t *integer)
{
    if (field->kind != FIELD_INTEGER && field->kind != FIELD_BOOL)
        return false;

    const struct schema_field *layout = field->layout;
    struct cursor c = cursor_over(field->value);
    bool is_varying = layout->type == WIRE_VARINT || layout->type == WIRE_VARUINT;
    size_t size = field->value.size;
    uint64_t value = is_varying ? cursor_varint(&c) : size ? cursor_unsigned(&c, size) : 0;
    if (layout->type == WIRE_VARINT)
        value = (value >> 1) ^ (0 - (value & 1));
    else if (layout->type == WIRE_PORT)
        value = (value & 0xFF) << 8 | value >> 8;
    else if (wire_types[layout->type].is_signed && size && value >> (8 * size - 1))
        value |= UINT64_MAX << (8 * size - 1);
    if (layout->bits)
        value = value >> layout->shift & ((UINT64_C(1) << layout->bits) - 1);
    *integer = field->kind == FIELD_BOOL ? value != 0 : value;
    return true;
}

bool field_is_signed(const struct field *field)
{
    return wire_types[field->layout->type].is_signed;
}

double field_real(const struct field *field)
{
    struct cursor c = cursor_over(field->value);
    enum wire_type type = field->layout->type;
    if (type == WIRE_F32)
        return cursor_f32(&c);
    if (type == WIRE_F64)
        return cursor_f64(&c);

    const struct event *event = field->event;
    double ticks_per_ms = event->type->catalog->stream->ticks_per_ms;
    uint64_t ticks = cursor_u64(&c);
    if (type == WIRE_TICKS)
        return (double)(int64_t)ticks / ticks_per_ms;
    double ago = (double)(int64_t)((uint64_t)event->ticks - ticks) / ticks_per_ms;
    return type == WIRE_START_TICKS ? ago : event->time_ms - ago;
}

bool field_number(const struct field *field, double *number)
{
    uint64_t integer;
    if (field_integer(field, &integer))
        *number = field_is_signed(field) ? (double)(int64_t)integer : (double)integer;
    else if (field->kind == FIELD_REAL && isfinite(field_real(field)))
        *number = field_real(field);
    else
        return false;
    return true;
}

bool event_field_number(const struct event *event, const char *name, double *number)
{
    struct field field;
    return event_field(event, name, &field) && field_number(&field, number);
}

bool event_field_integer(const struct event *event, const char *name, uint64_t *integer)
{
    struct field field;
    return event_field(event, name, &field) && field_integer(&field, integer);
}
