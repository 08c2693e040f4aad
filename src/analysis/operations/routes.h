/*
 * Turns the paths of URLs into routes. No event states the route that a server matched, so the
 * segments that vary are told by their look, and by how many different ones stand in one place.
 */
#ifndef STACKDIVE_ANALYSIS_OPERATIONS_ROUTES_H
#define STACKDIVE_ANALYSIS_OPERATIONS_ROUTES_H

#include "base/buffer.h"
#include "base/intern.h"

/* A zeroed set is empty. Time and memory grow with the length of the distinct paths. */
struct routes {
    struct intern paths; /* in which the segments that look like ids are already {id} */
    ARRAY(struct route_path) list; /* by path */
    struct intern steps; /* a segment after the step before it, or what precedes a path */
    ARRAY(struct route_step) figures; /* by step */
    struct buffer text;
};

/*
 * Adds `count` uses of a text that ends in a path, such as "GET /a/1" or "http://host/a/1". Returns
 * a number for routes_add_name().
 */
uint32_t routes_add(struct routes *routes, const char *text, uint32_t count);
/* Call this once, after all have been added. */
void routes_settle(struct routes *routes);
/* Appends the route, such as "GET /a/{id}". */
void routes_add_name(const struct routes *routes, uint32_t path, struct buffer *out);
void routes_free(struct routes *routes);

#endif
