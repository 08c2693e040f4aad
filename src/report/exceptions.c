/* `exceptions`: one row for each throw, or for each type and thrower. */
#include "query/exceptions/exceptions.h"
#include "document/follow_exceptions.h"
#include "report/gate.h"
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

/* Gates match "Namespace.Type.Method" as --rows matches the frame of that method. */
static const struct frame *frame_of_method(struct arena *arena, const char *name)
{
    struct frames frames = { 0 };
    const char *whole = arena_format(arena, "module!%s()", name);
    struct frame parts = frames_get(&frames, frames_add_name(&frames, bytes_of_text(whole), false));
    struct frame *frame = arena_allocate(arena, 1, sizeof *frame);
    *frame = (struct frame){ .kind = FRAME_CODE,
                             .name = name,
                             .module = "",
                             .path = "",
                             .type = arena_text(arena, parts.type),
                             .method = arena_text(arena, parts.method) };
    frames_free(&frames);
    return frame;
}

static bool has_gate_on(const struct report_run *run, const char *field)
{
    const struct gate *gate;
    for (size_t i = 0; (gate = table_gate_at(run->table, i)); i++)
        if (gate_is_on(gate, field))
            return true;
    return false;
}

static struct cell method_cell(struct report_run *run, struct arena *arena, const char *field,
                               const char *name)
{
    struct cell cell = cell_text(name);
    cell.shown =
        run->options->display.names == NAME_SHORT ? report_short_method(arena, name) : NULL;
    if (name && has_gate_on(run, field))
        cell.frame = frame_of_method(arena, name);
    return cell;
}

/* The fields in which the members of a group may differ. */
enum { PROCESS, THREAD, MESSAGE, STATUS, HANDLER };
static const char *const varying_keys[] = { "process", "thread", "message", "status",
                                            "handled_frame" };

static struct cell varying_cell(struct report_run *run, struct arena *arena,
                                const struct exception *exception, unsigned field)
{
    bool is_known = exception->status != EXCEPTION_STATUS_UNKNOWN;
    switch (field) {
    case PROCESS:
        return cell_id(exception->pid);
    case THREAD:
        return cell_id(exception->tid);
    case MESSAGE:
        return cell_text(exception->message);
    case STATUS:
        return cell_or(cell_text(exception_status_name(exception->status)), NULL_UNKNOWN);
    default:
        return cell_or(method_cell(run, arena, "handled_frame", exception->handled_frame),
                       is_known ? NULL_NONE : NULL_UNKNOWN);
    }
}

static struct cell thrower_cell(struct report_run *run, struct arena *arena,
                                const struct exception *exception)
{
    return cell_or(method_cell(run, arena, "thrown_frame", exception->thrown_frame), NULL_UNKNOWN);
}

static bool add_throw(struct report_run *run, const struct exception *exception)
{
    struct arena names = { 0 };
    struct cell cells[] = {
        cell_id(exception->pid),
        cell_integer(exception->tid),
        cell_number(exception->time_ms),
        cell_integer(exception->sequence),
        cell_or(cell_type(exception->type), NULL_UNKNOWN),
        cell_text(exception->message),
        varying_cell(run, &names, exception, STATUS),
        thrower_cell(run, &names, exception),
        varying_cell(run, &names, exception, HANDLER),
        cell_text(exception->message),
    };
    bool is_open = table_add(run->table, cells);
    arena_free(&names);
    return is_open;
}

/* A field in which the members differ is null, which people should not read as unknown. */
static struct cell group_cell(struct report_run *run, struct arena *arena,
                              const struct exception_group *group, unsigned field)
{
    struct cell cell = varying_cell(run, arena, &group->common, field);
    if (cell.kind != CELL_NULL)
        return cell;
    if (varying_cell(run, arena, group->members[0], field).kind == CELL_TEXT)
        cell.shown = "(several)";
    if (has_gate_on(run, varying_keys[field])) {
        struct cell *members = arena_allocate(arena, group->count, sizeof *members);
        for (size_t i = 0; i < group->count; i++)
            members[i] = varying_cell(run, arena, group->members[i], field);
        cell.members = members;
        cell.member_count = group->count;
    }
    return cell;
}

static void add_group(struct report_run *run, const struct exception_group *group)
{
    struct arena arena = { 0 };
    bool is_known = group->members[0]->status != EXCEPTION_STATUS_UNKNOWN;
    struct cell cells[] = {
        cell_integer((int64_t)group->count),
        cell_or(cell_type(group->common.type), NULL_UNKNOWN),
        group_cell(run, &arena, group, STATUS),
        thrower_cell(run, &arena, &group->common),
        group_cell(run, &arena, group, HANDLER),
        group_cell(run, &arena, group, MESSAGE),
        is_known ? cell_integer((int64_t)group->unhandled)
                 : (struct cell){ .meaning = NULL_UNKNOWN },
        cell_number(group->first_ms),
        cell_number(group->last_ms),
        group_cell(run, &arena, group, PROCESS),
        group_cell(run, &arena, group, THREAD),
    };
    table_add(run->table, cells);
    arena_free(&arena);
}

static void add_groups(struct report_run *run, const struct exception_list *list)
{
    struct exception_group *groups;
    size_t count = exceptions_group(list, true, &run->arena, &groups);
    for (size_t i = 0; i < count; i++)
        add_group(run, &groups[i]);
}

static struct table_layout layout_for(struct report_run *run)
{
    const struct options *options = run->options;
    struct texts statuses = { 0 };
    for (enum exception_status status = EXCEPTION_INCOMPLETE; status < EXCEPTION_STATUS_UNKNOWN;
         status++)
        statuses = texts_with(&run->arena, statuses, exception_status_name(status));
    return (struct table_layout){
        .choice_key = "status",
        .choices = statuses,
        .columns = options->display.count ? group_columns : throw_columns,
        .column_count = options->display.count ? COUNT_OF(group_columns) : COUNT_OF(throw_columns),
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

    if (run->options->display.count)
        add_groups(run, list);
    for (size_t i = 0; !run->options->display.count && i < list->rows.count &&
                       add_throw(run, &list->rows.items[i]);
         i++)
        continue;
    return true;
}

static bool run_exceptions(struct report_run *run, struct error *error)
{
    struct exception_list list = { 0 };
    bool done =
        exceptions_select(run->document, &run->options->query, &list, run->progress, error) &&
        write_list(run, &list, error);
    warnings_add_all(&run->warnings, &list.warnings);
    run->stacks = STACKS_OF_EXCEPTIONS;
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

static void on_end(void *context, const struct trace *trace)
{
    struct follower *follower = context;
    picker_review(&follower->filter.owners.processes, trace, &follower->run->warnings);
    picker_review(&follower->filter.owners.threads, trace, &follower->run->warnings);
}

static bool follow(struct report_run *run, const char *path, struct error *error)
{
    const struct options *options = run->options;
    if (options->display.count || options->query.selection.regions.count ||
        options->query.filters.include.count || options->query.filters.exclude.count ||
        options->query.filters.through.count || options->query.filters.drop.count)
        return FAIL(
            error, ERROR_USAGE,
            "--count, --region and filters on the stack need the whole trace, so they do not go with --follow");

    struct follower follower = { .run = run };
    struct table_layout layout = layout_for(run);
    layout.total = layout.gate_total = NAN;
    layout.live = true;
    bool done = exception_filter_init(&follower.filter, &options->query, error) &&
                table_begin(run->table, &layout, error) &&
                follow_exceptions(path, (struct exception_sink){ on_followed, &follower, on_end },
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
