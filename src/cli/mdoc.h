/* Lays out a page of our manual as text. It knows only the part of mdoc(7) that man/ uses. */
#ifndef STACKDIVE_CLI_MDOC_H
#define STACKDIVE_CLI_MDOC_H

#include "base/buffer.h"

struct mdoc_layout {
    size_t width;
    bool overstrikes; /* marks bold and underlined text with backspaces, which pagers understand */
};

void mdoc_render(struct buffer *out, const char *source, struct mdoc_layout layout);

#endif
