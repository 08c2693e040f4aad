/* `ps`: the running .NET processes. It is the one table that reads no trace, and so is no view. */
#include "io/targets.h"
#include "os/processes.h"
#include "tables/table.h"

enum { PID, USER, RUNTIME, NAME, COMMAND_LINE };

static const struct column columns[] = {
    { "pid", "PID", COLUMN_ID, PID, 0 },
    { "user", "User", COLUMN_TEXT, USER, 0 },
    { "runtime", "Runtime", COLUMN_TEXT, RUNTIME, 0 },
    { "name", "Name", COLUMN_TEXT, NAME, IS_NAME },
    { "command_line", "Command line", COLUMN_TEXT, COMMAND_LINE, 0 },
};

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct target_list *targets = table->state;
    if (!processes_can_be_traced(error))
        return false;
    *targets = targets_list(&table->arena);
    table->row_count = targets->count;
    table->layout.total = table->layout.gate_total = (double)targets->count;
    if (!table->request.query.shape.arguments)
        table_drop_field(table, COMMAND_LINE);
    if (targets->count == 0)
        table_note(table, "No .NET process was found. Only root sees those of other users, and "
                          "none that has its diagnostics turned off is listed.");
    return progress_update(progress, 0, error);
}

static const char *command_line(int64_t pid, struct arena *arena)
{
    struct texts arguments = process_arguments(arena, pid);
    struct buffer line = { 0 };
    for (size_t i = 0; i < arguments.count; i++)
        buffer_format(&line, "%s%s", i ? " " : "", arguments.items[i]);
    return arena_take(arena, &line);
}

static struct cell cell(const struct table *table, uint64_t row, unsigned field,
                        struct arena *arena)
{
    const struct target *target = &((const struct target_list *)table->state)->items[row];
    switch (field) {
    case PID:
        return cell_id(target->pid);
    case USER:
        return cell_text(target->user);
    case RUNTIME:
        return cell_or(cell_text(target->runtime), NULL_UNKNOWN);
    case NAME:
        return cell_text(target->name);
    default:
        return cell_text(command_line(target->pid, arena));
    }
}

const struct table_type ps_table = {
    .name = "ps",
    .summary = "the running .NET processes that you may attach to",
    .examples = "stackdive ps --arguments\n"
                "stackdive ps shop --format json\n",
    .words = WORDS_ROWS,
    .options = OPTIONS_PROCESSES,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct target_list),
    .build = build,
    .cell = cell,
};
