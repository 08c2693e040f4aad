/*
 * The .NET runtime's EventPipe files, versions 4 to 6, as a stream of events.
 *
 * Opening reads the file once in its own order. That lists the event blocks with their time spans,
 * and records what each id of a stack, thread, label list or kind of event meant at each place in
 * the file. A pass then opens a block only when its first event is due, so memory holds just the
 * blocks that overlap in time, whether or not the file has sequence points.
 */
#ifndef STACKDIVE_FORMATS_NETTRACE_NETTRACE_H
#define STACKDIVE_FORMATS_NETTRACE_NETTRACE_H

#include "base/intern.h"
#include "events/catalog.h"
#include "events/history.h"
#include "events/merge_heap.h"
#include "formats/nettrace/rows.h"
#include "os/file.h"

/*
 * The stacks that ids stand for at each place in a nettrace file. Equal stacks are kept once.
 * Writers number their stacks 1, 2, 3 after each sequence point, so such a series is a plain array,
 * and only ids that break the pattern need a history. A zeroed table is empty.
 */

/* The table as it stood at one place in the file. */
struct stack_scope {
    size_t first_slot;
    uint32_t first_id, count; /* of the latest series */
    uint64_t horizon; /* definitions before this offset are forgotten */
};

struct stack_table {
    struct intern stacks;
    ARRAY(uint32_t) slots; /* every definition: an id in `stacks`, or NONE for an empty stack */
    struct history earlier_series; /* by file offset */
    struct stack_scope scope;
};

void stack_table_forget(struct stack_table *table, uint64_t offset);

/* An id in `stacks`, or NONE. `scope` is the table's when the block at `offset` was met. */
static inline uint32_t stack_table_find(struct stack_table *table, const struct stack_scope *scope,
                                        uint64_t offset, uint32_t id)
{
    if (id - scope->first_id < scope->count)
        return table->slots.items[scope->first_slot + (id - scope->first_id)];
    return history_value(&table->earlier_series, id, scope->horizon, offset);
}

/* The numbers are those of version 6. */
enum block_kind {
    BLOCK_END,
    BLOCK_TRACE,
    BLOCK_EVENTS,
    BLOCK_METADATA,
    BLOCK_SEQUENCE_POINT,
    BLOCK_STACKS,
    BLOCK_THREADS,
    BLOCK_REMOVED_THREADS,
    BLOCK_LABELS,
    BLOCK_UNKNOWN,
};

struct block {
    enum block_kind kind;
    uint64_t body, size, end; /* `end` is where the next one starts */
};

enum head_state { HEAD_GOOD, HEAD_SHORT, HEAD_BAD };

/* Up to version 5, blocks are tagged objects, and only the kinds up to BLOCK_STACKS exist. */
enum { TAG_END_OF_STREAM = 1, TAG_BEGIN = 5, TAG_END = 6, OBJECTS_AT = 32 };

const char *nettrace_block_name(enum block_kind kind);
/* Finds the whole block at `at` of a file, of which `stream` holds the part from `offset` on. */
enum head_state nettrace_next_block(struct bytes stream, uint64_t offset, uint64_t at,
                                    struct block *block, struct bytes *body);

/* The file offsets before which definitions have been forgotten. */
struct horizons {
    uint64_t labels, threads, kinds;
};

/* The first of some rows in time order. */
struct run_start {
    uint32_t payload_at, previous_end, end; /* offsets in the block */
    struct row row; /* its payload's address is stale */
};

struct event_block {
    uint64_t offset;
    uint32_t size; /* up to the end of its last good row */
    uint32_t first_run, run_count; /* in `run_starts`; none when it has too many to keep */
    int64_t first_ticks, last_ticks;
    struct horizons horizons;
    struct stack_scope stacks;
};

struct nettrace_thread {
    int64_t pid, tid;
    const char *name;
};

enum label_override { SETS_OPCODE = 1, SETS_KEYWORDS = 2, SETS_LEVEL = 4, SETS_VERSION = 8 };

/* What a label list changes of an event's metadata. It has no padding. */
struct overrides {
    uint64_t keywords;
    uint8_t opcode, level, version, unused;
    uint32_t which;
};

struct label_list {
    struct guid activity, related_activity;
    struct overrides overrides;
};

/* One piece of metadata. */
struct declared_kind {
    struct event_type identity;
    struct description description; /* its name is still without the opcode */
    const struct event_type *type;
};

struct nettrace {
    struct event_stream stream;
    struct file *file;
    char *label;
    bool is_version_6;
    int64_t pid;
    struct warnings warnings; /* from listing the blocks; each pass repeats them */

    /* Histories go by file offset, and hold indexes into the table beside them. */
    struct history thread_ids, label_ids, kind_ids;
    struct intern threads, label_lists, kind_keys;
    ARRAY(struct declared_kind) kinds;
    struct intern thread_names;
    struct stack_table stacks;

    /* How far the file is listed. */
    uint64_t next_offset;
    bool is_damaged;
    struct horizons horizons;
    struct map sequence_slots; /* by capturing thread */
    ARRAY(uint32_t) sequences;

    ARRAY(struct event_block) blocks; /* in the file's order */
    ARRAY(struct run_start) run_starts;
    size_t first_new_block;
    uint64_t old_event_count; /* in the blocks before that one */

    /* The latest pass read these, which are the last so many of `blocks`, by their first time. */
    ARRAY(const struct event_block *) planned;
    ARRAY(struct merge_key) checkpoints;
};

/* Takes over the file. It lists no blocks until it is told to grow. */
struct event_stream *nettrace_open_file(struct file *file, const char *label, struct error *error);

/* Room that is used again for each block. Zeroed is empty. */
struct block_room {
    ARRAY(uint8_t) bytes;
};

/* These two change nothing of the trace. The second is false when the block's size must be wrong.
 */
enum head_state nettrace_find_block(const struct nettrace *trace, uint64_t offset,
                                    struct block *block);
bool nettrace_read_block(const struct nettrace *trace, const struct block *block,
                         struct block_room *room, struct bytes *body);

/* blocks.c and metadata.c. False when the block is malformed; what came before the fault counts. */
struct block_survey;
bool nettrace_take_events(struct nettrace *trace, const struct block_survey *survey);
/* This takes a block of any other kind. */
bool nettrace_take_block(struct nettrace *trace, enum block_kind kind, uint64_t offset,
                         struct bytes body);
bool nettrace_take_metadata(struct nettrace *trace, uint64_t offset, struct bytes body);
const struct event_type *nettrace_type_with(struct nettrace *trace, uint32_t kind,
                                            struct overrides overrides);
/* For events whose metadata is lost. */
const struct event_type *nettrace_unknown_type(struct nettrace *trace);

/* scan.c */
bool nettrace_scan(struct event_stream *stream, struct event_sink sink, struct warnings *warnings,
                   struct progress *progress, struct error *error);
bool nettrace_scan_new(struct event_stream *stream, struct event_sink sink,
                       struct warnings *warnings, struct progress *progress, struct error *error);
void nettrace_scan_from(struct event_stream *stream, uint64_t first, struct event_sink sink);

/* How far a thread's count of events has risen. One that falls is that of a new thread. */
static inline uint32_t events_between(uint32_t earlier, uint32_t later)
{
    return later - earlier <= INT32_MAX ? later - earlier : 0;
}

/* Version 6's text: a size, then UTF-8. */
static inline struct bytes take_sized_text(struct cursor *c)
{
    return cursor_take(c, (uint32_t)cursor_varint(c));
}

/* What follows a 16-bit size. */
static inline struct cursor take_sized_part(struct cursor *c)
{
    return cursor_over(cursor_take(c, cursor_u16(c)));
}

extern const struct event_format nettrace_facts;

#endif
