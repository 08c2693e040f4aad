/* `frames`: the matching calls of a call trace, as a list. */
#include "query/calls/call_query.h"
#include "query/calls/select.h"
#include "tables/call_cells.h"
#include "tables/stack_rows.h"

#include <math.h>

enum { SHOWN_CALL = CALL_CELL_COUNT, SHOWN_METHOD, FIELD_COUNT };
enum { CALLS_PER_UPDATE = 4096 };

/* The rows are the calls that have MARK_DRAWN. The table is scanned, and a row's key is its call.
 */
struct listing {
    struct call_selection selection;
    struct call_cells maker;
    uint32_t call; /* that is being visited */
    const struct call_thread *thread;
    bool has_cells;
    struct cell cells[CALL_CELL_COUNT];
};

static bool begin_listing(struct table *table, const struct trace *trace, bool has_times,
                          struct error *error)
{
    const struct table_request *request = &table->request;
    struct call_cells *maker = &((struct listing *)table->state)->maker;
    struct column columns[FIELD_COUNT] = {
        [SHOWN_CALL] = { NULL, request->is_view ? " Call" : "Call", COLUMN_TEXT, SHOWN_CALL, 0 },
        [SHOWN_METHOD] = { NULL, request->display.exclude_namespace ? NULL : "Method", COLUMN_TEXT,
                           CALL_CELL_NAME, PRINTED_ONLY },
    };
    call_columns(columns);
    columns[CALL_CELL_THREAD].title = "Thread";
    columns[CALL_CELL_SEQUENCE].title = "Sequence";
    columns[CALL_CELL_TIME].title = has_times ? "Time ms" : NULL;
    columns[CALL_CELL_TIME].traits = NEEDS_ROOM;
    columns[CALL_CELL_DURATION].title = has_times ? "Took ms" : NULL;
    table_set_columns(table, columns, FIELD_COUNT);
    call_choices(&table->layout);
    table->layout.unit = "calls";
    table->stacks = STACKS_AS_ROWS;
    table->is_scanned = true;
    table->counted = "calls";

    bool needs_fields =
        !display_is_for_people(&request->display) || request->has_gates || request->is_view;
    if (!call_cells_init(maker, trace, &request->query, &request->display, needs_fields, error))
        return false;
    maker->label.without_namespace = true;
    maker->label.with_sequence = false;
    return true;
}

static bool has_list_options(const struct query *query, struct error *error)
{
    if (query_merges_calls(query) || query_folds_calls(query))
        return FAIL(error, ERROR_USAGE,
                    "`frames` lists single calls, which inverting, grouping and folding would "
                    "merge; use `tree` or `top`");
    return true;
}

/* Every mode but `first` is defined on the tree, so the list is what that keeps of the matches. */
static bool mark_rows_of_tree(struct table *table, struct call_selection *selection,
                              struct progress *progress, struct error *error)
{
    struct result *result =
        query_run(table->request.document, &table->request.query, NULL, progress, error);
    if (!result)
        return false;
    warnings_add_all(&table->warnings, &result->warnings);
    uint8_t *marks = selection->marks;
    for (uint32_t node = 1; node < result->tree.count; node++)
        marks[result->tree.call[node]] |= MARK_SPARE;
    for (uint32_t call = 0; call < selection->calls->count; call++)
        if (!(marks[call] & MARK_SPARE))
            marks[call] &= (uint8_t)~MARK_DRAWN;
    result_free(result);
    return true;
}

static bool can_follow(const struct query *query, struct error *error)
{
    if (query->filters.roots ||
        (query->shape.unique != UNIQUE_OFF && query->shape.unique != UNIQUE_FIRST))
        return FAIL(error, ERROR_USAGE,
                    "%s needs the whole tree, and --follow prints each call as it comes; "
                    "--called-from and plain --unique do work",
                    query->filters.roots ? "--roots" : "this mode of --unique");
    return true;
}

/* A recording that is followed has no calls until the profiler has logged one. */
static bool list_no_calls(struct table *table, struct error *error)
{
    struct document *document = table->request.document;
    bool ok = call_options_apply(&table->request.query, true, error) &&
              begin_listing(table, &document->trace, true, error);
    warn_file(&table->warnings, WARNING_INCOMPLETE, input_name(document->input),
              "there were no calls from DebugTools' profiler");
    table->is_scanned = false;
    table->has_no_data = true;
    table->stacks = STACKS_NONE;
    return ok;
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    const struct query *query = &table->request.query;
    struct document *document = table->request.document;
    struct call_selection *selection = &((struct listing *)table->state)->selection;
    if (!document)
        return has_list_options(query, error) && can_follow(query, error);
    if (table->request.is_followed && !document->trace.calls)
        return list_no_calls(table, error);
    if (!call_query_applies(document, query))
        return FAIL(error, ERROR_USAGE,
                    "`frames` lists the single calls of a DebugTools trace, and these stacks are "
                    "samples; use `top`, `tree` or `events`");
    if (!has_list_options(query, error) ||
        !call_select(selection, &document->trace, query, &table->warnings, progress, error))
        return false;
    call_select_list(selection);
    if (query->shape.unique != UNIQUE_OFF && query->shape.unique != UNIQUE_FIRST &&
        !mark_rows_of_tree(table, selection, progress, error))
        return false;

    table->row_count = table->type->row_of_key(table, selection->calls->count);
    table->layout.total = (double)table->row_count;
    table->layout.gate_total = selection->chosen_count;
    table->has_no_data = selection->chosen_count == 0;
    return begin_listing(table, &document->trace, selection->calls->span != NULL, error);
}

static uint64_t row_of_key(const struct table *table, uint64_t key)
{
    const struct call_selection *selection = &((const struct listing *)table->state)->selection;
    uint64_t row = 0;
    for (uint32_t call = 0, end = (uint32_t)MIN(key, selection->calls->count); call < end; call++)
        row += (selection->marks[call] & MARK_DRAWN) != 0;
    return row;
}

static bool visit_call(struct listing *listing, uint32_t call, const struct call_thread *thread,
                       struct row_visitor visitor, uint64_t row)
{
    listing->call = call;
    listing->thread = thread;
    listing->has_cells = false;
    return visitor.visit(visitor.context, row);
}

static bool scan(struct table *table, uint64_t first, struct row_visitor visitor,
                 struct progress *progress, struct error *error)
{
    struct listing *listing = table->state;
    const struct calls *calls = listing->selection.calls;
    uint64_t row = 0;
    for (uint32_t call = 0; call < calls->count; call++) {
        if (call % CALLS_PER_UPDATE == 0 && !progress_update(progress, row, error))
            return false;
        if (listing->selection.marks[call] & MARK_DRAWN && row++ >= first &&
            !visit_call(listing, call, calls_thread_of(calls, call), visitor, row - 1))
            break;
    }
    return true;
}

static struct cell cell(const struct table *table, uint64_t row, unsigned field,
                        struct arena *arena)
{
    (void)row, (void)arena;
    struct listing *listing = table->state;
    if (!listing->has_cells) {
        call_cells_fill(&listing->maker, listing->call, listing->thread, listing->cells);
        /* Following prints a call before it has returned. */
        if (table->request.is_followed)
            listing->cells[CALL_CELL_RETURN].meaning = NULL_UNKNOWN;
        listing->has_cells = true;
    }
    if (field != SHOWN_CALL)
        return listing->cells[field];
    struct cell label = call_cells_label(&listing->maker);
    label.other_name = listing->maker.frame.name;
    label.guide = table->request.is_view ? " " : NULL; /* A result is no part of the sequence. */
    return label;
}

static uint64_t key(const struct table *table, uint64_t row)
{
    (void)row;
    return ((const struct listing *)table->state)->call;
}

/* Under --unique, the first call of a method to arrive stands for all. */
static uint64_t identity(const struct table *table, uint64_t row)
{
    (void)row;
    const struct listing *listing = table->state;
    const struct calls *calls = listing->selection.calls;
    if (table->request.query.shape.unique == UNIQUE_OFF || table->request.query.filters.descendants)
        return calls_identity(calls, listing->call);
    /* An export names each method once, so its frame stays the same as the file grows. */
    if (!calls->span)
        return calls->frame[listing->call];
    struct frame method =
        frames_get(&table->request.document->trace.frames, calls->frame[listing->call]);
    return bytes_hash(bytes_of_text(method.name)) + (uint64_t)method.id;
}

static struct spans spans(const struct table *table, uint64_t row, struct arena *arena)
{
    struct cell start = cell(table, row, CALL_CELL_TIME, arena);
    struct span *span = arena_allocate(arena, 1, sizeof *span);
    double duration_ms = fmax(cell(table, row, CALL_CELL_DURATION, arena).number, 0);
    *span = (struct span){ start.number, start.number + duration_ms };
    return (struct spans){ span, start.kind != CELL_NULL };
}

static bool drill(const struct table *table, uint64_t row, struct drill *drill)
{
    (void)table, (void)row;
    struct query_filters *filters = &drill->query->filters;
    const char *pattern = pattern_exactly(drill->arena, drill->name);
    if (drill->kind == DRILL_KEEP) {
        filters->include = texts_with(drill->arena, (struct texts){ 0 }, pattern);
    } else if (drill->kind == DRILL_DROP) {
        filters->drop = texts_with(drill->arena, filters->drop, pattern);
    } else {
        drill->view = "tree";
        drill->call = (uint32_t)drill->key;
    }
    return true;
}

static const char *missing_reason(const struct table_request *request)
{
    return call_query_applies(request->document, &request->query)
               ? NULL
               : "Only a call trace from DebugTools has single calls, and these stacks are samples.";
}

static void release(void *state)
{
    struct listing *listing = state;
    call_cells_free(&listing->maker);
    call_selection_free(&listing->selection);
}

const struct table_type frames_table = {
    .name = "frames",
    .summary = "the matching calls of a call trace",
    .examples = "stackdive frames calls.gz '*childitem*' --unique\n"
                "stackdive frames calls.gz --string-value '1+1' --roots\n"
                "stackdive frames live.etl --follow --called-from '*.Submit'\n",
    .words = WORDS_INCLUDE,
    .options = TREE_OPTIONS | OPTIONS_ROOTS | OPTIONS_DEPTH | OPTIONS_FOLLOW,
    .state_size = sizeof(struct listing),
    .build = build,
    .cell = cell,
    .release = release,
    .missing_reason = missing_reason,
    .key = key,
    .spans = spans,
    .drill = drill,
    .scan = scan,
    .row_of_key = row_of_key,
    .identity = identity,
    .view.things = "calls",
    .view.hints = "Enter in the tree  d details  f filter  o only this method  / search",
};
