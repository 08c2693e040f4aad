/* Files and folders by name. Links are followed unless noted; a failure leaves its errno. */
#ifndef STACKDIVE_OS_PATH_H
#define STACKDIVE_OS_PATH_H

#include "base/texts.h"

/* These look only at how a path is spelled, by the rules of this system. */

bool path_is_absolute(const char *path);
/* Returns what follows the path's folder. For a path from a trace, see path_base_name(). */
const char *path_last_part(const char *path);
/* Whether it is a path of Windows, and this system is another. */
bool path_is_foreign(const char *path);
/* Whether opening it would log in to a host, other than the one that the path `known` is on. */
bool path_names_new_host(const char *path, const char *known);
bool path_is_null_device(const char *path);
/* Replaces a leading ~, and on Windows each %NAME%, for a path that no shell has seen. */
const char *path_expanded(struct arena *arena, const char *path);

enum user_folder { USER_CONFIG, USER_CACHE, USER_STATE };

/* Returns stackdive's folder of this kind, which need not exist; NULL if the user has no home. */
const char *user_folder(struct arena *arena, enum user_folder kind);

bool path_exists(const char *path);
bool path_is_file(const char *path);
bool path_is_folder(const char *path);
bool path_is_link(const char *path);
/* Whether anything has this name, even a link that leads nowhere. */
bool path_is_taken(const char *path);
bool path_is_writable(const char *path);
/* Returns 0 for anything but a regular file. */
uint64_t path_size(const char *path);
/* Whether the file was written within the last so many seconds. */
bool path_is_fresh(const char *path, int seconds);
/* Returns when the file was last written, in a unit finer than a second; 0 on failure. */
int64_t path_modified(const char *path);
/* Deletes a file. */
bool path_remove(const char *path);
/* Returns the absolute path without links, or NULL. */
const char *path_resolved(struct arena *arena, const char *path);
/* Whether both paths lead to one regular file. "-" stands for standard input. */
bool same_file(const char *a, const char *b);
/* Closes a file or folder to all but its owner. */
void path_make_private(const char *path);
/* Lets every user pass through a folder, or connect to a socket. */
void path_make_reachable(const char *path);

/*
 * Returns the names that begin with `start` in any letter case, in the order of strcmp(). "." and
 * ".." count as names, and an empty `folder` is the current one.
 */
struct texts folder_list(struct arena *arena, const char *folder, struct bytes start);
/* The same, but with all names, in any order. */
void folder_each(const char *folder, void (*take)(void *context, const char *name), void *context);
/* Succeeds too if the name is taken already. */
bool folder_make(const char *path, bool is_private);
/* Makes a private folder whose path is `start` and some letters. Returns that path, or NULL. */
const char *folder_make_unique(struct arena *arena, const char *start);

#endif
