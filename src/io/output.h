/* An output file that appears whole or not at all, however the program ends. */
#ifndef STACKDIVE_IO_OUTPUT_H
#define STACKDIVE_IO_OUTPUT_H

#include "base/error.h"

#include <stdio.h>

struct output;

/*
 * A NULL path or "-" is standard output. Devices, pipes and a file that the program was given as a
 * descriptor, as with /dev/stdout, are written directly.
 */
struct output *output_open(const char *path, struct error *error);
FILE *output_stream(struct output *output);
/* Each releases `output`. Committing fails if any write did. */
bool output_commit(struct output *output, struct error *error);
void output_discard(struct output *output);

/* Whether both paths lead to one existing file; "-" stands for standard input. */
bool same_file(const char *a, const char *b);

#endif
