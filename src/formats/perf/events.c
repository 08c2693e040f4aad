#include "formats/perf/events.h"

#include <ctype.h>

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

bool perf_event_counts_nanoseconds(struct perf_event event)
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
    return is_word && !perf_event_counts_nanoseconds(event) ? name : bytes_of_text("events");
}
