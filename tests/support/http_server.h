/* A web server of the test's own on 127.0.0.1, which misbehaves on request. It is a proxy too. */
#ifndef STACKDIVE_TESTS_SUPPORT_HTTP_SERVER_H
#define STACKDIVE_TESTS_SUPPORT_HTTP_SERVER_H

#include "base/bytes.h"

#include <sys/types.h>

enum http_manner {
    SERVE_BODY,
    SERVE_REDIRECT, /* to the body */
    SERVE_SILENCE,
    SERVE_DRIPS, /* the body, a byte now and then */
    SERVE_HALF, /* promises the body, and hangs up in the middle */
    SERVE_ENDLESSLY, /* the body, again and again */
};

struct http_route {
    const char *part; /* of the path; the first route that matches serves, else it is a 404 */
    struct bytes body;
    enum http_manner manner;
    int status; /* 0 is 200 */
    const char *encoding; /* that the body already has */
};

struct http_server {
    const char *url, *log_path;
    pid_t pid;
};

/* The routes end at one without a `part`. */
struct http_server http_server_start(const struct http_route *routes);
#define HTTP_SERVER(...) http_server_start((const struct http_route[]){ __VA_ARGS__, { 0 } })
/* Returns the paths that were asked for, a line each. */
const char *http_server_stop(struct http_server server);

/* The URL of a port that the test holds until it ends, and where nothing listens. */
const char *http_url_that_refuses(void);

#endif
