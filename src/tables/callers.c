/* `callers`: who calls a frame, and what it calls. */
#include "query/callers.h"
#include "tables/stack_rows.h"

enum { CHOSEN_TO_LIST = 8 };
enum { CALLERS_RELATION, CALLERS_NAME, CALLERS_TOTAL };

static const struct column columns[] = {
    { "relation", "Relation", COLUMN_TEXT, CALLERS_RELATION, 0 },
    { "name", NULL, COLUMN_TEXT, CALLERS_NAME, IS_NAME },
    { NULL, "Total%", COLUMN_PERCENT, CALLERS_TOTAL, AS_SHARE },
    { "total", "Total", COLUMN_WEIGHT, CALLERS_TOTAL, 0 },
    { NULL, "Name", COLUMN_TEXT, CALLERS_NAME, 0 },
};

static const char *const relations[] = { "caller", "self", "callee" };

/* The rows are the callers, the frame itself, and the callees. */
struct family {
    struct result *own_result;
    const struct tree *tree;
    struct callers callers;
    size_t callers_shown, callees_shown;
};

static void note_left_out(struct table *table, const char *relation, size_t count, size_t shown)
{
    if (count > shown)
        table_note(table, "%zu more %ss left out; --limit N or --unlimited shows them",
                   count - shown, relation);
}

/* Several matches stand as one row, named by what was asked for, and are listed below. */
static void note_chosen(struct table *table, const struct callers *callers)
{
    const struct display *display = &table->request.display;
    size_t count = callers->chosen.count;
    size_t listed = MIN(count, display->unlimited ? 1000 : CHOSEN_TO_LIST);
    table_note(table, "'%s' stands for %zu frames:", display->frame, count);
    for (size_t i = 0; i < listed; i++)
        table_note(table, "  %s", callers->chosen.items[i].name);
    if (listed < count)
        table_note(table, "  and %zu more", count - listed);
}

/* The limit is shared out, so that many callers never crowd out the frame and its callees. */
static void share_limit(struct table *table, struct family *family)
{
    const struct display *display = &table->request.display;
    const struct callers *callers = &family->callers;
    size_t room = display->limit.is_set ? (size_t)display->limit.value : DEFAULT_ROW_LIMIT;
    if ((display->unlimited && !display->limit.is_set) || display->rows.count)
        room = SIZE_MAX;
    room -= room > 0;
    family->callers_shown =
        MIN(callers->above.count, MAX(room - room / 2, room - MIN(room, callers->below.count)));
    family->callees_shown = room - family->callers_shown;

    note_left_out(table, "caller", callers->above.count, family->callers_shown);
    if (callers->chosen.count > 1)
        note_chosen(table, callers);
    note_left_out(table, "callee", callers->below.count, family->callees_shown);
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct family *family = table->state;
    const char *frame = table->request.display.frame;
    if (!frame)
        return FAIL(error, ERROR_USAGE, "callers needs a frame: stackdive callers FILE PATTERN");
    const struct result *result = table_stacks(table, &family->own_result, progress, error);
    if (!result || !callers_of(&result->tree, (struct texts){ &frame, 1 }, &family->callers, error))
        return false;
    family->tree = &result->tree;
    table->layout.choice_key = "relation";
    table->layout.choices = (struct texts){ relations, COUNT_OF(relations) };
    if (family->callers.chosen.count == 0) {
        warn(&table->warnings, WARNING_PLAIN,
             "'%s' matches no frame; 'stackdive top' lists the names", frame);
        return true;
    }
    table->row_count = family->callers.above.count + 1 + family->callers.below.count;
    share_limit(table, family);
    return true;
}

static struct relative relative_at(const struct table *table, uint64_t row)
{
    const struct family *family = table->state;
    const struct callers *callers = &family->callers;
    size_t above = callers->above.count;
    if (row < above)
        return callers->above.items[row];
    if (row > above)
        return callers->below.items[row - above - 1];
    struct relative self = callers->chosen.items[0];
    if (callers->chosen.count > 1 && callers->node != NONE)
        self = (struct relative){ family->tree->frame[callers->node],
                                  tree_name(family->tree, callers->node), 0 };
    self.total = callers->total;
    return self;
}

static struct cell cell(const struct table *table, uint64_t row, unsigned field,
                        struct arena *arena)
{
    const struct family *family = table->state;
    const struct callers *callers = &family->callers;
    switch (field) {
    case CALLERS_RELATION:
        return cell_text(relations[1 + COMPARE(row, callers->above.count)]);
    case CALLERS_TOTAL:
        return cell_number(relative_at(table, row).total);
    default:
        if (row == callers->above.count && callers->chosen.count > 1)
            return cell_text(table->request.display.frame);
        return cell_frame(&table->request.display,
                          frames_get(&family->tree->frames, relative_at(table, row).frame), arena);
    }
}

static unsigned traits(const struct table *table, uint64_t row)
{
    const struct family *family = table->state;
    size_t above = family->callers.above.count;
    bool is_shown =
        row < above ? row < family->callers_shown : row - above <= family->callees_shown;
    return is_shown ? 0 : ROW_IS_HIDDEN;
}

static uint32_t node(const struct table *table, uint64_t row)
{
    return table_node_named(table, relative_at(table, row).name);
}

static void release(void *state)
{
    struct family *family = state;
    callers_free(&family->callers);
    result_free(family->own_result);
}

const struct table_type callers_table = {
    .name = "callers",
    .summary = "the callers and callees of PATTERN",
    .examples = "stackdive callers trace.etl.zip DateTime.GetDatePart\n"
                "stackdive callers app.nettrace '*Sleep*' --format json\n",
    .words = WORDS_FRAME,
    .options = TREE_OPTIONS,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct family),
    .build = build,
    .cell = cell,
    .release = release,
    .traits = traits,
    .node = node,
};
