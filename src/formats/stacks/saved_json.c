#include "formats/stacks/saved_json.h"

#include <ctype.h>
#include <math.h>

static bool note_place(void *context, const struct json_item *item, struct error *error)
{
    uint64_t *places = context;
    (void)error;
    *places |= PLACE_BIT(item->place);
    return true;
}

uint64_t saved_json_places(const struct member *member, const struct json_handler *handler)
{
    struct bytes head = member->text_head;
    size_t start = 0;
    while (start < head.size && isspace(head.data[start]))
        start++;
    if (start == head.size || (head.data[start] != '{' && head.data[start] != '['))
        return 0;

    uint64_t places = 0;
    struct error ignored = { 0 };
    struct json_handler noting = { handler->rules, handler->rule_count, note_place };
    struct stream *text = stream_of_bytes(head);
    json_read(text, &noting, &places, NULL, &ignored);
    stream_close(text);
    return places;
}

void saved_read_json(const struct read_request *request, const struct json_handler *handler,
                     void *context, struct error *stopped)
{
    struct stream *text = input_text(request->input, request->member);
    json_read(text, handler, context, request->progress, stopped);
    stream_close(text);
}

bool starts_value(const struct json_item *item)
{
    return item->kind != JSON_OBJECT_END && item->kind != JSON_ARRAY_END;
}

bool starts_other_than(const struct json_item *item, enum json_kind wanted)
{
    return starts_value(item) && item->kind != wanted;
}

double number_or_nan(const struct json_item *item)
{
    double value;
    return json_item_number(item, &value) ? value : NAN;
}

void keep_text(struct buffer *text, const struct json_item *item)
{
    buffer_truncate(text, 0);
    buffer_add(text, item->text.data, item->text.size);
}
