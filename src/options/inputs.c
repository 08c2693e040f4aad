#include "options/inputs.h"

#include "formats/etl/etl.h"
#include "os/path.h"

static bool is_among(struct texts files, const char *path)
{
    for (size_t i = 0; i < files.count; i++)
        if (files.items[i] && same_file(files.items[i], path))
            return true;
    return false;
}

bool is_part_of_trace(const char *trace, const char *path)
{
    struct arena arena = { 0 };
    bool found =
        trace && (same_file(trace, path) || is_among(etl_companion_paths(&arena, trace), path));
    arena_free(&arena);
    return found;
}

/* --wprp takes FILE!PROFILE too. */
static const char *before_profile(struct arena *arena, const char *wprp)
{
    const char *mark = wprp ? strrchr(wprp, '!') : NULL;
    return mark ? arena_copy(arena, bytes_of(wprp, (size_t)(mark - wprp))) : NULL;
}

bool is_named_input(const struct options *options, const struct config *config, const char *path)
{
    struct arena arena = { 0 };
    const char *const files[] = { config->path, options->settings.profile, options->settings.wprp,
                                  before_profile(&arena, options->settings.wprp) };
    bool found = is_part_of_trace(options->settings.baseline, path) ||
                 is_among((struct texts){ files, COUNT_OF(files) }, path) ||
                 is_among(options->settings.applied_profiles, path) ||
                 is_among(options->query.selection.region_files, path) ||
                 is_among(options->query.shape.tag_files, path);
    arena_free(&arena);
    return found;
}

bool refuse_overwriting(const char *name, struct error *error)
{
    return FAIL(error, ERROR_USAGE,
                "%s: is an input, and will not be overwritten; name another output file", name);
}

bool refuse_replacing(const char *name, const char *what, struct error *error)
{
    return FAIL(error, ERROR_USAGE, "%s: is %s; name another output file, or give --force", name,
                what);
}
