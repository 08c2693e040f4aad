/* The names that Microsoft's compilers give to the linker, turned back into those of the source. */
#ifndef STACKDIVE_SYMBOLS_MSVC_DEMANGLE_H
#define STACKDIVE_SYMBOLS_MSVC_DEMANGLE_H

#include "base/buffer.h"

enum decoration {
    DECORATION_NONE, /* the name is readable as it is */
    DECORATION_LINKER, /* "?add@Cart@@QEAAHH@Z", and C's "_f@8", "@f@8" and "f@@8" */
    DECORATION_LINKER_X86, /* the same, and every other C name starts with "_" */
};

/*
 * Appends the qualified name, with template arguments but without parameters. A name that is not
 * understood, or is beyond the limits on nesting and length, is appended as it is.
 */
void demangle(struct buffer *out, const char *name, enum decoration decoration);

#endif
