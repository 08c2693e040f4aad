#include "formats/chrome/samples.h"

#include "formats/chrome/trace_time.h"

enum { MOST_KINDS = 16 };

uint32_t chrome_samples_link(struct chrome_samples *samples, struct bytes id)
{
    return links_index(&samples->links, intern_add(&samples->ids, id));
}

void chrome_samples_define(struct chrome_samples *samples, struct bytes id, struct bytes parent,
                           uint32_t frame)
{
    uint32_t caller = parent.size > 0 ? chrome_samples_link(samples, parent) : NONE;
    uint32_t link = chrome_samples_link(samples, id);
    samples->links.list.items[link] =
        (struct link){ .is_defined = true, .caller = caller, .frame = frame };
}

int64_t chrome_samples_earliest(const struct chrome_samples *samples, int64_t limit)
{
    for (size_t i = 0; i < samples->list.count; i++)
        limit = MIN(limit, samples->list.items[i].time);
    return limit;
}

static const char *unit_of_kind(const struct chrome_samples *samples, uint32_t kind)
{
    for (size_t i = 0; i < samples->list.count; i++)
        if (samples->list.items[i].kind == kind && samples->list.items[i].weight != 1)
            return "count";
    return "samples";
}

static void add_source(struct chrome_samples *samples, uint32_t kind,
                       const struct read_request *request, int64_t origin, struct skipped *skipped)
{
    const char *name = intern_text(&samples->kinds, kind);
    struct source *source = trace_add_named_source(request->trace, *name ? name : "samples",
                                                   unit_of_kind(samples, kind));
    source->has_times = true;
    links_forget_stacks(&samples->links);
    for (size_t i = 0; i < samples->list.count && !saved_is_cancelled(request); i++) {
        const struct chrome_sample *given = &samples->list.items[i];
        struct sample sample = { ms_of_ns(given->time - origin), given->weight, NONE,
                                 given->thread };
        if (given->kind != kind)
            continue;
        if (links_resolve(&samples->links, given->link, &source->stacks, &sample.stack))
            ARRAY_PUSH(source->samples, sample);
        else
            skipped_add(skipped, "sample %zu has a frame that \"stackFrames\" lacks", i + 1);
    }
}

void chrome_samples_add_sources(struct chrome_samples *samples, const struct read_request *request,
                                int64_t origin, struct skipped *skipped)
{
    for (uint32_t kind = 0; kind < MIN(intern_count(&samples->kinds), MOST_KINDS); kind++)
        add_source(samples, kind, request, origin, skipped);
    for (size_t i = 0; i < samples->list.count; i++)
        if (samples->list.items[i].kind >= MOST_KINDS)
            skipped_add(skipped, "sample %zu is over the limit of %d kinds of samples", i + 1,
                        MOST_KINDS);
}

void chrome_samples_free(struct chrome_samples *samples)
{
    intern_free(&samples->ids);
    links_free(&samples->links);
    intern_free(&samples->kinds);
    ARRAY_FREE(samples->list);
}
