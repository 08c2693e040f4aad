/* The files in which the viewer remembers. No place may name a file, a server or a process. */
#include "options/state.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    struct saved_place place = { 0 };
    struct prompt_history history = { 0 };

    state_parse_place(&arena, bytes_of(data, size), &place);
    if (place.options.settings.pid.is_set ||
        options_as_arguments(&arena, &place.options, 0).count !=
            options_as_arguments(&arena, &place.options, OPTION_TAKES_FILE).count)
        abort();
    state_parse_history(&arena, bytes_of(data, size), &history);
    ARRAY_FREE(history.lines);
    saved_place_free(&place);
    arena_free(&arena);
    return 0;
}
