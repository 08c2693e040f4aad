/* Files and folders by name. Links are followed unless noted; a failure leaves its errno. */
#ifndef STACKDIVE_OS_PATH_H
#define STACKDIVE_OS_PATH_H

#include "base/texts.h"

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
/* Succeeds too if the name is taken already. */
bool folder_make(const char *path, bool is_private);
/* Makes a private folder whose path is `start` and some letters. Returns that path, or NULL. */
const char *folder_make_unique(struct arena *arena, const char *start);

#endif
