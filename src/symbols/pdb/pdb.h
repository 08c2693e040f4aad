/* The functions of a Windows PDB, and the means to read their lines later. */
#ifndef STACKDIVE_SYMBOLS_PDB_PDB_H
#define STACKDIVE_SYMBOLS_PDB_PDB_H

#include "base/guid.h"
#include "base/progress.h"
#include "symbols/pdb/pdb_lines.h"

/* What ties a PDB to one build of an image. */
struct pdb_identity {
    struct guid guid;
    uint32_t age;
};

enum { PDB_GUID_DIGITS = 32, PDB_KEY_SIZE = PDB_GUID_DIGITS + 8 + 1 };

/* The name of the PDB's folder in a symbol store. Returns `key`. */
const char *pdb_key(const struct pdb_identity *identity, char key[PDB_KEY_SIZE]);

/* A managed method is a procedure of one byte, whose address is its token. */
enum pdb_code { PDB_NATIVE, PDB_MANAGED };

/*
 * Fills and seals `functions`, or leaves it empty: part of a PDB would give wrong names. `lines`
 * shares the file, or is NULL if the PDB has none. An error completes "the file is ...", as in
 * "damaged in its header" or "for another build".
 */
bool pdb_read(struct file *file, const struct pdb_identity *wanted, enum pdb_code code,
              struct functions *functions, struct pdb_lines **lines, struct progress *progress,
              struct error *error);

#endif
