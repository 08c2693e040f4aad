/* The names of a trace's native code, kept for as long as its document is open. */
#ifndef STACKDIVE_SYMBOLS_SYMBOLS_H
#define STACKDIVE_SYMBOLS_SYMBOLS_H

#include "base/intern.h"

struct symbols;

struct symbols *symbols_new(void);
/* Accepts NULL. */
void symbols_free(struct symbols *symbols);

/* A copy of `text` that lasts as long as `symbols`. */
const char *symbols_keep(struct symbols *symbols, const char *text);

#endif
