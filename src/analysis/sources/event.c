/* The source "event", and every declared one: the stacks of chosen events. */
#include "analysis/coverage.h"
#include "analysis/event_match.h"
#include "analysis/sources/table.h"

#include "base/number.h"
#include "base/text.h"
#include "events/fields.h"

/* A condition on an event's stack, which the matcher cannot know. */
#define ONLY_WITH_STACK "HasStack=true"

/* Kinds of note, beside those of disk events. */
enum { NOTE_CHOSEN = KIND_COUNT };

struct hole {
    const char *before, *field; /* the field is NULL after the last hole */
    bool was_filled;
};

struct chosen {
    struct event_matcher *matcher;
    bool needs_stack;
    struct arena arena;
    ARRAY(struct hole) leaf;
    uint64_t unweighed, stackless;

    /* A disk read ends in an interrupt, so it borrows the stack of the event that began it. */
    struct map request_index;
    ARRAY(struct note) requests;
    uint32_t lender; /* for the next chosen event, or NONE */
};

static bool contains_any_case(const char *text, const char *part)
{
    for (; *text; text++)
        if (compare_any_case_n(text, part, strlen(part)) == 0)
            return true;
    return false;
}

const char *event_source_unit(const struct event_source *choice)
{
    if (!choice->weight)
        return "count";
    if (contains_any_case(choice->weight, "size") || contains_any_case(choice->weight, "byte") ||
        contains_any_case(choice->weight, "allocationamount"))
        return "bytes";
    return contains_any_case(choice->weight, "msec") ? "ms" : choice->weight;
}

static bool is_stack_condition(const char *where)
{
    return compare_any_case(where, ONLY_WITH_STACK) == 0;
}

bool event_source_has_data(const struct recording *recording, const struct event_source *choice)
{
    const struct event_stats *stats = &recording->stats;
    const struct event_type *type;
    struct error error;
    bool needs_stack = false, has_data = false;
    struct event_matcher *matcher = event_matcher_new(choice->events, (struct texts){ 0 }, &error);

    for (size_t i = 0; i < choice->where.count; i++)
        needs_stack |= is_stack_condition(choice->where.items[i]);
    for (uint32_t i = 0; matcher && !has_data && (type = event_type_at(recording->events, i)); i++)
        has_data = (needs_stack ? i < stats->has_stacks.count && stats->has_stacks.items[i]
                                : event_type_count(type) > 0) &&
                   event_matcher_accepts_type(matcher, type);
    event_matcher_free(matcher);
    return has_data;
}

static bool parse_leaf(struct chosen *chosen, const char *leaf, struct error *error)
{
    const char *rest = leaf;

    for (const char *open; (open = strchr(rest, '{'));) {
        size_t length = strcspn(open + 1, "{}");
        if (open[1 + length] != '}' || length == 0)
            return FAIL(error, ERROR_USAGE,
                        "--leaf '%s': expected a field's name between { and }, such as {FileName}",
                        leaf);
        ARRAY_PUSH(chosen->leaf,
                   (struct hole){ arena_copy(&chosen->arena, bytes_of(rest, (size_t)(open - rest))),
                                  arena_copy(&chosen->arena, bytes_of(open + 1, length)), false });
        rest = open + length + 2;
    }
    ARRAY_PUSH(chosen->leaf, (struct hole){ rest, NULL, true });
    return true;
}

static bool begin(struct job *job, struct error *error)
{
    struct chosen *chosen = job->state;
    const struct event_source *choice = job->choice;
    struct texts where = { 0 };

    if (choice->events.count == 0)
        return FAIL(error, ERROR_USAGE,
                    "the source %s needs --event PATTERN; `stackdive events --count` lists the "
                    "events of a file",
                    choice->name);
    free(job->source->unit);
    job->source->unit = copy_text(event_source_unit(choice));
    chosen->lender = NONE;
    for (size_t i = 0; i < choice->where.count; i++) {
        if (is_stack_condition(choice->where.items[i]))
            chosen->needs_stack = true;
        else
            where = texts_with(&chosen->arena, where, choice->where.items[i]);
    }
    chosen->matcher = event_matcher_new(choice->events, where, error);
    return chosen->matcher && (!choice->leaf || parse_leaf(chosen, choice->leaf, error));
}

static uint32_t leaf_label(struct job *job, const struct event *event)
{
    struct chosen *chosen = job->state;

    if (!job->choice->leaf)
        return event_label(job, event->type);
    buffer_truncate(&job->text, 0);
    for (size_t i = 0; i < chosen->leaf.count; i++) {
        struct hole *hole = &chosen->leaf.items[i];
        buffer_add_text(&job->text, hole->before);
        if (hole->field && event_field_text(event, hole->field, SPELL_PLAIN, &job->text))
            hole->was_filled = true;
        else if (hole->field)
            buffer_add_char(&job->text, '?');
    }
    if (job->text.size == 0 && !job->choice->leaf[0])
        return NONE;
    return stacks_push(&job->labels, NONE,
                       frames_add_label(&job->trace->frames,
                                        job->text.size ? buffer_text(&job->text) : "(empty)"));
}

static void take(struct job *job, const struct record *record)
{
    struct chosen *chosen = job->state;
    const struct event *event = record->event;
    double weight = 1;

    if (record->kind == KIND_DISK_INIT)
        job_note(job, record)->id = record->disk.request;
    if (!event_matcher_accepts(chosen->matcher, event))
        return;
    if (job->choice->weight && !event_field_number(event, job->choice->weight, &weight)) {
        chosen->unweighed++;
        return;
    }
    if (record->kind == KIND_DISK_DONE)
        job_note(job, record)->id = record->disk.request;

    uint32_t label = leaf_label(job, event);
    struct note *note = job_note(job, record);
    note->kind = NOTE_CHOSEN;
    note->detail = label;
    note->number = weight;
}

static void replay_chosen(struct job *job, struct note note)
{
    struct chosen *chosen = job->state;

    if (chosen->lender != NONE) {
        note.raw_stack = chosen->requests.items[chosen->lender].raw_stack;
        note.thread = chosen->requests.items[chosen->lender].thread;
        chosen->lender = NONE;
    }
    bool has_stack = raw_stacks_settle(job->resolver.raw_stacks, note.raw_stack) != NONE;
    chosen->stackless += !has_stack;
    if (has_stack || !chosen->needs_stack)
        job_add_sample(job, &note, note.number);
}

static void replay(struct job *job, const struct note *note)
{
    struct chosen *chosen = job->state;

    if (note->kind == KIND_DISK_INIT) {
        map_put(&chosen->request_index, note->id, (uint32_t)chosen->requests.count);
        ARRAY_PUSH(chosen->requests, *note);
    } else if (note->kind == KIND_DISK_DONE) {
        chosen->lender = map_get(&chosen->request_index, note->id);
        map_remove(&chosen->request_index, note->id);
    } else {
        replay_chosen(job, *note);
    }
}

static void explain_emptiness(struct job *job)
{
    const struct chosen *chosen = job->state;
    struct warnings *warnings = &job->source->warnings;
    struct buffer why = { 0 };

    if (chosen->stackless > 0)
        warn_file(warnings, WARNING_INCOMPLETE, job->recording->label,
                  "the source %s is empty: its events were recorded without stacks. %s",
                  job->source->name, job->recording->format->advice[ADVICE_EVENT_STACKS]);
    else if (!coverage_of_source(job, &why))
        warn_file(warnings, WARNING_INCOMPLETE, job->recording->label,
                  "the source %s is empty: no recorded event matches '%s', and %s",
                  job->source->name, job->choice->events.items[0], buffer_text(&why));
    else
        warn_file(warnings, WARNING_PLAIN, job->recording->label,
                  "the source %s is empty: no recorded event matches '%s'%s. `stackdive events "
                  "--count` lists what there is",
                  job->source->name, job->choice->events.items[0],
                  job->choice->where.count > (size_t)chosen->needs_stack ? " and its conditions"
                                                                         : "");
    buffer_free(&why);
}

static bool finish(struct job *job, struct error *error)
{
    const struct chosen *chosen = job->state;
    struct warnings *warnings = &job->source->warnings;
    bool is_empty = job->source->samples.count == 0;

    if (chosen->unweighed > 0)
        warn(warnings, WARNING_INCOMPLETE,
             "--weight: left out %s event%s without a number in a field '%s'; the events report "
             "shows their fields",
             number_grouped((double)chosen->unweighed, 0).text, plural((double)chosen->unweighed),
             job->choice->weight);
    else if (is_empty)
        explain_emptiness(job);
    if (!is_empty && chosen->stackless > 0)
        warn(warnings, WARNING_NOTE, "%s of the chosen events had no stack; such events %s",
             number_grouped((double)chosen->stackless, 0).text,
             chosen->needs_stack ? "are left out"
                                 : "stand directly under their thread, and --where " ONLY_WITH_STACK
                                   " leaves them out");
    for (size_t i = 0; !is_empty && i < chosen->leaf.count; i++)
        if (!chosen->leaf.items[i].was_filled)
            warn(warnings, WARNING_INCOMPLETE,
                 "--leaf: none of the chosen events has a field '%s'; the events report shows "
                 "their fields",
                 chosen->leaf.items[i].field);
    return event_matcher_finish(chosen->matcher, warnings, error);
}

static void free_chosen(struct job *job)
{
    struct chosen *chosen = job->state;

    event_matcher_free(chosen->matcher);
    arena_free(&chosen->arena);
    ARRAY_FREE(chosen->leaf);
    map_free(&chosen->request_index);
    ARRAY_FREE(chosen->requests);
}

const struct analysis event_analysis = {
    .name = "event",
    .description = "the stacks of chosen events",
    .unit = "count",
    .kinds = ALL_KINDS,
    .reads_fields = true,
    .state_size = sizeof(struct chosen),
    .begin = begin,
    .take = take,
    .replay = replay,
    .finish = finish,
    .free = free_chosen,
};
