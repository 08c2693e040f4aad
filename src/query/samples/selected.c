#include "query/samples/selected.h"

#include "query/samples/idle.h"
#include "query/samples/selection.h"

bool source_select(struct document *document, const struct source *source,
                   const struct query *query, struct source *selected, struct progress *progress,
                   struct error *error)
{
    struct weighed weighed = weighed_new(&source->stacks);
    struct selection selection;
    struct catalog catalog = { 0 };
    struct result span = { 0 };

    *selected =
        (struct source){ .name = source->name, .unit = source->unit, .stacks = source->stacks };
    bool ok =
        selection_init(&selection, document, source, query, &selected->warnings, progress, error) &&
        selection_weigh(&selection, false, &weighed, &span, progress, error);
    weighed_mark_live(&weighed);
    ok = ok && catalog_init(&catalog, &document->trace.frames, NULL, &weighed, progress, error);
    if (ok)
        set_idle_aside(&weighed, &catalog, document, source, query);
    for (uint32_t slot = 0; ok && slot < weighed.slots; slot++)
        if (has_mark(&weighed, slot, MARK_SAMPLED))
            ARRAY_PUSH(selected->samples,
                       (struct sample){ 0, weighed.weight[slot], slot ? slot - 1 : NONE, NONE });
    catalog_free(&catalog);
    selection_free(&selection);
    weighed_free(&weighed);
    return ok;
}

void selected_free(struct source *selected)
{
    ARRAY_FREE(selected->samples);
    warnings_free(&selected->warnings);
}
