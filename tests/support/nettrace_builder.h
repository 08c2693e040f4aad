/*
 * Writes synthetic nettrace files. An event takes its time and thread from the latest
 * nettrace_at() and nettrace_as(), and goes into the file in the order given. Needs no running
 * test.
 */
#ifndef STACKDIVE_TESTS_SUPPORT_NETTRACE_BUILDER_H
#define STACKDIVE_TESTS_SUPPORT_NETTRACE_BUILDER_H

#include "tests/support/payload.h"

#include <stdio.h>

/* Zero means the default. */
struct nettrace_options {
    unsigned version; /* 5; or 6 */
    unsigned pointer_size; /* 8 */
    uint32_t pid; /* 100 */
    double start_ms; /* after that of other traces, for those that share a clock */
    bool uncompressed_rows;
    bool killed; /* no end tag */
    size_t block_size; /* 64 KiB */
    FILE *out; /* takes blocks as they fill; else all stays in memory */
};

struct nettrace_kind {
    const char *provider;
    uint32_t id;
    const char *name; /* NULL for the runtime's own events */
    uint8_t version, opcode;
    /*
     * Such as "Count:i32 Url:string Ids:u64[]", or NULL. The types are bool, char, i8 to i64, u8 to
     * u64, f32, f64, time, guid and string.
     */
    const char *fields;
};

struct nettrace_builder;

struct nettrace_builder *nettrace_begin(struct nettrace_options options);
/* Frees the builder. The caller frees the file's bytes, which are none if they went to `out`. */
struct buffer nettrace_finish(struct nettrace_builder *trace);
/* Ends the current block, and flushes `out`. */
void nettrace_flush(struct nettrace_builder *trace);
void nettrace_sequence_point(struct nettrace_builder *trace);

void nettrace_at(struct nettrace_builder *trace, double ms);
/* Only version 6 can say that an event is of another process. */
void nettrace_as(struct nettrace_builder *trace, uint32_t pid, uint64_t tid);
void nettrace_on_cpu(struct nettrace_builder *trace, uint32_t cpu);
/* For the next event alone. */
void nettrace_activity(struct nettrace_builder *trace, struct guid activity, struct guid related);
/* Skips sequence numbers of the current thread. */
void nettrace_lose(struct nettrace_builder *trace, uint32_t count);

/* Any event. Its metadata is written on first use. */
void nettrace_event(struct nettrace_builder *trace, struct nettrace_kind kind,
                    struct payload payload, struct addresses stack);
/*
 * A whole block, for what the calls here cannot write: `name` serves version 5, `kind` version 6.
 */
void nettrace_raw_block(struct nettrace_builder *trace, const char *name, uint8_t kind,
                        struct payload body);

/* The runtime's events; payload.h has their payloads. */
void nettrace_clr(struct nettrace_builder *trace, uint32_t id, uint8_t version,
                  struct payload payload, struct addresses stack);
void nettrace_rundown(struct nettrace_builder *trace, uint32_t id, uint8_t version,
                      struct payload payload);
void nettrace_sample(struct nettrace_builder *trace, bool is_managed, struct addresses stack);
void nettrace_process_info(struct nettrace_builder *trace, const char *command_line);

#endif
