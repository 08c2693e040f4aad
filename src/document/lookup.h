/* Questions about one moment or one event of an open document. */
#ifndef STACKDIVE_DOCUMENT_LOOKUP_H
#define STACKDIVE_DOCUMENT_LOOKUP_H

#include "analysis/process_table.h"
#include "document/document.h"

/* Who had these ids at that time. Either id may be NO_ID; a known thread gives its process. */
struct owner lookup_owner(const struct document *document, int64_t pid, int64_t tid,
                          double time_ms);
/* Whom the event is about: kernel records name that in their payload, not in their header. */
struct owner lookup_event_owner(const struct document *document, const struct event *event);

/* Ids in the trace's frames, root first. Release with ARRAY_FREE(frames.list). */
struct event_frames {
    ARRAY(uint32_t) list;
};

/*
 * Appends the stack of the event with this `number`, without process and thread frames; nothing if
 * it has none. It reads on from the event until the stack is whole, at worst to the end.
 */
bool lookup_event_stack(struct document *document, uint64_t number, struct event_frames *frames,
                        struct progress *progress, struct error *error);

#endif
