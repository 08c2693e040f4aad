#include "symbols/msvc/demangler.h"

#include "base/buffer.h"

enum { DEPTH_LIMIT = 100, TEXT_LIMIT = 16 * 1024, TOTAL_TEXT_LIMIT = 2 * 1024 * 1024 };

const char *demangler_fail(struct demangler *d)
{
    d->failed = true;
    d->rest = "";
    return "";
}

bool demangler_accept(struct demangler *d, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(d->rest, prefix, length) != 0)
        return false;
    d->rest += length;
    return true;
}

unsigned demangler_choose(struct demangler *d, const char *letters)
{
    if (demangler_sees(d, letters))
        return (unsigned)(strchr(letters, *d->rest++) - letters);
    demangler_fail(d);
    return 0;
}

/* A digit stands for 1 to 10; anything else is hexadecimal, in the letters A to P. */
int64_t demangler_number(struct demangler *d)
{
    bool is_negative = demangler_accept(d, "?");
    uint64_t value = 0;
    if (demangler_sees(d, DEMANGLER_DIGITS))
        value = demangler_choose(d, DEMANGLER_DIGITS) + 1;
    else
        while (!d->failed && !demangler_accept(d, "@"))
            value = value << 4 | demangler_choose(d, "ABCDEFGHIJKLMNOP");
    return (int64_t)(is_negative ? 0 - value : value);
}

const char *demangler_text(struct demangler *d, const char *format, ...)
{
    if (d->failed)
        return "";
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);

    d->bytes_made += text.size;
    bool fits = text.size <= TEXT_LIMIT && d->bytes_made <= TOTAL_TEXT_LIMIT;
    const char *copy = fits ? arena_copy(&d->arena, buffer_bytes(&text)) : demangler_fail(d);
    buffer_free(&text);
    return copy;
}

void demangler_descend(struct demangler *d)
{
    if (++d->depth > DEPTH_LIMIT)
        demangler_fail(d);
}
