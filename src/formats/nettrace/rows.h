/* The rows of an event block. A compressed row leaves out what it shares with the one before. */
#ifndef STACKDIVE_FORMATS_NETTRACE_ROWS_H
#define STACKDIVE_FORMATS_NETTRACE_ROWS_H

#include "base/cursor.h"

struct row {
    uint32_t metadata_id, sequence, cpu, stack_id;
    uint32_t label_id; /* version 6 has this in place of the activities */
    uint64_t thread, capturing_thread; /* ids, or in version 6 indexes */
    uint64_t ticks;
    struct guid activity, related_activity;
    struct bytes payload;
};

/* A copy of a reader goes on from the same place. */
struct row_reader {
    struct cursor cursor;
    bool is_compressed, is_version_6;
    struct row row;
};

struct row_reader row_reader_of(struct bytes block, bool is_version_6);
/* False at the end of the block, and at a malformed row, after which the cursor is not ok. */
bool row_next(struct row_reader *reader);

#endif
