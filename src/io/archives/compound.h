/*
 * Compound files, from the specification [MS-CFB]: a file system inside a file, with storages for
 * folders and streams for files.
 *
 * Opening follows every chain of sectors once. A sector serves only the first chain that reaches
 * it, so neither a loop nor a shared chain makes the work or the content larger than the file.
 */
#ifndef STACKDIVE_IO_ARCHIVES_COMPOUND_H
#define STACKDIVE_IO_ARCHIVES_COMPOUND_H

#include "io/stream.h"

enum { COMPOUND_ROOT = 0 };

struct compound_entry {
    const char *name; /* NULL when the entry is not in use */
    bool is_stream;
    uint32_t parent; /* a storage; every chain of parents ends at COMPOUND_ROOT */
};

struct compound;

bool is_compound(struct bytes head);

/* Shares `file`. A damaged one has the entries that could be found, and sets `damage`. */
struct compound *compound_open(struct file *file, struct error *damage);
void compound_close(struct compound *compound);

uint32_t compound_entry_count(const struct compound *compound);
const struct compound_entry *compound_entry(const struct compound *compound, uint32_t index);
/* The content of an entry. Close it before the compound file. */
struct stream *compound_stream(const struct compound *compound, uint32_t index);

#endif
