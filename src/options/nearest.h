/* Finds the candidate that a mistyped word most likely meant. */
#ifndef STACKDIVE_OPTIONS_NEAREST_H
#define STACKDIVE_OPTIONS_NEAREST_H

#include <stddef.h>

/* Start with only `word` set. */
struct nearest {
    const char *word;
    const char *best; /* NULL while nothing is close */
    size_t distance;
};

void nearest_consider(struct nearest *nearest, const char *candidate);

#endif
