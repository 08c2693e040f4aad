/* The container of a PDB: numbered streams, each scattered over the file's blocks. */
#ifndef STACKDIVE_SYMBOLS_PDB_MSF_H
#define STACKDIVE_SYMBOLS_PDB_MSF_H

#include "base/cursor.h"
#include "os/file.h"

enum { MSF_READ_LIMIT = 64 * 1024 };

struct msf;

/*
 * Reads the directory; `file` is borrowed. The streams together are never larger than the file. An
 * error completes "the file is ...", and names the kind of a file that is something else.
 */
struct msf *msf_open(const struct file *file, struct error *error);
void msf_close(struct msf *msf);

/* 0 for a stream that does not exist. */
uint32_t msf_size(const struct msf *msf, uint32_t stream);
/*
 * Up to `size` bytes (at most MSF_READ_LIMIT), fewer at the stream's end, valid until the next
 * call. Reading forward in small pieces is cheap.
 */
struct cursor msf_read(struct msf *msf, uint32_t stream, uint64_t offset, size_t size);

#endif
