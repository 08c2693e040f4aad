/*
 * Streaming JSON through yajl, at any depth, and JSON text for writers.
 *
 * A reader names the places of a document that it cares about in a table of rules, and is told only
 * of the values at those places. A rule may lead back to an earlier place, for nested records.
 */
#ifndef STACKDIVE_IO_JSON_H
#define STACKDIVE_IO_JSON_H

#include "base/progress.h"
#include "io/stream.h"

/* The place of the outermost value. A reader numbers its own places from 1. */
enum { JSON_ROOT = 0 };

/* The longest string or number, in bytes as written: yajl's time is quadratic in it. */
enum { JSON_TOKEN_LIMIT = 16 * 1024 * 1024 };

/* The value under `key` of an object at `parent` is at `place`. */
struct json_rule {
    int parent;
    const char *key; /* NULL: each element of an array */
    int place;
};

/* As a rule's key it stands for every key. Each is then told as a JSON_KEY, before its value. */
#define JSON_ANY_KEY ""

enum json_kind {
    JSON_OBJECT, /* its start */
    JSON_OBJECT_END,
    JSON_ARRAY,
    JSON_ARRAY_END,
    JSON_STRING,
    JSON_NUMBER,
    JSON_WORD, /* true, false or null */
    JSON_KEY, /* only for JSON_ANY_KEY */
};

/* Valid during the callback. */
struct json_item {
    int place;
    enum json_kind kind;
    struct bytes text; /* a string unescaped, and not checked to be UTF-8; else as written */
};

struct json_handler {
    const struct json_rule *rules;
    size_t rule_count;
    /* False stops the parse, with the cause in `error`. */
    bool (*visit)(void *context, const struct json_item *item, struct error *error);
};

enum json_result {
    JSON_WHOLE,
    JSON_CUT, /* the text ended inside the outermost value */
    JSON_MALFORMED, /* or stopped by the callback, or followed by more than white space */
    JSON_CANCELLED,
};

/* Unless whole, `error` reads "line N, byte M: cause", and all before that place was delivered. */
enum json_result json_read(struct stream *text, const struct json_handler *handler, void *context,
                           struct progress *progress, struct error *error);

/* A finite number, written as a number or as a string. */
bool json_item_number(const struct json_item *item, double *value);

/* Appends `text` in quotes. Control characters are escaped; what is not UTF-8 becomes U+FFFD. */
void json_add_string(struct buffer *out, const char *text);

#endif
