#include "events/schema.h"

uint32_t schema_add(struct schema_builder *builder, struct schema_field field)
{
    if (builder->fields.count < SCHEMA_FIELD_LIMIT)
        ARRAY_PUSH(builder->fields, field);
    else
        builder->failed = true;
    return (uint32_t)builder->fields.count - 1;
}

void schema_close_struct(struct schema_builder *builder, uint32_t index)
{
    builder->fields.items[index].members = (uint32_t)builder->fields.count - index - 1;
}

uint32_t schema_find(const struct schema_builder *builder, struct bytes name)
{
    for (size_t index = builder->fields.count; index-- > 0;) {
        const char *candidate = builder->fields.items[index].name;
        if (candidate && bytes_are(name, candidate))
            return (uint32_t)index;
    }
    return NONE;
}

struct extent schema_extent_of(struct schema_builder *builder, uint32_t index)
{
    if (index < builder->fields.count) {
        struct schema_field *field = &builder->fields.items[index];
        if (!field->slot && builder->slots_used < SCHEMA_SLOT_LIMIT)
            field->slot = ++builder->slots_used;
        if (field->slot)
            return (struct extent){ EXTENT_FIELD, field->slot };
    }
    builder->failed = true;
    return (struct extent){ 0 };
}

const struct schema *schema_finish(struct schema_builder *builder)
{
    struct schema *schema = NULL;
    if (!builder->failed) {
        size_t count = builder->fields.count;
        struct schema_field *fields = arena_allocate(builder->arena, count, sizeof *fields);
        schema = arena_allocate(builder->arena, 1, sizeof *schema);
        *schema = (struct schema){ fields, (uint32_t)count, builder->may_end_early, false };
        for (size_t index = 0; index < count; index++) {
            fields[index] = builder->fields.items[index];
            schema->has_file_name |= fields[index].type == WIRE_FILE_NAME;
        }
    }
    ARRAY_FREE(builder->fields);
    return schema;
}
