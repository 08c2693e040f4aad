/* What a .NET runtime prints on standard error before it aborts. */
#ifndef STACKDIVE_FORMATS_DIAGNOSTICS_LAST_WORDS_H
#define STACKDIVE_FORMATS_DIAGNOSTICS_LAST_WORDS_H

#include "base/texts.h"

struct last_words {
    const char *line; /* the first */
    const char *method; /* of the innermost frame; "" if there is none */
    const char *type, *message; /* of an unhandled exception; NULL for another death */
};

/* Returns the ways in which the words begin. */
struct texts last_words_markers(void);
/* `text` starts at a marker. Long lines are cut. */
struct last_words last_words_read(struct arena *arena, const char *text);

#endif
