/* The lines of one module (an object file) of a Windows PDB, in the form called C13. */
#ifndef STACKDIVE_SYMBOLS_PDB_LINE_TABLE_H
#define STACKDIVE_SYMBOLS_PDB_LINE_TABLE_H

#include "base/map.h"
#include "symbols/pdb/msf.h"

struct table_line {
    uint32_t file; /* an offset in the table's `files` */
    uint32_t line; /* 0 for none */
};

/* A zeroed table is empty. */
struct line_table {
    ARRAY(struct line_run) runs; /* one for each function, or part of one */
    ARRAY(struct line_row) rows;
    struct map inlinee_rows; /* by a function's id */
    struct msf_span files; /* each has the offset of its name, and its checksum */
};

/* On damage the table stays empty. */
bool line_table_read(struct line_table *table, struct msf *msf, struct msf_span subsections,
                     struct error *error);
void line_table_free(struct line_table *table);

/*
 * Returns the line, in the function that was really called, of an offset in a section. Functions
 * that the linker folded into one each keep their lines, and `twin` chooses among those. O(log n).
 */
struct table_line line_table_find(const struct line_table *table, uint16_t section, uint32_t offset,
                                  unsigned twin);
/* Returns where a function that this module inlines starts. */
struct table_line line_table_inlinee(const struct line_table *table, uint32_t id);

#endif
