/* What POSIX adds to the C library for text, and other systems do in other ways. */
#ifndef STACKDIVE_OS_TEXT_SUPPORT_H
#define STACKDIVE_OS_TEXT_SUPPORT_H

#include "base/error.h"

#include <stdio.h>

/* A stream whose content ends up in memory. It must stay in one place while it is open. */
struct capture {
    FILE *stream;
    char *text; /* once it is closed; ends in a NUL, and the caller frees it */
    size_t size;
};

bool capture_open(struct capture *capture, struct error *error);
/* Fails if any write did. */
bool capture_close(struct capture *capture, struct error *error);

/* Makes UTF-8 the character set of this thread from `enter` to `leave`, where that is possible. */
struct utf8_locale *utf8_locale_new(void);
void utf8_locale_enter(struct utf8_locale *locale);
void utf8_locale_leave(struct utf8_locale *locale);
void utf8_locale_free(struct utf8_locale *locale);

#endif
