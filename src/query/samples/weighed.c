#include "query/samples/weighed.h"

struct weighed weighed_new(const struct stacks *stacks)
{
    uint32_t slots = stacks_count(stacks) + 1;

    return (struct weighed){
        .stacks = stacks->list.items,
        .slots = slots,
        .weight = allocate(slots, sizeof(double)),
        .marks = allocate(slots, sizeof(uint8_t)),
    };
}

void weighed_free(struct weighed *weighed)
{
    free(weighed->weight);
    free(weighed->marks);
    *weighed = (struct weighed){ 0 };
}

void weighed_mark_live(struct weighed *weighed)
{
    /* The compiler need not read the fields of this copy again after each mark that is written. */
    struct weighed own = *weighed;

    for (uint32_t slot = 0; slot < own.slots; slot++)
        clear_mark(&own, slot, MARK_LIVE);
    for (uint32_t slot = own.slots; slot-- > 1;) {
        if (has_mark(&own, slot, MARK_SAMPLED | MARK_LIVE)) {
            set_mark(&own, slot, MARK_LIVE);
            set_mark(&own, caller_slot(&own, slot), MARK_LIVE);
        }
    }
}

double weighed_total(const struct weighed *weighed)
{
    double total = 0;

    for (uint32_t slot = 0; slot < weighed->slots; slot++)
        if (has_mark(weighed, slot, MARK_SAMPLED))
            total += weighed->weight[slot];
    return total;
}
