/* Spells fields for people, for PerfView's frames and for JSON. */
#include "events/fields.h"

#include "base/number.h"
#include "base/text.h"
#include "events/catalog.h"
#include "io/json.h"
#include "os/clock.h"
#include "os/network.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

static void add_hex(struct bytes bytes, struct buffer *out)
{
    static const char digits[] = "0123456789ABCDEF";
    for (size_t index = 0; index < bytes.size; index++) {
        char pair[] = { digits[bytes.data[index] >> 4], digits[bytes.data[index] & 15] };
        buffer_add(out, pair, sizeof pair);
    }
}

/* Text of a fixed length is padded with NULs. */
static struct bytes before_nul(struct bytes text, size_t unit)
{
    struct cursor c = cursor_over(text);
    struct bytes start = unit == 1 ? cursor_text8(&c) : cursor_text16(&c);
    return cursor_ok(&c) ? start : text;
}

static void add_string(const struct field *field, struct buffer *out)
{
    struct file_names *files = &field->event->type->catalog->files;
    switch (field->layout->type) {
    case WIRE_TEXT8:
    case WIRE_CHAR8:
    case WIRE_COUNTED_TEXT8:
        utf8_add_repaired(out, before_nul(field->value, 1));
        break;
    case WIRE_PATH:
        file_names_add_path(files, field->value, out);
        break;
    case WIRE_FILE_NAME:
        if (!file_names_add_name(files, field->context.file_keys[0], field->event->number, out))
            file_names_add_name(files, field->context.file_keys[1], field->event->number, out);
        break;
    default:
        utf8_add_utf16(out, before_nul(field->value, 2));
    }
}

static void add_file_time(uint64_t time, struct buffer *out)
{
    enum { PER_SECOND = 10000000 };
    int64_t seconds = (int64_t)(time / PER_SECOND) - INT64_C(11644473600);
    struct tm parts;
    if (time && calendar_date(seconds, &parts))
        buffer_format(out, "%04d-%02d-%02dT%02d:%02d:%02d.%07uZ", parts.tm_year + 1900,
                      parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                      (unsigned)(time % PER_SECOND));
}

static void add_system_time(struct cursor *c, struct buffer *out)
{
    enum { YEAR, MONTH, WEEKDAY, DAY, HOUR, MINUTE, SECOND, MILLISECOND, PART_COUNT };
    unsigned parts[PART_COUNT];
    for (size_t part = 0; part < PART_COUNT; part++)
        parts[part] = cursor_u16(c);
    buffer_format(out, "%04u-%02u-%02uT%02u:%02u:%02u.%03u", parts[YEAR], parts[MONTH], parts[DAY],
                  parts[HOUR], parts[MINUTE], parts[SECOND], parts[MILLISECOND]);
}

static void add_sid(struct cursor *c, struct buffer *out)
{
    unsigned revision = cursor_u8(c);
    cursor_skip(c, 1);
    uint64_t authority = 0;
    for (int byte = 0; byte < 6; byte++)
        authority = authority << 8 | cursor_u8(c);
    if (cursor_ok(c))
        buffer_format(out, "S-%u-%" PRIu64, revision, authority);
    while (cursor_left(c))
        buffer_format(out, "-%" PRIu32, cursor_u32(c));
}

static void add_other(const struct field *field, struct buffer *out)
{
    struct cursor c = cursor_over(field->value);
    char text[GUID_TEXT_SIZE];
    struct guid guid;
    switch (field->layout->type) {
    case WIRE_GUID:
        guid = cursor_guid(&c);
        buffer_add_text(out, guid_format(&guid, text));
        break;
    case WIRE_FILETIME:
        add_file_time(cursor_u64(&c), out);
        break;
    case WIRE_SYSTEMTIME:
        add_system_time(&c, out);
        break;
    case WIRE_SID:
    case WIRE_USER_SID:
        add_sid(&c, out);
        break;
    case WIRE_IPV4:
    case WIRE_IPV6:
        ip_address_add(out, field->value);
        break;
    default:
        add_hex(field->value, out);
    }
}

static bool add_value_name(const struct value_map *map, uint64_t value, struct buffer *out)
{
    for (size_t index = 0; index < map->count; index++) {
        if (map->entries[index].value == value) {
            buffer_add_text(out, map->entries[index].name);
            return true;
        }
    }
    if (!map->is_bits || !map->count)
        return false;

    const char *separator = "";
    for (size_t index = 0; index < map->count; index++) {
        uint64_t bits = map->entries[index].value;
        if (bits && (value & bits) == bits) {
            buffer_format(out, "%s%s", separator, map->entries[index].name);
            separator = "|";
            value &= ~bits;
        }
    }
    if (value)
        buffer_format(out, "%s0x%" PRIx64, separator, value);
    else if (!*separator)
        buffer_add_text(out, "None");
    return true;
}

/* Exact to the last digit, which a double is not. */
static void add_grouped(int64_t value, struct buffer *out)
{
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64,
                         value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
    buffer_add_text(out, value < 0 ? "-" : "");
    for (int index = 0; index < count; index++) {
        if (index && (count - index) % 3 == 0)
            buffer_add_char(out, ',');
        buffer_add_char(out, digits[index]);
    }
}

/* False when it wrote a plain number. */
static bool add_integer(const struct field *field, enum spelling spelling, struct buffer *out)
{
    uint64_t value = 0;
    field_integer(field, &value);
    if (field->layout->map && add_value_name(field->layout->map, value, out))
        return true;

    enum wire_type type = field->layout->type;
    bool is_hex =
        type == WIRE_POINTER || type == WIRE_FILE_KEY || type == WIRE_HEX32 || type == WIRE_HEX64;
    if (spelling == SPELL_PERFVIEW && (is_hex || type == WIRE_U64))
        buffer_add_text(out, number_hex(value, 8).text);
    else if (spelling == SPELL_PERFVIEW && (type == WIRE_I32 || type == WIRE_I64))
        add_grouped((int64_t)value, out);
    else if (is_hex)
        buffer_add_text(out, number_hex(value, 1).text);
    else if (field_is_signed(field))
        buffer_add_text(out, number_signed((int64_t)value).text);
    else
        buffer_add_text(out, number_unsigned(value).text);
    return is_hex;
}

static bool add_real(const struct field *field, enum spelling spelling, struct buffer *out)
{
    double value = field_real(field);
    enum wire_type type = field->layout->type;
    if (!isfinite(value))
        buffer_add_text(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
    else if (spelling == SPELL_PERFVIEW && type != WIRE_F32)
        buffer_add_text(out, number_grouped(value, 3).text);
    else if (type == WIRE_F32 || type == WIRE_F64)
        buffer_format(out, "%.*g", type == WIRE_F32 ? 7 : 15, value);
    else
        buffer_add_text(out, number_plain(value, 4).text);
    return !isfinite(value);
}

/* True when JSON must quote what it wrote. */
static bool add_scalar(const struct field *field, enum spelling spelling, struct buffer *out)
{
    static const char *const truths[2][2] = { { "false", "true" }, { "False", "True" } };
    uint64_t truth = 0;
    switch (field->kind) {
    case FIELD_INTEGER:
        return add_integer(field, spelling, out);
    case FIELD_REAL:
        return add_real(field, spelling, out);
    case FIELD_BOOL:
        field_integer(field, &truth);
        buffer_add_text(out, truths[spelling == SPELL_PERFVIEW][truth]);
        return false;
    case FIELD_TEXT:
        add_string(field, out);
        return true;
    default:
        add_other(field, out);
        return true;
    }
}

/* Puts all that follows `start` in quotes, with the escapes of JSON or with none. */
static void quote_tail(struct buffer *out, size_t start, bool is_json)
{
    /* Most texts are short, and a trace has millions. */
    char nearby[256];
    const char *tail = buffer_text(out) + start;
    size_t size = out->size - start;
    char *text = size < sizeof nearby ? memcpy(nearby, tail, size + 1) : copy_text(tail);
    buffer_truncate(out, start);
    if (is_json)
        json_add_string(out, text);
    else
        buffer_format(out, "\"%s\"", text);
    if (text != nearby)
        free(text);
}

static void add_pair(const struct field *field, enum spelling spelling, struct buffer *out)
{
    if (spelling == SPELL_JSON)
        json_add_string(out, field->name);
    else
        buffer_add_text(out, field->name);
    buffer_add_char(out, spelling == SPELL_JSON ? ':' : '=');

    size_t start = out->size;
    field_add_text(field, spelling, out);
    bool is_one_word = out->size > start && !strchr(buffer_text(out) + start, ' ');
    if (spelling != SPELL_JSON && field->kind == FIELD_TEXT && !is_one_word)
        quote_tail(out, start, false);
}

/* Returns how many there were. */
static size_t add_pairs(struct field_reader *reader, enum spelling spelling, struct buffer *out)
{
    size_t count = 0;
    for (struct field field; field_next(reader, &field); count++) {
        if (count)
            buffer_add_char(out, spelling == SPELL_JSON ? ',' : ' ');
        add_pair(&field, spelling, out);
    }
    return count;
}

static void add_elements(struct field_reader *reader, enum spelling spelling, struct buffer *out)
{
    const char *separator = "";
    for (struct field element; field_next(reader, &element); separator = ",") {
        buffer_add_text(out, separator);
        field_add_text(&element, spelling, out);
    }
}

void field_add_text(const struct field *field, enum spelling spelling, struct buffer *out)
{
    if (field->kind != FIELD_LIST && field->kind != FIELD_STRUCT) {
        size_t start = out->size;
        if (add_scalar(field, spelling, out) && spelling == SPELL_JSON)
            quote_tail(out, start, true);
        return;
    }

    struct field_reader inside = field_reader_inside(field);
    if (field->kind == FIELD_LIST) {
        buffer_add_char(out, '[');
        add_elements(&inside, spelling == SPELL_JSON ? SPELL_JSON : SPELL_PLAIN, out);
        buffer_add_char(out, ']');
    } else if (field->layout->type == WIRE_ELEMENT) {
        add_elements(&inside, spelling, out);
    } else {
        buffer_add_char(out, '{');
        add_pairs(&inside, spelling, out);
        buffer_add_char(out, '}');
    }
}

bool event_field_text(const struct event *event, const char *name, enum spelling spelling,
                      struct buffer *out)
{
    struct field field;
    if (!event_field(event, name, &field))
        return false;
    field_add_text(&field, spelling, out);
    return true;
}

void event_add_payload_hex(const struct event *event, struct buffer *out)
{
    add_hex(event->payload, out);
}

static void add_all(const struct event *event, enum spelling spelling, struct buffer *out)
{
    struct field_reader reader = field_reader_of(event);
    size_t count = add_pairs(&reader, spelling, out);
    if (event->type->schema ? cursor_ok(&reader.cursor) : event->payload.size == 0)
        return;

    bool is_json = spelling == SPELL_JSON;
    if (count)
        buffer_add_char(out, is_json ? ',' : ' ');
    buffer_add_text(out, is_json ? "\"Undecoded\":\"" : "Undecoded=");
    event_add_payload_hex(event, out);
    buffer_add_text(out, is_json ? "\"" : "");
}

void event_add_fields_text(const struct event *event, struct buffer *out)
{
    add_all(event, SPELL_PLAIN, out);
}

void event_add_fields_json(const struct event *event, struct buffer *out)
{
    buffer_add_char(out, '{');
    add_all(event, SPELL_JSON, out);
    buffer_add_char(out, '}');
}
