/* Why something failed, and what went wrong without failing, in words for the user. */
#ifndef STACKDIVE_BASE_ERROR_H
#define STACKDIVE_BASE_ERROR_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

enum error_kind {
    ERROR_NONE,
    ERROR_USAGE, /* the options are at fault */
    ERROR_INPUT, /* a file could not be read or written */
    ERROR_CANCELLED,
};

struct error {
    enum error_kind kind;
    char message[1024]; /* "FILE: place: cause; what to do", without the program's name */
};

PRINTF_LIKE(3, 4)
void error_set(struct error *error, enum error_kind kind, const char *format, ...);
/* Sets the error and is false, for `return FAIL(...)`. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
/* Puts "`context`: " before the message. */
void error_prefix(struct error *error, const char *context);

enum warning_kind {
    WARNING_NOTE, /* explains a result; nothing is wrong */
    WARNING_PLAIN, /* something was guessed or unresolved */
    /* From here on no gate may pass, so the message says what is missing and how to get it. */
    WARNING_INCOMPLETE, /* data was lost, never recorded or left unread, or is not there to choose
                         */
    WARNING_DAMAGE, /* part of the file could not be read */
};

struct warning {
    enum warning_kind kind;
    char *message;
};

/* A zeroed list is empty. */
struct warnings {
    ARRAY(struct warning) list;
};

/* The C library exports a warn() too, which the libraries that we link must still reach. */
#define warn warnings_add

/*
 * A repeated message is kept once, so a second pass over a file adds nothing. Long lists are cut.
 */
PRINTF_LIKE(3, 4)
void warn(struct warnings *warnings, enum warning_kind kind, const char *format, ...);
void warnings_add_all(struct warnings *warnings, const struct warnings *more);
/* How many are of this kind or worse. */
size_t warnings_count(const struct warnings *warnings, enum warning_kind at_least);
void warnings_free(struct warnings *warnings);

#endif
