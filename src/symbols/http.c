#include "symbols/http.h"

#if defined(HAVE_LIBCURL) && HAVE_LIBCURL

#include "base/number.h"
#include "base/text.h"
#include "os/clock.h"

#include <curl/curl.h>

enum { REDIRECT_LIMIT = 10, POLL_MS = 40, SLOWEST_BYTES_PER_S = 1024, ERROR_PAGE_LIMIT = 65536 };

/* Some servers compress or redirect only for a client that calls itself this. */
static const char user_agent[] = "Microsoft-Symbol-Server/10.0.0.0 stackdive";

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

struct http *http_new(struct download_limits limits)
{
    struct http *http = allocate(1, sizeof *http);
    http->limits = limits;
    if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK)
        http->connections = curl_multi_init();
    return http;
}

void http_free(struct http *http)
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

    if (code == CURLE_OK || status >= 400)
        error_set(error, ERROR_INPUT, "it answered with HTTP status %ld", status);
    else if (code == CURLE_FILESIZE_EXCEEDED)
        too_large(transfer);
    else if (code == CURLE_TOO_MANY_REDIRECTS)
        error_set(error, ERROR_INPUT, "it redirected more than %d times", REDIRECT_LIMIT);
    else if (code == CURLE_UNSUPPORTED_PROTOCOL && status >= 300)
        error_set(error, ERROR_INPUT, "it redirected to a protocol that is not allowed");
    else
        error_set(error, ERROR_INPUT, "%s",
                  *transfer->detail ? transfer->detail : curl_easy_strerror(code));
    return never_connected(transfer, code) ? HTTP_UNREACHABLE : HTTP_FAILED;
}

enum http_outcome http_get(struct http *http, const char *url, struct http_sink sink,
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

struct http *http_new(struct download_limits limits)
{
    (void)limits;
    return NULL;
}

void http_free(struct http *http)
{
    (void)http;
}

enum http_outcome http_get(struct http *http, const char *url, struct http_sink sink,
                           struct progress *progress, struct error *error)
{
    (void)http, (void)url, (void)sink, (void)progress;
    error_set(error, ERROR_INPUT,
              "this stackdive was built without libcurl; put the files in a folder, and name that");
    return HTTP_UNREACHABLE;
}

#endif
