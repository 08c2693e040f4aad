/* The cabinets in which symbol stores keep a file compressed, as clr.pd_ holds clr.pdb. */
#ifndef STACKDIVE_SYMBOLS_CABINET_H
#define STACKDIVE_SYMBOLS_CABINET_H

#include "base/progress.h"
#include "os/file.h"

/*
 * The first member of a cabinet, in a temporary file; any other file as it is. The caller closes
 * both. An error completes "the file is ...".
 */
struct file *cabinet_unpack(struct file *file, uint64_t size_limit, struct progress *progress,
                            struct error *error);

#endif
