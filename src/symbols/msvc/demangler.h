/*
 * What the two halves of the C++ name decoder share: names hold types as template arguments, and
 * types hold names. After a failure the input looks empty, so every loop ends by itself.
 */
#ifndef STACKDIVE_SYMBOLS_MSVC_DEMANGLER_H
#define STACKDIVE_SYMBOLS_MSVC_DEMANGLER_H

#include "base/arena.h"

enum { BACK_REFERENCE_COUNT = 10 };

/* A digit repeats an earlier name or parameter. Each template has tables of its own. */
struct back_references {
    struct {
        const char *key, *text;
    } names[BACK_REFERENCE_COUNT];
    const char *parameters[BACK_REFERENCE_COUNT];
    size_t name_count, parameter_count;
};

struct demangler {
    const char *rest;
    bool failed;
    unsigned depth;
    size_t bytes_made;
    struct back_references seen;
    struct arena arena;
};

/* Returns "", to stand for the text that could not be read. */
const char *demangler_fail(struct demangler *d);
/* Consumes `prefix` if the input starts with it. */
bool demangler_accept(struct demangler *d, const char *prefix);
/* Consumes one of `letters` and returns its index there. Fails, with 0, on any other. */
unsigned demangler_choose(struct demangler *d, const char *letters);
int64_t demangler_number(struct demangler *d);
/* New text. Fails when there is too much, as back references can double it at every step. */
PRINTF_LIKE(2, 3) const char *demangler_text(struct demangler *d, const char *format, ...);
/* Counts a level of nesting, to be undone with `depth--`; fails when there are too many. */
void demangler_descend(struct demangler *d);

const char *demangler_type_name(struct demangler *d);
const char *demangler_type(struct demangler *d);
/* Consumes what follows a symbol's name, and returns a function's result type. */
const char *demangler_signature(struct demangler *d);

static inline bool demangler_sees(const struct demangler *d, const char *letters)
{
    return *d->rest && strchr(letters, *d->rest);
}

#define DEMANGLER_DIGITS "0123456789"

#endif
