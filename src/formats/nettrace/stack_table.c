#include "formats/nettrace/stack_table.h"

void stack_table_define(struct stack_table *table, uint64_t offset, uint32_t id, struct bytes stack)
{
    struct stack_scope *scope = &table->scope;
    if (id != scope->first_id + scope->count) {
        for (uint32_t index = 0; index < scope->count; index++)
            history_add(&table->earlier_series, scope->first_id + index, offset,
                        table->slots.items[scope->first_slot + index]);
        *scope = (struct stack_scope){ table->slots.count, id, 0, scope->horizon };
    }
    ARRAY_PUSH(table->slots, stack.size ? intern_add(&table->stacks, stack) : NONE);
    scope->count++;
}

void stack_table_forget(struct stack_table *table, uint64_t offset)
{
    table->scope = (struct stack_scope){ .first_slot = table->slots.count, .horizon = offset };
}

bool stack_table_has(struct stack_table *table, const struct stack_scope *scope, uint64_t offset,
                     uint32_t id)
{
    if (id - scope->first_id < scope->count)
        return true;
    const struct history_entry *entry = history_before(&table->earlier_series, id, offset);
    return entry && entry->when >= scope->horizon;
}

void stack_table_free(struct stack_table *table)
{
    intern_free(&table->stacks);
    ARRAY_FREE(table->slots);
    history_free(&table->earlier_series);
}
