/* Reads the input as each of WPA's four kinds of file, and tries regions on a small trace. */
#include "options/profile.h"
#include "tests/support/wpa_samples.h"
#include "wpa/profiles/recording_profile.h"
#include "wpa/regions/regions.h"
#include "wpa/tags/tags.h"

static void try_regions(struct texts files)
{
    static const struct step steps[] = { { 1, 7, 1, "a", 0, 0 },
                                         { 2, 7, 3, "b", 1, 0 },
                                         { 3, 8, 4, "b", 1, 0 },
                                         { 4, 7, 2, "a", 0, 1 },
                                         { 9, 7, 5, "x", 2, 0 } };
    struct error error = { 0 };
    struct buffer trace = nettrace_of_steps(steps, COUNT_OF(steps));
    struct input *input = input_of_bytes("steps", buffer_bytes(&trace), &error);
    struct document *document = input ? document_of_input(input, NULL, NULL, &error) : NULL;
    if (document) {
        document_regions(document, files, false, NULL, &error);
        document_close(document);
    }
    buffer_free(&trace);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = tmpfile();
    if (!file || fwrite(data, 1, size, file) != size || fflush(file) != 0)
        abort();

    struct arena arena = { 0 };
    struct warnings warnings = { 0 };
    struct error error = { 0 };
    struct frames frames = { 0 };
    struct recording_profile profile;
    const char *path = arena_format(&arena, "/dev/fd/%d", fileno(file));
    struct texts files = { &path, 1 };

    try_regions(files);
    tagger_free(tagger_new(files, &frames, &warnings, &error));
    recording_profile_read(&arena, path, &profile, &warnings, &error);
    profile_apply(&arena, &(struct options){ .settings.profile = path }, NULL, &warnings, &error);

    warnings_free(&warnings);
    arena_free(&arena);
    fclose(file);
    return 0;
}
