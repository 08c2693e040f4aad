/* A bool, character or number as the user types it in an option. */
#ifndef STACKDIVE_QUERY_CALLS_VALUE_PARSE_H
#define STACKDIVE_QUERY_CALLS_VALUE_PARSE_H

#include "base/error.h"
#include "model/value.h"

/* Fills in a value whose `kind` is set. The usage error points at the place, or gives the range. */
bool value_parse(const char *text, struct value *value, struct error *error);

#endif
