#include "tables/stack_rows.h"

#include "analysis/coverage.h"
#include "analysis/source_plan.h"
#include "base/number.h"
#include "base/text.h"
#include "query/exceptions/exceptions.h"

#include <math.h>

const char *unit_after(struct arena *arena, double amount, const char *unit)
{
    static const char *const plurals[] = { "samples", "calls", "bytes" };
    if (strcmp(unit, "count") == 0)
        return "";
    bool is_singular =
        amount == 1 && texts_contain((struct texts){ plurals, COUNT_OF(plurals) }, unit);
    return arena_format(arena, " %.*s", (int)strlen(unit) - is_singular, unit);
}

const char *result_heading(struct arena *arena, const struct result *result)
{
    return result_heading_with(arena, result, "--idle");
}

const char *result_heading_with(struct arena *arena, const struct result *result,
                                const char *idle_switch)
{
    const char *heading =
        arena_format(arena, "%s: %s", result->source, number_short(result->tree.total[0]).text);
    if (strcmp(number_short(result->tree.total[0]).text, number_short(result->source_total).text) !=
        0)
        heading = arena_format(arena, "%s of %s", heading, number_short(result->source_total).text);
    heading =
        arena_format(arena, "%s%s", heading, unit_after(arena, result->source_total, result->unit));
    if (result->idle_hidden > 0)
        heading = arena_format(arena, "%s, and %s%s idle (%s shows it)", heading,
                               number_short(result->idle_hidden).text,
                               unit_after(arena, result->idle_hidden, result->unit), idle_switch);
    return heading;
}

void layout_set_stacks(struct table_layout *layout, const struct result *result,
                       struct arena *arena)
{
    layout->heading = result_heading(arena, result);
    layout->unit = result->unit;
    layout->total = result->tree.total[0];
    layout->gate_total = result->source_total;
    layout->default_limit = DEFAULT_ROW_LIMIT;
}

bool result_lacks_data(const struct document *document, const struct query *query,
                       const struct result *result, struct warnings *blind_spots)
{
    bool is_recorded = document->recording && !result->calls;
    bool is_default = !source_choice_name(&query->selection.source);
    bool is_sampled =
        strcmp(result->source, "cpu") == 0 || strcmp(result->source, "thread-time") == 0;

    if (is_recorded && is_default && !is_sampled) {
        warn_file(blind_spots, WARNING_INCOMPLETE, input_name(document->input),
                  " has no samples, so its stacks say nothing about time; record samples, or give "
                  "--source %s to judge that",
                  result->source);
        return false;
    }
    /* A source that may be empty warns by itself if its events were not recorded. */
    return (!is_recorded || !source_may_be_empty(result->source)) && result->source_total == 0 &&
           result->idle_hidden == 0 && result->tree.count <= 1;
}

struct result *table_run_query(struct table *table, const struct query *query,
                               struct progress *progress, struct error *error)
{
    struct document *document = table->request.document;
    struct result *result = query_run(document, query, NULL, progress, error);
    if (!result)
        return NULL;
    warnings_add_all(&table->warnings, &result->warnings);
    table->stacks = STACKS_AS_ROWS;
    table->has_no_data = result_lacks_data(document, query, result, &table->blind_spots);
    layout_set_stacks(&table->layout, result, &table->arena);
    return result;
}

const struct result *table_stacks(struct table *table, struct result **own,
                                  struct progress *progress, struct error *error)
{
    const struct query *query = &table->request.query;
    /* Merging siblings hides nothing from a sum by name. */
    if (query->shape.unique != UNIQUE_OFF && query->shape.unique != UNIQUE_SIBLING)
        table_note(table, "only the frames that --unique kept are counted; leave it out for each "
                          "name's whole weight");
    if (!table->request.is_view)
        return *own = table_run_query(table, query, progress, error);
    layout_set_stacks(&table->layout, table->request.stacks.result, &table->arena);
    return table->request.stacks.result;
}

uint32_t table_node_named(const struct table *table, const char *name)
{
    uint32_t node = map_get(table->request.stacks.node_of_name, bytes_hash(bytes_of_text(name)));
    return node == NONE ? 0 : node;
}

const char *short_method_name(struct arena *arena, const char *method)
{
    /* Only what a compiler made, or a generic, needs more than its namespace taken off. */
    if (!method || !strpbrk(method, "<`"))
        return without_namespace(method);

    struct frames frames = { 0 };
    struct buffer text = { 0 };
    buffer_format(&text, "module!%s()", method);
    struct frame frame = frames_get(&frames, frames_add_name(&frames, buffer_bytes(&text), false));
    buffer_truncate(&text, 0);
    name_add(&text, &frame, NAME_SHORT);
    const char *name = arena_take(arena, &text);
    frames_free(&frames);
    return name;
}

const char *short_type_name(const char *type)
{
    return type ? type_without_namespace(type) : "(unknown type)";
}
