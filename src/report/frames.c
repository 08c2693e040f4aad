/* `frames`: the matching calls of a call trace, as a list. */
#include "analysis/calls/profiler_queue.h"
#include "formats/debugtools/debugtools.h"
#include "formats/follow.h"
#include "os/clock.h"
#include "query/calls/call_query.h"
#include "query/calls/select.h"
#include "query/calls/watch.h"
#include "query/samples/merged_calls.h"
#include "report/call_cells.h"
#include "report/stack_rows.h"

#include <math.h>

enum { AT_SHOWN_CALL = CALL_CELL_COUNT, AT_SHOWN_METHOD, FRAMES_COLUMN_COUNT };
enum { CALLS_PER_UPDATE = 4096 };

struct listing {
    struct report_run *run;
    struct call_cells cells;
};

static bool begin_listing(struct listing *listing, const struct trace *trace, bool has_times,
                          struct table_layout layout, struct error *error)
{
    struct report_run *run = listing->run;
    if (!call_cells_init(&listing->cells, run, trace, error))
        return false;
    listing->cells.label.without_namespace = true;
    listing->cells.label.with_sequence = false;

    struct column columns[FRAMES_COLUMN_COUNT] = {
        [AT_SHOWN_CALL].title = "Call",
        [AT_SHOWN_METHOD].title = run->options->display.exclude_namespace ? NULL : "Method",
    };
    call_columns(columns);
    columns[CALL_CELL_THREAD].title = "Thread";
    columns[CALL_CELL_SEQUENCE].title = "Sequence";
    columns[CALL_CELL_TIME].title = has_times ? "Time ms" : NULL;
    columns[CALL_CELL_DURATION].title = has_times ? "Took ms" : NULL;
    layout.columns = columns;
    layout.column_count = FRAMES_COLUMN_COUNT;
    layout.unit = "calls";
    call_choices(&layout);
    run->stacks = STACKS_AS_ROWS;
    return table_begin(run->table, &layout, error);
}

/* False once the output is closed. */
static bool add_call(struct listing *listing, uint32_t call, const struct call_thread *thread)
{
    struct table *table = listing->run->table;
    if (table_is_full(table)) {
        table_skip(table, 1);
        return true;
    }
    struct cell cells[FRAMES_COLUMN_COUNT];
    call_cells_fill(&listing->cells, call, thread, cells);
    /* Following prints a call before it has returned. */
    if (listing->run->options->settings.follow)
        cells[CALL_CELL_RETURN].meaning = NULL_UNKNOWN;
    cells[AT_SHOWN_CALL] = call_cells_label(&listing->cells);
    cells[AT_SHOWN_METHOD] = cells[CALL_CELL_NAME];
    return table_add(table, cells);
}

static bool has_list_options(const struct options *options, struct error *error)
{
    if (query_merges_calls(&options->query) || query_folds_calls(&options->query))
        return FAIL(error, ERROR_USAGE,
                    "`frames` lists single calls, which inverting, grouping and folding would "
                    "merge; use `tree` or `top`");
    return true;
}

/* Every mode but `first` is defined on the tree, so the list is what that keeps of the matches. */
static bool mark_rows_of_tree(struct report_run *run, struct call_selection *selection,
                              struct error *error)
{
    struct result *result = report_query(run, run->options, NULL, error);
    if (!result)
        return false;
    uint8_t *marks = selection->marks;
    for (uint32_t node = 1; node < result->tree.count; node++)
        marks[result->tree.call[node]] |= MARK_SPARE;
    for (uint32_t call = 0; call < selection->calls->count; call++)
        if (!(marks[call] & MARK_SPARE))
            marks[call] &= (uint8_t)~MARK_DRAWN;
    result_free(result);
    return true;
}

static bool list_selection(struct listing *listing, const struct call_selection *selection,
                           struct error *error)
{
    struct report_run *run = listing->run;
    const struct calls *calls = selection->calls;
    struct table_layout layout = { .gate_total = selection->chosen_count };
    for (uint32_t call = 0; call < calls->count; call++)
        layout.total += (selection->marks[call] & MARK_DRAWN) != 0;
    run->has_no_data = selection->chosen_count == 0;
    if (!begin_listing(listing, &run->document->trace, calls->span != NULL, layout, error))
        return false;

    for (uint32_t call = 0; call < calls->count; call++) {
        if (call % CALLS_PER_UPDATE == 0 && !progress_update(run->progress, call, error))
            return false;
        if (selection->marks[call] & MARK_DRAWN &&
            !add_call(listing, call, calls_thread_of(calls, call)))
            break;
    }
    return true;
}

static bool run_frames(struct report_run *run, struct error *error)
{
    const struct options *options = run->options;
    if (!call_query_applies(run->document, &options->query))
        return FAIL(error, ERROR_USAGE,
                    "`frames` lists the single calls of a DebugTools trace, and these stacks are "
                    "samples; use `top`, `tree` or `events`");
    if (options->query.filters.roots)
        return report_named("tree")->run(run, error);
    if (!has_list_options(options, error))
        return false;

    struct call_selection selection;
    struct listing listing = { .run = run };
    bool ok = call_select(&selection, &run->document->trace, &options->query, &run->warnings,
                          run->progress, error);
    if (ok)
        call_select_list(&selection);
    if (ok && options->query.shape.unique != UNIQUE_OFF &&
        options->query.shape.unique != UNIQUE_FIRST)
        ok = mark_rows_of_tree(run, &selection, error);
    ok = ok && list_selection(&listing, &selection, error);
    call_cells_free(&listing.cells);
    call_selection_free(&selection);
    return ok;
}

struct follower {
    struct listing listing;
    struct trace trace;
    struct call_watch watch;
    struct profiler_queue queue; /* unused when the file is an export */
};

/* Prints what has arrived. False when there is no point in waiting for more. */
static bool print_new_calls(void *context)
{
    struct follower *follower = context;
    struct report_run *run = follower->listing.run;
    if (!follower->trace.calls)
        return true;
    call_watch_update(&follower->watch);
    for (size_t i = 0; i < follower->watch.found.count; i++) {
        uint32_t call = follower->watch.found.items[i];
        if (!add_call(&follower->listing, call, call_watch_thread(&follower->watch, call)))
            return false;
    }
    return !table_is_full(run->table);
}

static bool take_event(void *context, const struct event *event)
{
    profiler_queue_add(&((struct follower *)context)->queue, event);
    return true;
}

static bool release_and_print(void *context)
{
    struct follower *follower = context;
    profiler_queue_release(&follower->queue, steady_clock_ms());
    return print_new_calls(follower);
}

static bool follow_events(struct follower *follower, const char *path, struct error *error)
{
    struct report_run *run = follower->listing.run;
    struct event_stream *events = follow_open(path, release_and_print, run->progress, error);
    if (!events)
        return false;
    struct profiler *profiler = follower->queue.profiler = profiler_new(&follower->trace);
    follower->trace.calls = profiler_calls(profiler);
    bool ok = events->ops->scan(events, (struct event_sink){ take_event, follower },
                                &follower->trace.warnings, run->progress, error);
    profiler_queue_flush(&follower->queue);
    events->ops->close(events);
    print_new_calls(follower);

    follower->trace.calls = NULL;
    profiler_finish(profiler, path);
    profiler_free(profiler);
    if (!follower->trace.calls)
        warn_file(&run->warnings, WARNING_INCOMPLETE, path,
                  "there were no calls from DebugTools' profiler");
    return ok;
}

static bool follow_frames(struct report_run *run, const char *path, struct error *error)
{
    struct follower follower = { .listing.run = run };
    bool is_export = false;
    bool ok = has_list_options(run->options, error) &&
              call_watch_init(&follower.watch, &follower.trace, &run->options->query, error) &&
              debugtools_await(path, &is_export, run->progress, error) &&
              call_options_apply(&run->options->query, !is_export, error) &&
              begin_listing(&follower.listing, &follower.trace, !is_export,
                            (struct table_layout){ .total = NAN, .live = true }, error);
    if (ok && is_export) {
        struct growing growing = { path, print_new_calls, &follower, run->progress };
        ok = debugtools_follow(&growing, &follower.trace, error);
    } else if (ok) {
        ok = follow_events(&follower, path, error);
    }
    if (ok || error->kind == ERROR_CANCELLED)
        ok = call_filter_finish(&follower.watch.filter, &run->warnings, error) && ok;

    run->has_no_data = !follower.trace.calls || follower.trace.calls->count == 0;
    warnings_add_all(&run->warnings, &follower.trace.warnings);
    call_cells_free(&follower.listing.cells);
    call_watch_free(&follower.watch);
    trace_free(&follower.trace);
    return ok;
}

const struct report frames_report = {
    .name = "frames",
    .summary = "the matching calls of a call trace",
    .examples = "stackdive frames calls.gz '*childitem*' --unique\n"
                "stackdive frames calls.gz --string-value '1+1' --roots\n"
                "stackdive frames live.etl --follow --called-from '*.Submit'\n",
    .words = WORDS_INCLUDE,
    .run = run_frames,
    .follow = follow_frames,
};
