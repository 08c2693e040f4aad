/* The binaries that some native frames lie in, by weight. naming.c and missing.c share this. */
#ifndef STACKDIVE_QUERY_NAMING_BINARIES_H
#define STACKDIVE_QUERY_NAMING_BINARIES_H

#include "query/query.h"
#include "symbols/symbols.h"

struct weighed_binary {
    uint32_t id;
    const char *module; /* as its frames call it; NULL while no frame has been counted */
    double self, total;
};

/*
 * The list is indexed by id until binaries_search(), which leaves the counted ones, heaviest first.
 */
struct binaries {
    ARRAY(struct weighed_binary) list;
};

/* Returns the document's symbols, made on first use and set to the query's symbol path. */
struct symbols *binaries_symbols(struct document *document, const struct query *query);
/* Returns NONE for a frame that is not native, or has no address in a known image. */
uint32_t binary_of_frame(struct document *document, const struct frame *frame);

/* Returns the entry to add weight to, valid until the next call. */
struct weighed_binary *binaries_count(struct binaries *binaries, uint32_t id, const char *module);
/*
 * Sorts the list, and looks for each binary's symbols unless the query forbids it. False when
 * cancelled.
 */
bool binaries_search(struct binaries *binaries, struct document *document,
                     const struct query *query, struct progress *progress, struct error *error);

/* Returns why the binary's PDB was not read. */
const char *binary_missing_reason(const struct document *document, const struct query *query,
                                  uint32_t id);
/* Tells what went wrong in the search, and which names are guesses. */
void binaries_warn(const struct binaries *binaries, const struct document *document,
                   const struct query *query, struct warnings *warnings);
/* Returns what to do about a PDB that was found nowhere. */
const char *binaries_advice(const struct query *query);

#endif
