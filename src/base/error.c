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

void warnings_add(struct warnings *warnings, const struct warning *warning)
{
    struct warning copy = *warning;
    const char *message = warning->message;
    size_t alike = 0;
    for (size_t i = 0; i < warnings->list.count; i++) {
        if (warnings->list.items[i].kind != warning->kind)
            continue;
        if (strcmp(warnings->list.items[i].message, message) == 0)
            return;
        alike++;
    }
    if (alike > WARNINGS_OF_A_KIND)
        return;
    if (alike == WARNINGS_OF_A_KIND) {
        copy = (struct warning){ .kind = warning->kind };
        message = "there are more warnings like these, which are left out";
    }
    copy.message = copy_text(message);
    ARRAY_PUSH(warnings->list, copy);
}

void warn_about(struct warnings *warnings, enum warning_kind kind, enum warning_topic topic,
                const char *subject, const char *format, ...)
{
    struct warning warning = { kind, topic, .subject_size = strlen(subject) };
    struct buffer message = { 0 };
    va_list arguments;

    buffer_format(&message, "%s%s", subject, *subject && *format != ' ' ? ": " : "");
    warning.text_start = message.size;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    warning.message = buffer_release(&message);
    warnings_add(warnings, &warning);
    free(warning.message);
}

static struct bytes subject_of(const struct warning *warning)
{
    return bytes_of(warning->message, warning->subject_size);
}

bool warnings_have(const struct warnings *warnings, const struct warning *warning)
{
    for (size_t i = 0; i < warnings->list.count; i++) {
        const struct warning *other = &warnings->list.items[i];
        /* The advice on a pattern depends on the trace. */
        if (warning->topic == TOPIC_UNMATCHED_PATTERN && other->topic == warning->topic
                ? bytes_equal(subject_of(other), subject_of(warning))
                : strcmp(other->message, warning->message) == 0)
            return true;
    }
    return false;
}

const char *warning_text(const struct warning *warning, const char *file)
{
    bool can_go = warning->topic == TOPIC_FILE && warning->text_start > warning->subject_size &&
                  bytes_are(subject_of(warning), file);

    return warning->message + (can_go ? warning->text_start : 0);
}

void warnings_add_all(struct warnings *warnings, const struct warnings *more)
{
    for (size_t i = 0; i < more->list.count; i++)
        warnings_add(warnings, &more->list.items[i]);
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
