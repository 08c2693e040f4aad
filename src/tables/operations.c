/* `operations`: a row for the Start and Stop pairs of each name, or with --by instance for each. */
#include "query/operations.h"
#include "base/number.h"
#include "base/text.h"
#include "query/filter/operation_filter.h"
#include "tables/table.h"

#include <inttypes.h>

enum { BY_NAME, BY_INSTANCE };

enum {
    NAME,
    PROVIDER,
    COUNT,
    SUM,
    MEDIAN,
    P99,
    MAXIMUM,
    UNFINISHED,
    /* Only an instance has the rest. */
    NUMBER,
    START,
    STOP,
    PROCESS,
    THREAD,
    SUBJECT,
};

static const struct column name_columns[] = {
    { "count", "Count", COLUMN_COUNT, COUNT, 0 },
    { "sum_ms", "Sum ms", COLUMN_MS, SUM, COMPARED },
    { "p50_ms", "p50 ms", COLUMN_MS, MEDIAN, 0 },
    { "p99_ms", "p99 ms", COLUMN_MS, P99, NEEDS_ROOM },
    { "max_ms", "Max ms", COLUMN_MS, MAXIMUM, 0 },
    { "unfinished", "Unfinished", COLUMN_COUNT, UNFINISHED, 0 },
    { "name", "Operation", COLUMN_TEXT, NAME, IS_NAME },
    { "provider", NULL, COLUMN_TEXT, PROVIDER, DESCRIBES },
};

/* An instance has the fields of a name too, so that one gate serves both. */
static const struct column instance_columns[] = {
    { "duration_ms", "ms", COLUMN_MS, SUM, 0 },
    { "start_ms", "From ms", COLUMN_MS, START, 0 },
    { "stop_ms", NULL, COLUMN_MS, STOP, 0 },
    { "process", NULL, COLUMN_ID, PROCESS, 0 },
    { "thread", NULL, COLUMN_ID, THREAD, 0 },
    { "instance", "Instance", COLUMN_ID, NUMBER, 0 },
    { "name", "Operation", COLUMN_TEXT, NAME, IS_NAME },
    { "subject", NULL, COLUMN_TEXT, SUBJECT, DESCRIBES },
    { "provider", NULL, COLUMN_TEXT, PROVIDER, 0 },
    { "count", NULL, COLUMN_COUNT, COUNT, 0 },
    { "sum_ms", NULL, COLUMN_MS, SUM, 0 },
    { "p50_ms", NULL, COLUMN_MS, MEDIAN, 0 },
    { "p99_ms", NULL, COLUMN_MS, P99, 0 },
    { "max_ms", NULL, COLUMN_MS, MAXIMUM, 0 },
    { "unfinished", NULL, COLUMN_COUNT, UNFINISHED, 0 },
    { NULL, "", COLUMN_SPANS, COUNT, VIEW_ONLY },
};

/* Rows are copies, since the document's operations go when it grows. */
struct name_row {
    const char *name, *provider;
    bool shows_provider; /* the name alone would be ambiguous */
    struct operation_row figures; /* without its pointers */
};

struct instance_row {
    struct span span;
    const char *subject;
    int64_t pid, tid;
    uint32_t name, number; /* `name` is one of `names` */
    bool is_unfinished;
};

struct operation_table {
    ARRAY(struct name_row) names;
    ARRAY(struct instance_row) instances;
};

static void add_names(struct table *table, const struct operation_rows *rows)
{
    struct operation_table *state = table->state;
    uint32_t *uses = allocate(intern_count(&rows->all->names), sizeof *uses);

    for (size_t i = 0; i < rows->list.count; i++)
        uses[rows->list.items[i].group->name_id]++;
    for (size_t i = 0; i < rows->list.count; i++) {
        struct operation_row figures = rows->list.items[i];
        const struct operation_group *group = figures.group;
        figures.group = NULL;
        figures.instances = NULL;
        ARRAY_PUSH(state->names,
                   (struct name_row){ arena_text(&table->arena, group->name), group->provider,
                                      uses[group->name_id] > 1 || group->role == OPERATION_BACKDROP,
                                      figures });
    }
    free(uses);
}

/* This reorders the instances, so the rows' own lists are void afterwards. */
static void add_instances(struct table *table, struct operation_rows *rows)
{
    struct operation_table *state = table->state;
    const struct operations *all = rows->all;
    const struct trace *trace = &table->request.document->trace;
    uint32_t *row_of = allocate(all->groups.count, sizeof *row_of);
    const char **subjects = allocate(intern_count(&all->subjects), sizeof *subjects);

    for (uint32_t i = 0; i < rows->list.count; i++)
        row_of[rows->list.items[i].group - all->groups.items] = i;
    ARRAY_SORT(rows->instances, compare_timed_operations);
    for (size_t i = 0; i < rows->instances.count; i++) {
        const struct operation *operation = &all->list.items[rows->instances.items[i].index];
        uint32_t thread = operation->thread;
        if (rows->instances.items[i].is_inside)
            continue;
        if (!subjects[operation->subject])
            subjects[operation->subject] =
                arena_text(&table->arena, operation_subject(all, operation));
        ARRAY_PUSH(state->instances,
                   (struct instance_row){ { operation->start_ms, operation->stop_ms },
                                          subjects[operation->subject],
                                          pid_of_thread(trace, thread),
                                          thread == NONE ? NO_ID : trace->threads.items[thread].tid,
                                          row_of[operation->group],
                                          operation->number,
                                          operation->is_unfinished });
    }
    free(subjects);
    free(row_of);
}

static void explain(struct table *table, const struct operation_rows *rows)
{
    const char *label = input_name(table->request.document->input);
    double unfinished = 0, guesses = 0, lone_stops = (double)rows->all->lone_stops;

    for (size_t i = 0; i < rows->list.count; i++) {
        unfinished += rows->list.items[i].unfinished;
        guesses += rows->list.items[i].guesses;
    }
    if (unfinished > 0)
        table_note(table,
                   "An unfinished operation counts with the time that it may have lasted so far.");
    else if (table->order == BY_NAME)
        table_set_title(table, UNFINISHED, NULL);
    if (lone_stops > 0)
        table_note(table, "Left out: %s Stop event%s whose Start is not in the recording.",
                   number_grouped(lone_stops, 0).text, plural(lone_stops));
    if (guesses > 0)
        warn_file(&table->warnings, WARNING_INCOMPLETE, label,
                  "%s operation%s overlapped others without an activity id to tell them apart, so "
                  "counts are right but times are guesses. Also record "
                  "System.Threading.Tasks.TplEventSource with the keyword 0x80",
                  number_grouped(guesses, 0).text, plural(guesses));
}

static const char *missing_reason(const struct table_request *request)
{
    const struct recording *recording = request->document->recording;

    if (!recording)
        return "Operations are made of events, which only ETL and nettrace files have.";
    return operations_occur(recording)
               ? NULL
               : "No request or other operation was recorded. " OPERATIONS_ADVICE ".";
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct operation_table *state = table->state;
    const struct table_request *request = &table->request;
    struct operation_rows rows;

    if (table->order == BY_INSTANCE)
        table_set_columns(table, instance_columns, COUNT_OF(instance_columns));
    bool ok = query_operations(request->document, &request->query, &rows, &table->warnings,
                               progress, error);
    if (ok && rows.all) {
        add_names(table, &rows);
        explain(table, &rows);
        if (table->order == BY_INSTANCE)
            add_instances(table, &rows);
        table_set_counts(
            table,
            (double)(table->order == BY_NAME ? rows.instances.count : state->instances.count),
            (double)rows.all->list.count, "operation");
    }
    operation_rows_free(&rows);

    table->has_no_data = missing_reason(request) != NULL;
    if (ok && table->has_no_data && !request->is_view)
        warn_file(&table->warnings, WARNING_INCOMPLETE, input_name(request->document->input),
                  " has no operations. %s",
                  request->document->events ? OPERATIONS_ADVICE
                                            : "Only an ETL or a nettrace can have them");
    table->row_count = table->order == BY_NAME ? state->names.count : state->instances.count;
    table->layout.default_limit = DEFAULT_ROW_LIMIT;
    table->layout.limit_text_only = true;
    table->sorted_field = SUM;
    return ok;
}

/* Returns NULL unless the rows are instances. */
static const struct instance_row *instance_at(const struct table *table, uint64_t row)
{
    const struct operation_table *state = table->state;

    return table->order == BY_INSTANCE ? &state->instances.items[row] : NULL;
}

static const struct name_row *name_at(const struct table *table, uint64_t row)
{
    const struct instance_row *instance = instance_at(table, row);

    return &((const struct operation_table *)table->state)
                ->names.items[instance ? instance->name : row];
}

static struct cell time_cell(double ms, struct arena *arena)
{
    return cell_shown_as(cell_number(ms), arena_text(arena, number_grouped(ms, ms >= 100000 ? 0
                                                                               : ms >= 1    ? 1
                                                                                            : 2)
                                                                .text));
}

/* People see an instance's subject in place of the route that it fills, or after another name. */
static const char *instance_label(const char *name, const struct instance_row *instance,
                                  struct arena *arena)
{
    const char *subject = instance->subject;
    bool has_route = strstr(name, "{id}");

    if (strstr(name, subject))
        subject = "";
    else if (has_route && strncmp(name, subject, strcspn(name, "{")) == 0)
        name = "";
    else if (has_route || (strchr(name, ' ') && text_ends_with(subject, strchr(name, ' ') + 1)))
        name = arena_copy(arena, bytes_of(name, strcspn(name, " ")));
    return arena_format(arena, "%s%s%s%s", instance->is_unfinished ? "(unfinished) " : "", name,
                        *name && *subject ? " " : "", subject);
}

static struct cell instance_cell(const struct instance_row *instance, const char *name,
                                 unsigned field, struct arena *arena)
{
    switch (field) {
    case NAME:
        return cell_in(cell_shown_as(cell_text(name), instance_label(name, instance, arena)),
                       instance->is_unfinished ? TONE_WARNING : TONE_PLAIN);
    case COUNT:
        return cell_integer(1);
    case UNFINISHED:
        return cell_integer(instance->is_unfinished);
    case NUMBER:
        return cell_integer(instance->number);
    case START:
        return time_cell(instance->span.start_ms, arena);
    case STOP:
        return instance->is_unfinished ? cell_or(cell_text(NULL), NULL_NONE)
                                       : cell_number(instance->span.stop_ms);
    case PROCESS:
        return cell_id(instance->pid);
    case THREAD:
        return cell_id(instance->tid);
    case SUBJECT:
        return cell_or(cell_text(*instance->subject ? instance->subject : NULL), NULL_NONE);
    default:
        return time_cell(instance->span.stop_ms - instance->span.start_ms, arena);
    }
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    const struct name_row *row = name_at(table, index);
    const struct operation_row *figures = &row->figures;

    if (field == PROVIDER)
        return cell_text(row->provider);
    if (table->order == BY_INSTANCE)
        return instance_cell(instance_at(table, index), row->name, field, arena);
    switch (field) {
    case NAME:
        return cell_shown_as(
            cell_text(row->name),
            row->shows_provider ? arena_format(arena, "%s (%s)", row->name, row->provider) : NULL);
    case COUNT:
        return cell_integer(figures->count);
    case UNFINISHED:
        return cell_in(
            cell_shown_as(cell_integer(figures->unfinished), figures->unfinished ? NULL : ""),
            TONE_WARNING);
    default:
        return time_cell(field == SUM      ? figures->sum_ms
                         : field == MEDIAN ? figures->p50_ms
                         : field == P99    ? figures->p99_ms
                                           : figures->max_ms,
                         arena);
    }
}

static uint64_t key(const struct table *table, uint64_t row)
{
    const struct name_row *name = name_at(table, row);

    return hash_number(bytes_hash(bytes_of_text(name->name))) +
           bytes_hash(bytes_of_text(name->provider)) +
           (table->order == BY_INSTANCE ? instance_at(table, row)->number : 0);
}

static struct spans spans(const struct table *table, uint64_t row, struct arena *arena)
{
    const struct instance_row *instance = instance_at(table, row);

    (void)arena;
    return instance ? (struct spans){ &instance->span, 1 } : (struct spans){ 0 };
}

/* Enter goes from a name to its instances, and from one of those to its stacks; o straight there.
 */
static bool drill(const struct table *table, uint64_t row, struct drill *drill)
{
    const struct instance_row *instance = instance_at(table, row);
    struct query_selection *selection = &drill->query->selection;

    if (drill->kind == DRILL_DROP)
        return false;
    selection->operations = texts_with(drill->arena, (struct texts){ 0 },
                                       operation_selector(drill->arena, name_at(table, row)->name,
                                                          instance ? instance->number : 0));
    if (!instance && drill->kind == DRILL_OPEN) {
        drill->display->by = table->type->orders[BY_INSTANCE];
        return true;
    }
    selection->source.name = NULL;
    drill->display->by = NULL;
    drill->view = "tree";
    return true;
}

static void release(void *context)
{
    struct operation_table *state = context;

    ARRAY_FREE(state->names);
    ARRAY_FREE(state->instances);
}

const struct table_type operations_table = {
    .name = "operations",
    .summary = "requests by route, outgoing calls, build steps: any Start and Stop pair",
    .examples = "stackdive operations app.nettrace\n"
                "stackdive operations app.nettrace 'GET /cart*' --by instance\n"
                "stackdive operations app.nettrace 'GET *' --fail-if 'p99_ms > 250'\n",
    .words = WORDS_ROWS,
    .first_source = "exceptions",
    .options = TIMED_OPTIONS | OPTIONS_BY,
    .columns = name_columns,
    .column_count = COUNT_OF(name_columns),
    .state_size = sizeof(struct operation_table),
    .build = build,
    .cell = cell,
    .release = release,
    .orders = { [BY_NAME] = "name", [BY_INSTANCE] = "instance" },
    .missing_reason = missing_reason,
    .key = key,
    .spans = spans,
    .drill = drill,
    .view.hints = "Enter open  o its stacks  > singly or by name  d details  t time  / search",
};
