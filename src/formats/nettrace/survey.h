/*
 * What opening needs to know of an event block. Finding it out takes a look at every row, but at
 * nothing outside the block, so a second core does a share of the blocks of a large file.
 */
#ifndef STACKDIVE_FORMATS_NETTRACE_SURVEY_H
#define STACKDIVE_FORMATS_NETTRACE_SURVEY_H

#include "formats/nettrace/nettrace.h"

/* Rows that follow each other and were captured by one thread. */
struct sequence_span {
    uint64_t thread;
    uint32_t first, last; /* their sequence numbers */
    uint64_t lost; /* between them */
};

/* A zeroed survey is ready for use, and may be used again. */
struct block_survey {
    uint64_t offset; /* of the block's body */
    uint32_t size; /* up to the end of its last good row */
    bool is_whole;
    int64_t first_ticks, last_ticks;
    ARRAY(struct run_start) runs; /* none when it has too many to keep */
    ARRAY(struct sequence_span) spans;
};

void survey_block(struct block_survey *survey, const struct nettrace *trace, uint64_t offset,
                  struct bytes body);
void block_survey_free(struct block_survey *survey);

/* Starts at the trace's `next_offset`. Returns NULL if the rest of the file is too small to share.
 */
struct surveyor *surveyor_new(const struct nettrace *trace);
/*
 * Returns the survey of the block, valid until the next call; or NULL if the block is left to the
 * caller. Blocks must be asked for in the file's order. These two accept NULL.
 */
const struct block_survey *surveyor_find(struct surveyor *surveyor, const struct block *block);
void surveyor_free(struct surveyor *surveyor);

#endif
