/* Any bytes as each kind of event metadata, and then as a payload of what they described. */
#include "events/fields.h"
#include "events/metadata.h"
#include "formats/etl/etl.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void spell(const struct event_type *type, struct bytes payload)
{
    struct event event = { .type = type, .pointer_size = 8, .payload = payload };
    struct buffer text = { 0 };
    event_add_fields_text(&event, &text);
    event_add_fields_json(&event, &text);
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes bytes = bytes_of(data, size);
    struct event_stream stream = { .format = &etl_facts, .ticks_per_ms = 1 };
    struct event_catalog *catalog = stream.catalog = event_catalog_new(&stream);

    /* The event that these bytes describe if they are merged metadata. */
    struct cursor c = cursor_over(bytes);
    struct event_type identity = { .provider_guid = cursor_guid(&c),
                                   .has_id = true,
                                   .version = 255 };
    cursor_skip(&c, 16);
    identity.id = cursor_u16(&c);
    event_info_learn(catalog, bytes);
    map_info_learn(catalog, bytes);
    spell(catalog_add(catalog, bytes_of_text("merged"), identity, (struct description){ 0 }),
          bytes);

    identity.id = 1;
    manifest_learn(catalog, &identity.provider_guid, bytes);
    spell(catalog_add(catalog, bytes_of_text("manifest"), identity, (struct description){ 0 }),
          bytes);

    struct description own = tracelogging_describe(catalog, bytes, bytes, 1);
    spell(catalog_add(catalog, bytes_of_text("own"), identity, own), bytes);
    event_catalog_free(catalog);
    return 0;
}
