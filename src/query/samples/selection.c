#include "query/samples/selection.h"

#include "analysis/coverage.h"
#include "base/number.h"
#include "base/text.h"
#include "os/thread.h"
#include "pattern/patterns.h"
#include "query/filter/picker.h"
#include "query/filter/region_filter.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    SAMPLES_PER_UPDATE = 1 << 16,
    /* Samples hit their stacks at random, and waiting for memory would take most of the time. */
    LOOK_AHEAD = 24,
};

/* A stack's own process and thread frames decide. Where it has none, the sample's thread does. */
enum verdict {
    PROCESS_DECIDED = 1,
    THREAD_DECIDED = 2,
    ALL_DECIDED = PROCESS_DECIDED | THREAD_DECIDED,
    REFUSED = 4,
};

static unsigned judge_frame(struct owner_picker *pickers, const struct frames *frames, uint32_t id,
                            unsigned verdict)
{
    enum frame_kind kind = frames_kind(frames, id);
    unsigned decides = kind == FRAME_PROCESS  ? PROCESS_DECIDED
                       : kind == FRAME_THREAD ? THREAD_DECIDED
                                              : 0;

    if ((verdict & decides) == decides)
        return verdict;
    struct frame frame = frames_get(frames, id);
    if (picker_picks(kind == FRAME_PROCESS ? &pickers->processes : &pickers->threads, frame.id,
                     frame.method))
        return verdict | decides;
    return ALL_DECIDED | REFUSED;
}

static void judge_slots(struct selection *selection, struct owner_picker *pickers,
                        const struct frames *frames)
{
    const struct stacks *stacks = &selection->source->stacks;
    uint8_t *verdicts = allocate((size_t)stacks_count(stacks) + 1, sizeof *verdicts);

    verdicts[0] = (picker_given(&pickers->processes) ? 0 : PROCESS_DECIDED) |
                  (picker_given(&pickers->threads) ? 0 : THREAD_DECIDED);
    for (uint32_t id = 0; id < stacks_count(stacks); id++) {
        struct stack stack = stacks_get(stacks, id);
        unsigned verdict = verdicts[slot_of(stack.caller)];

        if ((verdict & ALL_DECIDED) != ALL_DECIDED)
            verdict = judge_frame(pickers, frames, stack.frame, verdict);
        verdicts[slot_of(id)] = (uint8_t)verdict;
    }
    selection->slot_verdicts = verdicts;
}

/* A thread's verdict has the bit of each picker that picks it. */
static void judge_threads(struct selection *selection, struct owner_picker *pickers,
                          const struct trace *trace)
{
    selection->thread_verdicts = allocate(trace->threads.count, sizeof(uint8_t));
    for (size_t i = 0; i < selection->source->samples.count; i++) {
        const struct sample *sample = &selection->source->samples.items[i];
        unsigned decided = selection->slot_verdicts[slot_of(sample->stack)] & ALL_DECIDED;

        if (decided == ALL_DECIDED || sample->thread == NONE)
            continue;
        const struct thread *thread = &trace->threads.items[sample->thread];
        const struct process *process =
            thread->process == NONE ? NULL : &trace->processes.items[thread->process];
        if (!(decided & PROCESS_DECIDED) && process &&
            picker_picks(&pickers->processes, process->pid, process->name))
            selection->thread_verdicts[sample->thread] |= PROCESS_DECIDED;
        if (!(decided & THREAD_DECIDED) &&
            picker_picks(&pickers->threads, thread->tid, thread->name))
            selection->thread_verdicts[sample->thread] |= THREAD_DECIDED;
    }
}

static void weigh_owners(const struct source *source, struct owner_picker *pickers,
                         const struct frames *frames)
{
    double *totals = allocate((size_t)stacks_count(&source->stacks) + 1, sizeof *totals);

    for (size_t i = 0; i < source->samples.count; i++)
        totals[slot_of(source->samples.items[i].stack)] += source->samples.items[i].weight;
    for (uint32_t id = stacks_count(&source->stacks); id-- > 0;) {
        struct stack stack = stacks_get(&source->stacks, id);
        enum frame_kind kind = frames_kind(frames, stack.frame);

        totals[slot_of(stack.caller)] += totals[slot_of(id)];
        if (frame_kind_is_owner(kind)) {
            struct frame frame = frames_get(frames, stack.frame);
            picker_weigh(kind == FRAME_PROCESS ? &pickers->processes : &pickers->threads, frame.id,
                         frame.method, totals[slot_of(id)]);
        }
    }
    free(totals);
}

static bool choose_owners(struct selection *selection, const struct document *document,
                          const struct query *query, struct warnings *warnings, struct error *error)
{
    const struct trace *trace = &document->trace;
    struct owner_picker pickers = { 0 };
    bool ok =
        owner_picker_init(&pickers, query->selection.processes, query->selection.threads, error);

    if (ok && (picker_given(&pickers.processes) || picker_given(&pickers.threads))) {
        judge_slots(selection, &pickers, &trace->frames);
        judge_threads(selection, &pickers, trace);
        /* A process or thread that has no samples in this source is still a valid choice. */
        if (document->recording && source_may_be_empty(selection->source->name))
            owner_picker_offer_all(&pickers, trace);
        if (picker_has_miss(&pickers.processes) || picker_has_miss(&pickers.threads))
            weigh_owners(selection->source, &pickers, &trace->frames);
        ok = owner_picker_finish(&pickers, warnings, error);
    }
    owner_picker_free(&pickers);
    return ok;
}

static bool choose_times(struct selection *selection, const struct query *query,
                         struct error *error)
{
    const struct source *source = selection->source;

    selection->start_ms =
        query->selection.start_ms.is_set ? query->selection.start_ms.value : -INFINITY;
    selection->end_ms = query->selection.end_ms.is_set ? query->selection.end_ms.value : INFINITY;
    if ((query->selection.start_ms.is_set || query->selection.end_ms.is_set) &&
        !source->has_times && source->samples.count > 0)
        return FAIL(error, ERROR_USAGE, "%s has no meaning here: these stacks carry no times",
                    query->selection.start_ms.is_set ? "--start" : "--end");
    if (selection->start_ms > selection->end_ms)
        return FAIL(error, ERROR_USAGE, "--start %s lies after --end %s",
                    number_plain(selection->start_ms, 4).text,
                    number_plain(selection->end_ms, 4).text);
    selection->start_ms -= TIME_SLACK_MS;
    selection->end_ms += TIME_SLACK_MS;
    return true;
}

/* The next functions choose the samples of saved stacks by their labels, for --where. */

enum { MOST_EXAMPLES = 8, EXAMPLE_COLUMNS = 40 };

struct condition {
    char *key;
    struct patterns pattern;
    bool is_number; /* so that 0x10 matches 16 */
    int64_t number;
    struct map answers; /* by the address of a text, which many labels may share */
};

static struct number_text digits_of(int64_t number)
{
    struct number_text digits;
    snprintf(digits.text, sizeof digits.text, "%" PRId64, number);
    return digits;
}

void labels_add_examples(struct buffer *out, const struct labels *labels, const char *key)
{
    struct map seen = { 0 };
    for (size_t i = 0; i < labels->list.count && seen.count <= MOST_EXAMPLES; i++) {
        const struct label *label = &labels->list.items[i];
        const char *text = key ? label->text : label->key;
        uint64_t identity = text ? (uintptr_t)text : (uint64_t)label->number;
        if ((key && compare_any_case(label->key, key) != 0) || map_get(&seen, identity) != NONE)
            continue;
        struct number_text digits = digits_of(label->number);
        text = seen.count == MOST_EXAMPLES ? "..." : text ? text : digits.text;
        size_t size = text_fit(text, EXAMPLE_COLUMNS);
        buffer_format(out, "%s%.*s%s", seen.count ? ", " : "", (int)size, text,
                      text[size] ? "..." : "");
        map_put(&seen, identity, 0);
    }
    map_free(&seen);
}

static bool meets(struct condition *condition, const struct label *label)
{
    if (compare_any_case(label->key, condition->key) != 0)
        return false;
    if (!label->text)
        return (condition->is_number && label->number == condition->number) ||
               patterns_match(&condition->pattern, digits_of(label->number).text);
    if (map_get(&condition->answers, (uintptr_t)label->text) == NONE)
        map_put(&condition->answers, (uintptr_t)label->text,
                patterns_match(&condition->pattern, label->text));
    return map_get(&condition->answers, (uintptr_t)label->text);
}

static void warn_unmet(const struct labels *labels, const char *text, const char *key,
                       struct warnings *warnings)
{
    struct buffer examples = { 0 };
    labels_add_examples(&examples, labels, key);
    bool has_key = examples.size > 0;
    if (!has_key)
        labels_add_examples(&examples, labels, NULL);
    warn(warnings, WARNING_INCOMPLETE, "--where '%s' matches no sample; %s%s", text,
         has_key         ? "that label has the values "
         : examples.size ? "the labels are "
                         : "the file has no labels",
         buffer_text(&examples));
    buffer_free(&examples);
}

/* Clears the verdict of each set that does not meet the condition. False when none meets it. */
static bool judge_sets(const struct labels *labels, struct condition *condition, bool *verdicts)
{
    bool *is_met = allocate(stacks_count(&labels->sets), sizeof *is_met), is_ever_met = false;
    for (uint32_t id = 0; id < stacks_count(&labels->sets); id++) {
        struct stack set = stacks_get(&labels->sets, id);
        is_met[id] = (set.caller != NONE && is_met[set.caller]) ||
                     meets(condition, &labels->list.items[set.frame]);
        verdicts[id + 1] &= is_met[id];
        is_ever_met |= is_met[id];
    }
    free(is_met);
    return is_ever_met;
}

static bool apply_condition(const struct labels *labels, const char *text, bool *verdicts,
                            struct warnings *warnings, struct error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return FAIL(error, ERROR_USAGE, "--where '%s': expected LABEL=PATTERN, such as route=/cart",
                    text);
    struct condition condition = { .key = copy_text(text) };
    condition.key[equals - text] = '\0';
    condition.is_number = parse_signed(equals + 1, &condition.number);
    bool ok = patterns_add(&condition.pattern, equals + 1, error);
    if (ok && !judge_sets(labels, &condition, verdicts))
        warn_unmet(labels, text, condition.key, warnings);
    ok = ok && patterns_ok(&condition.pattern, error);
    free(condition.key);
    patterns_free(&condition.pattern);
    map_free(&condition.answers);
    return ok;
}

/*
 * Returns whether each set of labels meets all the conditions, at its id + 1 and with the empty set
 * first, for the caller to free. Warns of a condition that no label meets. NULL after a usage
 * error.
 */
static bool *label_filter_judge(const struct labels *labels, struct texts conditions,
                                struct warnings *warnings, struct error *error)
{
    bool *verdicts = allocate((size_t)stacks_count(&labels->sets) + 1, sizeof *verdicts);
    for (uint32_t id = 0; id < stacks_count(&labels->sets); id++)
        verdicts[id + 1] = true;
    for (size_t i = 0; i < conditions.count; i++) {
        if (!apply_condition(labels, conditions.items[i], verdicts, warnings, error)) {
            free(verdicts);
            return NULL;
        }
    }
    return verdicts;
}

/* In a recording, --where has already chosen the events that the source is made of. */
static bool choose_labels(struct selection *selection, const struct document *document,
                          const struct query *query, struct warnings *warnings, struct error *error)
{
    const struct event_source *chosen = &query->selection.source.custom;

    if (document->events || chosen->where.count == 0 || chosen->events.count > 0)
        return true;
    selection->label_verdicts =
        label_filter_judge(&document->trace.labels, chosen->where, warnings, error);
    return selection->label_verdicts != NULL;
}

bool selection_init(struct selection *selection, struct document *document,
                    const struct source *source, const struct query *query,
                    struct warnings *warnings, struct progress *progress, struct error *error)
{
    *selection = (struct selection){ .source = source };
    if (!choose_times(selection, query, error) ||
        !choose_labels(selection, document, query, warnings, error) ||
        !choose_owners(selection, document, query, warnings, error))
        return false;
    if (!query_has_spans(&query->selection))
        return true;
    selection->regions = region_filter_new(document, query, warnings, progress, error);
    return selection->regions != NULL;
}

void selection_free(struct selection *selection)
{
    free(selection->slot_verdicts);
    free(selection->thread_verdicts);
    free(selection->label_verdicts);
    free(selection->counts);
    region_filter_free(selection->regions);
}

static bool is_picked(const struct selection *selection, const struct sample *sample)
{
    unsigned verdict = selection->slot_verdicts[slot_of(sample->stack)];

    if (sample->thread != NONE)
        verdict |= selection->thread_verdicts[sample->thread];
    return verdict == ALL_DECIDED;
}

static bool has_chosen_labels(const struct selection *selection, const struct sample *sample)
{
    const struct source *source = selection->source;
    size_t index = (size_t)(sample - source->samples.items);

    return index < source->label_sets.count &&
           selection->label_verdicts[slot_of(source->label_sets.items[index])];
}

static double length_of(const struct source *source, double weight)
{
    return source->is_time_metric && weight > 0 ? weight : 0;
}

/* Cuts a sample down to the part that is selected, if there is one. */
static inline bool select_part(const struct selection *selection, const struct sample *sample,
                               struct timed_weight *part)
{
    double length = length_of(selection->source, sample->weight);
    double end_ms = sample->time_ms + length;

    if (sample->time_ms > selection->end_ms || end_ms < selection->start_ms ||
        (selection->slot_verdicts && !is_picked(selection, sample)) ||
        (selection->label_verdicts && !has_chosen_labels(selection, sample)))
        return false;
    *part = (struct timed_weight){ sample->time_ms, sample->weight };
    if (sample->time_ms < selection->start_ms || end_ms > selection->end_ms) {
        part->time_ms = MAX(sample->time_ms, selection->start_ms);
        part->weight = length = MIN(end_ms, selection->end_ms) - part->time_ms;
    }
    if (!selection->regions)
        return true;
    double share = region_filter_share(selection->regions, sample->thread, part->time_ms, length,
                                       &part->time_ms);
    part->weight *= share;
    return share > 0;
}

bool selection_part(const struct selection *selection, const struct sample *sample,
                    struct timed_weight *part)
{
    return select_part(selection, sample, part);
}

/* Returns the slot of a sample, or 0 past the last one. */
static inline uint32_t slot_at(const struct source *source, size_t index)
{
    return index < source->samples.count ? slot_of(source->samples.items[index].stack) : 0;
}

struct extent {
    double first_ms, last_ms;
};

/* Weighs the samples from `at` on that have one stack, and returns the index after them. */
static inline size_t weigh_run(const struct selection *selection, size_t at, size_t limit,
                               struct weighed *weighed, struct extent *extent)
{
    const struct source *source = selection->source;
    const struct sample *samples = source->samples.items;
    uint32_t stack = samples[at].stack, slot = slot_of(stack), selected = 0;
    double weight = weighed->weight[slot];
    struct extent seen = *extent;

    for (; at < limit && samples[at].stack == stack; at++) {
        struct timed_weight part;

        seen.first_ms = MIN(seen.first_ms, samples[at].time_ms);
        seen.last_ms =
            MAX(seen.last_ms, samples[at].time_ms + length_of(source, samples[at].weight));
        if (select_part(selection, &samples[at], &part)) {
            weight += part.weight;
            selected++;
        }
    }
    *extent = seen;
    weighed->weight[slot] = weight;
    set_mark(weighed, slot, selected > 0 ? MARK_SAMPLED : 0);
    if (selection->counts)
        selection->counts[slot] += selected;
    return at;
}

/* A range of samples to weigh. */
struct weighing {
    const struct selection *selection;
    struct weighed *weighed;
    struct progress *progress;
    size_t from, to;
    struct extent extent;
};

static void weigh_range(void *context)
{
    struct weighing *range = context;
    const struct source *source = range->selection->source;
    struct weighed *weighed = range->weighed;
    struct extent extent = range->extent;
    struct error later; /* the caller asks again */

    for (size_t at = range->from; at < range->to;) {
        size_t limit = MIN(at + SAMPLES_PER_UPDATE, range->to);

        if (!progress_update(range->progress, at - range->from, &later))
            return;
        while (at < limit) {
            __builtin_prefetch(&weighed->weight[slot_at(source, at + LOOK_AHEAD)]);
            __builtin_prefetch(&weighed->marks[slot_at(source, at + LOOK_AHEAD)]);
            at = weigh_run(range->selection, at, limit, weighed, &extent);
        }
    }
    range->extent = extent;
}

/*
 * Returns where the samples can be parted so that no stack has some on both sides; else their
 * count.
 */
static size_t middle_of(const struct selection *selection)
{
    const struct source *source = selection->source;
    size_t at = source->samples.count / 2;

    if (!source->is_arranged || at == 0)
        return source->samples.count;
    while (at < source->samples.count && slot_at(source, at) == slot_at(source, at - 1))
        at++;
    return at;
}

bool selection_weigh(struct selection *selection, bool will_list_times, struct weighed *weighed,
                     struct result *result, struct progress *progress, struct error *error)
{
    const struct source *source = selection->source;
    size_t middle = middle_of(selection), count = source->samples.count;
    struct weighing first = { selection, weighed, progress, 0, middle, { INFINITY, -INFINITY } };
    struct weighing second = { selection, weighed, progress, middle, count, first.extent };
    struct side_task aside;

    if (will_list_times)
        selection->counts = allocate(weighed->slots, sizeof *selection->counts);
    progress_begin(progress, "filtering", middle);
    side_task_start(&aside, weigh_range, &second, count - middle);
    weigh_range(&first);
    side_task_wait(&aside);
    if (source->has_times && count > 0) {
        result->first_ms = MIN(first.extent.first_ms, second.extent.first_ms);
        result->last_ms = MAX(first.extent.last_ms, second.extent.last_ms);
    }
    return progress_update(progress, middle, error);
}

/* Fills tree.first_time, and replaces the node of each slot with the index of its first time. */
static void place_times(const struct selection *selection, uint32_t *node_of, struct tree *tree)
{
    const uint32_t *counts = selection->counts;
    uint32_t slots = stacks_count(&selection->source->stacks) + 1;
    /*
     * Each node is counted two entries further on, so that after filling its own entry is its
     * start.
     */
    uint32_t *first = tree->first_time = allocate((size_t)tree->count + 2, sizeof *first);

    for (uint32_t slot = 0; slot < slots; slot++)
        if (node_of[slot] != NONE)
            first[node_of[slot] + 2] += counts[slot];
    for (uint32_t node = 0, sum = 0, count = tree->count; node < count; node++)
        first[node + 2] = sum += first[node + 2];
    tree->times = reallocate(NULL, first[tree->count + 1], sizeof *tree->times);
    for (uint32_t slot = 0; slot < slots; slot++) {
        if (node_of[slot] != NONE) {
            uint32_t *next = &first[node_of[slot] + 1];
            node_of[slot] = *next;
            *next += counts[slot];
        }
    }
}

/* A range of samples whose times are to be listed. */
struct listing {
    const struct selection *selection;
    uint32_t *next; /* by slot: where its next time goes, or NONE */
    struct timed_weight *times;
    struct progress *progress;
    size_t from, to;
};

static void list_range(void *context)
{
    const struct listing range = *(struct listing *)context;
    /* No time that is written can change these copies, so they stay in registers. */
    const struct source source = *range.selection->source;
    struct selection selection = *range.selection;
    const struct sample *samples = source.samples.items;

    selection.source = &source;
    for (size_t at = range.from, checked = at; at < range.to;) {
        uint32_t stack = samples[at].stack, next = range.next[slot_of(stack)];
        struct timed_weight part;

        for (; at < range.to && samples[at].stack == stack; at++)
            if (next != NONE && select_part(&selection, &samples[at], &part))
                range.times[next++] = part;
        range.next[slot_of(stack)] = next;
        if (at - checked >= SAMPLES_PER_UPDATE) {
            if (progress_cancelled(range.progress))
                return;
            checked = at;
        }
    }
}

bool selection_list_times(const struct selection *selection, uint32_t *node_of, struct tree *tree,
                          struct progress *progress, struct error *error)
{
    size_t middle = middle_of(selection), count = selection->source->samples.count;
    struct side_task aside;

    progress_begin(progress, "building the timeline", 0);
    place_times(selection, node_of, tree);

    struct listing first = { selection, node_of, tree->times, progress, 0, middle };
    struct listing second = { selection, node_of, tree->times, progress, middle, count };
    side_task_start(&aside, list_range, &second, count - middle);
    list_range(&first);
    side_task_wait(&aside);
    return progress_update(progress, 0, error);
}
