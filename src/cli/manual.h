/* `stackdive help`: the pages of man/, which are compiled in. */
#ifndef STACKDIVE_CLI_MANUAL_H
#define STACKDIVE_CLI_MANUAL_H

#include "base/error.h"
#include "base/texts.h"

/*
 * Prints the page of a topic, or else the help of the command of that name, or the notices of the
 * libraries for "licences". Without a topic it prints stackdive(1).
 */
bool manual_print(const char *topic, struct error *error);

#endif
