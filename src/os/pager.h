/* The user's pager. */
#ifndef STACKDIVE_OS_PAGER_H
#define STACKDIVE_OS_PAGER_H

#include "base/bytes.h"

/*
 * Shows the text in $PAGER, or in less, and waits for that to end. Returns false if the caller must
 * print it: when standard output is no terminal, $PAGER is empty, or the pager could not run.
 */
bool pager_show(struct bytes text);

#endif
