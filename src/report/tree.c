/* `tree`: the call tree, of samples or of single calls. */
#include "model/tree.h"
#include "base/buffer.h"
#include "base/number.h"
#include "base/text.h"
#include "query/calls/call_query.h"
#include "query/cpu_share.h"
#include "report/report.h"
#include "tables/call_cells.h"
#include "tables/stack_rows.h"

#include <math.h>

/* A walk finds the rows to show, and the lines before each. Set only the first group of fields. */
struct tree_walk {
    const struct tree *tree;
    uint32_t max_depth;
    double min_total;
    bool flattens_chains; /* an only child stands straight below its parent */
    bool ascii;

    /* The current node. */
    uint32_t node, depth;
    bool is_shown;
    uint64_t too_deep, too_light; /* nodes so far that are not shown, by cause */

    ARRAY(struct walk_level) levels; /* the node's ancestors, and itself */
    ARRAY(bool) columns; /* one for each indented level: whether its line goes on below */
    bool is_indented;
    struct buffer guide;
};

/* Past the limit the oldest lines are dropped, a step at a time, and their number is shown. */
enum { COLUMN_LIMIT = 48, FLAT_COLUMN_LIMIT = 16, COLUMN_STEP = 10 };

struct walk_level {
    uint32_t node;
    uint32_t shown_children, children_left;
    size_t column_count;
    enum { SHOWN, TOO_DEEP, TOO_LIGHT } state;
};

static void enter(struct tree_walk *walk, struct walk_level level)
{
    const struct tree *tree = walk->tree;
    if (level.state == SHOWN && walk->levels.count <= walk->max_depth)
        for (uint32_t child = level.node + 1; child < tree->end[level.node];
             child = tree->end[child])
            level.shown_children += tree->total[child] >= walk->min_total;
    level.children_left = level.shown_children;
    level.column_count = walk->columns.count;
    ARRAY_PUSH(walk->levels, level);
}

/* Steps to the next node in pre-order, shown or not. Returns false at the end. */
static bool tree_walk_next(struct tree_walk *walk)
{
    const struct tree *tree = walk->tree;
    if (walk->node + 1 >= tree->count)
        return false;
    if (walk->node++ == 0)
        enter(walk, (struct walk_level){ 0 });
    while (ARRAY_LAST(walk->levels).node != tree->parent[walk->node])
        walk->levels.count--;

    struct walk_level *parent = &ARRAY_LAST(walk->levels);
    struct walk_level level = { .node = walk->node, .state = parent->state };
    walk->depth = (uint32_t)walk->levels.count - 1;
    if (level.state == SHOWN && tree->total[walk->node] < walk->min_total)
        level.state = TOO_LIGHT;
    else if (level.state == SHOWN && walk->depth > walk->max_depth)
        level.state = TOO_DEEP;
    walk->too_deep += level.state == TOO_DEEP;
    walk->too_light += level.state == TOO_LIGHT;
    walk->is_shown = level.state == SHOWN;

    walk->columns.count = parent->column_count;
    walk->is_indented = walk->is_shown && walk->depth > 0 &&
                        !(walk->flattens_chains && walk->depth > 1 && parent->shown_children == 1);
    if (walk->is_indented)
        ARRAY_PUSH(walk->columns, --parent->children_left > 0);
    enter(walk, level);
    return true;
}

/* Returns the lines that go before the current node's name. They last until the next call. */
static const char *draw_guide(struct tree_walk *walk, bool ends_in_branch)
{
    /* By character set, then by being the branch to this row, then by going on below. */
    static const char *const lines[2][2][2] = {
        { { "  ", "│ " }, { "└─", "├─" } },
        { { "  ", "| " }, { "`-", "|-" } },
    };
    size_t count = walk->columns.count, first = 0;
    size_t limit = walk->flattens_chains ? FLAT_COLUMN_LIMIT : COLUMN_LIMIT;
    buffer_truncate(&walk->guide, 0);
    if (count > limit) {
        first = (count - limit + COLUMN_STEP - 1) / COLUMN_STEP * COLUMN_STEP;
        buffer_format(&walk->guide, "[%zu] ", first);
    }
    for (size_t i = first; i < count; i++)
        buffer_add_text(
            &walk->guide,
            lines[walk->ascii][ends_in_branch && i + 1 == count][walk->columns.items[i]]);
    return buffer_text(&walk->guide);
}

/* Returns the guide of a line that stands for children which the depth limit cuts off, or NULL. */
static const char *tree_walk_cut_guide(struct tree_walk *walk)
{
    if (walk->depth != walk->max_depth || !tree_has_children(walk->tree, walk->node))
        return NULL;
    ARRAY_PUSH(walk->columns, false);
    const char *guide = draw_guide(walk, true);
    walk->columns.count--;
    return guide;
}

static void tree_walk_free(struct tree_walk *walk)
{
    ARRAY_FREE(walk->levels);
    ARRAY_FREE(walk->columns);
    buffer_free(&walk->guide);
}

enum {
    DEFAULT_CALL_DEPTH = 10,
    DEFAULT_CALL_ROWS = 200,
    DEFAULT_MIN_PERCENT = 1,
    FIGURES_WIDTH = 34,
    NARROWEST_NAME = 24,
    ROWS_PER_UPDATE = 4096,
};

/* A sampled tree has the columns up to AT_CALL; a call tree has those of its calls as well. */
enum {
    AT_DEPTH,
    AT_NAME,
    AT_SELF,
    AT_TOTAL,
    AT_COUNT,
    AT_MATCH,
    AT_LOST,
    AT_ADOPTED,
    AT_ON_CPU,
    AT_UNKNOWN,
    AT_SHOWN_PERCENT,
    AT_SHOWN_TOTAL,
    AT_SHOWN_SELF,
    AT_SHOWN_CPU,
    AT_SHOWN_MS,
    AT_SHOWN_NAME,
    AT_CALL,
    TREE_COLUMN_COUNT = AT_CALL + CALL_CELL_COUNT,
};

struct tree_printer {
    struct report_run *run;
    const struct result *result;
    struct tree_walk walk;
    struct call_cells calls;
    struct frame frame;
    struct buffer name;
    struct number_text cpu_percent;
    bool highlights;
    uint8_t flags_shown;
};

static void choose_columns(const struct result *result, struct column *columns)
{
    bool is_sampled = !result->calls, has_times = result->tree.elapsed_ms;
    const struct column own[AT_CALL] = {
        { "depth", NULL, COLUMN_ID, 0, 0 },
        { "name", NULL, COLUMN_TEXT, 0, IS_NAME },
        { "self", NULL, COLUMN_WEIGHT, 0, 0 },
        { "total", NULL, COLUMN_WEIGHT, 0, 0 },
        { "count", NULL, COLUMN_COUNT, 0, 0 },
        { "match", NULL, COLUMN_BOOL, 0, 0 },
        { "lost_children", NULL, COLUMN_BOOL, 0, 0 },
        { "adopted", NULL, COLUMN_BOOL, 0, 0 },
        { result->tree.cpu ? "on_cpu" : NULL, NULL, COLUMN_WEIGHT, 0, 0 },
        { result->tree.cpu ? "unknown" : NULL, NULL, COLUMN_WEIGHT, 0, 0 },
        { NULL, is_sampled ? "Total%" : NULL, COLUMN_PERCENT, 0, 0 },
        { NULL,
          is_sampled  ? "Total"
          : has_times ? "Calls"
                      : NULL,
          COLUMN_WEIGHT, 0, 0 },
        { NULL, is_sampled ? "Self" : NULL, COLUMN_WEIGHT, 0, 0 },
        { NULL, result->tree.cpu ? "CPU%" : NULL, COLUMN_PERCENT, 0, 0 },
        { NULL, has_times ? "ms" : NULL, COLUMN_MS, 0, 0 },
        { NULL, "Name", COLUMN_TEXT, 0, 0 },
    };
    memcpy(columns, own, sizeof own);
    call_columns(columns + AT_CALL);
    columns[AT_CALL + CALL_CELL_NAME] = (struct column){ 0 };
}

/* DebugTools has no depth limit under a filter, so that no match is ever hidden. */
static bool filter_lifts_depth(const struct options *options)
{
    return call_query_picks(&options->query) || options->query.shape.unique == UNIQUE_FIRST;
}

static struct tree_walk plan_walk(const struct report_run *run, const struct result *result)
{
    const struct options *options = run->options;
    struct tree_walk walk = {
        .tree = &result->tree,
        .max_depth = UINT32_MAX,
        .min_total = -INFINITY,
        .flattens_chains = !result->calls,
        .ascii = run->request->ascii,
    };
    /* In DebugTools, -Unlimited beats -Depth. */
    if (options->display.depth.is_set &&
        !(result->calls && (options->display.unlimited || filter_lifts_depth(options))))
        walk.max_depth = (uint32_t)MIN(options->display.depth.value, UINT32_MAX);
    else if (result->calls && !result->is_filtered && !options->display.unlimited)
        walk.max_depth = DEFAULT_CALL_DEPTH;

    double percent = options->display.min_percent.is_set ? options->display.min_percent.value
                     : result->calls || options->display.unlimited ? 0
                                                                   : DEFAULT_MIN_PERCENT;
    if (percent > 0)
        walk.min_total = result->tree.total[0] * percent / 100;
    return walk;
}

static void add_suffixes(struct tree_printer *printer, struct buffer *name, uint32_t node)
{
    const struct tree *tree = &printer->result->tree;
    if (tree->merged && tree->merged[node] > 1)
        buffer_format(name, " %s%s", printer->walk.ascii ? "x" : "×",
                      number_grouped(tree->merged[node], 0).text);
    buffer_add_text(name, tree->flags[node] & NODE_ADOPTED ? " [adopted]" : "");
    buffer_add_text(name, tree->flags[node] & NODE_LOST_CHILDREN ? " [+]" : "");
}

static struct cell sampled_name(struct tree_printer *printer, const char *guide)
{
    const struct report_request *request = printer->run->request;
    enum name_style style = display_name_style(&printer->run->options->display);
    buffer_truncate(&printer->name, 0);
    if (request->width > 0 && guide && style == NAME_SHORT) {
        size_t taken = FIGURES_WIDTH + text_width(guide);
        size_t room = MAX(request->width, taken + NARROWEST_NAME) - taken;
        name_add_fitted(&printer->name, &printer->frame, style, room, request->ascii);
    } else {
        name_add(&printer->name, &printer->frame, style);
    }
    add_suffixes(printer, &printer->name, printer->walk.node);
    return cell_text(buffer_text(&printer->name));
}

static struct cell call_name(struct tree_printer *printer, struct cell *cells)
{
    const struct tree *tree = &printer->result->tree;
    uint32_t node = printer->walk.node, call = tree->call[node];
    call_cells_fill(&printer->calls, call, calls_thread_of(printer->result->calls, call),
                    cells + AT_CALL);
    if (tree->elapsed_ms)
        cells[AT_SHOWN_MS] = cells[AT_CALL + CALL_CELL_DURATION] =
            call_duration_cell(printer->result->calls, call, tree->elapsed_ms[node]);
    add_suffixes(printer, &printer->calls.label.text, node);
    return call_cells_label(&printer->calls);
}

static struct cell flag_cell(uint8_t flags, enum node_flag flag)
{
    return cell_text(flags & flag ? "true" : "false");
}

static void fill_row(struct tree_printer *printer, struct cell *cells)
{
    const struct tree *tree = &printer->result->tree;
    uint32_t node = printer->walk.node;
    uint8_t flags = tree->flags[node];
    printer->frame = frames_get(&tree->frames, tree->frame[node]);
    cells[AT_DEPTH] = cell_integer(printer->walk.depth);
    cells[AT_NAME] = cell_text(printer->frame.name);
    cells[AT_NAME].frame = &printer->frame;
    cells[AT_SELF] = cells[AT_SHOWN_SELF] = cell_number(tree_self(tree, node));
    cells[AT_TOTAL] = cells[AT_SHOWN_TOTAL] = cell_number(tree->total[node]);
    cells[AT_COUNT] = cell_integer(tree->merged ? tree->merged[node] : 1);
    cells[AT_MATCH] = flag_cell(flags, NODE_MATCH);
    cells[AT_LOST] = flag_cell(flags, NODE_LOST_CHILDREN);
    cells[AT_ADOPTED] = flag_cell(flags, NODE_ADOPTED);
    cells[AT_SHOWN_PERCENT] = cell_number(100 * tree->total[node] / tree->total[0]);
    if (tree->cpu) {
        struct cpu_share share = cpu_share_of_node(tree, node);
        printer->cpu_percent = cpu_share_percent(share, 1);
        cells[AT_ON_CPU] = cell_number(cpu_share_time(share));
        cells[AT_UNKNOWN] = cell_number(share.unknown);
        cells[AT_SHOWN_CPU] = cell_text(printer->cpu_percent.text);
    }

    bool is_drawn =
        printer->walk.is_shown && display_is_for_people(&printer->run->options->display);
    const char *guide = is_drawn ? draw_guide(&printer->walk, printer->walk.is_indented) : NULL;
    struct cell *name = &cells[AT_SHOWN_NAME];
    *name = printer->result->calls ? call_name(printer, cells) : sampled_name(printer, guide);
    name->guide = guide;
    name->highlighted = printer->highlights && flags & NODE_MATCH;
}

/* Dots under a call whose callees are too deep. They are no row, so only people get them. */
static void add_cut_line(struct tree_printer *printer)
{
    const struct options *options = printer->run->options;
    const char *guide = tree_walk_cut_guide(&printer->walk);
    if (!guide || !printer->result->calls || options->display.format != OUTPUT_TEXT ||
        options->settings.fail_if.count + options->display.rows.count > 0 ||
        printer_is_full(printer->run->printer))
        return;
    struct cell cells[TREE_COLUMN_COUNT] = { 0 };
    cells[AT_SHOWN_TOTAL].shown = cells[AT_SHOWN_MS].shown = "";
    cells[AT_SHOWN_NAME] = (struct cell){ .shown = "...", .guide = guide };
    printer_add(printer->run->printer, cells);
}

static bool add_rows(struct tree_printer *printer, struct error *error)
{
    struct printer *table = printer->run->printer;
    struct tree_walk *walk = &printer->walk;
    bool has_gates = printer_gates(table).count, is_full = printer_is_full(table);
    uint64_t skipped = 0;
    struct cell cells[TREE_COLUMN_COUNT] = { 0 };
    while (tree_walk_next(walk)) {
        if (walk->node % ROWS_PER_UPDATE == 0 &&
            !progress_update(printer->run->progress, walk->node, error))
            return false;
        skipped += walk->is_shown && is_full;
        if (is_full || !(walk->is_shown || has_gates))
            continue;
        fill_row(printer, cells);
        if (!walk->is_shown) {
            printer_add_hidden(table, cells);
            continue;
        }
        if (!printer_add(table, cells))
            break;
        printer->flags_shown |= walk->tree->flags[walk->node];
        add_cut_line(printer);
        is_full = printer_is_full(table);
    }
    printer_skip(table, skipped);
    return true;
}

static void add_notes(const struct tree_printer *printer)
{
    const struct options *options = printer->run->options;
    const struct tree_walk *walk = &printer->walk;
    struct printer *table = printer->run->printer;
    double too_deep = (double)walk->too_deep, too_light = (double)walk->too_light;
    if (printer->flags_shown & NODE_LOST_CHILDREN)
        printer_note(table, "[+] marks a row that lost children to --unique");
    if (too_light > 0)
        printer_note(table, "%s row%s under %s%% left out; --min-percent N%s shows them",
                     number_grouped(too_light, 0).text, plural(too_light),
                     number_plain(100 * walk->min_total / walk->tree->total[0], 6).text,
                     options->display.min_percent.is_set ? "" : " or --unlimited");
    if (too_deep > 0)
        printer_note(table, "%s row%s below depth %u left out; --depth N%s shows them",
                     number_grouped(too_deep, 0).text, plural(too_deep), walk->max_depth,
                     options->display.depth.is_set && !printer->result->calls ? ""
                                                                              : " or --unlimited");
    if (options->display.depth.is_set && printer->result->calls && filter_lifts_depth(options))
        printer_note(table, "--depth is not applied under a filter, so that no match is hidden");
}

static bool begin_calls(struct tree_printer *printer, struct error *error)
{
    const struct report_run *run = printer->run;
    struct display display = run->options->display;
    display.ascii = run->request->ascii;
    return call_cells_init(&printer->calls, &run->document->trace, &run->options->query, &display,
                           !display_is_for_people(&display) || run->options->settings.fail_if.count,
                           error);
}

static bool run_tree(struct report_run *run, struct error *error)
{
    struct result *result = report_query(run, run->options, NULL, error);
    if (!result)
        return false;
    struct tree_printer printer = {
        .run = run,
        .result = result,
        .walk = plan_walk(run, result),
        .highlights = !result->calls || call_matches_stand_out(&run->options->query, &result->tree),
    };
    struct column columns[TREE_COLUMN_COUNT];
    choose_columns(result, columns);
    struct table_layout layout = { .columns = columns,
                                   .column_count = result->calls ? TREE_COLUMN_COUNT : AT_CALL };
    layout_set_stacks(&layout, result, &run->arena);
    layout.default_limit = result->calls && !result->is_filtered ? DEFAULT_CALL_ROWS : 0;
    layout.limit_text_only = true;
    call_choices(&layout);
    layout.bare = result->calls && !result->tree.elapsed_ms;
    layout.heading = layout.bare ? NULL : layout.heading;

    bool ok = (!result->calls || begin_calls(&printer, error)) &&
              printer_begin(run->printer, &layout, error) && add_rows(&printer, error);
    if (ok)
        add_notes(&printer);
    call_cells_free(&printer.calls);
    tree_walk_free(&printer.walk);
    buffer_free(&printer.name);
    result_free(result);
    return ok;
}

const struct report tree_report = {
    .name = "tree",
    .summary = "the call tree",
    .examples = "stackdive tree app.nettrace --min-percent 5\n"
                "stackdive tree trace.etl.zip --focus '*.Main' --invert\n"
                "stackdive tree calls.gz '*childitem*' --unique --exclude-namespace\n",
    .words = WORDS_INCLUDE,
    .options = TREE_OPTIONS | OPTIONS_DEPTH | OPTIONS_MIN_PERCENT | OPTIONS_ROWS,
    .run = run_tree,
};
