/* The source lines of an assembly's methods, from its portable PDB. */
#ifndef STACKDIVE_SYMBOLS_PORTABLE_PDB_PORTABLE_PDB_H
#define STACKDIVE_SYMBOLS_PORTABLE_PDB_PORTABLE_PDB_H

#include "base/guid.h"
#include "os/file.h"
#include "symbols/location.h"

struct portable_pdb;

bool is_portable_pdb(const struct file *file);

/*
 * These two keep the PDB in memory, so the file may be closed. An error completes "the file is
 * ...". For an assembly that embeds no PDB, the second gives NULL with ERROR_NONE.
 */
struct portable_pdb *portable_pdb_read(const struct file *file, const struct guid *wanted,
                                       struct error *error);
struct portable_pdb *portable_pdb_read_embedded(const struct file *assembly,
                                                const struct guid *wanted, struct error *error);
/* Accepts NULL. */
void portable_pdb_free(struct portable_pdb *pdb);

/*
 * Sets the file and line of the statement at an IL offset, if the method has any. The time is
 * linear in the method's statements. False if what the PDB says of the method is damaged.
 */
bool portable_pdb_locate(struct portable_pdb *pdb, uint32_t token, uint32_t il_offset,
                         struct location *location, struct error *error);

#endif
