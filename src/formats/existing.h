/* What a file holds, as far as that decides whether an output may take its place. */
#ifndef STACKDIVE_FORMATS_EXISTING_H
#define STACKDIVE_FORMATS_EXISTING_H

#include "formats/format.h"

enum existing_kind {
    EXISTING_NOTHING, /* there is no such file, or it is empty */
    EXISTING_TEXT, /* a report, say */
    EXISTING_EXPORT, /* stackdive wrote it, in the format that is to be written again */
    EXISTING_LIKE_EXPORT, /* it could have, but other tools write the very same bytes */
    EXISTING_TRACE,
    EXISTING_PROGRAM, /* or a PDB */
    EXISTING_OTHER, /* whatever else cannot have been a report, and so may be a trace */
};

struct existing {
    enum existing_kind kind;
    const char *description; /* of the last three kinds, such as "a PDB" */
};

/* `writing` is the format of the export that is to go to `path`; NULL for any other output. */
struct existing existing_file(const char *path, const struct format *writing);

#endif
