#include "model/source.h"

struct source *source_new(const char *name, const char *unit)
{
    struct source *source = allocate(1, sizeof *source);
    source->name = copy_text(name);
    source->unit = copy_text(unit);
    return source;
}

void source_free(struct source *source)
{
    if (!source)
        return;
    if (source->memo)
        source->free_memo(source->memo);
    free(source->name);
    free(source->unit);
    stacks_free(&source->stacks);
    ARRAY_FREE(source->samples);
    ARRAY_FREE(source->label_sets);
    buffer_free(&source->packed);
    warnings_free(&source->warnings);
    free(source);
}
