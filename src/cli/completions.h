/* Completion scripts for bash, zsh and fish. Their copies in data/completions/ are installed. */
#ifndef STACKDIVE_CLI_COMPLETIONS_H
#define STACKDIVE_CLI_COMPLETIONS_H

#include "base/error.h"

bool completions_print(const char *shell, struct error *error);

#endif
