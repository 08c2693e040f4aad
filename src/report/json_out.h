/* Builds indented JSON, for the reports that are objects instead of tables. */
#ifndef STACKDIVE_REPORT_JSON_OUT_H
#define STACKDIVE_REPORT_JSON_OUT_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/texts.h"

/* A zeroed struct is ready. In every function `key` is NULL inside an array and at the top. */
struct json_out {
    struct buffer text;
    size_t depth;
    bool has_items; /* the innermost open container */
};

void json_out_open(struct json_out *json, const char *key, char bracket);
void json_out_close(struct json_out *json, char bracket);
void json_out_text(struct json_out *json, const char *key, const char *text); /* null for NULL */
void json_out_number(struct json_out *json, const char *key, double number); /* null for NAN */
/* The lists "notes" and "warnings", with which every report ends. */
void json_out_remarks(struct json_out *json, struct texts notes, const struct warnings *warnings);

#endif
