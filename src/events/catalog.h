/*
 * The event types of one stream, and what its events have taught about each other: manifests,
 * merged metadata and file names. Each event teaches once, on the first pass that reaches it.
 */
#ifndef STACKDIVE_EVENTS_CATALOG_H
#define STACKDIVE_EVENTS_CATALOG_H

#include "events/file_names.h"
#include "events/schema.h"

/* What a trace says of one kind of event, in the catalog's arena. Any part may be NULL. */
struct description {
    const char *provider_name, *name;
    const struct schema *schema;
};

struct event_catalog {
    struct event_stream *stream;
    struct arena arena;
    uint64_t events_seen;
    struct file_names files;

    struct intern type_keys;
    ARRAY(struct type_record *) types;
    struct intern family_keys; /* a provider and an id, or a provider alone */
    ARRAY(struct family) families;
    struct intern map_keys;
    ARRAY(struct value_map *) maps;
    struct manifests *manifests;
    bool file_key_used;
    struct buffer scratch;

    /* A pass may leave out known events whose type's index has a byte other than 0 here. */
    struct bytes unwanted;
};

struct event_catalog *event_catalog_new(struct event_stream *stream);
void event_catalog_free(struct event_catalog *catalog);

/* Returns NULL for a new key. A key is whatever tells the reader's types apart. */
const struct event_type *catalog_find(const struct event_catalog *catalog, struct bytes key);
/*
 * Adds a type. `identity` has its GUID, id, opcode, version, level and keywords, and `own` is what
 * its records say of themselves.
 */
const struct event_type *catalog_add(struct event_catalog *catalog, struct bytes key,
                                     struct event_type identity, struct description own);

/* These two serve catalog_observe(), for the few types that have a role. */
const struct event_type *catalog_type_by_payload(struct event_catalog *catalog,
                                                 const struct event *event);
void catalog_learn(struct event_catalog *catalog, const struct event *event);

/* Call these before each pass, and before delivering each event. The second may change its type. */
void catalog_begin_pass(struct event_catalog *catalog);
static inline void catalog_observe(struct event_catalog *catalog, struct event *event)
{
    if (event->type->role)
        event->type = catalog_type_by_payload(catalog, event);
    if (event->number != catalog->events_seen)
        return;

    struct event_stream *stream = catalog->stream;
    stream->event_count = ++catalog->events_seen;
    stream->last_event_ms = MAX(stream->last_event_ms, event->time_ms);
    if (event->type->role)
        catalog_learn(catalog, event);
    /* The catalog owns every type, so it may change this one. */
    ((struct event_type *)event->type)->count++;
}

/* The readers of metadata call the next five. The first description of an event stands. */
void catalog_describe(struct event_catalog *catalog, const struct event_type *identity,
                      struct description description);
void catalog_name_provider(struct event_catalog *catalog, const struct guid *guid,
                           const char *name);
/* Returns the named map, which is empty until it is filled in: a schema may precede its maps. */
struct value_map *catalog_map(struct event_catalog *catalog, const struct guid *provider,
                              const char *name);
/* These copy text into the catalog's arena, as valid UTF-8. */
const char *catalog_text8(struct event_catalog *catalog, struct bytes text);
const char *catalog_text16(struct event_catalog *catalog, struct bytes text);

/* Returns "Request/Start", "Request/24" for a provider's own opcode, or "Request" for opcode 0. */
const char *catalog_name_with_opcode(struct event_catalog *catalog, struct bytes name,
                                     uint8_t opcode);

#endif
