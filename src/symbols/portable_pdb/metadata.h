/* The container of a portable PDB: ECMA-335 metadata, made of tables and of heaps that they index.
 */
#ifndef STACKDIVE_SYMBOLS_PORTABLE_PDB_METADATA_H
#define STACKDIVE_SYMBOLS_PORTABLE_PDB_METADATA_H

#include "base/cursor.h"
#include "base/error.h"

enum metadata_table {
    METADATA_DOCUMENTS = 0x30,
    METADATA_METHODS = 0x31,
    METADATA_EXTRAS = 0x37, /* "custom debug information" */
    METADATA_TABLE_LIMIT = 64,
};

enum { METADATA_COLUMN_LIMIT = 6 };

/* It borrows the file's bytes. */
struct metadata {
    struct guid id;
    struct bytes guids, blobs;
    uint32_t row_counts[METADATA_TABLE_LIMIT]; /* those below 0x30 are the assembly's */
    struct {
        struct bytes rows;
        uint8_t widths[METADATA_COLUMN_LIMIT];
        size_t row_size;
    } tables[METADATA_EXTRAS - METADATA_DOCUMENTS + 1];
};

/* Every row of the PDB's own tables then lies in the file. An error completes "the file is ...". */
bool metadata_read(struct metadata *metadata, struct bytes file, struct error *error);

/* Rows count from 1 and columns from 0. A row that does not exist holds zeros. */
uint32_t metadata_cell(const struct metadata *metadata, enum metadata_table table, uint32_t row,
                       unsigned column);
/* A cursor over the blob, which has failed if the blob does not lie in its heap. */
struct cursor metadata_blob(const struct metadata *metadata, uint32_t index);
/* Zero for one that does not exist. */
struct guid metadata_guid(const struct metadata *metadata, uint32_t index);

#endif
