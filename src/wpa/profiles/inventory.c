#include "wpa/profiles/inventory.h"

#include "base/cursor.h"

enum {
    HOOK_GROUP_MASKS = 0x0005,
    HOOK_GROUP_MASKS_END = 0x0020,
    HOOK_STACK = 0x1820,
    HOOK_KERNEL_STACK_KEY = 0x1825,
    HOOK_USER_STACK_KEY = 0x1826,
    CLR_STACK_WALK = 82,
    RECENT_SLOTS = 1 << 16,
};

struct recent_event {
    int64_t ticks;
    uint32_t type_plus_one; /* 0 once it has been credited with a stack */
};

struct stocktaking {
    struct inventory *inventory;
    /* A stack record names its event by time, and follows it closely, so a small cache will do. */
    struct recent_event *recent;
    struct map last_clr_type; /* by thread: the owner of a ClrStackWalk */
};

static struct recent_event *slot_of(struct stocktaking *taking, int64_t ticks)
{
    return &taking->recent[hash_number((uint64_t)ticks) % RECENT_SLOTS];
}

static void take_kernel_stack(struct stocktaking *taking, const struct event *event)
{
    struct cursor cursor = cursor_over(event->payload);
    int64_t ticks = (int64_t)cursor_u64(&cursor);
    struct recent_event *owner = slot_of(taking, ticks);
    if (cursor_ok(&cursor) && owner->ticks == ticks && owner->type_plus_one) {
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
    entry->type = type;
    entry->events++;

    uint32_t hook = type->provider == PROVIDER_KERNEL ? type->id : NONE;
    if (event->stack.size || event->cached_stack) {
        entry->with_stack++;
    } else if (hook == HOOK_STACK || hook == HOOK_KERNEL_STACK_KEY || hook == HOOK_USER_STACK_KEY) {
        take_kernel_stack(taking, event);
    } else if (hook == HOOK_GROUP_MASKS || hook == HOOK_GROUP_MASKS_END) {
        struct cursor cursor = cursor_over(event->payload);
        taking->inventory->kernel_flags |= cursor_u64(&cursor);
    } else if (type->provider == PROVIDER_CLR && type->id == CLR_STACK_WALK) {
        take_clr_stack(taking, event);
    } else {
        *slot_of(taking, event->ticks) = (struct recent_event){ event->ticks, type->index + 1 };
        if (type->provider == PROVIDER_CLR)
            map_put(&taking->last_clr_type, (uint64_t)event->tid, type->index);
    }
    return true;
}

bool inventory_take(struct document *document, struct inventory *inventory,
                    struct progress *progress, struct error *error)
{
    struct stocktaking taking = { .inventory = inventory,
                                  .recent = allocate(RECENT_SLOTS, sizeof *taking.recent) };
    bool ok = document_scan(document, (struct event_sink){ take_event, &taking }, progress, error);
    free(taking.recent);
    map_free(&taking.last_clr_type);
    return ok;
}
