/* Lines of text that is already in memory, such as a member's head. */
#ifndef STACKDIVE_FORMATS_STACKS_LINES_H
#define STACKDIVE_FORMATS_STACKS_LINES_H

#include "base/bytes.h"

/* Without the spaces and tabs at either end. */
struct bytes bytes_trimmed(struct bytes text);
bool bytes_end_with(struct bytes text, const char *suffix);
/* Takes the first line off `text`, without its end. False when none is left. */
bool bytes_take_line(struct bytes *text, struct bytes *line);

#endif
