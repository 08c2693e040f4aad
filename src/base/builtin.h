/* The files of data/builtin/, the manual and the licences, compiled into the binary. */
#ifndef STACKDIVE_BASE_BUILTIN_H
#define STACKDIVE_BASE_BUILTIN_H

#include "base/bytes.h"

/* By bare file name. A NUL follows the content. Empty when there is no such file. */
struct bytes builtin_file(const char *name);
/* NULL past the last file. */
const char *builtin_name_at(size_t index);

#endif
