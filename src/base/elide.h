/* Shortens text to a width, keeping what tells most. */
#ifndef STACKDIVE_BASE_ELIDE_H
#define STACKDIVE_BASE_ELIDE_H

#include "base/buffer.h"

/*
 * Appends printable text in at most so many columns. What is too long loses its end; if it ends in
 * a path, it loses its middle and keeps the file's name. `ellipsis` takes one column.
 */
void text_add_elided(struct buffer *out, const char *text, size_t columns, const char *ellipsis);

#endif
