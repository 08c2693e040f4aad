/* MSF is the container of a PDB: numbered streams, each scattered over the file's blocks. */
#ifndef STACKDIVE_SYMBOLS_PDB_MSF_H
#define STACKDIVE_SYMBOLS_PDB_MSF_H

#include "base/cursor.h"
#include "os/file.h"

enum { MSF_READ_LIMIT = 64 * 1024 };
enum { STREAM_INFO = 1, STREAM_TYPES, STREAM_DBI, STREAM_IDS, NO_STREAM = 0xFFFF };

/* A part of a stream. */
struct msf_span {
    uint32_t stream;
    uint64_t start, end;
};

struct msf;

/*
 * Reads the directory, and shares `file`. The streams together are never larger than the file. An
 * error completes "the file is ...", and names the kind of a file that is something else.
 */
struct msf *msf_open(struct file *file, struct error *error);
void msf_close(struct msf *msf);

/* It is empty for a stream that does not exist. */
struct msf_span msf_whole(const struct msf *msf, uint32_t stream);

/*
 * The first `size` bytes of the span (at most MSF_READ_LIMIT), or fewer at its end, valid until the
 * next read. Reading forward in small pieces is cheap.
 */
struct cursor msf_read(struct msf *msf, struct msf_span span, size_t size);
/*
 * Reads a record of symbols or types, from its kind on, and moves `records` past it. The cursor has
 * failed if the record is cut.
 */
struct cursor msf_next_record(struct msf *msf, struct msf_span *records);

/* What is left of `span` after its first `size` bytes. */
static inline struct msf_span msf_after(struct msf_span span, uint64_t size)
{
    return (struct msf_span){ span.stream, span.start + size, span.end };
}

/* Sets the error "damaged at byte N of stream S", and is false. */
bool msf_damaged_at(struct msf_span place, struct error *error);

#endif
