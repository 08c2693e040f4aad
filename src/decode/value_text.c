/* Values as text, in the forms that DebugTools' users know. */
#include "decode/value.h"

#include "base/cursor.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { ELEMENTS_SHOWN = 6 };

/* Returns C#'s word for a tag; NULL when it has none. */
static const char *keyword(unsigned tag)
{
    static const char *const keywords[] = {
        [VALUE_VOID] = "void",     [VALUE_BOOL] = "bool",     [VALUE_CHAR] = "char",
        [VALUE_SBYTE] = "sbyte",   [VALUE_BYTE] = "byte",     [VALUE_INT16] = "short",
        [VALUE_UINT16] = "ushort", [VALUE_INT32] = "int",     [VALUE_UINT32] = "uint",
        [VALUE_INT64] = "long",    [VALUE_UINT64] = "ulong",  [VALUE_FLOAT] = "float",
        [VALUE_DOUBLE] = "double", [VALUE_STRING] = "string", [VALUE_INTPTR] = "nint",
        [VALUE_UINTPTR] = "nuint", [VALUE_OBJECT] = "object",
    };
    return tag < COUNT_OF(keywords) ? keywords[tag] : NULL;
}

const char *value_kind_name(enum value_kind kind)
{
    switch (kind) {
    case VALUE_POINTER:
        return "pointer";
    case VALUE_FUNCTION_POINTER:
        return "function pointer";
    case VALUE_STRUCT:
        return "struct";
    case VALUE_CLASS:
        return "class";
    case VALUE_ARRAY:
    case VALUE_MATRIX:
        return "array";
    default:
        return keyword(kind) ? keyword(kind) : "";
    }
}

/* Appends the fewest digits that read back the same, with an exponent where .NET would use one. */
static void add_real(struct buffer *out, double real, bool is_float)
{
    if (!isfinite(real)) {
        buffer_add_text(out, isnan(real) ? "NaN" : real < 0 ? "-∞" : "∞");
        return;
    }
    char text[32];
    int digits = 0;
    do
        snprintf(text, sizeof text, "%.*E", digits++, real);
    while (digits < 17 && (is_float ? strtof(text, NULL) : strtod(text, NULL)) != real);

    int exponent = (int)strtol(strchr(text, 'E') + 1, NULL, 10);
    if (exponent < -4 || exponent >= MAX(digits, is_float ? 7 : 15))
        buffer_add_text(out, text);
    else
        buffer_format(out, "%.*f", MAX(digits - 1 - exponent, 0), strtod(text, NULL));
}

static void add_char(struct buffer *out, uint32_t unit)
{
    buffer_add_char(out, '\'');
    if (unit == 0 || (unit >= 0xD800 && unit <= 0xDFFF))
        buffer_format(out, "\\u%04" PRIX32, unit);
    else
        utf8_add(out, unit);
    buffer_add_char(out, '\'');
}

static void add_type_name(struct buffer *out, struct bytes name, bool without_namespace)
{
    for (size_t at = name.size; without_namespace && at >= 2; at -= 2) {
        if (name.data[at - 2] == '.' && name.data[at - 1] == 0) {
            name = bytes_of(name.data + at, name.size - at);
            break;
        }
    }
    utf8_add_utf16(out, name);
}

static const char *marker_text(const struct value *value)
{
    if (value->kind == VALUE_DEPTH_LIMIT)
        return "[MaxTraceDepth]";
    if (value->kind != VALUE_RECURSION)
        return value->kind == VALUE_MISSING ? "<Error>" : "<Malformed>";
    switch (value->target) {
    case VALUE_CLASS:
        return "[Recursion Class]";
    case VALUE_MATRIX:
        return "[Recursion Array]";
    case VALUE_GENERIC:
        return "[Recursion GenericInst]";
    case VALUE_OBJECT:
        return "[Recursion Object]";
    default:
        return "[Recursion SZArray]";
    }
}

/* Appends a value without its members. */
static void add_simple(struct buffer *out, const struct value *value, bool without_namespace)
{
    switch (value->kind) {
    case VALUE_VOID:
        buffer_add_text(out, "void");
        break;
    case VALUE_BOOL:
        buffer_add_text(out, value->bits ? "true" : "false");
        break;
    case VALUE_CHAR:
        add_char(out, (uint32_t)value->bits);
        break;
    case VALUE_SBYTE:
    case VALUE_INT16:
    case VALUE_INT32:
    case VALUE_INT64:
        buffer_format(out, "%" PRId64, (int64_t)value->bits);
        break;
    case VALUE_BYTE:
    case VALUE_UINT16:
    case VALUE_UINT32:
    case VALUE_UINT64:
        buffer_format(out, "%" PRIu64, value->bits);
        break;
    case VALUE_INTPTR:
    case VALUE_UINTPTR:
    case VALUE_FUNCTION_POINTER:
        buffer_format(out, "0x%" PRIX64, value->bits);
        break;
    case VALUE_FLOAT:
    case VALUE_DOUBLE:
        add_real(out, value->real, value->kind == VALUE_FLOAT);
        break;
    case VALUE_STRING:
        buffer_add_char(out, '"');
        utf8_add_utf16(out, value->data);
        buffer_add_char(out, '"');
        break;
    case VALUE_STRUCT:
    case VALUE_CLASS:
    case VALUE_OBJECT:
        add_type_name(out, value->data, without_namespace);
        break;
    default:
        buffer_add_text(out, marker_text(value));
    }
}

static size_t rank_of(const struct value *matrix)
{
    return matrix->data.size / 4;
}

static uint32_t size_of_dimension(const struct value *matrix, size_t dimension)
{
    struct cursor sizes = cursor_over(matrix->data);
    cursor_skip(&sizes, dimension * 4);
    return cursor_u32(&sizes);
}

/*
 * Appends the comma between two elements of a matrix, inside a brace for each row that ends there.
 */
static void add_matrix_separator(struct buffer *out, const struct value *matrix, uint32_t index)
{
    size_t ended = 0;
    for (size_t dimension = rank_of(matrix); dimension-- > 1; ended++) {
        uint32_t size = size_of_dimension(matrix, dimension);
        if (index % size != 0)
            break;
        index /= size;
    }
    buffer_repeat(out, "}", ended);
    buffer_add_char(out, ',');
    buffer_repeat(out, "{", ended);
}

/* Opens a chain of pointers, and returns the value to go on with. */
static uint32_t open_pointer(struct buffer *out, const struct value *list, uint32_t first)
{
    uint32_t target = first;
    while (list[target].kind == VALUE_POINTER)
        target++;
    bool is_struct = list[target].kind == VALUE_STRUCT;
    const char *word = keyword(list[target - 1].target);
    if (is_struct)
        add_type_name(out, list[target].data, true);
    else
        buffer_add_text(out, word ? word : "?");
    buffer_repeat(out, "*", target - first);
    if (!is_struct)
        buffer_add_text(out, " (");
    return is_struct ? list[first].end : target;
}

/* Writes a value, or the start of one. Returns the next: a member, if the members are shown. */
static uint32_t open_value(struct buffer *out, const struct value *list, uint32_t at,
                           bool without_namespace)
{
    const struct value *value = &list[at];
    if (value->is_null) {
        buffer_add_text(out, "null");
    } else if (value->kind == VALUE_POINTER) {
        return open_pointer(out, list, at);
    } else if (value->kind == VALUE_ARRAY || value->kind == VALUE_MATRIX) {
        size_t rank = value->kind == VALUE_ARRAY ? 1 : rank_of(value);
        buffer_add_text(out, "new[");
        buffer_repeat(out, ",", rank - 1);
        buffer_add_text(out, value->member_count ? "]" : "]{}");
        buffer_repeat(out, "{", value->member_count ? rank : 0);
        return at + 1;
    } else {
        add_simple(out, value, without_namespace);
    }
    return value->end;
}

static void close_value(struct buffer *out, const struct value *list, uint32_t at)
{
    if (list[at].kind == VALUE_ARRAY)
        buffer_add_char(out, '}');
    else if (list[at].kind == VALUE_MATRIX)
        buffer_repeat(out, "}", rank_of(&list[at]));
    else if (list[at + 1].kind != VALUE_POINTER) /* a chain of pointers has one bracket */
        buffer_add_char(out, ')');
}

void value_add_text(struct buffer *out, const struct values *values, uint32_t value,
                    bool without_namespace)
{
    const struct value *list = values->list.items;
    for (uint32_t at = value; at < list[value].end;) {
        const struct value *parent = at == value ? NULL : &list[list[at].parent];
        if (parent && parent->kind == VALUE_MATRIX && list[at].index > 0)
            add_matrix_separator(out, parent, list[at].index);
        else if (parent && list[at].index > 0)
            buffer_add_text(out, ", ");

        uint32_t next;
        if (parent && parent->kind == VALUE_ARRAY && list[at].index == ELEMENTS_SHOWN) {
            buffer_format(out, "...(%" PRIu32 " more item(s))",
                          parent->member_count - ELEMENTS_SHOWN);
            next = parent->end;
        } else {
            next = open_value(out, list, at, without_namespace && !parent);
        }
        for (uint32_t done = at; done != value && next == list[list[done].parent].end;) {
            done = list[done].parent;
            close_value(out, list, done);
        }
        at = next;
    }
}

static void add_coordinates(struct buffer *out, const struct value *matrix, uint32_t index)
{
    for (size_t dimension = 0; dimension < rank_of(matrix); dimension++) {
        uint32_t coordinate = index;
        for (size_t later = dimension + 1; later < rank_of(matrix); later++)
            coordinate /= size_of_dimension(matrix, later);
        buffer_format(out, "%c%" PRIu32, dimension ? ',' : '[',
                      coordinate % size_of_dimension(matrix, dimension));
    }
    buffer_add_char(out, ']');
}

void value_add_place(struct buffer *out, const struct values *values, uint32_t value)
{
    const struct value *it = &values->list.items[value];
    const struct value *parent = it->parent == NONE ? NULL : &values->list.items[it->parent];
    if (!parent && it->is_result)
        buffer_add_text(out, "result");
    else if (!parent && it->kind == VALUE_MISSING)
        buffer_add_text(out, "arguments");
    else if (!parent)
        buffer_format(out, "argument %" PRIu32, it->index + 1);
    else if (parent->kind == VALUE_POINTER)
        buffer_add_text(out, "target");
    else if (parent->kind == VALUE_ARRAY)
        buffer_format(out, "[%" PRIu32 "]", it->index);
    else if (parent->kind == VALUE_MATRIX)
        add_coordinates(out, parent, it->index);
    else
        buffer_format(out, "field %" PRIu32, it->index + 1);
}
