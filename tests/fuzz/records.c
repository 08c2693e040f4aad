/* Decodes a payload as the event that the first bytes choose, and converts the record's text. */
#include "analysis/il_maps.h"
#include "base/cursor.h"
#include "decode/record.h"
#include "events/own_events.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use_il_map(const struct record *map)
{
    struct record method = { .thread = NONE, .code.id = map->il_map.method_id };
    struct il_maps maps = { 0 };

    il_maps_learn_body(&maps, &method, 0);
    il_maps_learn_map(&maps, map);
    il_maps_learn_body(&maps, &method, 1);
    for (uint32_t body = 0; body < 3; body++)
        il_maps_find(&maps, body, (uint32_t)method.code.id);
    il_maps_free(&maps);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor c = cursor_over(bytes_of(data, size));
    struct event_type type = { .provider = cursor_u8(&c) % (PROVIDER_DEBUGTOOLS + 1) };
    struct event event = { .type = &type };
    struct buffer text = { 0 };
    struct record record;

    type.id = cursor_u16(&c);
    type.version = cursor_u8(&c);
    type.name = cursor_u8(&c) % 2 ? "cpu" : "cswitch";
    type.provider_name = cursor_u8(&c) % 2 ? OWN_PROVIDER : "";
    event.pointer_size = cursor_u8(&c) % 2 ? 4 : 8;
    event.payload = cursor_take(&c, cursor_left(&c));
    record_read(&record, &event, record_type_of(&type), ALL_KINDS);

    if (record.kind == KIND_PROCESS)
        record_add_text(&record, record.process.command_line, &text);
    else if (record.kind == KIND_METHOD || record.kind == KIND_SYMBOL)
        record_add_text(&record, record.code.name, &text);
    else if (record.kind == KIND_THROW)
        record_add_text(&record, record.thrown.message, &text);
    else if (record.kind == KIND_ALLOCATION)
        record_add_text(&record, record.allocation.type, &text);
    else if (record.kind == KIND_MODULE)
        record_add_text(&record, record.image.pdb_name, &text);
    else if (record.kind == KIND_IL_MAP)
        use_il_map(&record);
    buffer_free(&text);
    return 0;
}
