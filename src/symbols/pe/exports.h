/*
 * Function names from the export table of a DLL or EXE. Most functions are not exported, so the
 * nearest export is only a guess. An x64 image also tells where its functions begin and end, which
 * rules out most wrong guesses.
 */
#ifndef STACKDIVE_SYMBOLS_PE_EXPORTS_H
#define STACKDIVE_SYMBOLS_PE_EXPORTS_H

#include "symbols/functions.h"
#include "symbols/pe/image.h"

/* Fills and seals `functions`, or leaves it empty. An error completes "the file is ...". */
bool exports_read(const struct file *file, const struct image_identity *wanted,
                  struct functions *functions, struct error *error);

#endif
