/*
 * The three ways in which an ETL file describes its own events. What is malformed is ignored, and
 * its events then show as undecoded.
 */
#ifndef STACKDIVE_EVENTS_METADATA_H
#define STACKDIVE_EVENTS_METADATA_H

#include "events/catalog.h"

/* An EventSource writes its manifest as events, a chunk in each. */
struct manifests *manifests_new(void);
void manifests_free(struct manifests *manifests);
void manifest_learn_chunk(struct event_catalog *catalog, const struct event *event);
void manifest_learn(struct event_catalog *catalog, const struct guid *provider, struct bytes xml);

/* Merging adds the schemas of the providers that are installed on the recording machine. */
void event_info_learn(struct event_catalog *catalog, struct bytes payload);
void map_info_learn(struct event_catalog *catalog, struct bytes payload);

/* A TraceLogging event carries its schema, and its provider's traits, as extended data. */
struct description tracelogging_describe(struct event_catalog *catalog, struct bytes schema,
                                         struct bytes traits, uint8_t opcode);

/* Returns "Task/Opcode", or whichever of the two says something; or NULL when neither does. */
const char *name_of_task(struct arena *arena, const char *task, const char *opcode);

#endif
