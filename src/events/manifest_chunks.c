/* Puts manifests together from their chunks, which interleave between providers and processes. */
#include "events/metadata.h"

#include "base/cursor.h"

enum { FORMAT_XML = 1, MAGIC = 0x5B, MANIFEST_LIMIT = 16 * 1024 * 1024 };

struct partial_manifest {
    struct buffer xml;
    unsigned next_chunk;
};

struct manifests {
    struct intern writers; /* a provider and a process */
    ARRAY(struct partial_manifest) partials;
    struct map known; /* hashes: every process repeats the same manifest */
};

struct manifests *manifests_new(void)
{
    return allocate(1, sizeof(struct manifests));
}

void manifests_free(struct manifests *manifests)
{
    for (size_t index = 0; index < manifests->partials.count; index++)
        buffer_free(&manifests->partials.items[index].xml);
    ARRAY_FREE(manifests->partials);
    intern_free(&manifests->writers);
    map_free(&manifests->known);
    free(manifests);
}

static struct partial_manifest *partial_of(struct manifests *manifests, const struct event *event)
{
    struct {
        struct guid provider;
        int64_t pid;
    } key = { event->type->provider_guid, event->pid };
    uint32_t index = intern_add(&manifests->writers, bytes_of(&key, sizeof key));
    ARRAY_EXTEND(manifests->partials, (size_t)index + 1);
    return &manifests->partials.items[index];
}

void manifest_learn_chunk(struct event_catalog *catalog, const struct event *event)
{
    struct cursor c = cursor_over(event->payload);
    unsigned format = cursor_u8(&c);
    cursor_skip(&c, 2);
    unsigned magic = cursor_u8(&c), total = cursor_u16(&c), chunk = cursor_u16(&c);
    struct bytes text = cursor_take(&c, cursor_left(&c));
    if (!cursor_ok(&c) || format != FORMAT_XML || magic != MAGIC)
        return;

    struct partial_manifest *partial = partial_of(catalog->manifests, event);
    if (chunk == 0) {
        buffer_truncate(&partial->xml, 0);
        partial->next_chunk = 0;
    }
    if (chunk != partial->next_chunk || partial->xml.size > MANIFEST_LIMIT)
        return;
    buffer_add(&partial->xml, text.data, text.size);
    if (++partial->next_chunk != total)
        return;

    const struct guid *provider = &event->type->provider_guid;
    struct bytes xml = buffer_bytes(&partial->xml);
    uint64_t hash = bytes_hash(xml) ^ bytes_hash(bytes_of(provider, sizeof *provider));
    if (map_get(&catalog->manifests->known, hash) == NONE) {
        map_put(&catalog->manifests->known, hash, 0);
        manifest_learn(catalog, provider, xml);
    }
    buffer_free(&partial->xml);
    partial->next_chunk = 0;
}
