/*
 * Writes synthetic ETL files. A record takes its time, CPU, process and thread from the latest
 * etl_at(), etl_on_cpu() and etl_as(). Needs no running test.
 */
#ifndef STACKDIVE_TESTS_SUPPORT_ETL_BUILDER_H
#define STACKDIVE_TESTS_SUPPORT_ETL_BUILDER_H

#include "tests/support/payload.h"
#include "tests/support/xca_compress.h"

#include <stdio.h>

/* Zero means the default. */
struct etl_options {
    unsigned pointer_size; /* 8 */
    unsigned cpu_count; /* 4 */
    size_t buffer_size; /* 64 KiB */
    enum xca_kind compressed;
    unsigned clock; /* 1: performance counter; 2: system time; 3: CPU cycles */
    uint32_t events_lost, buffers_lost;
    bool never_closed; /* the header has no end time */
    FILE *out; /* a seekable file that takes buffers as they fill; else all stays in memory */
};

/* The `opcode` of processes, threads and images. */
enum etl_change { ETL_START = 1, ETL_END = 2, ETL_RUNDOWN_START = 3, ETL_RUNDOWN_END = 4 };

enum etl_header { ETL_SYSTEM, ETL_COMPACT, ETL_PERFINFO };

struct etl_event {
    struct guid provider;
    uint16_t id, task;
    uint8_t version, opcode, level;
    uint64_t keywords;
    struct guid activity, related_activity;
    struct payload payload;
    struct addresses stack; /* as extended data */
    const char *provider_name; /* with `schema`, makes it a TraceLogging event */
    struct payload schema; /* the event's name and fields */
};

struct etl_builder;

struct etl_builder *etl_begin(struct etl_options options);
/* Frees the builder. The caller frees the file's bytes, which are none if they went to `out`. */
struct buffer etl_finish(struct etl_builder *etl);
/* Ends the current buffer of every CPU. */
void etl_flush(struct etl_builder *etl);

void etl_at(struct etl_builder *etl, double ms);
void etl_on_cpu(struct etl_builder *etl, unsigned cpu);
void etl_as(struct etl_builder *etl, uint32_t pid, uint32_t tid);
/* For the records that follow: 4 is a 32-bit process on a 64-bit machine. */
void etl_pointer_size(struct etl_builder *etl, unsigned size);
int64_t etl_ticks(const struct etl_builder *etl, double ms);

/* Any record. */
void etl_kernel(struct etl_builder *etl, enum etl_header header, uint16_t hook, uint8_t version,
                struct payload payload);
void etl_classic(struct etl_builder *etl, struct guid provider, uint8_t opcode, uint8_t version,
                 struct payload payload);
void etl_event(struct etl_builder *etl, const struct etl_event *event);
/* A whole record, header included. */
void etl_raw(struct etl_builder *etl, struct bytes record);

/* The kernel's events. */
void etl_process(struct etl_builder *etl, enum etl_change change, uint32_t pid, const char *image,
                 const char *command_line);
void etl_thread(struct etl_builder *etl, enum etl_change change, uint32_t pid, uint32_t tid);
void etl_thread_name(struct etl_builder *etl, uint32_t pid, uint32_t tid, const char *name);
void etl_image(struct etl_builder *etl, enum etl_change change, uint32_t pid, uint64_t base,
               uint64_t size, const char *path);
void etl_image_pdb(struct etl_builder *etl, uint32_t pid, uint64_t base, struct guid guid,
                   uint32_t age, const char *pdb_name);
void etl_sample_interval(struct etl_builder *etl, double ms);
void etl_sample(struct etl_builder *etl, uint32_t tid, uint64_t address);
void etl_context_switch(struct etl_builder *etl, uint32_t old_tid, uint32_t new_tid);
void etl_ready_thread(struct etl_builder *etl, uint32_t woken_tid);
void etl_file_name(struct etl_builder *etl, uint64_t file_key, const char *path);
/* The completion of a read that the current thread asked for. */
void etl_disk_read(struct etl_builder *etl, uint64_t file_key, uint32_t bytes, double elapsed_ms);

/* A stack, or half of one, for the current thread's event at `owner_ms`. */
void etl_stack(struct etl_builder *etl, double owner_ms, struct addresses stack);
void etl_stack_key(struct etl_builder *etl, double owner_ms, bool is_kernel, uint64_t key);
void etl_define_stack_key(struct etl_builder *etl, uint64_t key, struct addresses stack);
/* A sample of the current thread, then its stack. */
void etl_sample_with_stack(struct etl_builder *etl, struct addresses stack);

/* The .NET runtime's events; payload.h has their payloads. */
void etl_clr(struct etl_builder *etl, uint16_t id, uint8_t version, struct payload payload,
             struct addresses stack);
void etl_clr_rundown(struct etl_builder *etl, uint16_t id, uint8_t version, struct payload payload);
void etl_clr_stack_walk(struct etl_builder *etl, struct addresses stack);
/* The manifest of an EventSource, in chunks of at most `chunk_size` bytes. */
void etl_manifest(struct etl_builder *etl, struct guid provider, const char *xml,
                  size_t chunk_size);

#endif
