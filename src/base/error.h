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
    ERROR_TRUNCATED, /* a file ends too soon to be read, so it may still be being written */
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
    /* The next two stop a gate from passing, so they say what is missing and how to get it. */
    WARNING_INCOMPLETE, /* data was lost, never recorded, left unread, or not there to choose */
    WARNING_DAMAGE, /* part of the file could not be read */
};

/* What the subject of a warning is, for code that treats some warnings apart. */
enum warning_topic {
    TOPIC_NONE,
    TOPIC_FILE, /* the subject is the name of a file */
    TOPIC_UNMATCHED_PATTERN, /* the subject is an option with a pattern that matches no frame */
    TOPIC_OTHER_EVENTS, /* the note has no subject, and tells what else a recording holds */
};

struct warning {
    enum warning_kind kind;
    enum warning_topic topic;
    char *message; /* the subject, then the text */
    size_t subject_size, text_start; /* a colon may lie between the two */
};

/* A zeroed list is empty. */
struct warnings {
    ARRAY(struct warning) list;
};

/*
 * Adds the message "SUBJECT: TEXT". A text that starts with a space carries the subject's sentence
 * on, and gets no colon. A repeated message is kept once, so a second pass over a file adds
 * nothing. Long lists are cut.
 */
PRINTF_LIKE(5, 6)
void warn_about(struct warnings *warnings, enum warning_kind kind, enum warning_topic topic,
                const char *subject, const char *format, ...);
#define warn(warnings, kind, ...) warn_about(warnings, kind, TOPIC_NONE, "", __VA_ARGS__)
#define warn_file(warnings, kind, ...) warn_about(warnings, kind, TOPIC_FILE, __VA_ARGS__)
/* Adds a copy of the warning. */
void warnings_add(struct warnings *warnings, const struct warning *warning);
/* Whether the list has this warning, or one about the same unmatched pattern. */
bool warnings_have(const struct warnings *warnings, const struct warning *warning);
/* Returns the message for a reader who knows that it is about `file`, so without that name. */
const char *warning_text(const struct warning *warning, const char *file);
void warnings_add_all(struct warnings *warnings, const struct warnings *more);
/* Returns how many are of this kind or worse. */
size_t warnings_count(const struct warnings *warnings, enum warning_kind at_least);
void warnings_free(struct warnings *warnings);

#endif
