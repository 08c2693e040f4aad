#include "os/path.h"

#include "base/text.h"
#include "os/posix.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <time.h>
#include <unistd.h>

bool path_is_absolute(const char *path)
{
    return path[0] == '/';
}

const char *path_last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_is_foreign(const char *path)
{
    bool has_drive = isalpha((unsigned char)path[0]) && path[1] == ':';
    return has_drive || path[0] == '%' || (path[0] != '/' && strchr(path, '\\'));
}

bool path_names_new_host(const char *path, const char *known)
{
    (void)path, (void)known;
    return false;
}

bool path_is_null_device(const char *path)
{
    return strcmp(path, "/dev/null") == 0;
}

const char *path_expanded(struct arena *arena, const char *path)
{
    const char *home = getenv("HOME");
    bool is_at_home = home && path[0] == '~' && (path[1] == '/' || !path[1]);
    return arena_format(arena, "%s%s", is_at_home ? home : "", path + is_at_home);
}

const char *user_folder(struct arena *arena, enum user_folder kind)
{
    static const struct {
        const char *variable, *at_home;
    } places[] = {
        [USER_CONFIG] = { "XDG_CONFIG_HOME", ".config" },
        [USER_CACHE] = { "XDG_CACHE_HOME", ".cache" },
        [USER_STATE] = { "XDG_STATE_HOME", ".local/state" },
    };
    const char *base = getenv(places[kind].variable), *home = getenv("HOME");
    /* What is written must not land in whichever folder happens to be the current one. */
    if (base && *base && (kind == USER_CONFIG || path_is_absolute(base)))
        return arena_format(arena, "%s/stackdive", base);
    return home && *home ? arena_format(arena, "%s/%s/stackdive", home, places[kind].at_home)
                         : NULL;
}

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

int64_t path_modified(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    return (int64_t)((uint64_t)status.st_mtim.tv_sec * 1000000000 +
                     (uint64_t)status.st_mtim.tv_nsec);
}

bool path_remove(const char *path)
{
    return unlink(path) == 0;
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

void folder_each(const char *folder, void (*take)(void *context, const char *name), void *context)
{
    DIR *listing = opendir(*folder ? folder : ".");
    if (!listing)
        return;
    for (const struct dirent *item; (item = readdir(listing));)
        take(context, item->d_name);
    closedir(listing);
}

bool folder_make(const char *path, bool is_private)
{
    return mkdir(path, is_private ? 0700 : 0777) == 0 || errno == EEXIST;
}

const char *folder_make_unique(struct arena *arena, const char *start)
{
    return mkdtemp(arena_format(arena, "%sXXXXXX", start));
}
