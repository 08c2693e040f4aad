/* The sections of a summary that say what held the program up: waits, exceptions, JIT and GC. */
#include "report/summary_sections.h"

#include "base/number.h"
#include "base/text.h"
#include "query/exceptions/exceptions.h"
#include "query/filter/region_filter.h"
#include "query/waits.h"
#include "tables/stack_rows.h"

#include <math.h>

enum { WAITS_TO_NAME = 3, TYPES_TO_NAME = 3, LONGEST_MESSAGE = 160 };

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

/* A thread's number alone tells nobody anything. */
static const char *process_of(struct summary *summary, const struct tree *tree, uint32_t thread)
{
    struct frame parent = frames_get(&tree->frames, tree->frame[tree->parent[thread]]);
    return parent.kind == FRAME_PROCESS
               ? arena_format(&summary->digest->arena, " of %s", summary_name(summary, &parent))
               : "";
}

static void add_wait(struct summary *summary, const struct tree *tree, const struct wait_row *wait,
                     unsigned spare, int width)
{
    struct digest *digest = summary->digest;
    struct frame caller = frames_get(&tree->frames, wait->caller);
    const char *how = "";
    json_out_open(&digest->json, NULL, '{');
    json_out_text(&digest->json, "name", caller.name);
    json_out_text(&digest->json, "waits_in",
                  wait->callee == NONE ? NULL : frames_name(&tree->frames, wait->callee));
    json_out_number(&digest->json, "total_ms", wait->total);
    json_out_close(&digest->json, '}');
    if (wait->callee != NONE) {
        struct frame callee = frames_get(&tree->frames, wait->callee);
        how = arena_format(&digest->arena, " in %s", summary_name(summary, &callee));
    }
    struct digest_line *line =
        digest_add(digest, "%*s ms  %s%s%s", width, number_short(wait->total).text,
                   summary_name(summary, &caller),
                   caller.kind == FRAME_THREAD ? process_of(summary, tree, wait->node) : "", how);
    line->is_prose = true;
    line->spare = spare;
    line->target = summary_target(summary, "tree", caller.name, "--source", "thread-time");
}

/* A wait without a stack, of a thread that did far less than the first wait's. */
static bool is_of_a_bystander(const struct wait_row *wait, const struct wait_row *first)
{
    return wait->rank < wait->total && wait->rank < first->rank / 2;
}

static void add_waits(struct summary *summary, const struct tree *tree)
{
    struct waits waits = waits_of(tree, &summary->document->trace);
    size_t count = MIN(waits.rows.count, WAITS_TO_NAME), width = 0;
    while (count > 1 && is_of_a_bystander(&waits.rows.items[count - 1], &waits.rows.items[0]))
        count--;
    for (size_t i = 0; i < count; i++)
        width = MAX(width, strlen(number_short(waits.rows.items[i].total).text));
    for (size_t i = 0; i < count; i++)
        add_wait(summary, tree, &waits.rows.items[i], i < 2 ? 0 : SPARE_THIRD_ROW, (int)width);
    if (count > 0 && strcmp(summary->result->source, "thread-time") != 0)
        summary_suggest(summary, "tree", (const char *const[]){ "--source", "thread-time", NULL });
    else if (count > 0 && !summary->options->query.filters.no_waits &&
             waits.rows.items[0].total > summary->result->tree.total[0] / 4)
        summary_suggest(summary, "top", (const char *const[]){ "--no-waits", NULL });
    waits_free(&waits);
}

bool summary_add_waits(struct summary *summary, struct error *error)
{
    digest_section(summary->digest, "Waits");
    json_out_open(&summary->digest->json, "waits", '[');
    if (has_source(summary, "thread-time")) {
        struct options options = summary_scope(summary);
        options.query.selection.source.name = "thread-time";
        struct result *result =
            query_run(summary->document, &options.query,
                      &(struct result_extras){ .only_waits = true }, summary->progress, error);
        if (!result)
            return false;
        add_waits(summary, &result->tree);
        result_free(result);
    }
    json_out_close(&summary->digest->json, ']');
    return true;
}

/* The first that was not handled, or else the first. */
static const struct exception *example_of(const struct exception_group *group)
{
    const struct exception *example = group->members[0];
    for (size_t i = 0; group->unhandled && example->status != EXCEPTION_INCOMPLETE; i++)
        example = group->members[i];
    return example;
}

static const char *short_type(const struct exception *exception)
{
    const char *type = exception->type ? exception->type : "(unknown type)";
    return strrchr(type, '.') && !strchr(type, '[') ? strrchr(type, '.') + 1 : type;
}

static void add_exception_json(struct json_out *json, const struct exception_group *group)
{
    const struct exception *example = example_of(group);
    json_out_open(json, NULL, '{');
    json_out_text(json, "type", example->type);
    json_out_number(json, "count", (double)group->count);
    json_out_number(json, "unhandled",
                    example->status == EXCEPTION_STATUS_UNKNOWN ? NAN : (double)group->unhandled);
    json_out_text(json, "message", example->message);
    json_out_text(json, "thrown_frame", example->thrown_frame);
    json_out_close(json, '}');
}

static void add_exception_line(struct summary *summary, const struct exception_group *group,
                               int width)
{
    struct digest *digest = summary->digest;
    const struct exception *example = example_of(group), *first = group->members[0];
    struct buffer text = { 0 };
    buffer_format(&text, "%*s %s", width, number_grouped((double)group->count, 0).text,
                  short_type(example));
    if (group->unhandled == group->count)
        buffer_add_text(&text, ", unhandled,");
    else if (group->unhandled)
        buffer_format(&text, ", %zu unhandled,", group->unhandled);
    if (example->thrown_frame)
        buffer_format(&text, " %s %s",
                      group->common.thrown_frame || group->unhandled ? "from" : "first from",
                      short_method_name(&digest->arena, example->thrown_frame));
    /* Each await throws the exception anew, and only the first throw is at its cause. */
    if (first != example && first->thrown_frame && !group->common.thrown_frame)
        buffer_format(&text, " (first from %s)",
                      short_method_name(&digest->arena, first->thrown_frame));
    if (example->message && *example->message)
        buffer_format(&text, ": %.*s", (int)text_fit(example->message, LONGEST_MESSAGE),
                      example->message);

    struct digest_line *line = digest_add(digest, "%s", buffer_text(&text));
    line->is_prose = group->unhandled > 0;
    line->target = summary_target(summary, "exceptions", example->type, NULL, NULL);
    buffer_free(&text);
}

static void add_exception_lines(struct summary *summary, const struct exception_group *groups,
                                size_t count, size_t throws)
{
    size_t named = MIN(count, TYPES_TO_NAME), width = 0;
    for (size_t i = 0; i < named; i++)
        width = MAX(width, strlen(number_grouped((double)groups[i].count, 0).text));
    for (size_t i = 0; i < named; i++)
        add_exception_line(summary, &groups[i], (int)width);
    if (count > named)
        digest_add(summary->digest, "and %zu more type%s; %s in all", count - named,
                   plural((double)(count - named)), number_grouped((double)throws, 0).text)
            ->target.view = "exceptions";
}

/* The runtime writes its events out ten times a second, and a crash does not wait for that. */
static bool may_lack_its_end(const struct document *document)
{
    return document->events && !document->events->format->is_system_wide &&
           warnings_count(&document->trace.warnings, WARNING_DAMAGE);
}

static void suggest_throwing_stacks(struct summary *summary, const struct exception *exception)
{
    if (!exception->type || exception->stack == NONE || !has_source(summary, "exceptions"))
        return;
    struct arena *arena = &summary->digest->arena;
    const char *name = short_type(exception);
    const char *pattern = arena_format(arena, "*%.*s*", (int)strcspn(name, "`["), name);
    summary_suggest_first(summary, "tree",
                          (const char *const[]){ "--source", "exceptions", pattern, NULL });
}

bool summary_add_exceptions(struct summary *summary, struct error *error)
{
    struct digest *digest = summary->digest;
    struct options options = summary_scope(summary);
    struct exception_list list = { 0 };
    bool done =
        exceptions_select(summary->document, &options.query, &list, summary->progress, error);

    struct exception_group *groups;
    size_t count = exceptions_group(&list, false, &digest->arena, &groups);
    json_out_open(&digest->json, "exceptions", '[');
    for (size_t i = 0; i < count; i++)
        add_exception_json(&digest->json, &groups[i]);
    json_out_close(&digest->json, ']');

    digest_section(digest, "Exceptions");
    add_exception_lines(summary, groups, count, list.rows.count);
    if (count > 0)
        summary_suggest(summary, "exceptions", (const char *const[]){ "--count", NULL });
    if (count > 0 && groups[0].unhandled)
        suggest_throwing_stacks(summary, example_of(&groups[0]));
    else if (may_lack_its_end(summary->document))
        digest_add(digest, "a fatal one may be missing: see what the program printed last");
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

    struct options options = summary_scope(summary);
    options.query.selection.region_files.count = options.query.selection.regions.count = 0;
    struct regions *regions =
        query_regions(summary->document, &options.query, summary->progress, error);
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
