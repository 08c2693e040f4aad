#include "wpa/regions/payload_conditions.h"

#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>

bool compile_attribute(struct patterns *pool, const struct xml_node *node, const char *attribute,
                       unsigned flags, struct regex **regex, struct error *error)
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

bool payload_conditions_read(const struct xml_node *node, struct arena *arena,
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
