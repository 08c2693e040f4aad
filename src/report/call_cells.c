#include "report/call_cells.h"

#include "io/json.h"

#include <inttypes.h>

void call_columns(struct column *columns)
{
    static const struct column shared[CALL_CELL_COUNT] = {
        [CALL_CELL_THREAD] = { "thread", NULL, COLUMN_ID, false },
        [CALL_CELL_SEQUENCE] = { "sequence", NULL, COLUMN_ID, false },
        [CALL_CELL_NAME] = { "name", NULL, COLUMN_TEXT, true },
        [CALL_CELL_MODULE] = { "module", NULL, COLUMN_TEXT, false },
        [CALL_CELL_KIND] = { "kind", NULL, COLUMN_TEXT, false },
        [CALL_CELL_PARAMETERS] = { "parameters", NULL, COLUMN_JSON, false },
        [CALL_CELL_RETURN] = { "return", NULL, COLUMN_TEXT, false },
        [CALL_CELL_FUNCTION_ID] = { "function_id", NULL, COLUMN_TEXT, false },
        [CALL_CELL_PROCESS] = { "process", NULL, COLUMN_ID, false },
        [CALL_CELL_TIME] = { "time_ms", NULL, COLUMN_MS, false },
        [CALL_CELL_DURATION] = { "duration_ms", NULL, COLUMN_MS, false },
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

bool call_cells_init(struct call_cells *maker, const struct report_run *run,
                     const struct trace *trace, struct error *error)
{
    const struct options *options = run->options;
    *maker = (struct call_cells){
        .label =
            call_label_for(trace, &options->display, value_filters_new(&options->query, error)),
        .needs_fields = !report_is_for_people(options) || options->settings.fail_if.count > 0,
    };
    maker->label.ascii = run->request->ascii;
    return maker->label.filters != NULL;
}

static void fill_values(struct call_cells *maker, struct cell *cells)
{
    const struct values *values = &maker->label.values;
    bool has_arguments = true;
    buffer_truncate(&maker->parameters, 0);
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
        }
    }
    buffer_add_char(&maker->parameters, ']');
    if (has_arguments)
        cells[CALL_CELL_PARAMETERS] = cell_text(buffer_text(&maker->parameters));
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
    buffer_free(&maker->result);
    buffer_free(&maker->value);
    ARRAY_FREE(maker->marks);
}
