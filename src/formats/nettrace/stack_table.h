/*
 * The stacks that ids stand for at each place in a nettrace file. Equal stacks are kept once.
 * Writers number their stacks 1, 2, 3 after each sequence point, so such a series is a plain array,
 * and only ids that break the pattern need a history. A zeroed table is empty.
 */
#ifndef STACKDIVE_FORMATS_NETTRACE_STACK_TABLE_H
#define STACKDIVE_FORMATS_NETTRACE_STACK_TABLE_H

#include "base/intern.h"
#include "events/history.h"

/* The table as it stood at one place in the file. */
struct stack_scope {
    size_t first_slot;
    uint32_t first_id, count; /* of the latest series */
    uint64_t horizon; /* definitions before this offset are forgotten */
};

struct stack_table {
    struct intern stacks;
    ARRAY(uint32_t) slots; /* every definition: an id in `stacks`, or NONE for an empty stack */
    struct history earlier_series; /* by file offset */
    struct stack_scope scope;
};

void stack_table_define(struct stack_table *table, uint64_t offset, uint32_t id,
                        struct bytes stack);
void stack_table_forget(struct stack_table *table, uint64_t offset);
void stack_table_free(struct stack_table *table);

/* Whether the id had a meaning, be it the empty stack. The rest is as for stack_table_find(). */
bool stack_table_has(struct stack_table *table, const struct stack_scope *scope, uint64_t offset,
                     uint32_t id);

/* An id in `stacks`, or NONE. `scope` is the table's when the block at `offset` was met. */
static inline uint32_t stack_table_find(struct stack_table *table, const struct stack_scope *scope,
                                        uint64_t offset, uint32_t id)
{
    if (id - scope->first_id < scope->count)
        return table->slots.items[scope->first_slot + (id - scope->first_id)];
    return history_value(&table->earlier_series, id, scope->horizon, offset);
}

#endif
