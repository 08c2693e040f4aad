#include "decode/decoders.h"

#include "base/text.h"
#include "events/catalog.h"

static const struct decoder *const decoders[] = {
    &own_decoder, &kernel_decoder,    &clr_decoder,
    &gc_decoder,  &universal_decoder, &debugtools_decoder,
};

const struct record_type *record_type_of(const struct event_type *type)
{
    static const struct record_type other = { .kind = KIND_OTHER };

    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        for (size_t k = 0; k < decoders[i]->count; k++) {
            const struct decoding_rule *rule = &decoders[i]->rules[k];
            if (rule->provider == type->provider && type->id >= rule->first_id &&
                type->id <= rule->last_id && (!rule->applies || rule->applies(type)))
                return &rule->type;
        }
    }
    return &other;
}

void record_read_payload(struct record *record)
{
    struct cursor payload = cursor_over(record->event->payload);

    record->type->read(record, &payload);
    record->is_whole = cursor_ok(&payload);
}

void record_add_text(const struct record *record, struct raw_text text, struct buffer *out)
{
    if (text.encoding == RAW_KERNEL_PATH)
        file_names_add_path(&record->event->type->catalog->files, text.bytes, out);
    else if (text.encoding == RAW_UTF16)
        utf8_add_utf16(out, text.bytes);
    else
        utf8_add_repaired(out, text.bytes);
}

const char *record_text(const struct record *record, struct raw_text text, struct trace *trace,
                        struct buffer *scratch)
{
    buffer_truncate(scratch, 0);
    record_add_text(record, text, scratch);
    return intern_copy(&trace->strings, buffer_text(scratch));
}
