/*
 * Finds the endpoints that an event satisfies, without trying the others. Thousands of definitions
 * may wait for one kind of event and differ only in a field's value, so those are found by hashing
 * the value.
 */
#ifndef STACKDIVE_WPA_REGIONS_ENDPOINT_INDEX_H
#define STACKDIVE_WPA_REGIONS_ENDPOINT_INDEX_H

#include "wpa/regions/definitions.h"

/* What the events so far say about one endpoint. */
struct endpoint_evidence {
    const struct event_type *provider_type; /* any type of its provider that was met */
    const struct event_type *type; /* one that it accepts */
    const struct event_type *other_version; /* one that it would accept but for the version */
    const char *missing_field;
    uint64_t hits;
    double first_ms, last_ms;
};

struct endpoint_index;

struct endpoint_index *endpoint_index_new(const struct definitions *definitions);
void endpoint_index_free(struct endpoint_index *index);

/* The endpoints that `event` satisfies, in ascending order. Valid until the next call. */
size_t endpoint_index_match(struct endpoint_index *index, const struct event *event,
                            const uint32_t **endpoints);
/* After that call: the endpoints that would accept the event's type, but for its version. */
size_t endpoint_index_other_versions(const struct endpoint_index *index, const struct event *event,
                                     const uint32_t **endpoints);
struct endpoint_evidence endpoint_index_evidence(const struct endpoint_index *index,
                                                 uint32_t endpoint);

#endif
