/*
 * The search for one module's symbols: among the files that came with the trace, then along the
 * symbol path. The first PDB that matches wins. Failing that, a copy of the image gives guesses.
 * The PDB of an assembly's IL is also sought beside the assembly and the trace, and in the
 * assembly.
 */
#ifndef STACKDIVE_SYMBOLS_SEARCH_H
#define STACKDIVE_SYMBOLS_SEARCH_H

#include "io/input.h"
#include "symbols/pdb/pdb.h"
#include "symbols/pe/exports.h"
#include "symbols/portable_pdb/portable_pdb.h"

/* Names are safe ones (see store.h), or NULL when the trace gives none. */
struct wanted_symbols {
    const char *pdb_name, *image_name;
    struct pdb_identity pdb;
    struct image_identity image;
    bool is_managed; /* the lines of IL are wanted, and no native code */
    const char *image_path, *pdb_path; /* as recorded, if managed; they may be NULL */
};

enum found_kind { FOUND_NOTHING, FOUND_EXPORTS, FOUND_PDB };

/* A zeroed finding is empty. Text that does not apply is NULL. */
struct found_symbols {
    enum found_kind kind;
    struct functions functions;
    struct pdb_lines *lines; /* NULL unless a Windows PDB that has some was found */
    struct portable_pdb *portable_pdb; /* NULL unless one was found */
    const char *origin; /* the file or server that gave them */
    const char *file_trouble; /* why the first file of the right name did not serve */
    const char *server_trouble; /* the same for servers; it names no PDB */
    const char *cache_trouble;
    struct arena text;
};

struct search;

/* `input` is borrowed. */
struct search *search_new(struct input *input, const char *symbol_path);
void search_free(struct search *search);

/* What is wrong with the symbol path, or with the limits set in the environment. */
const struct warnings *search_warnings(const struct search *search);
/* Lets servers that were given up on be asked again. */
void search_forgive_servers(struct search *search);

/* Fills an empty `finding`. False, with it still empty, only when cancelled. */
bool search_run(struct search *search, const struct wanted_symbols *wanted,
                struct found_symbols *finding, struct progress *progress, struct error *error);
void found_symbols_free(struct found_symbols *finding);

#endif
