/* The names and source lines of a trace's code, found on demand and kept with its document. */
#ifndef STACKDIVE_SYMBOLS_SYMBOLS_H
#define STACKDIVE_SYMBOLS_SYMBOLS_H

#include "model/trace.h"
#include "symbols/search.h"

/* One build of an executable file, however many processes loaded it, and wherever. */
struct binary {
    struct wanted_symbols wanted;
    uint32_t first_image; /* index in the trace's images; NONE for an assembly */
    bool is_searched;
    struct found_symbols finding;
    const char *line_trouble; /* the first damage met while locating; else NULL */
};

struct symbols;

/* Both arguments are borrowed. */
struct symbols *symbols_new(struct input *input, const struct trace *trace);
/* Accepts NULL. */
void symbols_free(struct symbols *symbols);

/* Must come before any search. A path that differs from the last forgets all that was found. */
void symbols_use_path(struct symbols *symbols, const char *symbol_path);
const struct warnings *symbols_path_warnings(const struct symbols *symbols);

/* Binaries have dense ids, and never move. */
uint32_t symbols_binary_of_image(struct symbols *symbols, uint32_t image);
/* The IL of an assembly, of which only the path and the PDB's name, GUID and age are read. */
uint32_t symbols_binary_of_assembly(struct symbols *symbols, const struct image *assembly);
const struct binary *symbols_binary(const struct symbols *symbols, uint32_t id);

/* Does nothing the second time. False only when cancelled. */
bool symbols_search(struct symbols *symbols, uint32_t id, struct progress *progress,
                    struct error *error);
/* Unless the PDB was found, lets the next search start anew, even at servers that were down. */
void symbols_retry(struct symbols *symbols, uint32_t id);
/* Returns a number that changes when what was told of a binary may not hold. Accepts NULL. */
uint64_t symbols_revision(const struct symbols *symbols);

/*
 * Finds the innermost location of an address in one of the trace's images, among the symbols that
 * have been searched for. False if none covers it. The outer links last until the next call, and
 * functions and files until the path changes.
 */
bool symbols_locate(struct symbols *symbols, uint32_t image, uint64_t address,
                    enum location_detail detail, struct location *location);
/* The same for an offset in the IL of an assembly's method. False if it has no line. */
bool symbols_locate_il(struct symbols *symbols, uint32_t id, uint32_t token, uint32_t il_offset,
                       struct location *location);
/* Whether any Windows PDB that was found has lines or inlined functions. */
bool symbols_have_lines(const struct symbols *symbols);
/* Says what was found damaged in a binary's PDB while locating, as "PATH is ..."; else NULL. */
const char *symbols_line_trouble(const struct symbols *symbols, uint32_t id);
/* The file that was first located under this path; else NULL. */
const struct source_file *symbols_source_file(const struct symbols *symbols, const char *path);

/* A table for the frames made from symbols, whose text must outlast any change of path. */
struct frames *symbols_frames(struct symbols *symbols);

#endif
