#include "symbols/server.h"

#include "base/number.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/network.h"

enum http_outcome {
    HTTP_DONE,
    HTTP_NOT_FOUND,
    HTTP_FORBIDDEN, /* a store that hides its listing says this of a file that it lacks */
    HTTP_FAILED, /* this request did, or it was cancelled */
    HTTP_STALLED,
    HTTP_UNREACHABLE, /* no other request would fare better, or the server wants no more */
};

struct http_sink {
    bool (*take)(void *state, struct bytes piece, struct error *error);
    void *state;
};

#if defined(HAVE_LIBCURL) && HAVE_LIBCURL

#include <curl/curl.h>

enum { REDIRECT_LIMIT = 10, POLL_MS = 40, SLOWEST_BYTES_PER_S = 1024, ERROR_PAGE_LIMIT = 65536 };

/* Some servers compress or redirect only for a client that calls itself this. */
static const char user_agent[] = "Microsoft-Symbol-Server/10.0.0.0 stackdive";

/* It keeps connections open between requests. */
struct http {
    struct download_limits limits;
    CURLM *connections;
};

struct transfer {
    const struct http *http;
    CURL *request;
    struct http_sink sink;
    uint64_t received;
    bool sink_failed;
    struct progress *progress;
    struct error *error;
    char detail[CURL_ERROR_SIZE];
};

static struct http *http_new(struct download_limits limits)
{
    struct http *http = allocate(1, sizeof *http);
    http->limits = limits;
    if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        http->connections = curl_multi_init();
    return http;
}

static void http_free(struct http *http)
{
    if (http->connections) {
        curl_multi_cleanup(http->connections);
        curl_global_cleanup();
    }
    free(http);
}

static long status_of(const struct transfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->request, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static bool too_large(struct transfer *transfer)
{
    return FAIL(
        transfer->error, ERROR_INPUT,
        "the file is larger than the limit of %s bytes, which STACKDIVE_SYMBOL_LIMIT raises",
        number_grouped((double)transfer->http->limits.size, 0).text);
}

static bool take_piece(struct transfer *transfer, struct bytes piece)
{
    curl_off_t length = -1;
    curl_easy_getinfo(transfer->request, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (transfer->received == piece.size && length > 0)
        progress_begin(transfer->progress, "downloading symbols", (uint64_t)length);
    if (transfer->received > transfer->http->limits.size)
        return too_large(transfer);
    return transfer->sink.take(transfer->sink.state, piece, transfer->error);
}

static size_t receive(char *data, size_t unit, size_t count, void *state)
{
    struct transfer *transfer = state;
    size_t size = unit * count;
    transfer->received += size;
    /* Reading a short error page to its end keeps the connection usable. */
    if (status_of(transfer) != 200)
        return transfer->received <= ERROR_PAGE_LIMIT ? size : 0;
    transfer->sink_failed = !take_piece(transfer, bytes_of(data, size));
    return transfer->sink_failed ? 0 : size;
}

static void prepare(struct transfer *transfer, const char *url)
{
    CURL *request = transfer->request;
    bool is_secure = compare_any_case_n(url, "https:", 6) == 0;
    curl_easy_setopt(request, CURLOPT_URL, url);
#if LIBCURL_VERSION_NUM >= 0x075700
    curl_easy_setopt(request, CURLOPT_PROTOCOLS_STR, is_secure ? "https" : "http,https");
    /* A cancelled request must not wait for a slow name look-up. */
    curl_easy_setopt(request, CURLOPT_QUICK_EXIT, 1L);
#else
    curl_easy_setopt(request, CURLOPT_PROTOCOLS,
                     (long)(CURLPROTO_HTTPS | (is_secure ? 0 : CURLPROTO_HTTP)));
#endif
    const char *certificates = trusted_certificates_file();
    if (certificates)
        curl_easy_setopt(request, CURLOPT_CAINFO, certificates);
    curl_easy_setopt(request, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(request, CURLOPT_MAXREDIRS, (long)REDIRECT_LIMIT);
    curl_easy_setopt(request, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)transfer->http->limits.size);
    /* The empty list offers every encoding that libcurl can undo. */
    curl_easy_setopt(request, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(request, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(request, CURLOPT_USERAGENT, user_agent);
    curl_easy_setopt(request, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(request, CURLOPT_WRITEDATA, transfer);
}

static double seconds_now(void)
{
    return steady_clock_ms() / 1e3;
}

/* One rule times out a silent server, a dripping one and an endless header alike. */
static CURLcode wait_for_end(struct transfer *transfer)
{
    CURLM *connections = transfer->http->connections;
    double patience_s = transfer->http->limits.patience_s, period_start = seconds_now();
    uint64_t received_before = 0;
    for (;;) {
        curl_off_t sent = 0; /* counted as Content-Length is, before unpacking */
        curl_easy_getinfo(transfer->request, CURLINFO_SIZE_DOWNLOAD_T, &sent);
        if (!progress_update(transfer->progress, (uint64_t)sent, transfer->error))
            return CURLE_ABORTED_BY_CALLBACK;
        int count;
        if (curl_multi_perform(connections, &count) != CURLM_OK)
            return CURLE_FAILED_INIT;
        const CURLMsg *message = curl_multi_info_read(connections, &count);
        if (message)
            return message->data.result;
        if ((double)(transfer->received - received_before) >= SLOWEST_BYTES_PER_S * patience_s) {
            received_before = transfer->received;
            period_start = seconds_now();
        } else if (seconds_now() - period_start > patience_s) {
            return CURLE_OPERATION_TIMEDOUT;
        }
        curl_multi_poll(connections, NULL, 0, POLL_MS, NULL);
    }
}

static bool never_connected(const struct transfer *transfer, CURLcode code)
{
    return status_of(transfer) == 0 &&
           (code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY ||
            code == CURLE_COULDNT_CONNECT || code == CURLE_SSL_CONNECT_ERROR ||
            code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_URL_MALFORMAT);
}

static enum http_outcome judge(struct transfer *transfer, CURLcode code)
{
    struct error *error = transfer->error;
    long status = status_of(transfer);
    if (code == CURLE_ABORTED_BY_CALLBACK || transfer->sink_failed)
        return HTTP_FAILED;
    if (code == CURLE_OK && status == 200)
        return HTTP_DONE;
    if (code == CURLE_OPERATION_TIMEDOUT) {
        error_set(error, ERROR_INPUT,
                  "it timed out after %s s with little or no data; STACKDIVE_SYMBOL_TIMEOUT sets "
                  "the wait",
                  number_plain(transfer->http->limits.patience_s, 3).text);
        return HTTP_STALLED;
    }
    if (status == 404 || status == 410)
        return HTTP_NOT_FOUND;
    if (status == 403) {
        error_set(error, ERROR_INPUT,
                  "it answered with HTTP status 403: it lacks the file, or denies access to it");
        return HTTP_FORBIDDEN;
    }
    if (status == 429) {
        error_set(error, ERROR_INPUT,
                  "it answered with HTTP status 429, too many requests, and was not asked again; "
                  "try later");
        return HTTP_UNREACHABLE;
    }

    const char *cause = *transfer->detail ? transfer->detail : curl_easy_strerror(code);
    if (code == CURLE_OK || status >= 400)
        error_set(error, ERROR_INPUT, "it answered with HTTP status %ld", status);
    else if (code == CURLE_FILESIZE_EXCEEDED)
        too_large(transfer);
    else if (code == CURLE_TOO_MANY_REDIRECTS)
        error_set(error, ERROR_INPUT, "it redirected more than %d times", REDIRECT_LIMIT);
    else if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        error_set(error, ERROR_INPUT, "%.*s; SSL_CERT_FILE names a file of certificates to trust",
                  (int)strcspn(cause, "\n"), cause);
    else if (code == CURLE_UNSUPPORTED_PROTOCOL && status >= 300)
        error_set(error, ERROR_INPUT, "it redirected to a protocol that is not allowed");
    else
        error_set(error, ERROR_INPUT, "%s", cause);
    return never_connected(transfer, code) ? HTTP_UNREACHABLE : HTTP_FAILED;
}

/* Follows redirects, but only to HTTP or HTTPS, and never from HTTPS to HTTP. */
static enum http_outcome http_get(struct http *http, const char *url, struct http_sink sink,
                                  struct progress *progress, struct error *error)
{
    struct transfer transfer = { .http = http, .sink = sink, .progress = progress, .error = error };
    transfer.request = http->connections ? curl_easy_init() : NULL;
    if (!transfer.request) {
        error_set(error, ERROR_INPUT, "libcurl could not be set up");
        return HTTP_UNREACHABLE;
    }
    prepare(&transfer, url);
    progress_begin(progress, "downloading symbols", 0);
    bool is_added = curl_multi_add_handle(http->connections, transfer.request) == CURLM_OK;
    enum http_outcome outcome =
        judge(&transfer, is_added ? wait_for_end(&transfer) : CURLE_FAILED_INIT);
    curl_multi_remove_handle(http->connections, transfer.request);
    curl_easy_cleanup(transfer.request);
    return outcome;
}

#else

static struct http *http_new(struct download_limits limits)
{
    (void)limits;
    return NULL;
}

static void http_free(struct http *http)
{
    (void)http;
}

static enum http_outcome http_get(struct http *http, const char *url, struct http_sink sink,
                                  struct progress *progress, struct error *error)
{
    (void)http, (void)url, (void)sink, (void)progress;
    error_set(error, ERROR_INPUT,
              "this stackdive was built without libcurl; put the files in a folder, and name that");
    return HTTP_UNREACHABLE;
}

#endif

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
