#include "query/calls/label.h"

#include "base/text.h"

#include <inttypes.h>

struct call_label call_label_for(const struct trace *trace, const struct display *display,
                                 struct value_filters *filters)
{
    return (struct call_label){
        .trace = trace,
        .filters = filters,
        .without_namespace = display->exclude_namespace,
        .with_sequence = display->include_sequence,
        .with_module = display->include_module,
        .ascii = display->ascii,
    };
}

static void add_text(struct call_label *label, const char *text)
{
    text_add_printable(&label->text, text, label->ascii);
}

static void add_value(struct call_label *label, uint32_t value)
{
    size_t start = label->text.size;
    buffer_truncate(&label->scratch, 0);
    value_add_text(&label->scratch, &label->values, value, label->without_namespace);
    add_text(label, buffer_text(&label->scratch));
    if (label->values.list.items[value].holds_match)
        ARRAY_PUSH(label->matches, (struct label_span){ start, label->text.size });
}

/* An explicit implementation such as System.IDisposable.Dispose keeps its last two parts. */
static const char *method_without_namespace(const char *method)
{
    const char *start = method, *after_dot = method;
    size_t brackets = 0;
    for (const char *c = method; *c; c++) {
        if (*c == '<') {
            brackets++;
        } else if (*c == '>' && brackets > 0) {
            brackets--;
        } else if (*c == '.' && brackets == 0) {
            start = after_dot;
            after_dot = c + 1;
        }
    }
    return start;
}

static void add_name(struct call_label *label, const struct frame *frame)
{
    label->name.start = label->text.size;
    if (label->without_namespace && *frame->type) {
        add_text(label, type_without_namespace(frame->type));
        add_text(label, ".");
        add_text(label, method_without_namespace(frame->method));
    } else {
        add_text(label, frame->name);
    }
    label->name.end = label->text.size;
}

static void add_detailed(struct call_label *label, const struct frame *frame)
{
    const struct value *list = label->values.list.items;
    uint32_t result = 0;
    while (!list[result].is_result)
        result = list[result].end;

    add_value(label, result);
    add_text(label, " ");
    add_name(label, frame);
    add_text(label, "(");
    for (uint32_t argument = 0; argument < result; argument = list[argument].end) {
        add_text(label, argument > 0 ? ", " : "");
        add_value(label, argument);
    }
    add_text(label, ")");
}

static void add_suffix(struct call_label *label, int64_t sequence, const char *module)
{
    bool has_module = label->with_module && *module;
    if (!label->with_sequence && !has_module)
        return;
    add_text(label, " (");
    if (label->with_sequence)
        buffer_format(&label->text, "%" PRId64 "%s", sequence, has_module ? ", " : "");
    add_text(label, has_module ? module : "");
    add_text(label, ")");
}

void call_label_set(struct call_label *label, uint32_t call)
{
    const struct calls *calls = label->trace->calls;
    struct frame frame = frames_get(&label->trace->frames, calls->frame[call]);
    enum call_kind kind = calls->kind[call];
    buffer_truncate(&label->text, 0);
    label->matches.count = 0;
    values_of_call(&label->values, calls, call);
    if (label->filters)
        value_filters_mark(label->filters, &label->values);

    if (call_is_transition(kind))
        buffer_format(&label->text, "%s ", call_kind_name(kind));
    if (kind == CALL_DETAILED)
        add_detailed(label, &frame);
    else
        add_name(label, &frame);
    if (kind != CALL_THREAD)
        add_suffix(label, calls->sequence[call], frame.module);
}

void call_label_free(struct call_label *label)
{
    buffer_free(&label->text);
    buffer_free(&label->scratch);
    ARRAY_FREE(label->matches);
    values_free(&label->values);
}
