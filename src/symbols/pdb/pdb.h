/* Function names from a PDB. Types, lines and variables are never read. */
#ifndef STACKDIVE_SYMBOLS_PDB_PDB_H
#define STACKDIVE_SYMBOLS_PDB_PDB_H

#include "base/guid.h"
#include "base/progress.h"
#include "os/file.h"
#include "symbols/functions.h"

/* What ties a PDB to one build of an image. */
struct pdb_identity {
    struct guid guid;
    uint32_t age;
};

enum { PDB_GUID_DIGITS = 32, PDB_KEY_SIZE = PDB_GUID_DIGITS + 8 + 1 };

/* The name of the PDB's folder in a symbol store. Returns `key`. */
const char *pdb_key(const struct pdb_identity *identity, char key[PDB_KEY_SIZE]);

/*
 * Fills and seals `functions`, or leaves it empty: part of a PDB would give wrong names. An error
 * completes "the file is ...", as in "damaged in its header" or "for another build".
 */
bool pdb_read(const struct file *file, const struct pdb_identity *wanted,
              struct functions *functions, struct progress *progress, struct error *error);

#endif
