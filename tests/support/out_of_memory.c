/* For every program that links the library but is not stackdive itself. */
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

_Noreturn void out_of_memory(void)
{
    fputs("out of memory\n", stderr);
    abort();
}
