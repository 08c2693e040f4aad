/* Exceptions counted by type and thrower. */
#include "query/exceptions/exceptions.h"

#include <math.h>

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static void keep_what_is_common(struct exception *common, const struct exception *member)
{
    if (common->pid != member->pid)
        common->pid = -1;
    if (common->tid != member->tid)
        common->tid = -1;
    if (common->status != member->status)
        common->status = EXCEPTION_STATUS_UNKNOWN;
    if (!same_text(common->message, member->message))
        common->message = NULL;
    if (!same_text(common->thrown_frame, member->thrown_frame))
        common->thrown_frame = NULL;
    if (!same_text(common->handled_frame, member->handled_frame))
        common->handled_frame = NULL;
}

static void describe(struct exception_group *group)
{
    group->common = *group->members[0];
    group->first_ms = group->last_ms = group->common.time_ms;
    for (size_t i = 0; i < group->count; i++) {
        const struct exception *member = group->members[i];
        keep_what_is_common(&group->common, member);
        group->unhandled += member->status == EXCEPTION_INCOMPLETE;
        group->first_ms = fmin(group->first_ms, member->time_ms);
        group->last_ms = fmax(group->last_ms, member->time_ms);
    }
}

static int by_urgency(const void *left, const void *right)
{
    const struct exception_group *a = left, *b = right;
    if ((a->unhandled > 0) != (b->unhandled > 0))
        return a->unhandled ? -1 : 1;
    return a->count != b->count ? COMPARE(b->count, a->count)
                                : COMPARE(a->members[0], b->members[0]);
}

/* Numbers the groups in order of appearance, and returns how many there are. */
static size_t assign_groups(const struct exception_list *list, bool by_thrower, uint32_t *group_of)
{
    struct intern keys = { 0 };
    struct buffer key = { 0 };
    for (size_t i = 0; i < list->rows.count; i++) {
        const struct exception *row = &list->rows.items[i];
        buffer_truncate(&key, 0);
        buffer_format(&key, "%s\n%s", row->type ? row->type : "",
                      by_thrower && row->thrown_frame ? row->thrown_frame : "");
        group_of[i] = intern_add(&keys, buffer_bytes(&key));
    }
    size_t count = intern_count(&keys);
    buffer_free(&key);
    intern_free(&keys);
    return count;
}

size_t exceptions_group(const struct exception_list *list, bool by_thrower, struct arena *arena,
                        struct exception_group **groups)
{
    uint32_t *group_of = allocate(list->rows.count, sizeof *group_of);
    size_t count = assign_groups(list, by_thrower, group_of);
    struct exception_group *all = *groups = arena_allocate(arena, count, sizeof *all);
    for (size_t i = 0; i < list->rows.count; i++)
        all[group_of[i]].count++;

    /* Each group's members are a run of one array. */
    const struct exception **members = arena_allocate(arena, list->rows.count, sizeof *members);
    size_t *next = allocate(count, sizeof *next);
    for (size_t i = 0; i < count; i++) {
        next[i] = i ? next[i - 1] + all[i - 1].count : 0;
        all[i].members = members + next[i];
    }
    for (size_t i = 0; i < list->rows.count; i++)
        members[next[group_of[i]]++] = &list->rows.items[i];
    for (size_t i = 0; i < count; i++)
        describe(&all[i]);

    sort_items(all, count, sizeof *all, by_urgency);
    free(next);
    free(group_of);
    return count;
}

const char *without_namespace(const char *frame)
{
    /* Dots in brackets belong to generic arguments, and the second of ".." to ".ctor". */
    const char *type = frame, *method = frame;
    size_t depth = 0;
    for (const char *at = frame; at && *at; at++) {
        depth += *at == '[' || *at == '<';
        depth -= depth > 0 && (*at == ']' || *at == '>');
        if (*at == '.' && depth == 0 && at > method) {
            type = method;
            method = at + 1;
        }
    }
    return type;
}
