/*
 * speedscope's own format: a table of frames, and profiles that are sampled or evented. Keys come
 * in any order, the table often last, so stacks hold the file's frame numbers until the end.
 * Profiles of one unit add up to one source. The writer adds the key "unitName", since the
 * format knows few units.
 */
#include "formats/stacks/links.h"
#include "formats/stacks/open_frames.h"
#include "formats/stacks/saved.h"
#include "formats/stacks/writers.h"
#include "model/namesakes.h"

#include <inttypes.h>
#include <math.h>

enum place {
    SCHEMA = 1,
    EXPORTER,
    SHARED,
    FRAMES,
    FRAME,
    FRAME_NAME,
    FRAME_FILE,
    FRAME_LINE,
    PROFILES,
    PROFILE,
    PROFILE_NAME,
    UNIT,
    UNIT_NAME,
    START,
    END,
    SAMPLES,
    SAMPLE,
    SAMPLE_FRAME,
    WEIGHTS,
    WEIGHT,
    EVENTS,
    EVENT,
    EVENT_TYPE,
    EVENT_FRAME,
    EVENT_TIME,
};

static const struct json_rule rules[] = {
    { EVENT, "type", EVENT_TYPE },       { EVENT, "frame", EVENT_FRAME },
    { EVENT, "at", EVENT_TIME },         { SAMPLE, NULL, SAMPLE_FRAME },
    { JSON_ROOT, "$schema", SCHEMA },    { JSON_ROOT, "shared", SHARED },
    { SHARED, "frames", FRAMES },        { FRAMES, NULL, FRAME },
    { FRAME, "name", FRAME_NAME },       { JSON_ROOT, "profiles", PROFILES },
    { PROFILES, NULL, PROFILE },         { PROFILE, "name", PROFILE_NAME },
    { PROFILE, "unit", UNIT },           { PROFILE, "unitName", UNIT_NAME },
    { PROFILE, "startValue", START },    { PROFILE, "endValue", END },
    { PROFILE, "samples", SAMPLES },     { SAMPLES, NULL, SAMPLE },
    { PROFILE, "weights", WEIGHTS },     { WEIGHTS, NULL, WEIGHT },
    { PROFILE, "events", EVENTS },       { EVENTS, NULL, EVENT },
    { FRAME, "file", FRAME_FILE },       { FRAME, "line", FRAME_LINE },
    { JSON_ROOT, "exporter", EXPORTER },
};

/* A frame number that no table can hold. */
enum { BAD_FRAME = INT32_MAX, MOST_UNITS = 16 };

struct profile {
    const char *name, *unit, *unit_name; /* NULL when not given */
    bool is_evented;
    bool is_in_order; /* it is sampled, and its samples follow each other in time */
    double start, end; /* NAN when not given */
    size_t first_sample, end_sample;
};

struct frame_event {
    char type;
    uint32_t frame;
    double time;
};

struct reader {
    const struct read_request *request;
    struct trace *trace;
    struct skipped skipped;
    ARRAY(uint32_t) frames; /* the trace's, by the file's number; NONE for a malformed one */
    ARRAY(struct profile) profiles;
    struct stacks stacks; /* of the file's numbers */
    ARRAY(struct sample) samples; /* in each profile's own unit */
    struct buffer frame_name, frame_file;
    int64_t frame_line;
    bool is_own_export; /* its names are final, so a file only says where a line lies */

    /* The profile being read. */
    bool is_in_profile, has_weights;
    struct profile profile;
    ARRAY(double) weights;
    uint32_t stack;
    struct frame_event event;
    struct open_frames open;
    double now; /* NAN before the first event */
};

static uint32_t frame_number(const struct json_item *item)
{
    int64_t number;
    bool is_valid = id_of_number(number_or_nan(item), &number) && number >= 0 && number < BAD_FRAME;
    return is_valid ? (uint32_t)number : BAD_FRAME;
}

/* A time before the last one counts as the last one. */
static void advance_to(struct reader *reader, double time)
{
    if (time > reader->now && reader->open.list.count > 0) {
        uint32_t stack = open_frames_stack(&reader->open, &reader->stacks);
        ARRAY_PUSH(reader->samples,
                   (struct sample){ reader->now, time - reader->now, stack, NONE });
    }
    reader->now = fmax(reader->now, time);
}

static bool apply_event(struct reader *reader, struct error *error)
{
    struct frame_event event = reader->event;
    uint64_t number = ++reader->trace->event_count;
    size_t unused;
    if (isnan(event.time) || event.frame == BAD_FRAME || (event.type != 'O' && event.type != 'C')) {
        skipped_add(&reader->skipped, "event %" PRIu64 " lacks its type, frame or time", number);
        return true;
    }
    advance_to(reader, event.time);
    if (event.type == 'O')
        open_frames_enter(&reader->open, event.frame, 0);
    else if (!open_frames_leave(&reader->open, event.frame, &unused))
        skipped_add(&reader->skipped, "event %" PRIu64 " closes a frame that is not open", number);
    if (reader->open.visits > 16 * number + 1000000)
        return FAIL(error, ERROR_INPUT, "too many frames close before the ones that they call");
    return true;
}

static void start_profile(struct reader *reader)
{
    reader->profile = (struct profile){ .start = NAN, .end = NAN };
    reader->profile.first_sample = reader->samples.count;
    reader->is_in_profile = true;
    reader->has_weights = false;
    reader->weights.count = 0;
    reader->now = NAN;
}

static void apply_weights(struct reader *reader, bool is_whole)
{
    size_t first = reader->profile.first_sample, count = reader->samples.count - first;
    if (is_whole && !reader->has_weights)
        return;
    if (is_whole && count != reader->weights.count)
        skipped_add(&reader->skipped, "profile %zu has %zu samples but %zu weights",
                    reader->profiles.count + 1, count, reader->weights.count);
    reader->samples.count = first + MIN(count, reader->weights.count);
    for (size_t i = first; i < reader->samples.count; i++)
        reader->samples.items[i].weight = reader->weights.items[i - first];
}

/*
 * Samples have no times, so each starts where the one before it ends. A profile in which no stack
 * comes twice may have been added up, and then its order means nothing.
 */
static void lay_end_to_end(struct reader *reader, struct profile *profile)
{
    struct map seen = { 0 };
    bool has_repeats = false, goes_forward = true;
    profile->end = isnan(profile->start) ? 0 : profile->start;
    for (size_t i = profile->first_sample; i < reader->samples.count; i++) {
        struct sample *sample = &reader->samples.items[i];
        sample->time_ms = profile->end;
        profile->end += sample->weight;
        goes_forward &= sample->weight >= 0;
        has_repeats = has_repeats || map_get_or_put(&seen, sample->stack, (uint32_t)i) != i;
    }
    profile->is_in_order = has_repeats && goes_forward;
    map_free(&seen);
}

static void finish_profile(struct reader *reader, bool is_whole)
{
    struct profile *profile = &reader->profile;
    if (!profile->is_evented) {
        apply_weights(reader, is_whole);
        lay_end_to_end(reader, profile);
    }
    if (is_whole && reader->open.list.count > 0) {
        warn_file(&reader->trace->warnings, WARNING_PLAIN, reader->request->label,
                  "some frames are never closed; they count until the end of their profile");
        advance_to(reader, profile->end);
    }
    /* Numbers whose unit was cut off would be wrong. */
    if (!is_whole && !profile->unit)
        reader->samples.count = profile->first_sample;
    profile->end_sample = reader->samples.count;
    ARRAY_PUSH(reader->profiles, *profile);
    open_frames_free(&reader->open);
    reader->is_in_profile = false;
}

static void visit_profile(struct reader *reader, const struct json_item *item)
{
    struct profile *profile = &reader->profile;
    if (item->place == PROFILE && item->kind == JSON_OBJECT)
        start_profile(reader);
    else if (item->place == PROFILE && item->kind == JSON_OBJECT_END)
        finish_profile(reader, true);
    else if (item->place == PROFILE && starts_value(item))
        skipped_add(&reader->skipped, "a profile is not an object");
    else if (item->place == PROFILE_NAME)
        profile->name = trace_text(reader->trace, item->text);
    else if (item->place == UNIT)
        profile->unit = trace_text(reader->trace, item->text);
    else if (item->place == UNIT_NAME)
        profile->unit_name = trace_text(reader->trace, item->text);
    else if (item->place == START)
        profile->start = number_or_nan(item);
    else if (item->place == END)
        profile->end = number_or_nan(item);
}

static void visit_samples(struct reader *reader, const struct json_item *item)
{
    if (item->place == SAMPLE_FRAME) {
        reader->stack = stacks_push(&reader->stacks, reader->stack, frame_number(item));
    } else if (item->place == SAMPLE && item->kind == JSON_ARRAY) {
        reader->stack = NONE;
    } else if (item->place == SAMPLE && item->kind == JSON_ARRAY_END) {
        ARRAY_PUSH(reader->samples, (struct sample){ 0, 1, reader->stack, NONE });
        reader->trace->event_count++;
    } else if (item->place == SAMPLE && starts_value(item)) {
        /* It keeps its place, so that the later samples keep their weights. */
        uint32_t stack = stacks_push(&reader->stacks, NONE, BAD_FRAME);
        ARRAY_PUSH(reader->samples, (struct sample){ 0, 1, stack, NONE });
    } else if (item->place == WEIGHTS) {
        reader->has_weights = true;
    } else if (item->place == WEIGHT && starts_value(item)) {
        ARRAY_PUSH(reader->weights, number_or_nan(item));
    }
}

static bool visit_events(struct reader *reader, const struct json_item *item, struct error *error)
{
    if (item->place == EVENT && item->kind == JSON_OBJECT) {
        reader->event = (struct frame_event){ .frame = BAD_FRAME, .time = NAN };
        reader->profile.is_evented = true;
    } else if (item->place == EVENT && item->kind == JSON_OBJECT_END) {
        return apply_event(reader, error);
    } else if (item->place == EVENT && starts_value(item)) {
        skipped_add(&reader->skipped, "an event is not an object");
    } else if (item->place == EVENT_TYPE && item->text.size == 1) {
        reader->event.type = (char)item->text.data[0];
    } else if (item->place == EVENT_FRAME) {
        reader->event.frame = frame_number(item);
    } else if (item->place == EVENT_TIME) {
        reader->event.time = number_or_nan(item);
    }
    return true;
}

static void add_frame(struct reader *reader)
{
    struct frames *frames = &reader->trace->frames;
    const char *file = buffer_text(&reader->frame_file);
    uint32_t frame = frames_add_name(frames, buffer_bytes(&reader->frame_name), false);
    if (!reader->is_own_export)
        frame = frames_add_in_file(frames, frame, file);
    ARRAY_PUSH(reader->frames, trace_frame_at(reader->trace, frame, file, reader->frame_line));
}

static bool visit(void *context, const struct json_item *item, struct error *error)
{
    struct reader *reader = context;
    if (item->place >= EVENTS)
        return visit_events(reader, item, error);
    if (item->place >= SAMPLES) {
        visit_samples(reader, item);
    } else if (item->place >= PROFILES) {
        visit_profile(reader, item);
    } else if (item->place == FRAME_NAME && item->kind != JSON_WORD) {
        keep_text(&reader->frame_name, item);
    } else if (item->place == FRAME_FILE && item->kind == JSON_STRING) {
        keep_text(&reader->frame_file, item);
    } else if (item->place == FRAME && item->kind == JSON_OBJECT) {
        reader->frame_line = 0;
        buffer_truncate(&reader->frame_file, 0);
        buffer_truncate(&reader->frame_name, 0);
        buffer_add_text(&reader->frame_name, "(anonymous)");
    } else if (item->place == FRAME && item->kind == JSON_OBJECT_END) {
        add_frame(reader);
    } else if (item->place == FRAME_LINE) {
        id_of_number(number_or_nan(item), &reader->frame_line);
    } else if (item->place == EXPORTER) {
        reader->is_own_export = bytes_are(item->text, "stackdive");
    } else if (item->place == FRAME && starts_value(item)) {
        ARRAY_PUSH(reader->frames, NONE);
    }
    return true;
}

static const struct json_handler handler = { rules, COUNT_OF(rules), visit };

static int probe(const struct member *member)
{
    uint64_t places = saved_json_places(member, &handler);
    if (places & PLACE_BIT(SCHEMA) && bytes_contain(member->text_head, "speedscope.app") &&
        !bytes_contain(member->text_head, "json-schema.org"))
        return 90;
    return places & (PLACE_BIT(FRAME_NAME) | PLACE_BIT(SAMPLE_FRAME) | PLACE_BIT(EVENT_TIME)) ? 70
                                                                                              : 0;
}

static struct unit unit_of(const struct profile *profile)
{
    if (profile->unit_name && *profile->unit_name)
        return (struct unit){ profile->unit_name, 1, 1 };
    return unit_named(profile->unit ? profile->unit : "");
}

static bool is_in_unit(const struct profile *profile, const char *unit)
{
    return profile->end_sample > profile->first_sample && strcmp(unit_of(profile).name, unit) == 0;
}

/*
 * Decides whether the source has times, and returns the time at which they start. Sampled profiles
 * that end apart have left samples out, such as idle ones, and would not line up.
 */
static double find_origin(const struct reader *reader, struct source *source)
{
    double origin = INFINITY, first_end = INFINITY, last_end = -INFINITY;
    source->has_times = strcmp(source->unit, "ms") == 0;
    for (size_t i = 0; i < reader->profiles.count; i++) {
        const struct profile *profile = &reader->profiles.items[i];
        if (!is_in_unit(profile, source->unit))
            continue;
        double start = fmin(profile->start, reader->samples.items[profile->first_sample].time_ms);
        origin = fmin(origin, unit_convert(unit_of(profile), start));
        source->has_times &= profile->is_evented || profile->is_in_order;
        if (!profile->is_evented) {
            first_end = fmin(first_end, unit_convert(unit_of(profile), profile->end));
            last_end = fmax(last_end, unit_convert(unit_of(profile), profile->end));
        }
    }
    source->has_times &= last_end < first_end || last_end - first_end <= (last_end - origin) / 100;
    source->is_time_metric = source->has_times;
    return origin;
}

static void fill_source(struct reader *reader, struct source *source, bool has_threads)
{
    struct links links = { 0 };
    for (uint32_t id = 0; id < stacks_count(&reader->stacks); id++) {
        struct stack stack = stacks_get(&reader->stacks, id);
        links_add(&links, stack.caller,
                  stack.frame < reader->frames.count ? reader->frames.items[stack.frame] : NONE);
    }
    double origin = find_origin(reader, source);
    for (size_t p = 0; p < reader->profiles.count; p++) {
        const struct profile *profile = &reader->profiles.items[p];
        if (!is_in_unit(profile, source->unit))
            continue;
        struct unit unit = unit_of(profile);
        for (size_t i = profile->first_sample;
             i < profile->end_sample && !saved_is_cancelled(reader->request); i++) {
            struct sample sample = reader->samples.items[i];
            sample.time_ms = source->has_times ? unit_convert(unit, sample.time_ms) - origin : 0;
            sample.weight = unit_convert(unit, sample.weight);
            sample.thread = has_threads ? (uint32_t)p : NONE;
            if (links_resolve(&links, sample.stack, &source->stacks, &sample.stack))
                ARRAY_PUSH(source->samples, sample);
            else
                skipped_add(&reader->skipped,
                            "a stack of profile %zu has a frame that the table of frames lacks",
                            p + 1);
        }
    }
    links_free(&links);
}

static void make_sources(struct reader *reader)
{
    struct trace *trace = reader->trace;
    struct intern units = { 0 };
    /* Profiles are mostly threads, and as such --thread can pick one. */
    bool has_threads = reader->profiles.count > 1;
    for (size_t p = 0; p < reader->profiles.count; p++) {
        const struct profile *profile = &reader->profiles.items[p];
        const char *unit = unit_of(profile).name, *name = profile->name ? profile->name : "";
        if (has_threads)
            ARRAY_PUSH(trace->threads, (struct thread){ NONE, (int64_t)p + 1, name, 0 });
        if (profile->end_sample == profile->first_sample)
            continue;
        uint32_t index = intern_add(&units, bytes_of_text(unit));
        if (index >= MOST_UNITS)
            skipped_add(&reader->skipped, "profile %zu is over the limit of %d units", p + 1,
                        MOST_UNITS);
        else if (index == trace->sources.count)
            fill_source(reader, trace_add_source(trace, index ? unit : "stacks", unit),
                        has_threads);
    }
    if (reader->profiles.count == 1 && trace->sources.count == 1)
        trace->sources.items[0]->saved_as = reader->profiles.items[0].name;
    intern_free(&units);
}

static bool read_speedscope(const struct read_request *request, struct error *error)
{
    struct reader reader = { .request = request, .trace = request->trace };
    struct error stopped = { 0 };
    request->trace->has_loose_names = true;
    saved_read_json(request, &handler, &reader, &stopped);
    if (reader.is_in_profile)
        finish_profile(&reader, false);
    if (stopped.kind != ERROR_CANCELLED)
        make_sources(&reader);

    ARRAY_FREE(reader.frames);
    ARRAY_FREE(reader.profiles);
    stacks_free(&reader.stacks);
    ARRAY_FREE(reader.samples);
    buffer_free(&reader.frame_name);
    buffer_free(&reader.frame_file);
    ARRAY_FREE(reader.weights);
    return saved_finish(request, &reader.skipped, &stopped, error);
}

const struct format speedscope_format = {
    .name = "speedscope",
    .description = "speedscope JSON",
    .probe = probe,
    .read = read_speedscope,
    .write = speedscope_write,
    .writes_lines = true,
    .extension = ".speedscope.json",
};
