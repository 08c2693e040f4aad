#include "os/text_support.h"

#include "os/win32.h"

#include <errno.h>

bool capture_open(struct capture *capture, struct error *error)
{
    struct file *file = file_temporary(error);
    if (!file)
        return false;
    capture->stream = stream_of_handle(duplicate_handle(file->handle));
    file_close(file);
    if (!capture->stream)
        out_of_memory();
    return true;
}

bool capture_close(struct capture *capture, struct error *error)
{
    bool ok = (fflush(capture->stream) == 0 && !ferror(capture->stream)) ||
              FAIL(error, ERROR_INPUT, "cannot write a temporary file: %s", strerror(errno));
    struct file file = file_behind(capture->stream);
    capture->text = allocate(file_refresh(&file) + 1, 1);
    capture->size = file_read_at(&file, 0, capture->text, file_size(&file));
    fclose(capture->stream);
    return ok;
}

/* Libraries go through UTF-16 here, and need no locale. */
struct utf8_locale *utf8_locale_new(void)
{
    return NULL;
}

void utf8_locale_enter(struct utf8_locale *locale)
{
    (void)locale;
}

void utf8_locale_leave(struct utf8_locale *locale)
{
    (void)locale;
}

void utf8_locale_free(struct utf8_locale *locale)
{
    (void)locale;
}
