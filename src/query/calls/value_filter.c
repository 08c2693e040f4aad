#include "query/calls/value_filter.h"

#include "base/text.h"
#include "pattern/patterns.h"
#include "query/calls/value_parse.h"

#include <math.h>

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
