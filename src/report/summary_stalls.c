/* The sections of a summary that say what held the program up: waits, exceptions, JIT and GC. */
#include "report/summary_sections.h"

#include "base/number.h"
#include "query/exceptions.h"
#include "query/region_filter.h"
#include "query/waits.h"

#include <math.h>

enum { WAITS_TO_NAME = 3, TYPES_TO_NAME = 3 };

/* The query's choice of process, thread and time, without what concerns the frames of one source.
 */
static struct query scope_of(const struct query *query)
{
    return (struct query){
        .source.declared = query->source.declared,
        .processes = query->processes,
        .threads = query->threads,
        .start_ms = query->start_ms,
        .end_ms = query->end_ms,
        .regions = query->regions,
        .region_files = query->region_files,
        .symbol_paths = query->symbol_paths,
        .no_symbols = query->no_symbols,
        .idle = query->idle,
        .types = query->types,
        .messages = query->messages,
    };
}

static bool has_source(struct summary *summary, const char *name)
{
    struct source_listing *sources;
    size_t count = document_list_sources(summary->document, (struct event_sources){ 0 },
                                         &summary->digest->arena, &sources);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(sources[i].name, name) == 0)
            return sources[i].has_data;
    }
    return false;
}

static void add_wait(struct summary *summary, const struct tree *tree, const struct wait_row *wait,
                     int width)
{
    struct digest *digest = summary->digest;
    struct frame caller = frames_get(&tree->frames, wait->caller);
    const char *how = "";
    json_out_open(&digest->json, NULL, '{');
    json_out_text(&digest->json, "name", caller.name);
    json_out_text(&digest->json, "waits_in",
                  wait->callee == NONE ? NULL : frames_name(&tree->frames, wait->callee));
    json_out_number(&digest->json, "ms", wait->total);
    json_out_close(&digest->json, '}');
    if (wait->callee != NONE) {
        struct frame callee = frames_get(&tree->frames, wait->callee);
        how = arena_format(&digest->arena, " in %s", summary_name(summary, &callee));
    }
    digest_add(digest, "%*s ms  %s%s", width, number_short(wait->total).text,
               summary_name(summary, &caller), how)
        ->target = summary_target(summary, "tree", caller.name, "--source", "thread-time");
}

static void add_waits(struct summary *summary, const struct tree *tree)
{
    struct waits waits = waits_of(tree);
    size_t count = MIN(waits.rows.count, WAITS_TO_NAME), width = 0;
    for (size_t i = 0; i < count; i++)
        width = MAX(width, strlen(number_short(waits.rows.items[i].total).text));
    for (size_t i = 0; i < count; i++)
        add_wait(summary, tree, &waits.rows.items[i], (int)width);
    if (count > 0 && strcmp(summary->result->source, "thread-time") != 0)
        summary_suggest(summary, "tree", (const char *const[]){ "--source", "thread-time", NULL });
    waits_free(&waits);
}

bool summary_add_waits(struct summary *summary, struct error *error)
{
    digest_section(summary->digest, "Waits");
    json_out_open(&summary->digest->json, "waits", '[');
    if (has_source(summary, "thread-time")) {
        struct query query = scope_of(summary->query);
        query.source.name = "thread-time";
        struct result *result =
            query_run(summary->document, &query, &(struct result_extras){ .only_waits = true },
                      summary->progress, error);
        if (!result)
            return false;
        add_waits(summary, &result->tree);
        result_free(result);
    }
    json_out_close(&summary->digest->json, ']');
    return true;
}

static void add_exception_type(struct summary *summary, const struct exception_group *group,
                               bool has_line, int width)
{
    struct digest *digest = summary->digest;
    const struct exception *example = group->members[0];
    for (size_t i = 0; group->unhandled && example->status != EXCEPTION_INCOMPLETE; i++)
        example = group->members[i];

    json_out_open(&digest->json, NULL, '{');
    json_out_text(&digest->json, "type", example->type);
    json_out_number(&digest->json, "count", (double)group->count);
    json_out_number(&digest->json, "unhandled",
                    example->status == EXCEPTION_STATUS_UNKNOWN ? NAN : (double)group->unhandled);
    json_out_text(&digest->json, "message", example->message);
    json_out_text(&digest->json, "thrown_frame", example->thrown_frame);
    json_out_close(&digest->json, '}');
    if (!has_line)
        return;

    const char *type = example->type ? example->type : "(unknown type)";
    struct buffer text = { 0 };
    buffer_format(&text, "%*s %s", width, number_grouped((double)group->count, 0).text,
                  strrchr(type, '.') ? strrchr(type, '.') + 1 : type);
    if (group->unhandled == group->count)
        buffer_add_text(&text, ", unhandled,");
    else if (group->unhandled)
        buffer_format(&text, ", %zu unhandled,", group->unhandled);
    if (example->thrown_frame)
        buffer_format(&text, " %s %s",
                      group->common.thrown_frame || group->unhandled ? "from" : "first from",
                      without_namespace(example->thrown_frame));
    if (example->message && *example->message)
        buffer_format(&text, ": %.200s", example->message);

    struct digest_line *line = digest_add(digest, "%s", buffer_text(&text));
    line->is_prose = group->unhandled > 0;
    line->target = summary_target(summary, "exceptions", example->type, NULL, NULL);
    buffer_free(&text);
}

bool summary_add_exceptions(struct summary *summary, struct error *error)
{
    struct digest *digest = summary->digest;
    struct query query = scope_of(summary->query);
    struct exception_list list = { 0 };
    bool done = exceptions_select(summary->document, &query, &list, summary->progress, error);

    struct exception_group *groups;
    size_t count = exceptions_group(&list, false, &digest->arena, &groups);
    int width = (int)strlen(number_grouped((double)list.rows.count, 0).text);
    digest_section(digest, "Exceptions");
    json_out_open(&digest->json, "exceptions", '[');
    for (size_t i = 0; i < count; i++)
        add_exception_type(summary, &groups[i], i < TYPES_TO_NAME, width);
    json_out_close(&digest->json, ']');

    if (count > TYPES_TO_NAME)
        digest_add(digest, "and %zu more type%s; %s in all", count - TYPES_TO_NAME,
                   plural((double)(count - TYPES_TO_NAME)),
                   number_grouped((double)list.rows.count, 0).text)
            ->target.view = "exceptions";
    if (count > 0)
        summary_suggest(summary, "exceptions", (const char *const[]){ "--count", NULL });
    exception_list_free(&list);
    return done;
}

/* Its text, or NULL when it never happened. */
static const char *add_figures(struct digest *digest, const char *key, const char *label,
                               const char *what, struct region_figures figures)
{
    json_out_open(&digest->json, key, '{');
    json_out_number(&digest->json, "count", (double)figures.count);
    json_out_number(&digest->json, "sum_ms", figures.sum_ms);
    json_out_number(&digest->json, "wall_ms", figures.wall_ms);
    json_out_close(&digest->json, '}');
    if (figures.count == 0)
        return NULL;
    return arena_format(
        &digest->arena, "%s %s ms in %s %s%s", label, number_short(figures.sum_ms).text,
        number_grouped((double)figures.count, 0).text, what, plural((double)figures.count));
}

bool summary_add_runtime(struct summary *summary, struct error *error)
{
    struct digest *digest = summary->digest;
    if (!summary->document->events) {
        json_out_text(&digest->json, "jit", NULL);
        json_out_text(&digest->json, "gc", NULL);
        return true;
    }

    struct query query = scope_of(summary->query);
    query.region_files.count = query.regions.count = 0;
    struct regions *regions = query_regions(summary->document, &query, summary->progress, error);
    if (!regions)
        return false;
    struct runtime_totals totals = regions_runtime_totals(regions);
    const char *jit = add_figures(digest, "jit", "JIT", "compilation", totals.jit);
    const char *gc = add_figures(digest, "gc", "GC", "pause", totals.gc_pauses);
    digest_section(digest, "Runtime");
    if (jit || gc)
        digest_add(digest, "%s; %s", jit ? jit : "no JIT seen", gc ? gc : "no GC pause seen")
            ->target.view = "regions";
    regions_free(regions);
    return true;
}
