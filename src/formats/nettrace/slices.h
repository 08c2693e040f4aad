/* The inside of a splice, which splice.c fills and slices.c writes. */
#ifndef STACKDIVE_FORMATS_NETTRACE_SLICES_H
#define STACKDIVE_FORMATS_NETTRACE_SLICES_H

#include "formats/nettrace/splice.h"
#include "formats/nettrace/write.h"
#include "symbols/code_map.h"

#include <time.h>

/* A block of rows, and so a slice, ends once it has so many bytes. */
enum { FULL_SLICE = 256 * 1024 };

struct spliced_names {
    struct buffer rows; /* each has its kind, its thread, its size and its payload */
    struct code_map code;
    size_t rundown_size;
    bool has_reused_address;
};

struct slice {
    struct buffer blocks;
    uint64_t first_ticks, last_ticks, lost;
    bool has_samples;
};

struct splice {
    struct buffer header;
    size_t calendar_at; /* in the header, where the start's date is followed by its ticks */
    uint64_t start_ticks;
    struct timespec start_time;
    double ticks_per_ms;
    unsigned pointer_size;

    struct intern metadata; /* without their ids */
    ARRAY(struct spliced_kind) kinds;
    struct spliced_names names, fresh_names;
    bool has_fresh_names;
    struct buffer process_row; /* as in `names`; a runtime repeats it with every session */
    struct map met_addresses; /* each with the number of stacks that have held it */
    ARRAY(uint64_t) new_addresses;
    uint64_t new_stacks; /* both are since the last rundown began */

    ARRAY(struct slice) slices;
    size_t size; /* of their blocks */
    bool has_dropped;
    bool is_full; /* the last slice that was dropped went for want of room */

    /* These make up the slice that is being filled. */
    struct row_writer events;
    struct intern stacks;
    uint32_t stacks_before;
    uint64_t lost;
    bool has_samples;
};

void splice_close_slice(struct splice *splice);

#endif
