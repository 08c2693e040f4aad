#include "symbols/server.h"

#include "base/text.h"

enum { STALL_LIMIT = 2, MAGIC_SIZE = 4, POINTER_LIMIT = 300 };

struct server {
    struct arena arena;
    const char *base, *query, *label;
    struct download_limits limits;
    struct http *http; /* NULL until the first request */
    unsigned stalls;
    struct error outage; /* why it is not asked any more */
};

struct download {
    struct file *file;
    struct buffer head;
};

struct server *server_new(const char *url, struct download_limits limits)
{
    struct server *server = allocate(1, sizeof *server);
    server->limits = limits;
    size_t length = strcspn(url, "?#");
    server->query = arena_text(&server->arena, url[length] == '?' ? url + length : "");
    while (url[length - 1] == '/')
        length--;
    server->base = arena_copy(&server->arena, bytes_of(url, length));

    const char *authority = strstr(server->base, "://") + 3, *host = authority;
    for (const char *at = authority; *at && *at != '/'; at++)
        if (*at == '@')
            host = at + 1;
    server->label =
        arena_format(&server->arena, "%.*s%s", (int)(authority - server->base), server->base, host);
    return server;
}

void server_free(struct server *server)
{
    if (server->http)
        http_free(server->http);
    arena_free(&server->arena);
    free(server);
}

const char *server_label(const struct server *server)
{
    return server->label;
}

void server_forgive(struct server *server)
{
    server->stalls = 0;
    server->outage.kind = ERROR_NONE;
}

/* Escapes all but letters, digits and "-._", so that a name from a trace stays one segment. */
static void add_segment(struct buffer *url, const char *segment)
{
    buffer_add_char(url, '/');
    for (const char *at = segment; *at; at++) {
        bool is_letter = (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z');
        if (is_letter || strchr("0123456789-._", *at))
            buffer_add_char(url, *at);
        else
            buffer_format(url, "%%%02X", (unsigned char)*at);
    }
}

static enum http_outcome request(struct server *server, const struct store_entry *entry,
                                 const char *file_name, struct http_sink sink,
                                 struct progress *progress, struct error *error)
{
    struct buffer url = { 0 };
    buffer_add_text(&url, server->base);
    add_segment(&url, entry->name);
    add_segment(&url, entry->key);
    add_segment(&url, file_name);
    buffer_add_text(&url, server->query);
    if (!server->http)
        server->http = http_new(server->limits);
    enum http_outcome outcome = http_get(server->http, buffer_text(&url), sink, progress, error);
    buffer_free(&url);

    server->stalls = outcome == HTTP_STALLED ? server->stalls + 1 : 0;
    if (outcome == HTTP_UNREACHABLE || server->stalls >= STALL_LIMIT)
        server->outage = *error;
    return outcome;
}

/* Stops at the first bytes of a login page, or of anything else that cannot become a PDB. */
static bool take_symbols(void *state, struct bytes piece, struct error *error)
{
    struct download *download = state;
    if (download->head.size < MAGIC_SIZE) {
        buffer_add(&download->head, piece.data, piece.size);
        struct bytes head = buffer_bytes(&download->head);
        if (head.size >= MAGIC_SIZE && !bytes_start_with(head, "Micr") &&
            !bytes_start_with(head, "MSCF") && !bytes_start_with(head, "BSJB")) {
            bool is_markup = memchr(head.data, '<', MIN(head.size, 16));
            return FAIL(error, ERROR_INPUT, "its answer is %snot a PDB",
                        is_markup ? "an HTML page, " : "");
        }
    }
    return file_append(download->file, piece, error);
}

static bool take_pointer(void *state, struct bytes piece, struct error *error)
{
    struct buffer *text = state;
    if (text->size >= POINTER_LIMIT)
        return FAIL(error, ERROR_INPUT, "its file.ptr is too long");
    utf8_add_repaired(text, bytes_of(piece.data, MIN(piece.size, POINTER_LIMIT)));
    return true;
}

/*
 * Replaces `error` with what the entry's pointer says, if it has one. A pointer is only quoted: a
 * server has no say in which local file or other host is read.
 */
static void explain_absence(struct server *server, const struct store_entry *entry,
                            struct progress *progress, struct error *error)
{
    struct buffer pointer = { 0 };
    struct http_sink sink = { take_pointer, &pointer };
    struct error failure = { 0 };
    request(server, entry, STORE_POINTER_NAME, sink, progress, &failure);
    const char *text = buffer_text(&pointer);
    int length = (int)strcspn(text, "\r\n");
    if (failure.kind == ERROR_CANCELLED)
        *error = failure;
    else if (text_starts_with(text, "MSG:"))
        error_set(error, ERROR_INPUT, "it says \"%.*s\"", length - 4, text + 4);
    else if (text_starts_with(text, "PATH:"))
        error_set(error, ERROR_INPUT, "it only points to %.*s; copy the file from there",
                  length - 5, text + 5);
    buffer_free(&pointer);
}

static bool may_be_absent(enum http_outcome outcome)
{
    return outcome == HTTP_NOT_FOUND || outcome == HTTP_FORBIDDEN;
}

struct file *server_fetch(struct server *server, const struct store_entry *entry,
                          struct progress *progress, struct error *error)
{
    *error = server->outage;
    if (error->kind != ERROR_NONE)
        return NULL;
    struct download download = { .file = file_temporary(error) };
    if (!download.file)
        return NULL;
    struct http_sink sink = { take_symbols, &download };
    enum http_outcome outcome = request(server, entry, entry->name, sink, progress, error);
    if (may_be_absent(outcome)) {
        char *cabinet_name = copy_text(entry->name);
        cabinet_name[strlen(cabinet_name) - 1] = '_';
        outcome = request(server, entry, cabinet_name, sink, progress, error);
        free(cabinet_name);
    }
    buffer_free(&download.head);
    if (outcome == HTTP_DONE) {
        error->kind = ERROR_NONE;
        return download.file;
    }
    file_close(download.file);
    if (may_be_absent(outcome))
        explain_absence(server, entry, progress, error);
    return NULL;
}
