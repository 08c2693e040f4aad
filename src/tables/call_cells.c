#include "tables/call_cells.h"

#include "io/json.h"

#include <inttypes.h>

void call_columns(struct column *columns)
{
    static const struct column shared[CALL_CELL_COUNT] = {
        { "thread", NULL, COLUMN_ID, CALL_CELL_THREAD, 0 },
        { "sequence", NULL, COLUMN_ID, CALL_CELL_SEQUENCE, 0 },
        { "name", NULL, COLUMN_TEXT, CALL_CELL_NAME, IS_NAME },
        { "module", NULL, COLUMN_TEXT, CALL_CELL_MODULE, 0 },
        { "kind", NULL, COLUMN_TEXT, CALL_CELL_KIND, 0 },
        { "parameters", NULL, COLUMN_JSON, CALL_CELL_PARAMETERS, 0 },
        { "return", NULL, COLUMN_TEXT, CALL_CELL_RETURN, 0 },
        { "function_id", NULL, COLUMN_TEXT, CALL_CELL_FUNCTION_ID, 0 },
        { "process", NULL, COLUMN_ID, CALL_CELL_PROCESS, 0 },
        { "time_ms", NULL, COLUMN_MS, CALL_CELL_TIME, 0 },
        { "duration_ms", NULL, COLUMN_MS, CALL_CELL_DURATION, 0 },
    };
    memcpy(columns, shared, sizeof shared);
}

void call_choices(struct table_layout *layout)
{
    static const char *const kinds[] = { "managed", "M2U", "U2M", "thread" };
    layout->choice_key = "kind";
    layout->choices = (struct texts){ kinds, COUNT_OF(kinds) };
}

struct cell call_duration_cell(const struct calls *calls, uint32_t call, double duration_ms)
{
    return cell_or(cell_number(duration_ms),
                   calls->kind[call] == CALL_THREAD ? NULL_BLANK : NULL_UNKNOWN);
}

bool call_cells_init(struct call_cells *maker, const struct trace *trace, const struct query *query,
                     const struct display *display, bool needs_fields, struct error *error)
{
    *maker = (struct call_cells){
        .label = call_label_for(trace, display, value_filters_new(query, error)),
        .needs_fields = needs_fields,
    };
    return maker->label.filters != NULL;
}

static void fill_values(struct call_cells *maker, struct cell *cells)
{
    const struct values *values = &maker->label.values;
    bool has_arguments = true;
    buffer_truncate(&maker->parameters, 0);
    buffer_truncate(&maker->shown_parameters, 0);
    buffer_add_char(&maker->parameters, '[');
    for (uint32_t at = 0; at < values->list.count; at = values->list.items[at].end) {
        const struct value *value = &values->list.items[at];
        struct buffer *text = value->is_result ? &maker->result : &maker->value;
        buffer_truncate(text, 0);
        value_add_text(text, values, at, false);
        if (value->kind == VALUE_MISSING) {
            has_arguments &= value->is_result;
        } else if (value->is_result) {
            cells[CALL_CELL_RETURN] = cell_text(buffer_text(text));
        } else {
            buffer_add_text(&maker->parameters, at > 0 ? ", " : "");
            json_add_string(&maker->parameters, buffer_text(text));
            buffer_add_text(&maker->shown_parameters, at > 0 ? ", " : "");
            buffer_add_text(&maker->shown_parameters, buffer_text(text));
        }
    }
    buffer_add_char(&maker->parameters, ']');
    if (has_arguments)
        cells[CALL_CELL_PARAMETERS] = cell_shown_as(cell_text(buffer_text(&maker->parameters)),
                                                    buffer_text(&maker->shown_parameters));
}

void call_cells_fill(struct call_cells *maker, uint32_t call, const struct call_thread *thread,
                     struct cell *cells)
{
    const struct trace *trace = maker->label.trace;
    const struct calls *calls = trace->calls;
    struct frame *frame = &maker->frame;
    *frame = frames_get(&trace->frames, calls->frame[call]);
    call_label_set(&maker->label, call);

    memset(cells, 0, CALL_CELL_COUNT * sizeof *cells);
    cells[CALL_CELL_THREAD] = cell_integer(thread->tid);
    cells[CALL_CELL_NAME] = cell_text(frame->name);
    cells[CALL_CELL_NAME].frame = frame;
    cells[CALL_CELL_KIND] = cell_text(call_kind_name(calls->kind[call]));
    if (thread->pid >= 0)
        cells[CALL_CELL_PROCESS] = cell_integer(thread->pid);
    if (calls->span) {
        cells[CALL_CELL_TIME] = cell_number(calls->span[call].start_ms);
        cells[CALL_CELL_DURATION] = call_duration_cell(calls, call, calls_duration_ms(calls, call));
    }
    if (calls->kind[call] == CALL_THREAD)
        return;

    cells[CALL_CELL_SEQUENCE] = cell_integer(calls->sequence[call]);
    if (!maker->needs_fields)
        return;
    snprintf(maker->function_id, sizeof maker->function_id, "0x%" PRIX64, (uint64_t)frame->id);
    cells[CALL_CELL_FUNCTION_ID] = cell_text(maker->function_id);
    cells[CALL_CELL_MODULE] = cell_text(*frame->module ? frame->module : NULL);
    if (calls->kind[call] == CALL_DETAILED)
        fill_values(maker, cells);
}

struct cell call_cells_label(struct call_cells *maker)
{
    const struct call_label *label = &maker->label;
    maker->marks.count = 0;
    for (size_t i = 0; i < label->matches.count; i++) {
        ARRAY_PUSH(maker->marks, label->matches.items[i].start);
        ARRAY_PUSH(maker->marks, label->matches.items[i].end);
    }
    struct cell cell = cell_text(buffer_text(&label->text));
    cell.marks = maker->marks.items;
    cell.mark_count = label->matches.count;
    return cell;
}

void call_cells_free(struct call_cells *maker)
{
    value_filters_free(maker->label.filters);
    call_label_free(&maker->label);
    buffer_free(&maker->parameters);
    buffer_free(&maker->shown_parameters);
    buffer_free(&maker->result);
    buffer_free(&maker->value);
    ARRAY_FREE(maker->marks);
}
