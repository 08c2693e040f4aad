/* Writes small portable PDBs, and assemblies that embed them. Needs no running test. */
#ifndef STACKDIVE_TESTS_SUPPORT_PORTABLE_PDB_BUILDER_H
#define STACKDIVE_TESTS_SUPPORT_PORTABLE_PDB_BUILDER_H

#include "base/buffer.h"
#include "base/guid.h"

struct portable_document {
    const char *path; /* its parts are split at "/" */
    const char *text; /* for its SHA-256; NULL gives it no checksum */
    enum { NOT_EMBEDDED, EMBEDDED_PLAIN, EMBEDDED_PACKED } embedding;
};

struct portable_point {
    uint32_t method; /* the low 24 bits of its token, from 1 */
    uint32_t il_offset;
    uint32_t line; /* 0 for a hidden point */
    uint32_t document; /* an index in the plan's documents */
};

struct portable_plan {
    struct guid guid;
    struct portable_document documents[4]; /* up to the first without a path */
    struct portable_point points[16]; /* by method and offset, up to the first of method 0 */
    const struct portable_point *many_points; /* in their place, if there are more */
    size_t many_count;
    bool is_large; /* it has the 4-byte indexes of a large assembly's PDB */
};

/* The caller frees what these return. */
struct buffer portable_pdb_build(const struct portable_plan *plan);
/* An empty `pdb` gives an assembly that embeds none. */
struct buffer assembly_build(struct bytes pdb);
/* A PDB with one of everything, and of a zeroed GUID, to damage or to seed a fuzzer with. */
struct buffer portable_pdb_sample(void);

/* Appends a compressed number, as both kinds of PDB have them. */
void put_compressed(struct buffer *out, uint32_t value);

#endif
