/* Between a list of arguments and a line of text. */
#ifndef STACKDIVE_OPTIONS_WORDS_H
#define STACKDIVE_OPTIONS_WORDS_H

#include "base/error.h"
#include "base/texts.h"

/* Splits at spaces, honouring '...', "..." and $'...'. Other backslashes are plain, for paths. */
bool words_split(struct arena *arena, const char *line, struct texts *words, struct error *error);
/* Returns one line that a shell, and words_split(), read back as `words`. */
const char *words_join(struct arena *arena, struct texts words);

#endif
