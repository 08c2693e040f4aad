/* The file that -o or the viewer writes: what it may replace, and who may read it. */
#ifndef STACKDIVE_REPORT_DESTINATION_H
#define STACKDIVE_REPORT_DESTINATION_H

#include "base/texts.h"
#include "formats/format.h"
#include "os/output.h"

struct destination {
    const char *path; /* as for output_open() */
    const struct format *format; /* of an export; NULL for a report */
    struct texts inputs; /* the paths that the content comes from */
    bool force;
    bool kept_original; /* set by committing: the replaced file is now NAME.old */
};

/* What is at the path, such as "a PDB", if that must not be replaced; else NULL. */
const char *destination_obstacle(const struct destination *destination);
/* Both fail on an obstacle, since one may come while the output is being made. */
struct output *destination_open(const struct destination *destination, struct error *error);
/* Releases `output`. A new file is no more open to others than its traces are. */
bool destination_commit(struct destination *destination, struct output *output,
                        struct progress *progress, struct error *error);

#endif
