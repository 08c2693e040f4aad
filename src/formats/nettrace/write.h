/* Writes the blocks of a nettrace of version 4 or 5. */
#ifndef STACKDIVE_FORMATS_NETTRACE_WRITE_H
#define STACKDIVE_FORMATS_NETTRACE_WRITE_H

#include "events/own_events.h"
#include "formats/nettrace/nettrace.h"

/* The end of a file. Its bytes may be taken away at any time, if `offset` is raised by as many. */
struct nettrace_output {
    struct buffer bytes;
    uint64_t offset; /* of the first of them in the file */
};

/* `kind` is of events, metadata, stacks or a sequence point. */
void block_add(struct nettrace_output *out, enum block_kind kind, struct bytes body);

/* The rows of one block of events or of metadata. A zeroed struct is empty. */
struct row_writer {
    struct buffer rows;
    struct row previous;
    uint64_t first_ticks, last_ticks;
};

void row_add(struct row_writer *writer, const struct row *row);
/* Adds the block if it has a row, and leaves the writer zeroed. */
void rows_flush(struct row_writer *writer, enum block_kind kind, struct nettrace_output *out);

/* This captures the events of our own. No thread of a runtime has such an id. */
enum { OWN_THREAD = INT32_MAX };

struct own_field {
    enum { OWN_U64 = 12, OWN_STRING = 18 } type;
    const char *name;
};

/* Appends the payload of the row of metadata that declares an event of our own. */
void metadata_add(struct buffer *payload, uint32_t metadata_id, enum own_event id, const char *name,
                  const struct own_field *fields, size_t count);

#endif
