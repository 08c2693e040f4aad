/*
 * Regions as a query sees them. --region takes PATTERN[@name=PATTERN][@thread=TID][@instance=N].
 * The first pattern is tried on a region's label, name, path and GUID, and failing all those on
 * the names of instances.
 */
#ifndef STACKDIVE_QUERY_FILTER_REGION_FILTER_H
#define STACKDIVE_QUERY_FILTER_REGION_FILTER_H

#include "query/query.h"
#include "wpa/regions/regions.h"

/*
 * Returns the regions that the query's files define, narrowed by its processes, threads and time
 * range. Release them with regions_free() before the document is closed.
 */
struct regions *query_regions(struct document *document, const struct query *query,
                              struct progress *progress, struct error *error);

/*
 * Returns the value of --region that means exactly this region, or this part of it unless that is
 * NULL.
 */
const char *region_selector(struct arena *arena, const struct regions *regions, size_t index,
                            enum region_split by, const struct region_part *part);

struct region_filter;

/*
 * Compiles --region and --operation, of which the query must have one. An operation is the times at
 * which threads worked for it. What matches nothing keeps nothing, and says why.
 */
struct region_filter *region_filter_new(struct document *document, const struct query *query,
                                        struct warnings *warnings, struct progress *progress,
                                        struct error *error);
/*
 * Returns how much of a sample lies inside the chosen regions, from 0 to 1. `thread` is an index in
 * the trace's threads, or NONE. A sample without a length is wholly in or out. `first_ms` receives
 * the time at which its first part inside begins.
 */
double region_filter_share(const struct region_filter *filter, uint32_t thread, double time_ms,
                           double length_ms, double *first_ms);
/* Returns whether a moment on the thread with this id lies inside the chosen regions. */
bool region_filter_holds(const struct region_filter *filter, int64_t tid, double time_ms);
/* Finds the first part of `span` that lies inside them and has a length, if there is one. */
bool region_filter_first_part(const struct region_filter *filter, int64_t tid, struct span span,
                              struct span *part);
void region_filter_free(struct region_filter *filter);

#endif
