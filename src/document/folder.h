/* The traces in a folder. */
#ifndef STACKDIVE_DOCUMENT_FOLDER_H
#define STACKDIVE_DOCUMENT_FOLDER_H

#include "base/texts.h"

struct folder_traces {
    /* These may be traces, which only opening them will show. An empty file is one of them. */
    struct texts paths;
    struct texts others; /* the names of files that plainly are none, such as logs and PDBs */
};

/*
 * Looks at the start of each file, in the order of their names. It passes over hidden files,
 * folders, and the files that an ETL reads as parts of itself.
 */
struct folder_traces folder_traces(struct arena *arena, const char *folder);

#endif
