/* Between a list of arguments and a line of text. */
#ifndef STACKDIVE_OPTIONS_WORDS_H
#define STACKDIVE_OPTIONS_WORDS_H

#include "base/error.h"
#include "base/texts.h"

/* Splits at spaces, honouring '...', "..." and $'...'. Elsewhere a backslash is plain, as paths
 * need. */
bool words_split(struct arena *arena, const char *line, struct texts *words, struct error *error);
/* One line that a shell, and words_split(), read back as `words`. */
const char *words_join(struct arena *arena, struct texts words);

/* Finds the candidate that a mistyped word most likely meant. Start with only `word` set. */
struct nearest {
    const char *word;
    const char *best; /* NULL while nothing is close */
    size_t distance;
};

void nearest_consider(struct nearest *nearest, const char *candidate);

#endif
