/*
 * Decodes the profiler's value blobs. A value is a tag and a body, and has no overall length, so
 * nothing after an unknown tag can be read. Every value takes at least a byte, which bounds the
 * list whatever counts the blob claims.
 */
#include "decode/value.h"

#include "base/cursor.h"

enum { TAG_MARKER = 0, RANK_LIMIT = 32 };

/*
 * A text is a count of UTF-16 units that includes a final NUL, then the units. A count of 0 is
 * null.
 */
static void read_text(struct cursor *c, struct value *value)
{
    uint32_t units = cursor_u32(c);
    value->is_null = units == 0;
    if (units > cursor_left(c) / 2)
        cursor_fail(c);
    else if (units > 0)
        value->data = bytes_of(cursor_take(c, (size_t)units * 2).data, ((size_t)units - 1) * 2);
}

static uint64_t read_signed(struct cursor *c, size_t width)
{
    uint64_t sign = (uint64_t)1 << (8 * width - 1);
    return (cursor_unsigned(c, width) ^ sign) - sign;
}

static void read_marker(struct cursor *c, struct value *value)
{
    value->target = cursor_u8(c);
    switch (value->target) {
    case TAG_MARKER:
        value->kind = VALUE_DEPTH_LIMIT;
        break;
    case VALUE_CLASS:
    case VALUE_MATRIX:
    case VALUE_GENERIC:
    case VALUE_OBJECT:
    case VALUE_ARRAY:
        value->kind = VALUE_RECURSION;
        break;
    default:
        cursor_fail(c);
    }
}

static uint32_t read_object(struct cursor *c, struct value *value)
{
    read_text(c, value);
    if (value->is_null)
        return 0;
    cursor_skip(c, 8); /* the type's token and its module's number */
    return cursor_u32(c);
}

static uint32_t read_array(struct cursor *c, struct value *value)
{
    value->target = cursor_u8(c);
    value->is_null = value->target == TAG_MARKER;
    return value->is_null ? 0 : cursor_u32(c);
}

static uint32_t read_matrix(struct cursor *c, struct value *value)
{
    uint32_t rank = cursor_u32(c);
    value->target = cursor_u8(c);
    value->is_null = value->target == TAG_MARKER;
    if (value->is_null)
        return 0;
    if (rank == 0 || rank > RANK_LIMIT) {
        cursor_fail(c);
        return 0;
    }
    value->data = cursor_take(c, (size_t)rank * 4);
    uint64_t elements = 1;
    for (struct cursor sizes = cursor_over(value->data); cursor_left(&sizes) > 0;) {
        elements *= cursor_u32(&sizes);
        elements = MIN(elements, UINT32_MAX);
    }
    return (uint32_t)elements;
}

static uint32_t read_pointer(struct cursor *c, struct value *value)
{
    value->target = cursor_u8(c);
    if (value->target == TAG_MARKER) /* unreadable: the declared type follows, then the address */
        value->target = cursor_u8(c);
    return 1;
}

static void read_scalar(struct cursor *c, struct value *value)
{
    switch (value->kind) {
    case VALUE_VOID:
        break;
    case VALUE_BOOL:
        value->bits = cursor_u8(c) == 1;
        break;
    case VALUE_SBYTE:
    case VALUE_INT16:
    case VALUE_INT32:
    case VALUE_INT64:
        value->bits = read_signed(c, (size_t)1 << (value->kind - VALUE_SBYTE) / 2);
        break;
    case VALUE_BYTE:
    case VALUE_UINT16:
    case VALUE_UINT32:
    case VALUE_UINT64:
        value->bits = cursor_unsigned(c, (size_t)1 << (value->kind - VALUE_BYTE) / 2);
        break;
    case VALUE_CHAR:
        value->bits = cursor_u16(c);
        break;
    case VALUE_INTPTR:
    case VALUE_UINTPTR:
    case VALUE_FUNCTION_POINTER:
        value->bits = cursor_u64(c);
        break;
    case VALUE_FLOAT:
        value->real = cursor_f32(c);
        break;
    case VALUE_DOUBLE:
        value->real = cursor_f64(c);
        break;
    case VALUE_STRING:
        read_text(c, value);
        break;
    default:
        cursor_fail(c);
    }
}

/* Reads a value as far as its members, and returns how many of those follow. */
static uint32_t read_head(struct cursor *c, struct value *value, const struct value *parent)
{
    uint8_t tag = cursor_u8(c);
    if (tag == TAG_MARKER) {
        read_marker(c, value);
        return 0;
    }
    bool is_char_pointer = parent && parent->kind == VALUE_POINTER && parent->target == VALUE_CHAR;
    value->kind = is_char_pointer && tag == VALUE_CHAR ? VALUE_STRING : (enum value_kind)tag;
    switch (value->kind) {
    case VALUE_STRUCT:
    case VALUE_CLASS:
    case VALUE_OBJECT:
        return read_object(c, value);
    case VALUE_ARRAY:
        return read_array(c, value);
    case VALUE_MATRIX:
        return read_matrix(c, value);
    case VALUE_POINTER:
        return read_pointer(c, value);
    default:
        read_scalar(c, value);
        return 0;
    }
}

/*
 * Appends one argument or result with all that is in it. An open container counts down in `bits`.
 */
static void read_value(struct values *values, struct cursor *c, uint32_t index, bool is_result)
{
    uint32_t open = NONE;
    do {
        struct value *parent = open == NONE ? NULL : &values->list.items[open];
        struct value value = { 0 };
        uint32_t members = read_head(c, &value, parent);
        if (!cursor_ok(c))
            value = (struct value){ .kind = VALUE_MALFORMED };
        value.is_result = is_result;
        value.parent = open;
        value.end = (uint32_t)values->list.count + 1;
        value.depth = parent ? parent->depth + 1 : 0;
        value.index = parent ? parent->member_count++ : index;
        if (parent)
            parent->bits--;
        if (members > 0 && cursor_ok(c)) {
            value.bits = members;
            open = (uint32_t)values->list.count;
        }
        ARRAY_PUSH(values->list, value);

        while (open != NONE && (values->list.items[open].bits == 0 || !cursor_ok(c))) {
            values->list.items[open].end = (uint32_t)values->list.count;
            open = values->list.items[open].parent;
        }
    } while (open != NONE);
}

static void add_marker(struct values *values, enum value_kind kind, bool is_result)
{
    struct value marker = { .kind = kind,
                            .is_result = is_result,
                            .parent = NONE,
                            .end = (uint32_t)values->list.count + 1 };
    ARRAY_PUSH(values->list, marker);
}

void values_add_arguments(struct values *values, struct bytes blob)
{
    struct cursor c = cursor_over(blob);
    uint32_t count = cursor_u32(&c);
    if (!cursor_ok(&c))
        add_marker(values, blob.size ? VALUE_MALFORMED : VALUE_MISSING, false);
    for (uint32_t index = 0; index < count && cursor_ok(&c); index++) {
        size_t argument = values->list.count;
        read_value(values, &c, index, false);
        /* The profiler writes nothing after an argument that it could not enter at all. */
        if (values->list.items[argument].kind == VALUE_DEPTH_LIMIT)
            break;
    }
}

void values_add_result(struct values *values, struct bytes blob)
{
    struct cursor c = cursor_over(blob);
    if (blob.size == 0)
        add_marker(values, VALUE_MISSING, true);
    else
        read_value(values, &c, 0, true);
}

static struct bytes blob_of(const struct calls *calls, uint32_t id)
{
    return id == NONE ? (struct bytes){ 0 } : intern_bytes(&calls->blobs, id);
}

void values_of_call(struct values *values, const struct calls *calls, uint32_t call)
{
    values->list.count = 0;
    if (calls->kind[call] != CALL_DETAILED)
        return;
    values_add_arguments(values, blob_of(calls, calls->values[call].enter));
    values_add_result(values, blob_of(calls, calls->values[call].leave));
}

void values_free(struct values *values)
{
    ARRAY_FREE(values->list);
}
