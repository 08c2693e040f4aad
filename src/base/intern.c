#include "base/intern.h"

#include "base/text.h"

struct intern_slot {
    uint32_t hash;
    uint32_t entry; /* id + 1; 0 when empty */
};

static struct intern_slot *find(const struct intern *table, struct bytes bytes, uint32_t hash)
{
    size_t mask = table->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct intern_slot *slot = &table->slots[at];
        if (!slot->entry ||
            (slot->hash == hash && bytes_equal(intern_bytes(table, slot->entry - 1), bytes)))
            return slot;
    }
}

static void grow(struct intern *table)
{
    size_t count = table->slot_count ? table->slot_count * 2 : 16;
    struct intern_slot *slots = allocate(count, sizeof *slots);
    for (size_t i = 0; i < table->slot_count; i++) {
        if (!table->slots[i].entry)
            continue;
        size_t at = table->slots[i].hash & (count - 1);
        while (slots[at].entry)
            at = (at + 1) & (count - 1);
        slots[at] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
}

uint32_t intern_add(struct intern *table, struct bytes bytes)
{
    if (table->entries.count * 4 >= table->slot_count * 3)
        grow(table);

    uint32_t hash = (uint32_t)bytes_hash(bytes);
    struct intern_slot *slot = find(table, bytes, hash);
    if (!slot->entry) {
        if (table->entries.count >= NONE - 1)
            out_of_memory();
        ARRAY_PUSH(table->entries, bytes_of(arena_copy(&table->arena, bytes), bytes.size));
        *slot = (struct intern_slot){ hash, intern_count(table) };
    }
    return slot->entry - 1;
}

uint32_t intern_add_repaired(struct intern *table, struct bytes text)
{
    if (utf8_is_valid(text))
        return intern_add(table, text);

    struct buffer repaired = { 0 };
    utf8_add_repaired(&repaired, text);
    uint32_t id = intern_add(table, buffer_bytes(&repaired));
    buffer_free(&repaired);
    return id;
}

uint32_t intern_find(const struct intern *table, struct bytes bytes)
{
    return table->slot_count ? find(table, bytes, (uint32_t)bytes_hash(bytes))->entry - 1 : NONE;
}

const char *intern_copy(struct intern *table, const char *text)
{
    return intern_text(table, intern_add(table, bytes_of_text(text)));
}

void intern_free(struct intern *table)
{
    arena_free(&table->arena);
    ARRAY_FREE(table->entries);
    free(table->slots);
    *table = (struct intern){ 0 };
}
