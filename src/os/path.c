#include "os/path.h"

#include "base/array.h"
#include "base/text.h"
#include "os/posix.h"

#include <dirent.h>
#include <errno.h>
#include <time.h>
#include <unistd.h>

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

bool path_is_taken(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool path_is_writable(const char *path)
{
    return access(path, W_OK) == 0;
}

uint64_t path_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

bool path_is_fresh(const char *path, int seconds)
{
    struct stat status;
    return stat(path, &status) == 0 && time(NULL) - status.st_mtime <= seconds;
}

const char *path_resolved(struct arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    const char *copy = resolved ? arena_text(arena, resolved) : NULL;
    free(resolved);
    return copy;
}

bool regular_file_status(const char *path, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0 &&
           S_ISREG(status->st_mode);
}

bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return regular_file_status(a, &first) && regular_file_status(b, &second) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

void path_make_private(const char *path)
{
    chmod(path, path_is_folder(path) ? 0700 : 0600);
}

void path_make_reachable(const char *path)
{
    chmod(path, path_is_folder(path) ? 0711 : 0666);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct texts folder_list(struct arena *arena, const char *folder, struct bytes start)
{
    DIR *listing = opendir(*folder ? folder : ".");
    if (!listing)
        return (struct texts){ 0 };
    ARRAY(const char *) found = { 0 };
    for (const struct dirent *item; (item = readdir(listing));)
        if (compare_any_case_n(item->d_name, (const char *)start.data, start.size) == 0)
            ARRAY_PUSH(found, arena_text(arena, item->d_name));
    closedir(listing);
    ARRAY_SORT(found, compare_names);

    const char **items = arena_allocate(arena, found.count, sizeof *items);
    struct texts names = { items, found.count };
    for (size_t i = 0; i < found.count; i++)
        items[i] = found.items[i];
    ARRAY_FREE(found);
    return names;
}

bool folder_make(const char *path, bool is_private)
{
    return mkdir(path, is_private ? 0700 : 0777) == 0 || errno == EEXIST;
}

const char *folder_make_unique(struct arena *arena, const char *start)
{
    return mkdtemp(arena_format(arena, "%sXXXXXX", start));
}
