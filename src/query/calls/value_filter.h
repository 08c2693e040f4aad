/* The options that look for values in the arguments and results of calls. */
#ifndef STACKDIVE_QUERY_CALLS_VALUE_FILTER_H
#define STACKDIVE_QUERY_CALLS_VALUE_FILTER_H

#include "base/error.h"
#include "decode/value.h"
#include "query/query.h"

/* One thread at a time may use the filters. */
struct value_filters;

/*
 * Returns the first value option that the query gives, such as "--int32-value"; NULL when it has
 * none.
 */
const char *value_option_given(const struct query *query);

/* Returns NULL, with a usage error, when a value is malformed or out of range. */
struct value_filters *value_filters_new(const struct query *query, struct error *error);
void value_filters_free(struct value_filters *filters);

/*
 * Returns whether the call holds any of the values, or all with --all-values. Decodes a blob only
 * once.
 */
bool value_filters_match(struct value_filters *filters, const struct calls *calls, uint32_t call);
/* Sets `is_match` and `holds_match` throughout the list. */
void value_filters_mark(struct value_filters *filters, struct values *values);
/* Fails, with the cause, if a pattern could not give an answer. */
bool value_filters_ok(const struct value_filters *filters, struct error *error);

/*
 * Parses a bool, a character or a number, as typed in an option, into a value whose `kind` is set.
 * The usage error points at the place, or gives the range.
 */
bool value_parse(const char *text, struct value *value, struct error *error);

#endif
