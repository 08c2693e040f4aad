/* Whether a stack walk reached the place where its thread began, by the conventions of each system.
 */
#ifndef STACKDIVE_ANALYSIS_ENTRY_POINTS_H
#define STACKDIVE_ANALYSIS_ENTRY_POINTS_H

#include "analysis/resolver.h"

/* `process` may be NONE, and `path` is not empty. `strictly` accepts only the system's own code. */
bool reaches_entry_point(const struct recording *recording, uint32_t process,
                         struct resolved_path path, bool strictly);

#endif
