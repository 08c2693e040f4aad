#include "query/samples/weighed.h"

#include <float.h>
#include <math.h>
#include <string.h>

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

struct weighed weighed_borrow(const struct weighed *weighed)
{
    struct weighed copy = *weighed;

    copy.marks = memcpy(reallocate(NULL, copy.slots, 1), weighed->marks, copy.slots);
    copy.borrows_weights = true;
    return copy;
}

void weighed_free(struct weighed *weighed)
{
    if (!weighed->borrows_weights) {
        free(weighed->weight);
        free(weighed->by_frame);
    }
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

void weighed_sum_frames(struct weighed *weighed, uint32_t frame_count)
{
    double *by_frame = weighed->by_frame = allocate(frame_count, sizeof *by_frame);
    double *below = allocate(weighed->slots, sizeof *below);
    struct weighed own = *weighed;

    for (uint32_t slot = own.slots; slot-- > 1;) {
        if (!has_mark(&own, slot, MARK_SAMPLED | MARK_LIVE))
            continue;
        uint32_t caller = caller_slot(&own, slot);
        double total = below[slot] + fabs(own.weight[slot]);

        below[caller] += total;
        by_frame[slot_frame(&own, slot)] += MAX(total, DBL_MIN);
        set_mark(&own, slot, MARK_LIVE);
        set_mark(&own, caller, MARK_LIVE);
    }
    free(below);
}

double weighed_total(const struct weighed *weighed)
{
    double total = 0;

    for (uint32_t slot = 0; slot < weighed->slots; slot++)
        if (has_mark(weighed, slot, MARK_SAMPLED))
            total += weighed->weight[slot];
    return total;
}
