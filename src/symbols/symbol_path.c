#include "symbols/symbol_path.h"

#include "base/buffer.h"
#include "base/text.h"
#include "os/path.h"

#include <ctype.h>

/* Cuts `*rest` at the next `separator`, and returns what came before without spaces or quotes. */
static char *next_part(char **rest, char separator)
{
    static const char padding[] = " \t\r\n\"";
    char *part = *rest, *end = strchr(part, separator);
    *rest = end ? end + 1 : NULL;
    if (!end)
        end = part + strlen(part);
    while (end > part && strchr(padding, end[-1]))
        end--;
    *end = '\0';
    return part + strspn(part, padding);
}

static bool is_url(const char *text)
{
    size_t scheme = 0;
    while (isalpha((unsigned char)text[scheme]))
        scheme++;
    return scheme > 1 && strncmp(text + scheme, "://", 3) == 0;
}

/* The length of "user:password@" at the start of a URL's authority; 0 when there is none. */
static size_t login_size(const char *authority)
{
    size_t reach = strcspn(authority, "/?#;*");
    const char *colon = authority[0] == '[' ? NULL : memchr(authority, ':', reach);
    /* What follows the colon is no port, so a password may go on over unescaped delimiters. */
    if (colon && !memchr(authority, '@', reach) &&
        colon + 1 + strspn(colon + 1, "0123456789 \t\r\n\"") < authority + reach) {
        const char *sign = strchr(authority, '@'), *next_url = strstr(authority, "://");
        if (sign && (!next_url || sign < next_url))
            reach = (size_t)(sign - authority) + strcspn(sign, "/?#;*");
    }
    while (reach > 0 && authority[reach - 1] != '@')
        reach--;
    return reach;
}

/* A copy of a symbol path, either with its logins escaped or without them and its queries. */
static char *rewrite_urls(struct arena *arena, const char *text, bool keeps_secrets)
{
    struct buffer out = { 0 };
    for (const char *mark; (mark = strstr(text, "://"));) {
        const char *login = mark + strlen("://"), *host = login + login_size(login);
        buffer_add(&out, text, (size_t)(login - text));
        for (const char *at = login; keeps_secrets && at < host; at++)
            if (strchr("/?#;*@", *at) && at + 1 < host)
                buffer_format(&out, "%%%02X", (unsigned)*at);
            else
                buffer_add_char(&out, *at);
        size_t size = strcspn(host, keeps_secrets ? ";*" : "?#;*");
        buffer_add(&out, host, size);
        text = host + strcspn(host, ";*");
    }
    buffer_add_text(&out, text);
    return arena_take(arena, &out);
}

const char *symbol_path_without_secrets(struct arena *arena, const char *text)
{
    return rewrite_urls(arena, text, false);
}

static const char *default_cache(struct symbol_path *path)
{
    const char *folder = user_folder(&path->arena, USER_CACHE);
    if (!folder)
        warn(&path->warnings, WARNING_PLAIN,
             "symbol path: there is no default cache, as neither XDG_CACHE_HOME nor HOME is set");
    return folder;
}

static void add_cache(struct symbol_path *path, const char *folder, struct symbol_place place)
{
    bool is_pasted = path_is_foreign(folder);
    place.is_private = !*folder || is_pasted;
    place.location = place.is_private ? default_cache(path) : path_expanded(&path->arena, folder);
    if (!place.location)
        return;
    if (is_pasted)
        warn(&path->warnings, WARNING_NOTE,
             "symbol path: %s is a Windows folder, so the cache is %s instead",
             symbol_path_without_secrets(&path->arena, folder), place.location);
    ARRAY_PUSH(path->places, place);
}

static void add_folder(struct symbol_path *path, const char *folder, struct symbol_place place)
{
    /* It may be a URL with a slip before it, as in srv:https://user:password@host. */
    const char *shown = symbol_path_without_secrets(&path->arena, folder);
    place.location = path_expanded(&path->arena, folder);
    if (path_is_foreign(folder))
        warn(&path->warnings, WARNING_PLAIN,
             "symbol path: skipped the Windows folder %s; copy or mount it, and name it as it is "
             "called here",
             shown);
    else if (!path_exists(place.location))
        warn(&path->warnings, WARNING_PLAIN, "symbol path: skipped %s, which does not exist",
             shown);
    else
        ARRAY_PUSH(path->places, place);
}

static bool keeps_for_chain(const struct symbol_path *path, size_t keeper, size_t chain_start)
{
    const struct symbol_place *place = &path->places.items[keeper];
    return !place->is_server && (place->keeps_everything || keeper >= chain_start);
}

static void add_server(struct symbol_path *path, const char *url, struct symbol_place place)
{
    const char *authority = strstr(url, "://") + 3;
    bool is_http =
        compare_any_case_n(url, "http:", 5) == 0 || compare_any_case_n(url, "https:", 6) == 0;
    /* Without a host of its own, a URL would take the name of a PDB for one. */
    if (!is_http || strcspn(authority, "/\\?#") == 0) {
        warn(&path->warnings, WARNING_PLAIN,
             "symbol path: skipped a %.*s URL; a server is http://HOST or https://HOST",
             (int)(authority - url), url);
        return;
    }
    bool has_cache = false;
    for (size_t i = 0; i < path->places.count; i++)
        has_cache |= keeps_for_chain(path, i, place.chain_start);
    if (!has_cache)
        add_cache(path, "", place);
    place.location = url;
    place.is_server = true;
    ARRAY_PUSH(path->places, place);
}

static void add_element(struct symbol_path *path, char *rest)
{
    struct symbol_place place = { .chain_start = path->places.count };
    if (compare_any_case_n(rest, "symsrv*", 7) == 0) {
        rest += 7;
        next_part(&rest, '*'); /* the DLL that Windows would load */
    } else if (compare_any_case_n(rest, "srv*", 4) == 0) {
        rest += 4;
    } else if (compare_any_case_n(rest, "cache*", 6) == 0) {
        rest += 6;
        place.keeps_everything = true;
    }
    while (rest) {
        const char *part = next_part(&rest, '*');
        if (is_url(part))
            add_server(path, part, (struct symbol_place){ .chain_start = place.chain_start });
        else if (rest || !*part || place.keeps_everything)
            add_cache(path, part, place);
        else
            add_folder(path, part, place);
    }
}

struct symbol_path symbol_path_parse(const char *text)
{
    struct symbol_path path = { 0 };
    for (char *rest = rewrite_urls(&path.arena, text, true); rest;) {
        char *element = next_part(&rest, ';');
        if (*element)
            add_element(&path, element);
    }
    return path;
}

void symbol_path_free(struct symbol_path *path)
{
    arena_free(&path->arena);
    ARRAY_FREE(path->places);
    warnings_free(&path->warnings);
}

bool symbol_path_keeps(const struct symbol_path *path, size_t keeper, size_t finder)
{
    return keeps_for_chain(path, keeper, path->places.items[finder].chain_start);
}
