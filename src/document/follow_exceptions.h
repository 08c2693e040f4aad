/* The exceptions of a trace that is still being written, as they happen. */
#ifndef STACKDIVE_DOCUMENT_FOLLOW_EXCEPTIONS_H
#define STACKDIVE_DOCUMENT_FOLLOW_EXCEPTIONS_H

#include "base/progress.h"
#include "model/trace.h"

/* The trace has the processes and threads so far. Returning false ends the following. */
struct exception_sink {
    bool (*exception)(void *context, const struct trace *trace, const struct exception *exception);
    void *context;
    /* Called, unless NULL, once the recording has ended and all its names are known. */
    void (*end)(void *context, const struct trace *trace);
};

/*
 * Delivers each exception once, in time order, with the names known by then: precompiled code is
 * named only as a recording ends. One that has no handler yet is held back for a moment. The result
 * is that of the scan in formats/follow.h; when cancelled, it still delivers what it has.
 */
bool follow_exceptions(const char *path, struct exception_sink sink, struct warnings *warnings,
                       struct progress *progress, struct error *error);

#endif
