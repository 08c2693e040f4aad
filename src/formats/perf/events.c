#include "formats/perf/events.h"

#include "base/number.h"
#include "formats/stacks/saved.h"

#include <ctype.h>
#include <math.h>

/* "PMU/EVENT/MODIFIERS", "EVENT/TERMS/MODIFIERS" or "EVENT:MODIFIERS". */
struct spelling {
    struct bytes pmu, event, modifiers;
};

/* Returns what comes before `mark`, or all of `text`, and leaves what follows in `text`. */
static struct bytes take_until(struct bytes *text, char mark)
{
    const uint8_t *found = text->size > 0 ? memchr(text->data, mark, text->size) : NULL;
    struct bytes start = bytes_of(text->data, found ? (size_t)(found - text->data) : text->size);
    *text = found ? bytes_of(found + 1, text->size - start.size - 1) : bytes_of_text("");
    return start;
}

/* Takes a final ":MODIFIERS" off the event. */
static struct bytes take_modifiers(struct bytes *event)
{
    static const char letters[] = "ukhpPGHSDIWebRX";
    size_t start = event->size;
    while (start > 0 && memchr(letters, event->data[start - 1], sizeof letters - 1))
        start--;
    if (start < 2 || event->data[start - 1] != ':')
        return bytes_of_text("");
    struct bytes modifiers = bytes_of(event->data + start, event->size - start);
    event->size = start - 1;
    return modifiers;
}

/* A processor with two kinds of core has a counting unit for each. */
static bool is_for_one_kind_of_core(struct bytes pmu)
{
    static const char *const starts[] = { "cpu_core", "cpu_atom", "cpu_lowpower",
                                          "armv8_",   "armv9_",   "apple_" };
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (bytes_start_with(pmu, starts[i]))
            return true;
    }
    return false;
}

static struct spelling spelling_of(struct bytes name)
{
    struct spelling spelling = { bytes_of_text(""), name, bytes_of_text("") };
    if (bytes_contain(name, "/")) {
        struct bytes first = take_until(&name, '/'), second = take_until(&name, '/');
        spelling.modifiers =
            bytes_start_with(name, ":") ? bytes_of(name.data + 1, name.size - 1) : name;
        if (is_for_one_kind_of_core(first) || bytes_are(first, "cpu")) {
            spelling.pmu = first;
            spelling.event = second;
        } else if (second.size == 0 ||
                   (bytes_contain(second, "=") && !bytes_contain(second, "event=") &&
                    !bytes_contain(second, "config="))) {
            spelling.event = first;
        } else {
            spelling.event.size = first.size + 1 + second.size;
        }
    }
    if (spelling.modifiers.size == 0)
        spelling.modifiers = take_modifiers(&spelling.event);
    return spelling;
}

struct perf_event perf_event_named(struct bytes name)
{
    static const char *const aliases[][2] = {
        { "cpu-cycles", "cycles" },         { "cpu_cycles", "cycles" },
        { "faults", "page-faults" },        { "cs", "context-switches" },
        { "migrations", "cpu-migrations" }, { "branch-instructions", "branches" },
    };
    struct spelling spelling = spelling_of(name);
    struct bytes terms = spelling.event, first = take_until(&terms, ',');
    struct perf_event event = { .counted = bytes_contain(first, "=") ? spelling.event : first,
                                .modifiers = spelling.modifiers };
    event.is_tracepoint = bytes_contain(event.counted, ":");
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (bytes_are(event.counted, aliases[i][0]))
            event.counted = bytes_of_text(aliases[i][1]);
    }
    return event;
}

void perf_event_add_source_name(struct buffer *out, struct bytes name)
{
    struct spelling spelling = spelling_of(name);
    if (!is_for_one_kind_of_core(spelling.pmu) || spelling.event.size == 0) {
        buffer_add(out, name.data, name.size);
        return;
    }
    buffer_add(out, spelling.event.data, spelling.event.size);
    if (spelling.modifiers.size > 0)
        buffer_add_char(out, ':');
    buffer_add(out, spelling.modifiers.data, spelling.modifiers.size);
}

bool perf_event_is_clock(struct perf_event event)
{
    return bytes_are(event.counted, "cpu-clock") || bytes_are(event.counted, "task-clock");
}

static bool counts_nanoseconds(struct perf_event event)
{
    return perf_event_is_clock(event) || bytes_are(event.counted, "offcpu-time") ||
           bytes_start_with(event.counted, "sched:sched_stat_");
}

struct bytes perf_event_unit(struct perf_event event)
{
    struct bytes name = event.counted;
    /* A raw event is "r" and a number. */
    bool is_word = name.size > 1 && !(name.data[0] == 'r' && isdigit(name.data[1]));
    for (size_t i = 0; i < name.size; i++)
        is_word &= isalnum(name.data[i]) || name.data[i] == '-' || name.data[i] == '_';
    return is_word && !counts_nanoseconds(event) ? name : bytes_of_text("events");
}

static const char unnamed_event[] = "stacks";

static struct source *find_or_add_source(struct trace *trace, struct bytes event)
{
    struct buffer spelled = { 0 };
    perf_event_add_source_name(&spelled, event);
    const char *name = spelled.size > 0 ? trace_text(trace, buffer_bytes(&spelled)) : unnamed_event;
    buffer_free(&spelled);
    struct source *source = trace_find_source(trace, name);
    return source ? source : trace_add_source(trace, name, "samples");
}

struct source *perf_sources_get(struct perf_sources *sources, struct trace *trace,
                                struct bytes event)
{
    uint32_t id = intern_find(&sources->events, event);
    if (id != NONE)
        return sources->source_of_event.items[id];
    if (intern_count(&sources->events) == PERF_MOST_EVENTS)
        return NULL;
    intern_add(&sources->events, event);
    ARRAY_PUSH(sources->source_of_event, find_or_add_source(trace, event));
    return ARRAY_LAST(sources->source_of_event);
}

static void set_unit(struct source *source, struct bytes unit)
{
    struct buffer copy = { 0 };
    buffer_add(&copy, unit.data, unit.size);
    free(source->unit);
    source->unit = buffer_release(&copy);
}

/* Returns how many samples give no period. */
static size_t fill_missing_periods(struct source *source)
{
    size_t missing = 0;
    for (size_t i = 0; i < source->samples.count; i++) {
        if (isnan(source->samples.items[i].weight)) {
            source->samples.items[i].weight = 1;
            missing++;
        }
    }
    return missing;
}

static bool has_period_above_one(const struct source *source)
{
    for (size_t i = 0; i < source->samples.count; i++) {
        if (source->samples.items[i].weight > 1)
            return true;
    }
    return false;
}

static void count_samples(struct source *source)
{
    for (size_t i = 0; i < source->samples.count; i++)
        source->samples.items[i].weight = 1;
}

static void weigh_in_own_unit(struct source *source)
{
    struct perf_event event = perf_event_named(bytes_of_text(source->name));
    if (!counts_nanoseconds(event)) {
        bool is_unnamed = strcmp(source->name, unnamed_event) == 0;
        set_unit(source, is_unnamed ? bytes_of_text("period") : perf_event_unit(event));
    } else if (has_period_above_one(source)) {
        /* No timer fires each nanosecond: under `perf record -c 1`, the period is only a count. */
        set_unit(source, bytes_of_text("ms"));
        for (size_t i = 0; i < source->samples.count; i++)
            source->samples.items[i].weight /= 1e6;
    }
}

static void weigh(struct source *source, const struct read_request *request)
{
    size_t missing = fill_missing_periods(source);
    bool wants_periods = request->weight == READ_WEIGHT_PERIOD;
    if (wants_periods)
        set_unit(source, bytes_of_text("period"));
    else if (missing > 0 || request->weight == READ_WEIGHT_SAMPLES)
        count_samples(source);
    else
        weigh_in_own_unit(source);

    bool is_mixed = request->weight == READ_WEIGHT_DEFAULT && missing < source->samples.count;
    if (missing > 0 && (wants_periods || is_mixed))
        warn_file(&source->warnings, WARNING_PLAIN, request->label,
                  "%s of the samples give no period%s; print it with perf script -F +period",
                  number_grouped((double)missing, 0).text,
                  wants_periods ? " and weigh 1" : ", so every sample counts once");
}

/* Events come nearly in order, so the first is not always the earliest. */
static void count_times_from_earliest(struct trace *trace)
{
    double earliest = 0;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct source *source = trace->sources.items[i];
        for (size_t k = 0; k < source->samples.count; k++)
            earliest = MIN(earliest, source->samples.items[k].time_ms);
    }
    for (size_t i = 0; i < trace->sources.count && earliest < 0; i++) {
        struct source *source = trace->sources.items[i];
        for (size_t k = 0; k < source->samples.count && source->has_times; k++)
            source->samples.items[k].time_ms -= earliest;
    }
}

/* The first source is the default, which should be the busiest of the events that time the CPU. */
static void choose_default_source(struct trace *trace)
{
    size_t best = 0, best_count = 0;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct source *source = trace->sources.items[i];
        bool is_cpu = strstr(source->name, "cycles") || strstr(source->name, "clock");
        if (is_cpu && source->samples.count > best_count) {
            best = i;
            best_count = source->samples.count;
        }
    }
    saved_make_default(trace, best);
}

void perf_sources_finish(struct perf_sources *sources, const struct read_request *request)
{
    for (size_t i = 0; i < request->trace->sources.count; i++)
        weigh(request->trace->sources.items[i], request);
    count_times_from_earliest(request->trace);
    choose_default_source(request->trace);
    intern_free(&sources->events);
    ARRAY_FREE(sources->source_of_event);
}
