/* Folders of symbol files: plain ones, and stores, which keep a file at NAME/KEY/NAME. */
#ifndef STACKDIVE_SYMBOLS_STORE_H
#define STACKDIVE_SYMBOLS_STORE_H

#include "base/progress.h"
#include "base/texts.h"
#include "os/file.h"

/* A store may hold this file under a key, in place of the entry. It says where that is. */
#define STORE_POINTER_NAME "file.ptr"

struct store_entry {
    const char *name; /* one that store_safe_name() returned */
    const char *key;
    size_t key_stem; /* keys that agree in this many digits are near misses */
};

/* The last component of a path from a trace; NULL unless it can serve as a name in a folder. */
const char *store_safe_name(const char *recorded_path);
/* Whether `file_name` is `name` in any letter case, or its cabinet: the same, ending in "_". */
bool store_name_matches(const char *file_name, const char *name);

/*
 * The files under `root` that could be the entry, in either layout and any letter case. A near miss
 * is listed when the key is absent, so that the user learns why it does not serve. `root` may also
 * be the file itself. A key's pointer comes after its files.
 */
struct texts store_find(struct arena *arena, const char *root, const struct store_entry *entry);
/* Where a path from store_find() leads: itself, or a pointer's target. NULL if nowhere. */
const char *store_resolve(struct arena *arena, const char *path, struct error *error);

/* Copies `content` in, making folders as needed. The file appears whole or not at all. */
bool store_put(const char *root, const struct store_entry *entry, const struct file *content,
               struct progress *progress, struct error *error);

/* The paths in `folder` whose names are `name` in any letter case. */
struct texts store_list_named(struct arena *arena, const char *folder, const char *name);

#endif
