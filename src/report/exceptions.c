/* `exceptions`: one row for each throw, or for each type and thrower. */
#include "query/exceptions.h"
#include "analysis/follow_exceptions.h"
#include "report/stack_rows.h"

#include <math.h>

/* Programs get the fields in the manual's order; people get the long message last. */
static const struct column throw_columns[] = {
    { "process", NULL, COLUMN_ID, false },
    { "thread", "Thread", COLUMN_ID, false },
    { "time_ms", "ms", COLUMN_MS, false },
    { "sequence", NULL, COLUMN_ID, false },
    { "type", "Type", COLUMN_TEXT, true },
    { "message", NULL, COLUMN_TEXT, false },
    { "status", "Status", COLUMN_TEXT, false },
    { "thrown_frame", "Thrown in", COLUMN_TEXT, false },
    { "handled_frame", "Handled in", COLUMN_TEXT, false },
    { NULL, "Message", COLUMN_TEXT, false },
};

static const struct column group_columns[] = {
    { "count", "Count", COLUMN_COUNT, false },
    { "type", "Type", COLUMN_TEXT, true },
    { "status", "Status", COLUMN_TEXT, false },
    { "thrown_frame", "Thrown in", COLUMN_TEXT, false },
    { "handled_frame", "Handled in", COLUMN_TEXT, false },
    { "message", "Message", COLUMN_TEXT, false },
    { "unhandled", NULL, COLUMN_COUNT, false },
    { "first_ms", NULL, COLUMN_MS, false },
    { "last_ms", NULL, COLUMN_MS, false },
    { "process", NULL, COLUMN_ID, false },
    { "thread", NULL, COLUMN_ID, false },
};

static struct cell method_cell(struct report_run *run, struct arena *arena, const char *name)
{
    struct cell cell = cell_text(name);
    cell.shown = run->query->names == NAME_SHORT ? report_short_method(arena, name) : NULL;
    return cell;
}

static bool add_throw(struct report_run *run, const struct exception *exception)
{
    struct arena names = { 0 };
    struct cell cells[] = {
        cell_id(exception->pid),
        cell_integer(exception->tid),
        cell_number(exception->time_ms),
        cell_integer(exception->sequence),
        cell_text(exception->type),
        cell_text(exception->message),
        cell_text(exception_status_name(exception->status)),
        method_cell(run, &names, exception->thrown_frame),
        method_cell(run, &names, exception->handled_frame),
        cell_text(exception->message),
    };
    bool is_open = table_add(run->table, cells);
    arena_free(&names);
    return is_open;
}

/* A field in which the members differ is null, which people should not read as unknown. */
static struct cell common_cell(struct cell cell, const char *of_first_member)
{
    if (cell.kind == CELL_NULL && of_first_member)
        cell.shown = "(several)";
    return cell;
}

static void add_groups(struct report_run *run, const struct exception_list *list)
{
    struct exception_group *groups;
    size_t count = exceptions_group(list, true, &run->arena, &groups);
    for (size_t i = 0; i < count; i++) {
        const struct exception *common = &groups[i].common, *first = groups[i].members[0];
        struct cell cells[] = {
            cell_integer((int64_t)groups[i].count),
            cell_text(common->type),
            common_cell(cell_text(exception_status_name(common->status)),
                        exception_status_name(first->status)),
            method_cell(run, &run->arena, common->thrown_frame),
            common_cell(method_cell(run, &run->arena, common->handled_frame), first->handled_frame),
            common_cell(cell_text(common->message), first->message),
            first->status == EXCEPTION_STATUS_UNKNOWN ? (struct cell){ 0 }
                                                      : cell_integer((int64_t)groups[i].unhandled),
            cell_number(groups[i].first_ms),
            cell_number(groups[i].last_ms),
            cell_id(common->pid),
            cell_id(common->tid),
        };
        table_add(run->table, cells);
    }
}

static struct table_layout layout_for(struct report_run *run)
{
    const struct query *query = run->query;
    struct texts statuses = { 0 };
    for (enum exception_status status = EXCEPTION_INCOMPLETE; status < EXCEPTION_STATUS_UNKNOWN;
         status++)
        statuses = texts_with(&run->arena, statuses, exception_status_name(status));
    return (struct table_layout){
        .choice_key = "status",
        .choices = statuses,
        .columns = query->count ? group_columns : throw_columns,
        .column_count = query->count ? COUNT_OF(group_columns) : COUNT_OF(throw_columns),
        .unit = "count",
    };
}

static bool write_list(struct report_run *run, const struct exception_list *list,
                       struct error *error)
{
    struct table_layout layout = layout_for(run);
    layout.total = (double)list->rows.count;
    layout.gate_total = (double)list->unfiltered_count;
    layout.heading =
        report_count_heading(&run->arena, layout.total, layout.gate_total, "exception");
    if (!table_begin(run->table, &layout, error))
        return false;

    if (run->query->count)
        add_groups(run, list);
    for (size_t i = 0;
         !run->query->count && i < list->rows.count && add_throw(run, &list->rows.items[i]); i++)
        continue;
    return true;
}

static bool run_exceptions(struct report_run *run, struct error *error)
{
    struct exception_list list = { 0 };
    bool done = exceptions_select(run->document, run->query, &list, run->progress, error) &&
                write_list(run, &list, error);
    warnings_add_all(&run->warnings, &list.warnings);
    run->has_no_data = !exceptions_are_possible(run->document);
    if (run->has_no_data)
        warn(&run->warnings, WARNING_NOTE,
             "this file holds no calls and no events of a .NET runtime, and so no exceptions");
    exception_list_free(&list);
    return done;
}

struct follower {
    struct report_run *run;
    struct exception_filter filter;
};

/* The latest holder of an id is the one that is running now. */
static bool on_followed(void *context, const struct trace *trace, const struct exception *exception)
{
    struct follower *follower = context;
    const char *process = NULL, *thread = NULL;
    for (size_t i = trace->processes.count;
         picker_given(&follower->filter.owners.processes) && !process && i-- > 0;)
        process =
            trace->processes.items[i].pid == exception->pid ? trace->processes.items[i].name : NULL;
    for (size_t i = trace->threads.count;
         picker_given(&follower->filter.owners.threads) && !thread && i-- > 0;)
        thread =
            trace->threads.items[i].tid == exception->tid ? trace->threads.items[i].name : NULL;
    return !exception_filter_keeps(&follower->filter, exception, process, thread) ||
           add_throw(follower->run, exception);
}

static bool follow(struct report_run *run, const char *path, struct error *error)
{
    const struct query *query = run->query;
    if (query->count || query->regions.count || query->include.count || query->exclude.count ||
        query->through.count || query->drop.count)
        return FAIL(
            error, ERROR_USAGE,
            "--count, --region and filters on the stack need the whole trace, so they do not go with --follow");

    struct follower follower = { .run = run };
    struct table_layout layout = layout_for(run);
    layout.total = layout.gate_total = NAN;
    layout.live = true;
    bool done = exception_filter_init(&follower.filter, query, error) &&
                table_begin(run->table, &layout, error) &&
                follow_exceptions(path, (struct exception_sink){ on_followed, &follower },
                                  &run->warnings, run->progress, error) &&
                exception_filter_finish(&follower.filter, &run->warnings, error);
    exception_filter_free(&follower.filter);
    return done;
}

const struct report exceptions_report = {
    .name = "exceptions",
    .summary = "what was thrown, where, and who caught it",
    .examples = "stackdive exceptions app.nettrace --count\n"
                "stackdive exceptions app.nettrace IOException --message '*locked*'\n"
                "stackdive exceptions app.nettrace --fail-if 'status == Incomplete'\n",
    .words = WORDS_TYPE,
    .first_source = "exceptions",
    .run = run_exceptions,
    .follow = follow,
};
