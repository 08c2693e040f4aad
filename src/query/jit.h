/* The compiling that a program had to wait for, apart from that which it did not. */
#ifndef STACKDIVE_QUERY_JIT_H
#define STACKDIVE_QUERY_JIT_H

#include "query/query.h"
#include "wpa/regions/regions.h"

struct jit_cost {
    size_t count;
    double waited_ms;
    /* Tiering recompiles in the background, and a recording compiles the code that writes it. */
    double other_ms;
};

/* Finds the threads on which tiering recompiles. */
extern const struct collector tiering_collector;

/* `regions` are the built-in ones of the document. */
bool jit_cost_of(struct document *document, const struct regions *regions, struct jit_cost *cost,
                 struct progress *progress, struct error *error);

/* Returns the built-in regions within the query's processes, threads and time range. */
struct regions *query_runtime_regions(struct document *document, const struct query *query,
                                      struct progress *progress, struct error *error);

#endif
