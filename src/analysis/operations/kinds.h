/* What the Start and Stop events of each provider say of an operation. */
#ifndef STACKDIVE_ANALYSIS_OPERATIONS_KINDS_H
#define STACKDIVE_ANALYSIS_OPERATIONS_KINDS_H

#include "analysis/operations/operations.h"

enum { OPCODE_START = 1, OPCODE_STOP = 2 };

/* How the subjects of a kind become names. */
enum operation_naming {
    NAMED_BY_STEM, /* "Query", whatever the subject */
    NAMED_WITH_SUBJECT, /* "Target CoreCompile" */
    NAMED_WITH_FILE, /* "BuildProject App.csproj" */
    NAMED_WITH_ROUTE, /* "Download /item/{id}" */
    NAMED_BY_ROUTE, /* "GET /item/{id}" */
};

/* A kind is a pair of event types. Its Start type decides all but the first two members. */
struct operation_kind {
    const char *provider, *stem; /* "Microsoft-Build" and "Target" */
    enum operation_role role;
    enum operation_naming naming;
    const char *field; /* the one that holds the subject, or NULL */
};

/* Returns the part of a type's name that its Start and its Stop share. */
struct bytes operation_stem(const struct event_type *type);
/* Completes a kind from its first Start event. */
void operation_kind_learn(struct operation_kind *kind, const struct event *start);
/* Appends a Start's subject. A URL loses its query and its user, and a command line is left out. */
void operation_add_subject(const struct operation_kind *kind, const struct event *start,
                           struct buffer *out);
/*
 * Returns a hash of the event's first field, name and value, if that is a text or an id, by which a
 * Stop may tell its Start. Otherwise it returns 0. `*name` gets a hash of the name alone.
 */
uint64_t operation_token(const struct event *event, uint64_t *name, struct buffer *scratch);

/* If the text from `from` on is a URL or its path, cuts the query off it and the user out. */
void remove_url_secrets(struct buffer *out, size_t from);

#endif
