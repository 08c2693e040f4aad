#include "analysis/wpa/census.h"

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

struct pass {
    struct census *census;
    /* A stack record names its event by time, and follows it closely, so a small cache will do. */
    struct recent_event *recent;
    struct map last_clr_type; /* by thread: the owner of a ClrStackWalk */
};

static struct recent_event *slot_of(struct pass *pass, int64_t ticks)
{
    return &pass->recent[hash_number((uint64_t)ticks) % RECENT_SLOTS];
}

static void take_kernel_stack(struct pass *pass, const struct event *event)
{
    struct cursor cursor = cursor_over(event->payload);
    int64_t ticks = (int64_t)cursor_u64(&cursor);
    struct recent_event *owner = slot_of(pass, ticks);
    if (cursor_ok(&cursor) && owner->ticks == ticks && owner->type_plus_one) {
        pass->census->entries.items[owner->type_plus_one - 1].with_stack++;
        owner->type_plus_one = 0;
    }
}

static void take_clr_stack(struct pass *pass, const struct event *event)
{
    uint32_t owner = map_get(&pass->last_clr_type, (uint64_t)event->tid);
    if (owner != NONE)
        pass->census->entries.items[owner].with_stack++;
    map_remove(&pass->last_clr_type, (uint64_t)event->tid);
}

static bool take_event(void *context, const struct event *event)
{
    struct pass *pass = context;
    const struct event_type *type = event->type;
    ARRAY_EXTEND(pass->census->entries, (size_t)type->index + 1);
    struct census_entry *entry = &pass->census->entries.items[type->index];
    entry->type = type;
    entry->events++;

    uint32_t hook = type->provider == PROVIDER_KERNEL ? type->id : NONE;
    if (event->stack.size || event->cached_stack) {
        entry->with_stack++;
    } else if (hook == HOOK_STACK || hook == HOOK_KERNEL_STACK_KEY || hook == HOOK_USER_STACK_KEY) {
        take_kernel_stack(pass, event);
    } else if (hook == HOOK_GROUP_MASKS || hook == HOOK_GROUP_MASKS_END) {
        struct cursor cursor = cursor_over(event->payload);
        pass->census->kernel_flags |= cursor_u64(&cursor);
    } else if (type->provider == PROVIDER_CLR && type->id == CLR_STACK_WALK) {
        take_clr_stack(pass, event);
    } else {
        *slot_of(pass, event->ticks) = (struct recent_event){ event->ticks, type->index + 1 };
        if (type->provider == PROVIDER_CLR)
            map_put(&pass->last_clr_type, (uint64_t)event->tid, type->index);
    }
    return true;
}

bool census_take(struct document *document, struct census *census, struct progress *progress,
                 struct error *error)
{
    struct pass pass = { .census = census, .recent = allocate(RECENT_SLOTS, sizeof *pass.recent) };
    bool ok = document_scan(document, (struct event_sink){ take_event, &pass }, progress, error);
    free(pass.recent);
    map_free(&pass.last_clr_type);
    return ok;
}
