/* The frames of a pprof profile's stacks: named, demangled, and pruned as the profile asks. */
#ifndef STACKDIVE_FORMATS_PPROF_FRAMES_H
#define STACKDIVE_FORMATS_PPROF_FRAMES_H

#include "formats/format.h"
#include "formats/pprof/pprof.h"
#include "formats/stacks/links.h"

/*
 * Adds a link for each frame of the profile's stacks, and warns of names that are lacking. Returns
 * the link of each stack for the caller to free, or NULL when it is cancelled or over a limit.
 */
uint32_t *pprof_link_stacks(const struct pprof *profile, const struct read_request *request,
                            struct links *links, struct error *error);

#endif
