/*
 * A compiled PCRE2 expression over UTF-8, which every kind of pattern comes down to. A match that
 * hits a limit is remembered, as a cursor remembers an overrun: ask regex_ok() before trusting the
 * answers. Matching writes to the expression, so one thread at a time may use it.
 */
#ifndef STACKDIVE_PATTERN_REGEX_H
#define STACKDIVE_PATTERN_REGEX_H

#include "base/buffer.h"
#include "base/error.h"

enum regex_flag {
    REGEX_ANY_CASE = 1,
    REGEX_WHOLE = 2, /* it must cover the text, instead of occurring in it */
    REGEX_UNTRUSTED = 4, /* it comes from a trace, and gets far fewer steps for each text */
};

struct regex;

/* NULL, with a usage error that points at the place, when it is invalid. */
struct regex *regex_compile(const char *expression, unsigned flags, struct error *error);
/* The same for an expression made out of the user's `pattern`, which is what messages quote. */
struct regex *regex_compile_for(const char *pattern, const char *expression, unsigned flags,
                                struct error *error);
/* NULL text matches nothing. */
bool regex_matches(struct regex *regex, const char *text);
/* Part of the text that last matched: 0 is the whole match. Empty for a group that took no part. */
struct bytes regex_capture(const struct regex *regex, unsigned group);
unsigned regex_group_count(const struct regex *regex);
/* What the user wrote. */
const char *regex_pattern(const struct regex *regex);
/* False, with a usage error, once a match has hit a limit. Accepts NULL. */
bool regex_ok(const struct regex *regex, struct error *error);
void regex_free(struct regex *regex);

/* Appends an expression that matches just this byte of a text. */
void regex_add_literal(struct buffer *expression, char byte);
/* Sets the usage error for a `pattern` that is wrong at byte `offset`. */
void pattern_error(struct error *error, const char *pattern, size_t offset, const char *cause);

#endif
