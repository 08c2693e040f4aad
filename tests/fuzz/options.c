/* A line as typed at the viewer's prompt. Whatever parses must survive being written out. */
#include "options/options.h"
#include "options/words.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool parse(struct arena *arena, const char *line, struct options *options)
{
    struct texts arguments, words = { 0 };
    struct error error;
    return words_split(arena, line, &arguments, &error) &&
           options_parse(arena, arguments, options, &words, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    struct options first = { 0 }, second = { 0 };
    if (size <= 1000 && parse(&arena, arena_copy(&arena, bytes_of(data, size)), &first)) {
        struct texts written = options_as_arguments(&arena, &first, 0);
        if (!parse(&arena, words_join(&arena, written), &second) ||
            !texts_equal(written, options_as_arguments(&arena, &second, 0)))
            abort();
    }
    arena_free(&arena);
    return 0;
}
