#include "report/follow.h"

#include "os/clock.h"

#include <math.h>

/* An unsettled row, such as an exception without a handler yet, is held back for this long. */
enum { PATIENCE_MS = 300, PRINTED = 0 };

struct follower {
    struct report_run *run;
    struct table *table;
    struct source_choice wanted;
    uint64_t generation; /* of the document, when the table was last brought up to date */
    bool has_begun, is_full;

    /* By a row's identity: PRINTED, or the `now_ms` at which the row was first held back. */
    struct map rows;
    double start_ms;

    /* These describe one visit to the table. */
    uint32_t now_ms; /* since the start, counted from 1 */
    struct map repeats; /* how many rows have had each identity */
    bool is_last, is_holding;
};

static bool print_row(void *context, uint64_t row)
{
    struct follower *follower = context;
    follower->is_full = !printer_add_row(follower->run->printer, follower->table, row);
    return !follower->is_full;
}

/* A row that is held back holds back all that follow it, so that they stay in order. */
static bool print_row_once(void *context, uint64_t row)
{
    struct follower *follower = context;
    uint64_t identity = follower->table->type->identity(follower->table, row);
    uint32_t repeats = map_get_or_put(&follower->repeats, identity, 0);
    map_put(&follower->repeats, identity, repeats + 1);
    identity = hash_number(identity) + repeats;

    uint32_t since_ms = map_get_or_put(&follower->rows, identity, follower->now_ms);
    if (since_ms == PRINTED)
        return true;
    follower->is_holding |= !follower->is_last && follower->now_ms - since_ms < PATIENCE_MS &&
                            table_row_traits(follower->table, row) & ROW_IS_UNSETTLED;
    if (follower->is_holding)
        return true;
    map_put(&follower->rows, identity, PRINTED);
    return print_row(follower, row);
}

static bool begin_printing(struct follower *follower, struct error *error)
{
    struct table_layout layout = follower->table->layout;
    if (follower->has_begun || layout.column_count == 0)
        return true;
    follower->has_begun = true;
    layout.total = layout.gate_total = NAN;
    return printer_begin(follower->run->printer, &layout, error);
}

static bool build_again(struct follower *follower, struct progress *progress, struct error *error)
{
    const struct table_type *type = follower->table->type;
    struct table_request request = follower->table->request;
    request.document = follower->run->document;
    table_free(follower->table);
    return table_build(type, &request, &follower->table, progress, error) &&
           begin_printing(follower, error);
}

static bool print_news(struct follower *follower, struct progress *progress, struct error *error)
{
    const struct document *document = follower->run->document;
    bool is_rebuilt = follower->table->type->identity != NULL;
    bool is_new = document->generation != follower->generation;
    if (!is_new && !follower->is_holding)
        return true;
    if (is_new && (is_rebuilt || follower->generation == 0) &&
        !build_again(follower, progress, error))
        return false;

    follower->generation = document->generation;
    follower->now_ms = 1 + (uint32_t)fmod(steady_clock_ms() - follower->start_ms, INT32_MAX);
    follower->is_last |= document->has_ended;
    follower->is_holding = false;
    struct row_visitor visitor = { is_rebuilt ? print_row_once : print_row, follower };
    bool ok = table_visit(follower->table, 0, visitor, progress, error);
    map_free(&follower->repeats);
    return ok;
}

/*
 * After the first generation, an interruption lets the work in hand finish. It then reads and
 * prints once more, so that no row is lost that had arrived by then.
 */
static bool print_to_end(struct follower *follower, struct error *error)
{
    struct document *document = follower->run->document;
    struct progress *progress = follower->run->progress;
    if (!print_news(follower, progress, error))
        return false;
    while (!document->has_ended && !follower->is_full && !follower->is_last) {
        follower->is_last = !document_wait(document, progress, error);
        if (!(follower->is_last ? document_advance_last(document, &follower->wanted, error)
                                : document_advance(document, &follower->wanted, NULL, error)) ||
            !print_news(follower, NULL, error))
            return false;
    }
    return document->has_ended || progress_update(progress, 0, error);
}

bool follow_table(struct report_run *run, const char *path, struct table **table,
                  struct error *error)
{
    const struct table_type *type = (*table)->type;
    struct follower follower = { .run = run,
                                 .table = *table,
                                 .wanted = { .name = type->first_source },
                                 .start_ms = steady_clock_ms() };
    bool ok = begin_printing(&follower, error) &&
              (run->document = document_follow(path, !type->identity, run->progress, error)) &&
              document_await_start(run->document, &follower.wanted, run->progress, error) &&
              print_to_end(&follower, error);
    *table = follower.table;
    map_free(&follower.rows);
    return ok;
}
