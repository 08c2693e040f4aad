#include "base/error.h"

#include "base/buffer.h"

#include <stdio.h>

enum { WARNINGS_OF_A_KIND = 40 };

void error_set(struct error *error, enum error_kind kind, const char *format, ...)
{
    /* An argument may be the old message. */
    struct error fresh = { .kind = kind };
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void error_prefix(struct error *error, const char *context)
{
    error_set(error, error->kind, "%s: %s", context, error->message);
}

static void add(struct warnings *warnings, enum warning_kind kind, const char *message)
{
    size_t alike = 0;
    for (size_t i = 0; i < warnings->list.count; i++) {
        if (warnings->list.items[i].kind != kind)
            continue;
        if (strcmp(warnings->list.items[i].message, message) == 0)
            return;
        alike++;
    }
    if (alike == WARNINGS_OF_A_KIND)
        message = "there are more warnings like these, which are left out";
    if (alike <= WARNINGS_OF_A_KIND)
        ARRAY_PUSH(warnings->list, (struct warning){ kind, copy_text(message) });
}

void warn(struct warnings *warnings, enum warning_kind kind, const char *format, ...)
{
    struct buffer message = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);

    add(warnings, kind, buffer_text(&message));
    buffer_free(&message);
}

void warnings_add_all(struct warnings *warnings, const struct warnings *more)
{
    for (size_t i = 0; i < more->list.count; i++)
        add(warnings, more->list.items[i].kind, more->list.items[i].message);
}

size_t warnings_count(const struct warnings *warnings, enum warning_kind at_least)
{
    size_t count = 0;
    for (size_t i = 0; i < warnings->list.count; i++)
        count += warnings->list.items[i].kind >= at_least;
    return count;
}

void warnings_free(struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->list.count; i++)
        free(warnings->list.items[i].message);
    ARRAY_FREE(warnings->list);
}
