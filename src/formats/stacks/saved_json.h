/* What the formats that are JSON have in common. */
#ifndef STACKDIVE_FORMATS_STACKS_SAVED_JSON_H
#define STACKDIVE_FORMATS_STACKS_SAVED_JSON_H

#include "formats/stacks/saved.h"
#include "io/json.h"

#define PLACE_BIT(place) (UINT64_C(1) << (place))

/* For a probe: the PLACE_BIT of each place at which the member's head has a value. */
uint64_t saved_json_places(const struct member *member, const struct json_handler *handler);

/* Reads the member's text. Sets `stopped` if it ends early. */
void saved_read_json(const struct read_request *request, const struct json_handler *handler,
                     void *context, struct error *stopped);

/* True once for each value: false for the end of an object or array. */
bool starts_value(const struct json_item *item);
/* Whether a value starts that is not of the kind that belongs at its place. */
bool starts_other_than(const struct json_item *item, enum json_kind wanted);
/* The item's number; NAN when it has none. */
double number_or_nan(const struct json_item *item);
/* Replaces the content of `text` with the item's. */
void keep_text(struct buffer *text, const struct json_item *item);

#endif
