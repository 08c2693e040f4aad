/* The traces in a folder. */
#ifndef STACKDIVE_DOCUMENT_FOLDER_H
#define STACKDIVE_DOCUMENT_FOLDER_H

#include "base/error.h"
#include "base/texts.h"

struct folder_traces {
    /* These may be traces, which only opening them will show. An empty file is one of them. */
    struct texts paths;
    struct texts others; /* the names of files that plainly are none, such as logs and PDBs */
};

/* Returns false for a folder that perf wrote as one recording. */
bool is_folder_of_traces(const char *path);
/* Returns false for a file that plainly is no trace, by its content and by its name. */
bool may_be_trace(const char *path);

/*
 * Looks at the start of each file, in the order of their names. It passes over hidden files,
 * folders, and the files that an ETL reads as parts of itself.
 */
struct folder_traces folder_traces(struct arena *arena, const char *folder);
/*
 * Lists the traces of each folder among `paths`, and any other path as it is. It fails on a folder
 * without traces, and on a single path that leads nowhere.
 */
bool traces_at(struct arena *arena, struct texts paths, struct folder_traces *found,
               struct error *error);

#endif
