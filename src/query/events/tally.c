#include "query/events/tally.h"

#include "base/buffer.h"
#include "base/intern.h"

enum { NAMES_SHOWN = 3 };

void event_tallies_add(struct event_tallies *tallies, const struct event_type *type, uint64_t count,
                       uint64_t undecoded)
{
    ARRAY_EXTEND(tallies->list, (size_t)type->index + 1);
    struct event_tally *tally = &tallies->list.items[type->index];
    tally->type = type;
    tally->count += count;
    tally->undecoded += undecoded;
}

static int compare_tallies(const void *left, const void *right)
{
    const struct event_tally *a = left, *b = right;
    if (a->count != b->count || !a->count)
        return COMPARE(b->count, a->count);
    int order = strcmp(a->type->provider_name, b->type->provider_name);
    order = order ? order : strcmp(a->type->name, b->type->name);
    return order ? order : COMPARE(a->type->index, b->type->index);
}

static uint32_t group_of(struct intern *groups, const struct event_type *type, enum tally_key key)
{
    struct buffer text = { 0 };
    buffer_add(&text, &type->provider_guid, sizeof type->provider_guid);
    if (key == TALLY_BY_NAME)
        buffer_add_text(&text, type->name);
    else
        buffer_format(&text, "%d %u", type->has_id, type->id);
    uint32_t group = intern_add(groups, buffer_bytes(&text));
    buffer_free(&text);
    return group;
}

static void add_name(struct event_tallies *tallies, struct event_tally *sum, const char *name)
{
    if (++sum->name_count == 1)
        sum->name = name;
    else if (sum->name_count <= NAMES_SHOWN + 1)
        sum->name = arena_format(&tallies->names, "%s, %s", sum->name,
                                 sum->name_count <= NAMES_SHOWN ? name : "...");
}

void event_tallies_finish(struct event_tallies *tallies, enum tally_key key)
{
    struct intern groups = { 0 }, names = { 0 };
    struct map named = { 0 };
    struct event_tally *list = tallies->list.items;
    ARRAY_SORT(tallies->list, compare_tallies);

    /* A sum never lies after the tally that is being read, so one array serves for both. */
    for (size_t index = 0; index < tallies->list.count && list[index].count; index++) {
        struct event_tally tally = list[index];
        const struct event_type *type =
            key == TALLY_BY_ID && tally.type->general ? tally.type->general : tally.type;
        uint32_t known = intern_count(&groups), group = group_of(&groups, type, key);
        if (group == known)
            list[group] = (struct event_tally){ .type = type };
        list[group].count += tally.count;
        list[group].undecoded += tally.undecoded;
        uint64_t name = key_of_pair(group, intern_add(&names, bytes_of_text(type->name)));
        if (map_get_or_put(&named, name, (uint32_t)index) == index)
            add_name(tallies, &list[group], type->name);
    }
    tallies->list.count = intern_count(&groups);
    ARRAY_SORT(tallies->list, compare_tallies);
    intern_free(&groups);
    intern_free(&names);
    map_free(&named);
}

void event_tallies_free(struct event_tallies *tallies)
{
    ARRAY_FREE(tallies->list);
    arena_free(&tallies->names);
}
