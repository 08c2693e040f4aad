#include "report/destination.h"

#include "formats/existing.h"
#include "options/inputs.h"

static struct existing at_stake(const struct destination *destination)
{
    return destination->force ? (struct existing){ EXISTING_NOTHING, NULL }
                              : existing_file(destination->path, destination->format);
}

const char *destination_obstacle(const struct destination *destination)
{
    return at_stake(destination).description;
}

struct output *destination_open(const struct destination *destination, struct error *error)
{
    struct output *output = output_open(destination->path, error);
    const char *obstacle =
        output && !output_is_direct(output) ? destination_obstacle(destination) : NULL;
    if (!obstacle)
        return output;
    output_discard(output);
    refuse_replacing(destination->path, obstacle, error);
    return NULL;
}

bool destination_commit(struct destination *destination, struct output *output,
                        struct progress *progress, struct error *error)
{
    if (output_is_direct(output))
        return output_commit(output, error);
    struct existing existing = at_stake(destination);
    if (existing.description) {
        output_discard(output);
        return refuse_replacing(destination->path, existing.description, error);
    }
    if (existing.kind == EXISTING_LIKE_EXPORT)
        output_keep_original(output);
    for (size_t i = 0; i < destination->inputs.count; i++)
        output_protect_like(output, destination->inputs.items[i]);
    return output_commit_watched(output, progress, &destination->kept_original, error);
}
