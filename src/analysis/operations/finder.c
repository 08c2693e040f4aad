/*
 * A Stop ends the Start of its kind that has its activity id. Where several have, as without such
 * ids, it goes by a first field that both events carry, and then by its thread.
 */
#include "analysis/open_starts.h"
#include "analysis/operations/kinds.h"
#include "analysis/operations/routes.h"
#include "base/text.h"

#include <math.h>

/* Starts that never stop would nest without end. */
enum { DEEPEST_OPERATION = 64 };

/* Each open operation is in three stacks, under the same entry. */
enum { BY_ACTIVITY, BY_TOKEN, BY_THREAD, INDEX_COUNT };

struct kind_state {
    struct operation_kind kind;
    bool has_started;
    uint64_t token_name; /* of its Starts */
    bool has_matched_token;
    bool lacks_tokens; /* its Stops begin with another field, so none is worth computing */
    bool has_moved; /* some Stop was on another thread than any Start that it could end */
    double guessed_ms; /* the time of the last Stop that several Starts fitted */
};

struct open_operation {
    uint32_t operation, kind;
    uint64_t token, id;
};

struct finder {
    struct intern kind_names; /* a provider's GUID, and then a stem */
    ARRAY(struct kind_state) kinds;
    ARRAY(uint32_t) kind_of_type; /* 1 + the kind, or 0 */
    struct open_starts starts[INDEX_COUNT];
    ARRAY(struct open_operation) open; /* by entry */
    struct map with_id; /* the open operations that have an activity id of their own */
    struct buffer text;
};

static uint32_t kind_of(struct finder *finder, const struct event_type *type)
{
    ARRAY_EXTEND(finder->kind_of_type, (size_t)type->index + 1);
    if (finder->kind_of_type.items[type->index])
        return finder->kind_of_type.items[type->index] - 1;

    struct bytes stem = operation_stem(type);
    buffer_truncate(&finder->text, 0);
    buffer_add(&finder->text, &type->provider_guid, sizeof type->provider_guid);
    buffer_add(&finder->text, stem.data, stem.size);
    uint32_t kind = intern_add(&finder->kind_names, buffer_bytes(&finder->text));
    if (kind == finder->kinds.count)
        ARRAY_PUSH(finder->kinds,
                   (struct kind_state){ .kind.provider = type->provider_name,
                                        .kind.stem = intern_text(&finder->kind_names, kind) +
                                                     sizeof type->provider_guid });
    finder->kind_of_type.items[type->index] = kind + 1;
    return kind;
}

static uint64_t id_key(int64_t pid, const struct guid *id)
{
    uint64_t halves[2];

    memcpy(halves, id->bytes, sizeof halves);
    return hash_number(hash_number(hash_number((uint64_t)pid) ^ halves[0]) ^ halves[1]);
}

/* A host stops on another thread than it started on, and without its activity id. */
static uint64_t activity_key(const struct finder *finder, const struct event *event, uint32_t kind)
{
    const struct kind_state *state = &finder->kinds.items[kind];
    bool is_host = state->kind.role == OPERATION_BACKDROP && !state->token_name;

    return hash_number(id_key(event->pid, is_host ? &(struct guid){ 0 } : &event->activity) + kind);
}

static uint64_t thread_key(const struct event *event)
{
    return hash_number((uint64_t)event->pid) ^ (uint64_t)event->tid;
}

uint32_t operations_with_id(const struct operations *operations, const struct event *event)
{
    return operations->finder
               ? map_get(&operations->finder->with_id, id_key(event->pid, &event->activity))
               : NONE;
}

/* Without an id to go by, it is the newest of its thread; settle_parent() checks that later. */
static uint32_t find_parent(const struct operations *operations, const struct event *event)
{
    const struct finder *finder = operations->finder;
    const struct operation *list = operations->list.items;
    uint32_t parent = operations_with_id(operations, event);
    uint32_t entry = open_starts_newest(&finder->starts[BY_THREAD], thread_key(event));
    uint32_t newest = entry == NONE ? NONE : finder->open.items[entry].operation;

    if (parent == NONE)
        parent = map_get(&finder->with_id, id_key(event->pid, &event->related_activity));
    if (newest != NONE && !list[newest].has_id && (parent == NONE || newest > parent))
        parent = newest;
    return parent != NONE && list[parent].depth == DEEPEST_OPERATION ? list[parent].parent : parent;
}

static uint32_t subject_of(struct operations *operations, uint32_t kind, const struct event *event)
{
    struct finder *finder = operations->finder;

    buffer_truncate(&finder->text, 0);
    buffer_add(&finder->text, &kind, sizeof kind);
    operation_add_subject(&finder->kinds.items[kind].kind, event, &finder->text);
    return intern_add(&operations->subjects, buffer_bytes(&finder->text));
}

static uint32_t start(struct operations *operations, uint32_t kind, const struct record *record)
{
    struct finder *finder = operations->finder;
    struct kind_state *state = &finder->kinds.items[kind];
    const struct event *event = record->event;
    uint32_t index = (uint32_t)operations->list.count, entry = NONE;

    if (!state->has_started)
        operation_kind_learn(&state->kind, event);
    state->has_started = true;

    uint32_t parent = state->kind.role == OPERATION_REQUEST ? NONE : find_parent(operations, event);
    struct open_operation open = { index, kind,
                                   state->lacks_tokens
                                       ? 0
                                       : operation_token(event, &state->token_name, &finder->text),
                                   id_key(event->pid, &event->activity) };
    struct operation operation = {
        .start_ms = event->time_ms,
        .group = kind,
        .subject = subject_of(operations, kind, event),
        .parent = parent,
        .thread = record->thread,
        .depth = parent == NONE ? 0 : (uint8_t)(operations->list.items[parent].depth + 1),
        .is_unfinished = true,
        .has_id = !guid_is_zero(&event->activity) &&
                  map_get_or_put(&finder->with_id, open.id, index) == index,
    };
    const uint64_t keys[] = { [BY_ACTIVITY] = activity_key(finder, event, kind),
                              [BY_TOKEN] = activity_key(finder, event, kind) ^ open.token,
                              [BY_THREAD] = thread_key(event) };
    for (int i = 0; i < INDEX_COUNT; i++)
        entry = open_starts_push(&finder->starts[i], keys[i], event->tid, false);
    ARRAY_EXTEND(finder->open, (size_t)entry + 1);
    finder->open.items[entry] = open;
    ARRAY_PUSH(operations->list, operation);
    return index;
}

/*
 * When an EventSource starts an operation inside one of the same name, the outer one's Stop loses
 * its activity id. And the first field of a Stop may have its Start's name but say something else.
 */
static uint32_t find_on_thread(const struct finder *finder, uint32_t kind, uint64_t token,
                               const struct event *event)
{
    const struct kind_state *state = &finder->kinds.items[kind];
    uint32_t entry = open_starts_newest(&finder->starts[BY_THREAD], thread_key(event));

    for (int i = 0; i < OPEN_STARTS_REACH && entry != NONE; i++) {
        const struct open_operation *open = &finder->open.items[entry];
        if (open->kind == kind && (open->token == token || !token || !state->has_matched_token))
            return entry;
        entry = open_starts_older(&finder->starts[BY_THREAD], entry);
    }
    return NONE;
}

/* Returns the entry that a Stop ends, or NONE. `*has_rivals` tells whether others fit it too. */
static uint32_t find_start(struct finder *finder, uint32_t kind, const struct event *event,
                           bool *has_rivals)
{
    struct kind_state *state = &finder->kinds.items[kind];
    uint64_t name = 0,
             token = state->lacks_tokens ? 0 : operation_token(event, &name, &finder->text);

    state->lacks_tokens |=
        state->has_started && !state->has_matched_token && name != state->token_name;
    token = name == state->token_name ? token : 0;
    const struct open_starts *starts = &finder->starts[token ? BY_TOKEN : BY_ACTIVITY];
    uint32_t entry =
        open_starts_preferred(starts, activity_key(finder, event, kind) ^ token, event->tid);

    *has_rivals = entry != NONE && (starts->links.items[entry].older != NONE ||
                                    starts->links.items[entry].newer != NONE);
    state->has_matched_token |= token && entry != NONE;
    if (entry != NONE)
        return entry;
    /* A request's Stop that finds no Start is that of one from before the recording. */
    if (state->kind.role != OPERATION_STEP && !token)
        return NONE;
    entry = find_on_thread(finder, kind, token, event);
    if (entry != NONE || !token || state->has_matched_token || guid_is_zero(&event->activity))
        return entry;
    return open_starts_newest(&finder->starts[BY_ACTIVITY], activity_key(finder, event, kind));
}

static uint32_t stop(struct operations *operations, uint32_t kind, const struct event *event)
{
    struct finder *finder = operations->finder;
    bool has_rivals;
    uint32_t entry = find_start(finder, kind, event, &has_rivals);

    if (entry == NONE) {
        operations->lone_stops++;
        return NONE;
    }
    struct kind_state *state = &finder->kinds.items[kind];
    const struct open_operation *open = &finder->open.items[entry];
    struct operation *operation = &operations->list.items[open->operation];

    operation->stop_ms = MAX(event->time_ms, operation->start_ms);
    operation->is_unfinished = false;
    operation->has_moved = finder->starts[BY_THREAD].links.items[entry].tid != event->tid;
    /* A wrong guess also leaves the wrong Start for a later Stop. */
    operation->is_guess =
        has_rivals || (!operation->has_id && (!open->token || !state->has_matched_token) &&
                       state->guessed_ms > operation->start_ms);
    state->guessed_ms = has_rivals ? event->time_ms : state->guessed_ms;
    state->has_moved |= operation->has_moved;
    if (operation->has_id)
        map_remove(&finder->with_id, open->id);
    for (int i = 0; i < INDEX_COUNT; i++)
        open_starts_remove(&finder->starts[i], entry);
    return open->operation;
}

uint32_t operations_take(struct operations *operations, const struct record *record)
{
    if (!operations->finder)
        operations->finder = allocate(1, sizeof *operations->finder);

    uint32_t kind = kind_of(operations->finder, record->event->type);
    return record->event->type->opcode == OPCODE_START ? start(operations, kind, record)
                                                       : stop(operations, kind, record->event);
}

static double end_of(const struct recording *recording, uint32_t thread)
{
    uint32_t process = process_of_thread(recording->trace, thread);
    double end_ms = fmin(recording->trace->duration_ms, event_stats_shutdown_ms(&recording->stats));

    return process == NONE ? end_ms
                           : fmin(end_ms, recording->trace->processes.items[process].end_ms);
}

/*
 * One that only started later on the same thread may have run beside the other. And a step whose
 * Stop was skipped, as by an exception, is over once its thread has stopped the operation around
 * it.
 */
static void settle_parent(struct operation *list, struct operation *operation, bool is_step)
{
    while (operation->parent != NONE) {
        const struct operation *parent = &list[operation->parent];
        bool is_twin = parent->group == operation->group;
        if (is_step && operation->is_unfinished && !parent->is_unfinished && !parent->has_moved &&
            !parent->is_guess && parent->thread == operation->thread)
            operation->stop_ms = fmax(operation->start_ms, parent->stop_ms);
        if (parent->has_id ||
            !(parent->is_guess || (is_twin && (parent->has_moved || parent->is_unfinished)) ||
              parent->stop_ms < operation->stop_ms))
            break;
        operation->parent = parent->parent;
    }
    operation->depth = operation->parent == NONE ? 0 : (uint8_t)(list[operation->parent].depth + 1);
}

static uint32_t kind_of_subject(const struct operations *operations, uint32_t subject)
{
    uint32_t kind;

    memcpy(&kind, intern_text(&operations->subjects, subject), sizeof kind);
    return kind;
}

static void add_name(const struct operation_kind *kind, const char *subject,
                     const struct routes *routes, uint32_t path, struct buffer *out)
{
    bool has_subject = *subject && kind->naming != NAMED_BY_STEM;

    if (kind->naming != NAMED_BY_ROUTE || !has_subject)
        buffer_format(out, "%s%s", kind->stem, has_subject ? " " : "");
    if (has_subject && kind->naming >= NAMED_WITH_ROUTE)
        routes_add_name(routes, path, out);
    else if (has_subject)
        buffer_add_text(out, kind->naming == NAMED_WITH_FILE ? path_base_name(subject) : subject);
}

/* Returns the group of each subject, for the caller to free. */
static uint32_t *group_subjects(struct operations *operations)
{
    struct finder *finder = operations->finder;
    uint32_t count = intern_count(&operations->subjects);
    /* This holds each subject's uses, then its path, and then its group. */
    uint32_t *numbers = allocate(count, sizeof *numbers);
    struct routes routes = { 0 };
    struct map groups = { 0 };

    for (size_t i = 0; i < operations->list.count; i++)
        numbers[operations->list.items[i].subject]++;
    for (uint32_t i = 0; i < count; i++)
        if (finder->kinds.items[kind_of_subject(operations, i)].kind.naming >= NAMED_WITH_ROUTE)
            numbers[i] =
                routes_add(&routes, intern_text(&operations->subjects, i) + sizeof i, numbers[i]);
    routes_settle(&routes);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = kind_of_subject(operations, i), fresh = (uint32_t)operations->groups.count;
        const struct operation_kind *kind = &finder->kinds.items[id].kind;
        buffer_truncate(&finder->text, 0);
        add_name(kind, intern_text(&operations->subjects, i) + sizeof i, &routes, numbers[i],
                 &finder->text);
        uint32_t name = intern_add_repaired(&operations->names, buffer_bytes(&finder->text));
        numbers[i] = map_get_or_put(&groups, key_of_pair(id, name), fresh);
        if (numbers[i] == fresh)
            ARRAY_PUSH(operations->groups,
                       (struct operation_group){ intern_text(&operations->names, name),
                                                 kind->provider, kind->role, name });
    }
    routes_free(&routes);
    map_free(&groups);
    return numbers;
}

static void free_finder(struct operations *operations)
{
    struct finder *finder = operations->finder;

    if (!finder)
        return;
    intern_free(&finder->kind_names);
    ARRAY_FREE(finder->kinds);
    ARRAY_FREE(finder->kind_of_type);
    for (int i = 0; i < INDEX_COUNT; i++)
        open_starts_free(&finder->starts[i]);
    ARRAY_FREE(finder->open);
    map_free(&finder->with_id);
    buffer_free(&finder->text);
    free(finder);
    operations->finder = NULL;
}

/* Until now an operation's `group` has held its kind. */
void operations_settle(struct operations *operations, const struct recording *recording)
{
    struct operation *list = operations->list.items;

    if (!operations->finder)
        return;
    for (size_t i = 0; i < operations->list.count; i++) {
        const struct kind_state *state = &operations->finder->kinds.items[list[i].group];
        if (list[i].is_unfinished)
            list[i].stop_ms = fmax(list[i].start_ms, end_of(recording, list[i].thread));
        /* Where each stops on the thread that started it, the thread tells them apart. */
        list[i].is_guess &= state->has_moved;
        settle_parent(list, &list[i], state->kind.role == OPERATION_STEP);
    }

    uint32_t *groups = group_subjects(operations);
    uint32_t *counts = allocate(intern_count(&operations->names), sizeof *counts);
    for (size_t i = 0; i < operations->list.count; i++) {
        list[i].group = groups[list[i].subject];
        list[i].number = ++counts[operations->groups.items[list[i].group].name_id];
    }
    free(counts);
    free(groups);
    free_finder(operations);
}

void operations_free(struct operations *operations)
{
    free_finder(operations);
    ARRAY_FREE(operations->list);
    ARRAY_FREE(operations->groups);
    intern_free(&operations->subjects);
    intern_free(&operations->names);
}

static void take(struct job *job, const struct record *record)
{
    operations_take(job->state, record);
}

static bool finish(struct job *job, struct error *error)
{
    (void)error;
    operations_settle(job->state, job->recording);
    return true;
}

static void release(void *state)
{
    operations_free(state);
}

const struct collector operations_collector = {
    .analysis = { .name = "operations",
                  .unit = "ms",
                  .takes_type = operations_take_type,
                  .reads_fields = true,
                  .state_size = sizeof(struct operations),
                  .take = take,
                  .finish = finish },
    .release = release,
};
