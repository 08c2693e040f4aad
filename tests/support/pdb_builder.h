/* Writes small PDBs, Windows images and cabinets. Needs no running test. */
#ifndef STACKDIVE_TESTS_SUPPORT_PDB_BUILDER_H
#define STACKDIVE_TESTS_SUPPORT_PDB_BUILDER_H

#include "base/buffer.h"
#include "symbols/pdb/pdb.h"

/* A built PDB has two sections, with a gap between them. */
enum {
    PDB_FIRST_SECTION = 0x1000,
    PDB_FIRST_SECTION_END = 0x7F800,
    PDB_SECOND_SECTION = 0x80000,
    PDB_SECOND_SECTION_END = 0x90000,
};

/* Its lines lie in two files. The first has the MD5 of PDB_SOURCE_TEXT. */
#define PDB_SOURCE "C:\\src\\cart.cpp"
#define PDB_HEADER "C:\\src\\cart.h"
#define PDB_SOURCE_TEXT "int total;\n"

struct pdb_line {
    uint32_t offset, line;
    bool is_in_header;
};

struct pdb_symbol {
    enum {
        PDB_PROCEDURE,
        PDB_PUBLIC,
        PDB_PUBLIC_DATA,
        PDB_THUNK,
        PDB_COLD_PART,
        PDB_METHOD,
        PDB_SITE,
        PDB_SITE_END
    } kind;
    uint32_t address, size;
    const char *name;
    uint32_t parent; /* of a cold part; a method's token */
    struct pdb_line lines[6]; /* up to the first at line 0; a site's function starts at the first */

    /* An inline site lies in the procedure or site before it, and the header holds its function. */
    const char *annotations; /* in these, PDB_SOURCE is the file 8 */
    const char *class_name, *namespace_name;
};

/* Zero means the default. */
struct pdb_plan {
    struct pdb_identity identity;
    uint32_t edits; /* how far the age in the information stream is ahead */
    uint32_t block_size; /* 512 */
    bool is_x86, lacks_section_headers;
    const struct pdb_symbol *symbols;
    size_t symbol_count;
    const struct moved_code *moves;
    size_t move_count;
};

#define PDB_SYMBOLS(...) \
    .symbols = (const struct pdb_symbol[]){ __VA_ARGS__ }, \
    .symbol_count = COUNT_OF(((const struct pdb_symbol[]){ __VA_ARGS__ }))

/* A built image has code, then data. */
enum { PE_CODE = 0x1000, PE_DATA = 0x2000, PE_FORWARDER = 0x1800, PE_SIZE = 0x3000 };

struct pe_export {
    uint32_t address;
    const char *name; /* NULL: by ordinal only; these count from 1 */
};

struct pe_plan {
    uint32_t link_time;
    bool is_x86;
    struct pe_export exports[8]; /* up to the first at address 0 */
    struct {
        uint32_t start, end;
    } bounds[4]; /* likewise */
};

/* The caller frees what these return. */
struct buffer pdb_build(const struct pdb_plan *plan);
struct buffer pe_build(const struct pe_plan *plan);
struct buffer cabinet_build(const char *name, struct bytes content);

/* Files with one of everything, and of a zeroed identity, to damage or to seed a fuzzer with. */
struct buffer pdb_sample(void);
struct buffer pe_sample(void);

#endif
