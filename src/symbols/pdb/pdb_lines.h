/*
 * The lines and inlined functions of a Windows PDB. It keeps the file open, and reads the sites of
 * a procedure, or the lines of a module, when they are first asked for.
 */
#ifndef STACKDIVE_SYMBOLS_PDB_PDB_LINES_H
#define STACKDIVE_SYMBOLS_PDB_PDB_LINES_H

#include "symbols/location.h"
#include "symbols/pdb/msf.h"

/* Functions that were inlined deeper than this count as their callers. */
enum { INLINE_DEPTH_LIMIT = 255 };

struct pdb_lines;

/* Takes over `msf`. */
struct pdb_lines *pdb_lines_new(struct msf *msf);
/* Both spans lie in the module's stream. */
void pdb_lines_add_module(struct pdb_lines *lines, struct msf_span symbols,
                          struct msf_span subsections);
/* Accepts NULL. */
void pdb_lines_free(struct pdb_lines *lines);

/*
 * Turns a location that has only its function into the innermost link of the chain at `offset` in
 * that function. The outer links last until the next call. False when damage is first met; the
 * chain then has what could be read.
 */
bool pdb_lines_locate(struct pdb_lines *lines, uint32_t offset, enum location_detail detail,
                      struct location *location, struct error *error);

#endif
