/* PerfView's JSON: {"StackSource": {"Samples": [...]}}, each with its frames leaf first. */
#include "formats/stacks/saved.h"

#include <inttypes.h>
#include <math.h>

enum place { SOURCE = 1, SAMPLES, SAMPLE, TIME, METRIC, STACK, FRAME };

static const struct json_rule rules[] = {
    { JSON_ROOT, "StackSource", SOURCE },
    { SOURCE, "Samples", SAMPLES },
    { SAMPLES, NULL, SAMPLE },
    { SAMPLE, "Time", TIME },
    { SAMPLE, "Metric", METRIC },
    { SAMPLE, "Stack", STACK },
    { STACK, NULL, FRAME },
};

struct reader {
    struct trace *trace;
    struct source *source;
    struct frame_names names;
    struct skipped skipped;
    struct sample sample;
    ARRAY(uint32_t) leaf_first;
    bool has_bad_stack;
};

static void finish_sample(struct reader *reader)
{
    reader->trace->event_count++;
    if (isnan(reader->sample.time_ms) || isnan(reader->sample.weight)) {
        skipped_add(&reader->skipped,
                    "the Time or Metric of sample %" PRIu64 " is not a number such as 1234.5",
                    reader->trace->event_count);
        return;
    }
    if (reader->has_bad_stack) {
        skipped_add(&reader->skipped, "the Stack of sample %" PRIu64 " is not a list of names",
                    reader->trace->event_count);
        return;
    }
    reader->sample.stack = stack_of_leaf_first(&reader->source->stacks, NONE,
                                               reader->leaf_first.items, reader->leaf_first.count);
    ARRAY_PUSH(reader->source->samples, reader->sample);
}

static bool visit(void *context, const struct json_item *item, struct error *error)
{
    struct reader *reader = context;
    (void)error;
    if (item->place == SAMPLE && item->kind == JSON_OBJECT) {
        reader->sample = (struct sample){ .weight = 1, .thread = NONE };
        reader->leaf_first.count = 0;
        reader->has_bad_stack = false;
    } else if (item->place == SAMPLE && item->kind == JSON_OBJECT_END) {
        finish_sample(reader);
    } else if (item->place == SAMPLE && starts_value(item)) {
        skipped_add(&reader->skipped, "a sample is not an object");
    } else if (item->place == TIME) {
        reader->sample.time_ms = number_or_nan(item);
        reader->source->has_times = true;
    } else if (item->place == METRIC) {
        reader->sample.weight = number_or_nan(item);
    } else if (item->place == FRAME && item->kind == JSON_STRING) {
        ARRAY_PUSH(reader->leaf_first, frame_names_get(&reader->names, reader->trace, item->text));
    } else if (item->place == FRAME ||
               (item->place == STACK && starts_other_than(item, JSON_ARRAY))) {
        reader->has_bad_stack = true;
    }
    return true;
}

static const struct json_handler handler = { rules, COUNT_OF(rules), visit };

static int probe(const struct member *member)
{
    return saved_json_places(member, &handler) & PLACE_BIT(SAMPLES) ? 90 : 0;
}

static bool read_json(const struct read_request *request, struct error *error)
{
    struct reader reader = { .trace = request->trace, .names.have_directories = true };
    struct error stopped = { 0 };
    reader.source = trace_add_source(request->trace, "stacks", "metric");
    saved_read_json(request, &handler, &reader, &stopped);
    frame_names_free(&reader.names);
    ARRAY_FREE(reader.leaf_first);
    return saved_finish(request, &reader.skipped, &stopped, error);
}

const struct format perfview_json_format = {
    .name = "perfview-json",
    .description = "PerfView JSON",
    .probe = probe,
    .read = read_json,
};
