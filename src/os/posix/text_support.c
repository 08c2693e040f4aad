#include "os/text_support.h"

#include "base/memory.h"

#include <locale.h>

bool capture_open(struct capture *capture, struct error *error)
{
    (void)error;
    if (!(capture->stream = open_memstream(&capture->text, &capture->size)))
        out_of_memory();
    return true;
}

bool capture_close(struct capture *capture, struct error *error)
{
    (void)error;
    if (ferror(capture->stream) || fclose(capture->stream) != 0)
        out_of_memory();
    return true;
}

struct utf8_locale {
    locale_t utf8, before;
};

struct utf8_locale *utf8_locale_new(void)
{
    struct utf8_locale *locale = allocate(1, sizeof *locale);
    locale->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return locale;
}

void utf8_locale_enter(struct utf8_locale *locale)
{
    locale->before = uselocale(locale->utf8);
}

void utf8_locale_leave(struct utf8_locale *locale)
{
    uselocale(locale->before);
}

void utf8_locale_free(struct utf8_locale *locale)
{
    if (locale->utf8)
        freelocale(locale->utf8);
    free(locale);
}
