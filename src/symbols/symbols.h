/* The names of a trace's native code, found on demand and kept while its document is open. */
#ifndef STACKDIVE_SYMBOLS_SYMBOLS_H
#define STACKDIVE_SYMBOLS_SYMBOLS_H

#include "model/trace.h"
#include "symbols/search.h"

/* One build of an executable file, however many processes loaded it, and wherever. */
struct binary {
    struct wanted_symbols wanted;
    uint32_t first_image; /* index in the trace's images */
    bool is_searched;
    struct found_symbols finding;
};

/*
 * A place in the code. An address names a chain of them, innermost first, since a compiler may have
 * put one function into another. Line tables and inline sites are not read yet, so today a chain
 * has one link, without a file or a line.
 */
struct location {
    const struct function *function;
    const char *file; /* NULL when unknown */
    uint32_t line; /* 0 when unknown */
    bool is_guess; /* the function is only the nearest entry of an export table */
    const struct location *inlined_into; /* NULL in the function that was really called */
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
const struct binary *symbols_binary(const struct symbols *symbols, uint32_t id);

/* Does nothing the second time. False only when cancelled. */
bool symbols_search(struct symbols *symbols, uint32_t id, struct progress *progress,
                    struct error *error);
/* Unless the PDB was found, lets the next search start anew, even at servers that were down. */
void symbols_retry(struct symbols *symbols, uint32_t id);

/*
 * Finds the innermost location of an address in one of the trace's images, among the symbols that
 * have been searched for. False if none covers it. It lasts until the path changes.
 */
bool symbols_locate(struct symbols *symbols, uint32_t image, uint64_t address,
                    struct location *location);

/* A table for the frames made from symbols, whose text must outlast any change of path. */
struct frames *symbols_frames(struct symbols *symbols);

#endif
