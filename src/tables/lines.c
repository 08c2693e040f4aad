/* `lines`: weight by source line. */
#include "base/number.h"
#include "base/text.h"
#include "query/calls/call_query.h"
#include "query/filter/matcher.h"
#include "query/lines/annotation.h"
#include "tables/stack_rows.h"

enum { NAME, FILE_NAME, LINE, PLACE, SELF, TOTAL, TEXT };

/* Only so many files are read for their text, and so many modules explained. */
enum { MOST_FILES = 64, MOST_REASONS = 3, WIDEST_TEXT = 100 };

static const struct column columns[] = {
    { "name", NULL, COLUMN_TEXT, NAME, IS_NAME },
    { "file", NULL, COLUMN_TEXT, FILE_NAME, IS_NAME },
    { "line", NULL, COLUMN_ID, LINE, 0 },
    { NULL, "Self%", COLUMN_PERCENT, SELF, AS_SHARE },
    { "self", "Self", COLUMN_WEIGHT, SELF, 0 },
    { NULL, "Total%", COLUMN_PERCENT, TOTAL, AS_SHARE },
    { "total", "Total", COLUMN_WEIGHT, TOTAL, NEEDS_ROOM },
    { NULL, "Line", COLUMN_TEXT, PLACE, IS_NAME },
    { NULL, "Name", COLUMN_TEXT, NAME, 0 },
    { NULL, "Source", COLUMN_TEXT, TEXT, PRINTED_ONLY },
    { NULL, NULL, COLUMN_TEXT, TEXT, VIEW_ONLY | DESCRIBES },
};

struct lines {
    struct line_list list;
    struct intern files; /* the names of `codes` */
    ARRAY(struct source_code) codes;
};

static bool is_notable(const struct table *table, double weight)
{
    return weight > 0 && weight >= table->layout.total / 100;
}

static const char *percent(struct table *table, double weight)
{
    return arena_format(&table->arena, "%s%%",
                        number_grouped(100 * weight / table->layout.total, 1).text);
}

/* A hostile trace may name any file, so a report quotes only what is surely the program's. */
static bool may_be_quoted(const struct source_code *code)
{
    return code->has_text && (code->is_embedded || code->match == SOURCE_SAME ||
                              (code->match == SOURCE_UNCHECKED && code->is_in_folders));
}

/* Returns whether any row has its text. */
static bool read_sources(struct table *table, struct lines *lines)
{
    bool has_text = false;

    for (size_t i = 0; i < lines->list.rows.count && lines->codes.count < MOST_FILES; i++) {
        const struct frame *frame = &lines->list.rows.items[i].frame;
        uint32_t next = (uint32_t)lines->codes.count;
        if (!frame->line || intern_add(&lines->files, bytes_of_text(frame->file)) != next)
            continue;
        struct source_code code = source_code_of(table->request.document, frame->file,
                                                 table->request.display.source_folders);
        if (code.match == SOURCE_DIFFERS && !code.is_embedded)
            table_note(table,
                       "%s differs from the file that was compiled, so its lines may have moved",
                       code.path);
        has_text |= may_be_quoted(&code);
        if (!may_be_quoted(&code))
            source_code_free(&code);
        ARRAY_PUSH(lines->codes, code);
    }
    return has_text;
}

/* Tells why the heaviest rows without a line have none, once for each module and reason. */
static void explain_rows(struct table *table, const struct line_list *list, bool has_lines)
{
    const struct table_request *request = &table->request;
    struct intern told = { 0 };

    for (size_t i = 0; i < list->rows.count && intern_count(&told) < MOST_REASONS; i++) {
        const struct frame *frame = &list->rows.items[i].frame;
        if (frame->line || (has_lines && !is_notable(table, list->rows.items[i].self)))
            continue;
        const char *reason =
            lines_explain(request->document, &request->query, frame, &table->arena);
        uint32_t known = intern_count(&told);
        if (intern_add(&told, bytes_of_text(reason)) != known)
            continue;
        if (has_lines)
            table_note(table, "no line in %s: %s",
                       cell_frame(&request->display, *frame, &table->arena).shown, reason);
        else
            warn(&table->warnings, WARNING_PLAIN, "no lines for %s: %s", frame->module, reason);
    }
    intern_free(&told);
}

static void explain(struct table *table, const struct line_list *list)
{
    const struct table_request *request = &table->request;
    bool has_lines = false;

    for (size_t i = 0; i < list->rows.count; i++)
        has_lines |= list->rows.items[i].frame.line != 0;
    if (list->result->tree.count <= 1)
        return;
    if (!has_lines)
        warn_file(&table->blind_spots, WARNING_INCOMPLETE, input_name(request->document->input),
                  " gives no lines, so none could be judged");
    if (!has_lines && (list->rows.count == 0 || !request->document->events))
        warn(&table->warnings, WARNING_PLAIN, "no lines: %s",
             lines_explain(request->document, &request->query, NULL, &table->arena));
    else
        explain_rows(table, list, has_lines);
    if (!has_lines)
        return;
    if (is_notable(table, list->called))
        table_note(table, "%s is in code without lines, and counts as the line that called it",
                   percent(table, list->called));
    if (is_notable(table, list->unplaced))
        table_note(table, "%s is in stacks that have no line at all; `top` lists their code",
                   percent(table, list->unplaced));
    /* A view has no notes. */
    if (list->precision && request->is_view)
        warn(&table->warnings, WARNING_NOTE, "%s", list->precision);
    else if (list->precision)
        table_note(table, "%s", list->precision);
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    const struct table_request *request = &table->request;
    struct lines *lines = table->state;
    struct line_list *list = &lines->list;

    if (!lines_select(request->document, &request->query, list, progress, error))
        return false;
    warnings_add_all(&table->warnings, &list->result->warnings);
    table->stacks = STACKS_AS_ROWS;
    table->has_no_data =
        result_lacks_data(request->document, &request->query, list->result, &table->blind_spots);
    layout_set_stacks(&table->layout, list->result, &table->arena);
    explain(table, list);
    if (!(request->is_view || request->display.format == OUTPUT_TEXT) ||
        (!read_sources(table, lines) && !request->is_view))
        table_drop_field(table, TEXT);
    line_list_sort(list, (enum top_order)table->order);
    table->row_count = list->rows.count;
    table->sorted_field = (const unsigned[]){ SELF, TOTAL, PLACE }[table->order];
    return true;
}

static struct cell text_cell(const struct table *table, const struct frame *frame,
                             struct arena *arena)
{
    const struct lines *lines = table->state;
    uint32_t index = intern_find(&lines->files, bytes_of_text(frame->file));
    const struct source_code *code = index == NONE ? NULL : &lines->codes.items[index];
    const char *text = code ? source_code_line(code, frame->line) : NULL;

    if (!text)
        return cell_text(table->request.is_view && frame->line ? frame->file : "");
    text += strspn(text, " ");
    size_t size = text_fit(text, WIDEST_TEXT);
    return cell_text(arena_format(arena, "%.*s%s", (int)size, text, text[size] ? "..." : ""));
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    const struct line_row *row = &((const struct lines *)table->state)->list.rows.items[index];
    const struct frame *frame = &row->frame;
    struct cell cell;

    switch (field) {
    case SELF:
        return cell_number(row->self);
    case TOTAL:
        return cell_number(row->total);
    case FILE_NAME:
        cell = cell_or(cell_text(frame->line ? frame->file : NULL), NULL_UNKNOWN);
        cell.other_name = frame->line ? path_base_name(frame->file) : NULL;
        return cell;
    case LINE:
        return frame->line ? cell_integer(frame->line) : (struct cell){ .meaning = NULL_UNKNOWN };
    case PLACE:
        return frame->line
                   ? (struct cell){ CELL_TEXT, .text = line_label(arena, frame), .keeps_end = true }
                   : cell_in(cell_shown_as(cell_text(NULL), "(no line)"), TONE_FAINT);
    case TEXT:
        return text_cell(table, frame, arena);
    default:
        return cell_frame(&table->request.display, *frame, arena);
    }
}

static bool drill(const struct table *table, uint64_t row, struct drill *drill)
{
    const struct frame *frame = &((const struct lines *)table->state)->list.rows.items[row].frame;
    struct query_filters *filters = &drill->query->filters;
    struct texts *patterns = drill->kind == DRILL_KEEP ? &filters->through : &filters->drop;

    if (drill->kind == DRILL_OPEN)
        return false;
    *patterns = texts_with(drill->arena, *patterns, pattern_of_frame(drill->arena, frame));
    return true;
}

static const char *missing_reason(const struct table_request *request)
{
    return call_query_applies(request->document, &request->query)
               ? "A call trace has no source lines."
               : NULL;
}

static void release(void *state)
{
    struct lines *lines = state;

    for (size_t i = 0; i < lines->codes.count; i++)
        source_code_free(&lines->codes.items[i]);
    ARRAY_FREE(lines->codes);
    intern_free(&lines->files);
    line_list_free(&lines->list);
}

const struct table_type lines_table = {
    .name = "lines",
    .summary = "weight by source line, heaviest self first",
    .examples = "stackdive lines app.nettrace\n"
                "stackdive lines app.nettrace Cart.cs --source alloc\n"
                "stackdive lines app.nettrace --source exceptions --symbols bin/Release\n",
    .words = WORDS_ROWS,
    .options = TREE_OPTIONS | OPTIONS_BY,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct lines),
    .build = build,
    .cell = cell,
    .release = release,
    .needs_lines = true,
    .orders = { "self", "total", "file" },
    .missing_reason = missing_reason,
    .drill = drill,
    .view.hints = "Enter source  v editor  > sort  f filter  s source  / search",
};
