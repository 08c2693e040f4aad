/* `callers`: who calls a frame, and what it calls. */
#include "query/callers.h"
#include "report/stack_rows.h"

enum { CHOSEN_TO_LIST = 8 };

struct listing {
    struct report_run *run;
    const struct tree *tree;
    const struct callers *callers;
    struct buffer shown;
};

static void add_row(struct listing *listing, const char *relation, struct cell name, double total,
                    bool is_shown)
{
    struct cell cells[] = {
        cell_text(relation), name, cell_number(100 * total / listing->tree->total[0]),
        cell_number(total),  name,
    };
    if (is_shown)
        table_add(listing->run->table, cells);
    else
        table_add_hidden(listing->run->table, cells);
}

static void add_relatives(struct listing *listing, const char *relation,
                          const struct relative *relatives, size_t count, size_t room)
{
    for (size_t i = 0; i < count; i++) {
        struct frame frame = frames_get(&listing->tree->frames, relatives[i].frame);
        add_row(listing, relation,
                report_frame_cell(listing->run->options, &frame, &listing->shown),
                relatives[i].total, i < room);
    }
    if (count > room)
        table_note(listing->run->table,
                   "%zu more %ss left out; --limit N or --unlimited shows them", count - room,
                   relation);
}

/* Several matches stand as one row, named by what was asked for, and are listed below. */
static void add_self(struct listing *listing)
{
    const struct callers *callers = listing->callers;
    struct report_run *run = listing->run;
    if (callers->chosen.count == 1) {
        struct relative self = callers->chosen.items[0];
        self.total = callers->total;
        add_relatives(listing, "self", &self, 1, 1);
        return;
    }

    add_row(listing, "self", cell_text(run->options->display.frame), callers->total, true);
    table_note(run->table, "'%s' stands for %zu frames:", run->options->display.frame,
               callers->chosen.count);
    size_t listed =
        MIN(callers->chosen.count, run->options->display.unlimited ? 1000 : CHOSEN_TO_LIST);
    for (size_t i = 0; i < listed; i++)
        table_note(run->table, "  %s", callers->chosen.items[i].name);
    if (listed < callers->chosen.count)
        table_note(run->table, "  and %zu more", callers->chosen.count - listed);
}

/* The limit is shared out, so that many callers never crowd out the frame and its callees. */
static void add_rows(struct listing *listing)
{
    const struct options *options = listing->run->options;
    const struct callers *callers = listing->callers;
    size_t room =
        options->display.limit.is_set ? (size_t)options->display.limit.value : DEFAULT_ROW_LIMIT;
    if ((options->display.unlimited && !options->display.limit.is_set) ||
        options->display.rows.count)
        room = SIZE_MAX;
    room -= room > 0;
    size_t above =
        MIN(callers->above.count, MAX(room - room / 2, room - MIN(room, callers->below.count)));

    add_relatives(listing, "caller", callers->above.items, callers->above.count, above);
    add_self(listing);
    add_relatives(listing, "callee", callers->below.items, callers->below.count, room - above);
}

static bool run_callers(struct report_run *run, struct error *error)
{
    static const struct column columns[] = {
        { "relation", "Relation", COLUMN_TEXT, false }, { "name", NULL, COLUMN_TEXT, true },
        { NULL, "Total%", COLUMN_PERCENT, false },      { "total", "Total", COLUMN_WEIGHT, false },
        { NULL, "Name", COLUMN_TEXT, false },
    };
    if (!run->options->display.frame)
        return FAIL(error, ERROR_USAGE, "callers needs a frame: stackdive callers FILE PATTERN");
    struct result *result = report_query(run, run->options, NULL, error);
    if (!result)
        return false;

    struct callers callers = { 0 };
    report_note_hidden_repeats(run);
    struct table_layout layout = report_layout(run, result, columns, COUNT_OF(columns));
    static const char *const relations[] = { "caller", "self", "callee" };
    layout.choice_key = "relation";
    layout.choices = (struct texts){ relations, COUNT_OF(relations) };
    bool done = callers_of(&result->tree, (struct texts){ &run->options->display.frame, 1 },
                           &callers, error) &&
                table_begin(run->table, &layout, error);
    struct listing listing = { run, &result->tree, &callers, { 0 } };
    if (done && callers.chosen.count)
        add_rows(&listing);
    else if (done)
        warn(&run->warnings, WARNING_PLAIN,
             "'%s' matches no frame; 'stackdive top' lists the names", run->options->display.frame);

    buffer_free(&listing.shown);
    callers_free(&callers);
    result_free(result);
    return done;
}

const struct report callers_report = {
    .name = "callers",
    .summary = "the callers and callees of PATTERN",
    .examples = "stackdive callers trace.etl.zip DateTime.GetDatePart\n"
                "stackdive callers app.nettrace '*Sleep*' --format json\n",
    .words = WORDS_FRAME,
    .run = run_callers,
};
