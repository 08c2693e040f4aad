/* One ETL file: its header and the list of its buffers, each of which holds one CPU's records. */
#ifndef STACKDIVE_FORMATS_ETL_LOG_FILE_H
#define STACKDIVE_FORMATS_ETL_LOG_FILE_H

#include "base/progress.h"
#include "io/compression/xca.h"
#include "os/file.h"

enum { BUFFER_HEADER_SIZE = 72, CPU_LIMIT = 2048 };

struct log_header {
    uint32_t buffer_size, os_build, cpu_count, buffers_written, events_lost, buffers_lost;
    uint8_t pointer_size;
    uint64_t size_limit; /* 0 when there is none */
    bool is_circular, stops_when_full, is_compressed;
    xca_expander *expand; /* for the buffers that are compressed */
    int64_t start_ticks;
    uint64_t start_time, end_time; /* FILETIMEs; no end time until the recording is closed */
    double ticks_per_ms;
};

/* Which of a buffer's records loading it leaves. */
enum buffer_use {
    USE_ALL,
    USE_ALONE, /* all but its last sample, whose stack may be in a buffer that is not listed */
    USE_NAMES,
};

struct log_buffer {
    uint64_t offset;
    uint32_t stored_size, size; /* of its records, on disk and expanded */
    uint16_t cpu;
    bool is_compressed, is_cut;
    enum buffer_use use;
    int64_t first_ticks;
};

struct log_file {
    struct file *file;
    char *label;
    struct log_header header;
    ARRAY(struct log_buffer) buffers; /* those with records, in file order */
    size_t first_new_buffer; /* the first that the latest listing added */
    uint64_t next_offset, buffers_met;
    bool is_cut;
    bool tells_of_loss; /* a buffer is flagged as following lost events */

    /* Set when its clock is not that of the other files: its start, on theirs. */
    bool has_own_clock;
    double start_ms;
};

bool log_file_is_etl(struct bytes head);
/* Takes over `file`, also when it fails. Lists no buffers yet. */
bool log_file_open(struct log_file *log, struct file *file, const char *label, struct error *error);
void log_file_close(struct log_file *log);
/* The writer fills the header in when the recording stops. */
void log_file_reread_header(struct log_file *log);

/*
 * Lists the buffers after those met so far, skipping damage. Unless `is_last`, it stops before one
 * that may yet be completed. False only when cancelled.
 */
bool log_file_index(struct log_file *log, bool is_last, struct warnings *warnings,
                    struct progress *progress, struct error *error);

/*
 * Lists the first buffer from `offset` on, if one is near, and the others that start within
 * `length` bytes. It stops at damage, and tells of none.
 */
void log_file_list_some(struct log_file *log, uint64_t offset, uint64_t length,
                        enum buffer_use use);

/* These two judge by the buffers listed so far. */
bool log_file_is_full(const struct log_file *log);
bool log_file_has_wrapped(const struct log_file *log);

/* Room that is used again for each buffer. Zeroed is empty. */
struct log_memory {
    ARRAY(uint8_t) bytes;
};

/* The buffer's records, in `records`; fewer than its size when it is cut or does not expand. */
struct bytes log_file_load(const struct log_file *log, const struct log_buffer *buffer,
                           struct log_memory *records, struct log_memory *scratch);

#endif
