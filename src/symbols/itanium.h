/*
 * The mangled names of GCC and Clang ("_ZN3foo3barEi"), through the demangler of the compiler's C++
 * runtime. A build without that library leaves them as they are.
 */
#ifndef STACKDIVE_SYMBOLS_ITANIUM_H
#define STACKDIVE_SYMBOLS_ITANIUM_H

#include "base/buffer.h"

bool itanium_is_available(void);
bool itanium_is_mangled(const char *symbol);
/*
 * Appends the name as pprof shows it, without types or template arguments: "foo::bar". Appends
 * nothing, and is false, when the symbol is not valid or could take very long to demangle.
 */
bool itanium_demangle(struct buffer *out, const char *symbol);

#endif
