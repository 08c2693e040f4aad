/* PayloadIdentifier: tests on the text of an event's fields. */
#ifndef STACKDIVE_WPA_REGIONS_PAYLOAD_CONDITIONS_H
#define STACKDIVE_WPA_REGIONS_PAYLOAD_CONDITIONS_H

#include "events/fields.h"
#include "pattern/patterns.h"
#include "wpa/xml_tree.h"

/* Compiles an attribute of `node`, for `pool` to own. An absent one gives NULL, and is no error. */
bool compile_attribute(struct patterns *pool, const struct xml_node *node, const char *attribute,
                       unsigned flags, struct regex **regex, struct error *error);

enum relation { IS_EQUAL, CONTAINS, DOES_NOT_CONTAIN, MATCHES_REGEX };

struct payload_condition {
    const char *field, *value;
    /* Windows prints numbers, truths and GUIDs in several ways; this is field_add_canonical()'s. */
    const char *canonical;
    enum relation relation;
    struct regex *regex;
};

struct payload_conditions {
    const struct payload_condition *items;
    size_t count;
};

/* Reads the PayloadIdentifier children of `node`. */
bool payload_conditions_read(const struct xml_node *node, struct arena *arena,
                             struct patterns *pool, struct payload_conditions *conditions,
                             struct error *error);
/* Tells whether all conditions hold. One on an absent field fails, and names it in `missing`. */
bool payload_conditions_hold(struct payload_conditions conditions, const struct event *event,
                             struct buffer *scratch, const char **missing);

/* Finds a field by its exact name, or else in any letter case. */
bool payload_field_named(const struct event *event, const char *name, struct field *field);
/* Appends one spelling for all fields of equal value: decimal, for whatever is an integer. */
void field_add_canonical(const struct field *field, struct buffer *out);

#endif
