/* What a trace's native frames are called under a query: by symbol, by address, or "module!?". */
#ifndef STACKDIVE_QUERY_NAMING_NAMING_H
#define STACKDIVE_QUERY_NAMING_NAMING_H

#include "query/query.h"

struct naming;

/* Returns the document's symbols, made on first use and set to the query's symbol path. */
struct symbols *naming_symbols(struct document *document, const struct query *query);

/*
 * Reads the symbols that the stacks being looked at need, heaviest image first. `weights` has an
 * entry for each frame of the trace: the weight of those stacks that pass through it, where only
 * the order of magnitude matters. A frame at 0 is not looked up. NULL stands for all frames.
 * Whatever concerns these frames goes to `warnings`, on every call. NULL only when cancelled.
 */
struct naming *naming_new(struct document *document, const struct query *query,
                          const double *weights, struct warnings *warnings,
                          struct progress *progress, struct error *error);
/*
 * Returns any frame of the trace as it is to be shown. A native frame that found a name is
 * FRAME_CODE with no address, so all addresses in one function give equal frames. One that did not
 * keeps its address only under --addresses. The text lasts as long as the document.
 */
struct frame naming_frame(struct naming *naming, uint32_t id);
/* Whether any frame in use lies in inlined code that the query shows. */
bool naming_has_inlined(const struct naming *naming);
/*
 * Returns how many functions were inlined at a frame, below the one that naming_frame() gives.
 * Until the next call, naming_inlined() gives each of them; 0 is the innermost.
 */
size_t naming_find_inlined(struct naming *naming, uint32_t id);
struct frame naming_inlined(struct naming *naming, size_t index);
void naming_free(struct naming *naming);

/* A module whose PDB was not read, so that its frames have no names or guessed ones. */
struct unnamed_module {
    const char *module, *path;
    const char *pdb, *key; /* a store keeps it at PDB/KEY/PDB; NULL when the trace does not say */
    const char *reason; /* such as "not found on the symbol path" */
    double self, total; /* of its frames; a stack counts once */
};

struct unnamed_modules {
    struct unnamed_module *items; /* heaviest total first */
    size_t count;
};

/* Looks up symbols for all of `source`, and lists in `arena` what still lacks names. */
bool naming_list_unnamed(struct document *document, const struct query *query,
                         const struct source *source, struct arena *arena,
                         struct unnamed_modules *list, struct progress *progress,
                         struct error *error);

/*
 * Looks for the symbols of `module` (a frame's `module`) now, even where that failed before, and
 * appends one sentence to `outcome`: what was found, or why nothing was and what to do. Run the
 * query again afterwards. False only when cancelled.
 */
bool naming_look_up_module(struct document *document, const struct query *query, const char *module,
                           struct buffer *outcome, struct progress *progress, struct error *error);

#endif
