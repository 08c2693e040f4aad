#include "formats/diagnostics/last_words.h"

#include "base/text.h"

#define UNHANDLED "Unhandled exception. "
#define FRAME "\n   at "

enum { LONGEST_LINE = 350 };

struct texts last_words_markers(void)
{
    static const char *const markers[] = { UNHANDLED, "Stack overflow.", "Process terminated.",
                                           "Fatal error.", "Out of memory." };
    return (struct texts){ markers, COUNT_OF(markers) };
}

static const char *up_to(struct arena *arena, const char *text, const char *ends)
{
    return arena_copy(arena, bytes_of(text, MIN(strcspn(text, ends), LONGEST_LINE)));
}

/* The first line of an exception is TYPE, perhaps a code in parentheses, and perhaps ": MESSAGE".
 */
struct last_words last_words_read(struct arena *arena, const char *text)
{
    const char *frame = strstr(text, FRAME);
    struct last_words words = { up_to(arena, text, "\r\n"),
                                .method =
                                    frame ? up_to(arena, frame + strlen(FRAME), "(\r\n") : "" };
    if (text_starts_with(words.line, UNHANDLED)) {
        const char *exception = words.line + strlen(UNHANDLED), *colon = strstr(exception, ": ");
        words.type = up_to(arena, exception, " :");
        words.message = colon ? colon + strlen(": ") : "";
    }
    return words;
}
