/* The finding `jit`: the program's own threads spent much of the recording in the compiler. */
#include "findings/kinds.h"

#include "base/number.h"
#include "query/jit.h"

static bool find_jit(struct inquiry *inquiry, struct error *error)
{
    struct document *document = inquiry->document;
    struct jit_cost cost;

    if (!document->recording)
        return true;
    struct regions *regions =
        query_runtime_regions(document, &inquiry->query, inquiry->progress, error);
    bool ok = regions && jit_cost_of(document, regions, &cost, inquiry->progress, error);
    regions_free(regions);
    double span_ms = inquiry->span_ms;
    if (!ok || cost.waited_ms < finding_threshold(inquiry, "least_ms") ||
        cost.waited_ms < finding_threshold(inquiry, "least_share") * span_ms)
        return ok;

    struct finding *finding = finding_add(
        inquiry, cost.waited_ms, NULL,
        "Threads waited %s for the JIT to compile %s method%s on first use, in %s of recording.",
        finding_time(inquiry, cost.waited_ms), number_grouped((double)cost.count, 0).text,
        plural((double)cost.count), finding_time(inquiry, span_ms));
    finding_show(inquiry, finding, "regions", "--rows", "JIT", "--by", "thread", NULL);
    return true;
}

const struct finding_kind jit_kind = {
    .name = "jit",
    .needs.collectors = { &regions_collector, &tiering_collector },
    .find = find_jit,
};
