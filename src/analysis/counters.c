/*
 * An EventSource logs each of its counters once in an interval, as a self-describing event whose
 * only field is a struct.
 */
#include "analysis/counters.h"

#include "base/number.h"
#include "base/text.h"
#include "events/fields.h"

#include <math.h>

enum { MEAN, LEAST, MOST, COUNT, INCREMENT, SECONDS, NUMBER_COUNT };
enum { NAME, TITLE, UNIT, SERIES, TEXT_COUNT };

/* What an event does not have is NAN or "". */
struct payload {
    double numbers[NUMBER_COUNT];
    const char *texts[TEXT_COUNT];
};

static bool is_counter(const struct event_type *type)
{
    return strcmp(type->name, "EventCounters") == 0;
}

static void read_member(struct job *job, const struct field *field, struct payload *payload)
{
    static const char *const numbers[] = {
        "Mean", "Min", "Max", "Count", "Increment", "IntervalSec"
    };
    static const char *const texts[] = { "Name", "DisplayName", "DisplayUnits", "Series" };
    double number;

    for (size_t i = 0; i < NUMBER_COUNT; i++)
        if (strcmp(field->name, numbers[i]) == 0 && field_number(field, &number))
            payload->numbers[i] = number;
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        if (strcmp(field->name, texts[i]) != 0)
            continue;
        buffer_truncate(&job->text, 0);
        field_add_text(field, SPELL_PLAIN, &job->text);
        payload->texts[i] = trace_text(job->trace, buffer_bytes(&job->text));
    }
}

/* Some formats wrap the struct in another. */
static struct payload read_payload(struct job *job, const struct event *event)
{
    struct payload payload = { { NAN, NAN, NAN, NAN, NAN, NAN }, { "", "", "", "" } };
    struct field_reader reader = field_reader_of(event);
    struct field field;

    while (field_next(&reader, &field)) {
        if (field.kind == FIELD_STRUCT)
            reader = field_reader_inside(&field);
        else
            read_member(job, &field, &payload);
    }
    return payload;
}

/*
 * The timer is always a little off. While it is, the interval counts as the one that was asked
 * for, so that 3 exceptions in a second are not shown as 2.98.
 */
static double seconds_of(const struct payload *payload)
{
    const char *prefix = "Interval=", *series = payload->texts[SERIES];
    double measured = payload->numbers[SECONDS], asked_ms;

    return text_starts_with(series, prefix) && parse_real(series + strlen(prefix), &asked_ms) &&
                   fabs(measured * 1000 - asked_ms) <= asked_ms / 10
               ? asked_ms / 1000
               : measured;
}

static struct counter_reading reading_of(const struct payload *payload, double time_ms)
{
    const double *numbers = payload->numbers;
    double mean = numbers[MEAN];

    if (isnan(numbers[INCREMENT]))
        return (struct counter_reading){ time_ms, mean, fmin(numbers[LEAST], mean),
                                         fmax(numbers[MOST], mean),
                                         isnan(numbers[COUNT]) ? 1 : numbers[COUNT] };
    double seconds = seconds_of(payload), rate = numbers[INCREMENT] / seconds;
    return (struct counter_reading){ time_ms, rate, rate, rate, seconds };
}

static struct counter *counter_of(struct job *job, const struct record *record,
                                  const struct payload *payload)
{
    struct counters *counters = job->state;
    struct counter counter = {
        .thread = record->thread,
        .first_ms = record->event->time_ms,
        .provider = trace_text(job->trace, bytes_of_text(record->event->type->provider_name)),
        .name = payload->texts[NAME],
        .title = payload->texts[TITLE],
        .unit = payload->texts[UNIT],
        .is_incrementing = !isnan(payload->numbers[INCREMENT]),
    };
    const uintptr_t key[] = { process_of_thread(job->trace, record->thread),
                              (uintptr_t)counter.provider, (uintptr_t)counter.name,
                              counter.is_incrementing };
    uint32_t index = intern_add(&counters->keys, bytes_of(key, sizeof key));

    if (index == counters->list.count)
        ARRAY_PUSH(counters->list, counter);
    return &counters->list.items[index];
}

static void take(struct job *job, const struct record *record)
{
    struct payload payload = read_payload(job, record->event);
    if (!*payload.texts[NAME])
        return;

    struct counter *counter = counter_of(job, record, &payload);
    struct counter_reading reading = reading_of(&payload, record->event->time_ms);
    /* An interval in which nothing was measured has a mean of 0, which is no reading. */
    if (isfinite(reading.mean) && reading.weight > 0)
        ARRAY_PUSH(counter->readings, reading);
}

static void release(void *state)
{
    struct counters *counters = state;

    for (size_t i = 0; i < counters->list.count; i++)
        ARRAY_FREE(counters->list.items[i].readings);
    ARRAY_FREE(counters->list);
    intern_free(&counters->keys);
}

const struct collector counters_collector = {
    .analysis = { .name = "counters",
                  .takes_type = is_counter,
                  .reads_fields = true,
                  .state_size = sizeof(struct counters),
                  .take = take },
    .release = release,
};
