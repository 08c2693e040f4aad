/*
 * INI text: "[section]", "key = value", "key: value", a key alone, and comments that take a whole
 * line. A value keeps any ";" or "#", since patterns hold them, and never goes on to the next line.
 */
#ifndef STACKDIVE_IO_INI_H
#define STACKDIVE_IO_INI_H

#include "base/bytes.h"
#include "base/error.h"

/* The texts last only as long as the call that receives them. */
struct ini_entry {
    const char *section; /* "" before the first */
    const char *key;
    const char *value; /* NULL for a key alone */
};

typedef bool ini_visitor(void *context, const struct ini_entry *entry, struct error *error);

/* Stops at the first line that is wrong or that `visit` refuses. The error then names that line. */
bool ini_read(struct bytes text, ini_visitor *visit, void *context, struct error *error);

#endif
