/* The words of a command line: splitting them, quoting them, and guessing at mistyped ones. */
#ifndef STACKDIVE_OPTIONS_WORDS_H
#define STACKDIVE_OPTIONS_WORDS_H

#include "base/error.h"
#include "base/texts.h"

#include <stddef.h>

/* Splits at spaces, honouring '...', "..." and $'...'. Other backslashes are plain, for paths. */
bool words_split(struct arena *arena, const char *line, struct texts *words, struct error *error);
/* Returns one line that a shell, and words_split(), read back as `words`. */
const char *words_join(struct arena *arena, struct texts words);

/* Finds the candidate that a mistyped word most likely meant. Start with only `word` set. */
struct nearest {
    const char *word;
    const char *best; /* NULL while nothing is close */
    size_t distance;
};

void nearest_consider(struct nearest *nearest, const char *candidate);

#endif
