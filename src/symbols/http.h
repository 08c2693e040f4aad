/* GET requests through libcurl, which takes proxies from the environment. */
#ifndef STACKDIVE_SYMBOLS_HTTP_H
#define STACKDIVE_SYMBOLS_HTTP_H

#include "base/bytes.h"
#include "base/progress.h"

struct download_limits {
    double patience_s; /* for an answer, and then for each further kilobyte a second */
    uint64_t size; /* once any Content-Encoding is undone */
};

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

/* Keeps connections open between requests. */
struct http;

struct http *http_new(struct download_limits limits);
/* Follows redirects, but only to HTTP or HTTPS, and never from HTTPS to HTTP. */
enum http_outcome http_get(struct http *http, const char *url, struct http_sink sink,
                           struct progress *progress, struct error *error);
void http_free(struct http *http);

#endif
