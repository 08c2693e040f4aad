/* The options that look for values in the arguments and results of calls. */
#ifndef STACKDIVE_QUERY_CALLS_VALUE_FILTER_H
#define STACKDIVE_QUERY_CALLS_VALUE_FILTER_H

#include "model/value.h"
#include "query/query.h"

/* For one thread at a time. */
struct value_filters;

/* The first value option that the query gives, such as "--int32-value"; NULL when it has none. */
const char *value_option_given(const struct query *query);

/* NULL, with a usage error, when a value is malformed or out of range. */
struct value_filters *value_filters_new(const struct query *query, struct error *error);
void value_filters_free(struct value_filters *filters);

/* Whether the call holds any of the values, or all with --all-values. Decodes a blob only once. */
bool value_filters_match(struct value_filters *filters, const struct calls *calls, uint32_t call);
/* Sets `is_match` and `holds_match` throughout the list. */
void value_filters_mark(struct value_filters *filters, struct values *values);
/* False, with the cause, if a pattern has failed to give an answer. */
bool value_filters_ok(const struct value_filters *filters, struct error *error);

#endif
