#include "query/calls/value_filter.h"

#include "base/text.h"
#include "pattern/patterns.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

static bool fail_at(struct error *error, const char *text, const char *place, const char *wanted)
{
    if (*place == '\0')
        return FAIL(error, ERROR_USAGE, "'%s' is not %s", text, wanted);
    return FAIL(error, ERROR_USAGE, "'%s' is not %s: see character %zu, '%s'", text, wanted,
                (size_t)(place - text) + 1, place);
}

static bool parse_bool(const char *text, struct value *value, struct error *error)
{
    const char *word = text + (*text == '$'); /* PowerShell's $true */
    value->bits = compare_any_case(word, "true") == 0 || strcmp(text, "1") == 0;
    return value->bits || compare_any_case(word, "false") == 0 || strcmp(text, "0") == 0 ||
           FAIL(error, ERROR_USAGE, "'%s' is neither true nor false", text);
}

static bool parse_char(const char *text, struct value *value, struct error *error)
{
    if (strlen(text) == 6 && text_starts_with(text, "\\u") &&
        strspn(text + 2, "0123456789abcdefABCDEF") == 4) {
        value->bits = strtoul(text + 2, NULL, 16);
        return true;
    }
    uint32_t character = 0;
    if (*text == '\0' || utf8_decode(bytes_of_text(text), &character) != strlen(text))
        return FAIL(error, ERROR_USAGE, "'%s' is not one character, or a code such as \\u00E9",
                    text);
    value->bits = character;
    return character <= UINT16_MAX ||
           FAIL(error, ERROR_USAGE, "'%s' is out of range: a char is one UTF-16 unit", text);
}

static bool parse_real_value(const char *text, struct value *value, struct error *error)
{
    if (strcmp(text + (*text == '-'), "∞") == 0) {
        value->real = *text == '-' ? -INFINITY : INFINITY;
        return true;
    }
    char *end;
    errno = 0;
    value->real = value->kind == VALUE_FLOAT ? strtof(text, &end) : strtod(text, &end);
    if (end == text || *end)
        return fail_at(error, text, end, "a number");
    return errno != ERANGE || !isinf(value->real) ||
           FAIL(error, ERROR_USAGE, "'%s' is out of range: the largest %s is about %s", text,
                value_kind_name(value->kind), value->kind == VALUE_FLOAT ? "3.4e38" : "1.8e308");
}

static bool parse_integer(const char *text, struct value *value, struct error *error)
{
    bool is_negative = *text == '-';
    const char *digits = text + (is_negative || *text == '+');
    bool is_hex = compare_any_case_n(digits, "0x", 2) == 0;
    digits += is_hex ? 2 : 0;
    size_t length = strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789");
    if (length == 0 || digits[length])
        return fail_at(error, text, digits + length, "a whole number");
    errno = 0;
    uint64_t size = strtoull(digits, NULL, is_hex ? 16 : 10);

    bool is_address = value->kind == VALUE_INTPTR || value->kind == VALUE_UINTPTR;
    unsigned step = value->kind - VALUE_SBYTE; /* signed and unsigned alternate, by width */
    bool is_signed = is_address ? value->kind == VALUE_INTPTR : step % 2 == 0;
    uint64_t all_bits = is_address ? UINT64_MAX : UINT64_MAX >> (64 - (8U << step / 2));
    uint64_t largest = is_signed ? all_bits / 2 : all_bits;
    uint64_t lowest = is_signed ? largest + 1 : 0;

    /* Hex may spell out the bits of a negative number, as addresses are shown. */
    if (errno == ERANGE || size > (is_negative ? lowest : is_hex ? all_bits : largest))
        return FAIL(error, ERROR_USAGE, "'%s' is out of range: %s%" PRIu64 " to %" PRIu64, text,
                    is_signed ? "-" : "", lowest, largest);
    value->bits = is_negative ? 0 - size : size > largest ? size | ~all_bits : size;
    return true;
}

bool value_parse(const char *text, struct value *value, struct error *error)
{
    switch (value->kind) {
    case VALUE_BOOL:
        return parse_bool(text, value, error);
    case VALUE_CHAR:
        return parse_char(text, value, error);
    case VALUE_FLOAT:
    case VALUE_DOUBLE:
        return parse_real_value(text, value, error);
    default:
        return parse_integer(text, value, error);
    }
}

/* One value that the user gave. */
struct condition {
    struct value wanted;
    struct patterns pattern; /* for a string or a type name */
};

/* What is known of a blob. Shifted left by ANSWER_BITS when it is read as a result. */
enum { ANSWER_KNOWN = 1, ANSWER_YES = 2, ANSWER_BITS = 2 };

struct value_filters {
    ARRAY(struct condition) conditions;
    bool wants_all;
    ARRAY(uint8_t) answers; /* by blob: whether it meets any condition */
    struct values values;
    struct buffer text;
};

static const struct {
    const char *option;
    enum value_kind kind;
} options[VALUE_FILTER_COUNT] = {
    [FILTER_BOOL] = { "--bool-value", VALUE_BOOL },
    [FILTER_CHAR] = { "--char-value", VALUE_CHAR },
    [FILTER_SBYTE] = { "--sbyte-value", VALUE_SBYTE },
    [FILTER_BYTE] = { "--byte-value", VALUE_BYTE },
    [FILTER_INT16] = { "--int16-value", VALUE_INT16 },
    [FILTER_UINT16] = { "--uint16-value", VALUE_UINT16 },
    [FILTER_INT32] = { "--int32-value", VALUE_INT32 },
    [FILTER_UINT32] = { "--uint32-value", VALUE_UINT32 },
    [FILTER_INT64] = { "--int64-value", VALUE_INT64 },
    [FILTER_UINT64] = { "--uint64-value", VALUE_UINT64 },
    [FILTER_FLOAT] = { "--float-value", VALUE_FLOAT },
    [FILTER_DOUBLE] = { "--double-value", VALUE_DOUBLE },
    [FILTER_INTPTR] = { "--intptr-value", VALUE_INTPTR },
    [FILTER_UINTPTR] = { "--uintptr-value", VALUE_UINTPTR },
    [FILTER_STRING] = { "--string-value", VALUE_STRING },
    [FILTER_CLASS_TYPE_NAME] = { "--class-type-name", VALUE_CLASS },
};

const char *value_option_given(const struct query *query)
{
    for (size_t filter = 0; filter < VALUE_FILTER_COUNT; filter++)
        if (query->filters.values[filter].count > 0)
            return options[filter].option;
    return query->filters.void_value ? "--void-value" : NULL;
}

static bool add_condition(struct value_filters *filters, enum value_kind kind, const char *text,
                          struct error *error)
{
    ARRAY_PUSH(filters->conditions, (struct condition){ .wanted.kind = kind });
    struct condition *condition = &ARRAY_LAST(filters->conditions);
    if (kind == VALUE_STRING || kind == VALUE_CLASS)
        return patterns_add(&condition->pattern, text, error);
    return value_parse(text, &condition->wanted, error);
}

struct value_filters *value_filters_new(const struct query *query, struct error *error)
{
    struct value_filters *filters = allocate(1, sizeof *filters);
    filters->wants_all = query->filters.all_values;
    if (query->filters.void_value)
        ARRAY_PUSH(filters->conditions, (struct condition){ .wanted.kind = VALUE_VOID });
    for (size_t filter = 0; filter < VALUE_FILTER_COUNT; filter++) {
        struct texts texts = query->filters.values[filter];
        for (size_t i = 0; i < texts.count; i++) {
            if (!add_condition(filters, options[filter].kind, texts.items[i], error)) {
                error_prefix(error, options[filter].option);
                value_filters_free(filters);
                return NULL;
            }
        }
    }
    return filters;
}

void value_filters_free(struct value_filters *filters)
{
    if (!filters)
        return;
    for (size_t i = 0; i < filters->conditions.count; i++)
        patterns_free(&filters->conditions.items[i].pattern);
    ARRAY_FREE(filters->conditions);
    ARRAY_FREE(filters->answers);
    values_free(&filters->values);
    buffer_free(&filters->text);
    free(filters);
}

static bool meets(struct value_filters *filters, struct condition *condition,
                  const struct value *value)
{
    const struct value *wanted = &condition->wanted;
    bool has_type_name = value->kind == VALUE_STRUCT || value->kind == VALUE_OBJECT;
    if (value->is_null || wanted->kind != (has_type_name ? VALUE_CLASS : value->kind))
        return false;
    if (patterns_given(&condition->pattern)) {
        buffer_truncate(&filters->text, 0);
        utf8_add_utf16(&filters->text, value->data);
        return patterns_match(&condition->pattern, buffer_text(&filters->text));
    }
    if (value->kind == VALUE_FLOAT || value->kind == VALUE_DOUBLE)
        return value->real == wanted->real || (isnan(value->real) && isnan(wanted->real));
    return value->bits == wanted->bits;
}

static size_t count_conditions_met(struct value_filters *filters)
{
    size_t met = 0;
    for (size_t i = 0; i < filters->conditions.count; i++) {
        bool is_met = false;
        for (size_t value = 0; !is_met && value < filters->values.list.count; value++)
            is_met =
                meets(filters, &filters->conditions.items[i], &filters->values.list.items[value]);
        met += is_met;
    }
    return met;
}

static bool blob_meets_any(struct value_filters *filters, const struct calls *calls, uint32_t blob,
                           bool is_result)
{
    if (blob == NONE)
        return false;
    ARRAY_EXTEND(filters->answers, (size_t)blob + 1);
    uint8_t *answer = &filters->answers.items[blob];
    unsigned shift = is_result ? ANSWER_BITS : 0;
    if (!(*answer >> shift & ANSWER_KNOWN)) {
        filters->values.list.count = 0;
        (is_result ? values_add_result : values_add_arguments)(&filters->values,
                                                               intern_bytes(&calls->blobs, blob));
        unsigned learnt = ANSWER_KNOWN | (count_conditions_met(filters) > 0 ? ANSWER_YES : 0);
        *answer |= (uint8_t)(learnt << shift);
    }
    return *answer >> shift & ANSWER_YES;
}

bool value_filters_match(struct value_filters *filters, const struct calls *calls, uint32_t call)
{
    if (calls->kind[call] != CALL_DETAILED ||
        !(blob_meets_any(filters, calls, calls->values[call].enter, false) ||
          blob_meets_any(filters, calls, calls->values[call].leave, true)))
        return false;
    if (!filters->wants_all)
        return true;
    values_of_call(&filters->values, calls, call);
    return count_conditions_met(filters) == filters->conditions.count;
}

void value_filters_mark(struct value_filters *filters, struct values *values)
{
    for (size_t at = values->list.count; at-- > 0;) {
        struct value *value = &values->list.items[at];
        for (size_t i = 0; !value->is_match && i < filters->conditions.count; i++)
            value->is_match = meets(filters, &filters->conditions.items[i], value);
        value->holds_match |= value->is_match;
        if (value->parent != NONE)
            values->list.items[value->parent].holds_match |= value->holds_match;
    }
}

bool value_filters_ok(const struct value_filters *filters, struct error *error)
{
    for (size_t i = 0; i < filters->conditions.count; i++)
        if (!patterns_ok(&filters->conditions.items[i].pattern, error))
            return false;
    return true;
}
