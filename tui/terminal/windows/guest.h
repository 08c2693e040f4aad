/* A program that has the console for a while. */
#ifndef STACKDIVE_TUI_TERMINAL_WINDOWS_GUEST_H
#define STACKDIVE_TUI_TERMINAL_WINDOWS_GUEST_H

#include "base/error.h"
#include "base/texts.h"

/* Runs it to its end, with the handle `keyboard` as its standard input. */
bool guest_run(struct texts command, void *keyboard, struct error *error);

#endif
