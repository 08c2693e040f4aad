/* The events that a query chooses from a trace that is still being written. */
#ifndef STACKDIVE_QUERY_EVENTS_WATCH_H
#define STACKDIVE_QUERY_EVENTS_WATCH_H

#include "query/events/filter.h"

/* The document has the processes and threads so far. Returning false ends the watch. */
struct watch_sink {
    bool (*event)(void *context, const struct document *document, const struct event *event);
    void *context;
    /* Called once the recording has ended. */
    void (*end)(void *context, const struct document *document);
};

/* The result is that of the scan in formats/follow.h. */
bool event_watch(const char *path, const struct query *query, struct watch_sink sink,
                 struct warnings *warnings, struct progress *progress, struct error *error);

#endif
