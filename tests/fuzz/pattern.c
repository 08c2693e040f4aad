/* The input is a pattern, a newline and a text. The pattern is tried in each of the languages. */
#include "model/names.h"
#include "pattern/perfview.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_pattern(const char *pattern, const char *text)
{
    struct texts list = { &pattern, 1 };
    struct patterns patterns = { 0 };
    struct groups groups = { 0 };
    struct error error;

    (void)pattern_is_plain(pattern);
    (void)patterns_add(&patterns, pattern, &error);
    (void)patterns_add_glob(&patterns, pattern, &error);
    (void)perfview_add_all(&patterns, list, &error);
    (void)patterns_match(&patterns, text);
    (void)patterns_ok(&patterns, &error);
    if (groups_add_all(&groups, list, &error))
        (void)groups_apply(&groups, text);
    patterns_free(&patterns);
    groups_free(&groups);
}

static void try_name(const char *text, size_t columns)
{
    struct frames frames = { 0 };
    struct frame frame = frames_get(&frames, frames_add_name(&frames, bytes_of_text(text), true));
    struct buffer out = { 0 };

    for (enum name_style style = 0; style < NAME_STYLE_COUNT; style++)
        name_add_fitted(&out, &frame, style, columns, columns % 2);
    buffer_free(&out);
    frames_free(&frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    char *pattern = arena_copy(&arena, bytes_of(data, size));
    char *text = pattern + strcspn(pattern, "\n");

    if (*text)
        *text++ = '\0';
    try_pattern(pattern, text);
    try_name(text, strlen(pattern));
    arena_free(&arena);
    return 0;
}
