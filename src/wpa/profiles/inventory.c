#include "wpa/profiles/inventory.h"

enum { RECENT_SLOTS = 1 << 16 };

struct recent_event {
    int64_t ticks;
    uint32_t type_plus_one; /* 0 once it has been credited with a stack */
};

struct stocktaking {
    struct recording *recording;
    struct inventory *inventory;
    /* A stack record names its event by time, and follows it closely, so a small cache will do. */
    struct recent_event *recent;
    struct map last_clr_type; /* by thread: the owner of a ClrStackWalk */
};

static struct recent_event *slot_of(struct stocktaking *taking, int64_t ticks)
{
    return &taking->recent[hash_number((uint64_t)ticks) % RECENT_SLOTS];
}

static void take_kernel_stack(struct stocktaking *taking, int64_t ticks)
{
    struct recent_event *owner = slot_of(taking, ticks);
    if (owner->ticks == ticks && owner->type_plus_one) {
        taking->inventory->entries.items[owner->type_plus_one - 1].with_stack++;
        owner->type_plus_one = 0;
    }
}

static void take_clr_stack(struct stocktaking *taking, const struct event *event)
{
    uint32_t owner = map_get(&taking->last_clr_type, (uint64_t)event->tid);
    if (owner != NONE)
        taking->inventory->entries.items[owner].with_stack++;
    map_remove(&taking->last_clr_type, (uint64_t)event->tid);
}

static bool take_event(void *context, const struct event *event)
{
    struct stocktaking *taking = context;
    const struct event_type *type = event->type;
    ARRAY_EXTEND(taking->inventory->entries, (size_t)type->index + 1);
    struct inventory_entry *entry = &taking->inventory->entries.items[type->index];
    entry->events++;
    entry->type = type;

    const uint64_t kernel_stacks = KIND_RANGE(KIND_STACK, KIND_USER_KEY);
    struct record record;
    recording_decode(taking->recording, event, &record, kernel_stacks);
    if (event->stack.size || event->cached_stack) {
        entry->with_stack++;
    } else if (KIND_BIT(record.kind) & kernel_stacks) {
        if (record.is_whole)
            take_kernel_stack(taking, record.stack.event_ticks);
    } else if (record.kind == KIND_CLR_STACK) {
        take_clr_stack(taking, event);
    } else {
        *slot_of(taking, event->ticks) = (struct recent_event){ event->ticks, type->index + 1 };
        if (type->provider == PROVIDER_CLR)
            map_put(&taking->last_clr_type, (uint64_t)event->tid, type->index);
    }
    return true;
}

bool inventory_take(struct recording *recording, struct inventory *inventory,
                    struct progress *progress, struct error *error)
{
    if (!recording)
        return true;

    struct stocktaking taking = { .recording = recording,
                                  .inventory = inventory,
                                  .recent = allocate(RECENT_SLOTS, sizeof *taking.recent) };
    bool ok =
        recording_scan(recording, (struct event_sink){ take_event, &taking }, progress, error);
    free(taking.recent);
    map_free(&taking.last_clr_type);
    return ok;
}
