/* A symbol store that is reached over HTTP, through libcurl and the environment's proxies. */
#ifndef STACKDIVE_SYMBOLS_SERVER_H
#define STACKDIVE_SYMBOLS_SERVER_H

#include "symbols/store.h"

struct download_limits {
    double patience_s; /* for an answer, and then for each further kilobyte a second */
    uint64_t size; /* once any Content-Encoding is undone */
};

struct server;

/* Makes no connection yet. */
struct server *server_new(const char *url, struct download_limits limits);
void server_free(struct server *server);

/* For messages: the URL without a password or a query, which may hold a token. */
const char *server_label(const struct server *server);

/*
 * Downloads the entry, or its cabinet, into a temporary file that nothing has checked. NULL with
 * ERROR_NONE means that the server does not have it. A server that cannot be reached, answers 429,
 * or stalls twice in a row is not asked again: its last error is repeated.
 */
struct file *server_fetch(struct server *server, const struct store_entry *entry,
                          struct progress *progress, struct error *error);
/* Gives such a server another chance. */
void server_forgive(struct server *server);

#endif
