/*
 * Exceptions as processing instructions: <?exception ThreadId="1" Type="..." ...?>. DebugTools has
 * no place for exceptions, and its importer refuses any new element but passes over these.
 */
#ifndef STACKDIVE_FORMATS_DEBUGTOOLS_INSTRUCTIONS_H
#define STACKDIVE_FORMATS_DEBUGTOOLS_INSTRUCTIONS_H

#include "model/trace.h"

/* The calls that exceptions name by thread and sequence. A zeroed list is empty. */
struct call_references {
    ARRAY(struct call_reference) list;
};

/* Appends the whole instruction. */
void instruction_write(struct buffer *out, const struct exception *exception,
                       const struct calls *calls);
/* Adds the exception that an instruction's `data` describes. False if that is malformed. */
bool instruction_read(struct trace *trace, const char *data, struct call_references *references);
/* Fills in the exceptions' calls and frames, from the calls that have been read so far. */
void call_references_resolve(struct call_references *references, struct trace *trace);

#endif
