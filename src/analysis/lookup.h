/* Questions about one moment or one event of an open document. */
#ifndef STACKDIVE_ANALYSIS_LOOKUP_H
#define STACKDIVE_ANALYSIS_LOOKUP_H

#include "analysis/document.h"

/* Indexes in the trace's processes and threads, or NONE. */
struct owner {
    uint32_t process, thread;
};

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
 * The stack of the event that a scan delivers as number `ordinal`, counted from 0 over all records,
 * without process and thread frames. Empty when it has none. Costs at most one pass.
 */
bool lookup_event_stack(struct document *document, uint64_t ordinal, struct event_frames *frames,
                        struct progress *progress, struct error *error);

#endif
