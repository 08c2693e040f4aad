/* pprof profiles, as a source for each sample type. Inlined functions are frames. */
#include "formats/stacks/pprof.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/stacks/links.h"
#include "formats/stacks/saved.h"
#include "formats/stacks/units.h"
#include "formats/stacks/writers.h"

#include <math.h>

struct reader {
    const struct read_request *request;
    struct trace *trace;
    struct pprof profile;
    struct skipped skipped;
    size_t weighty_samples; /* with a value other than 0, of any type */

    struct links links; /* the profile's stacks, with a link for each frame */
    ARRAY(uint32_t) link_of_stack;
    /* Frames, so that a name is looked at once however long it is and however often it is used. */
    struct map named, unnamed; /* by the string of the function's name, or of the mapping's file */
};

static int probe(const struct member *member)
{
    return pprof_recognise(member->head) ? 50 : 0;
}

static uint32_t add_unnamed_frame(struct trace *trace, const char *path, uint64_t address)
{
    const char *module = path && *path_base_name(path) ? path_base_name(path) : "?";
    struct buffer name = { 0 };
    buffer_format(&name, "%s!?", module);
    struct frame frame = { FRAME_NATIVE, name.data, module, path, .id = (int64_t)address };
    uint32_t id = frames_add(&trace->frames, &frame);
    buffer_free(&name);
    return id;
}

static uint32_t unnamed_frame(struct reader *reader, const struct pprof_location *location)
{
    uint32_t file = map_get(&reader->profile.mapping_files, location->mapping_id);
    uint32_t frame = map_get(&reader->unnamed, file);
    if (frame != NONE)
        return frames_add_address(&reader->trace->frames, frame, location->address, false);
    frame =
        add_unnamed_frame(reader->trace, pprof_string(&reader->profile, file), location->address);
    map_put(&reader->unnamed, file, frame);
    return frame;
}

/* NONE when the profile lacks the function or its name. */
static uint32_t function_frame(struct reader *reader, uint64_t function_id)
{
    uint32_t string = map_get(&reader->profile.function_names, function_id);
    const char *name = pprof_string(&reader->profile, string);
    uint32_t frame = map_get(&reader->named, string);
    if (name && frame == NONE) {
        frame = frames_add_name(&reader->trace->frames, bytes_of_text(name), false);
        map_put(&reader->named, string, frame);
    }
    return frame;
}

/* A few bytes can inline much at every level of a deep stack, so the growth is bounded. */
static bool link_stacks(struct reader *reader, struct error *error)
{
    const struct pprof *profile = &reader->profile;
    size_t limit = 32 * profile->stacks.list.count + 1000000;
    for (uint32_t id = 0; id < stacks_count(&profile->stacks); id++) {
        struct stack stack = stacks_get(&profile->stacks, id);
        const struct pprof_location *location = &profile->locations.items[stack.frame];
        uint32_t link = stack.caller == NONE ? NONE : reader->link_of_stack.items[stack.caller];
        if (location->line_count == 0)
            link = links_add(&reader->links, link,
                             location->is_defined ? unnamed_frame(reader, location) : NONE);
        for (size_t i = location->line_count; i-- > 0;)
            link =
                links_add(&reader->links, link,
                          function_frame(reader, profile->lines.items[location->first_line + i]));
        ARRAY_PUSH(reader->link_of_stack, link);
        if (reader->links.list.count > limit)
            return FAIL(error, ERROR_INPUT,
                        "its stacks inline more than the limit of 32 functions "
                        "for each location, on average");
        if (id % 4096 == 0 && !progress_update(reader->request->progress, id, error))
            return false;
    }
    return true;
}

/* The unit may end in a divisor: see pprof.h. */
static struct unit unit_of_type(struct trace *trace, const char *type, const char *unit_name)
{
    uint64_t divisor;
    const char *slash = strrchr(unit_name, '/');
    if (slash && slash[1] == '1' && parse_unsigned(slash + 1, &divisor))
        unit_name = trace_text(trace, bytes_of(unit_name, (size_t)(slash - unit_name)));
    else
        divisor = 1;
    struct unit unit = unit_named(unit_name);
    unit.divisor *= (double)divisor;
    if (strcmp(type, "samples") == 0 && strcmp(unit.name, "count") == 0)
        unit.name = "samples";
    return unit;
}

static double weight_of(const struct pprof_sample *sample, int64_t value, struct unit unit)
{
    /* A program that changed the value may have passed our field on unchanged. */
    bool has_exact = sample->exact_weight != 0 && sample->value_count == 1 &&
                     round(sample->exact_weight * unit.divisor) == (double)value;
    return has_exact ? sample->exact_weight : unit_convert(unit, (double)value);
}

static void fill_source(struct reader *reader, size_t type, struct unit unit, struct source *source)
{
    const struct pprof *profile = &reader->profile;
    bool counts_losses = reader->trace->sources.count == 1;
    links_forget_stacks(&reader->links);
    for (size_t i = 0; i < profile->samples.count && !saved_is_cancelled(reader->request); i++) {
        const struct pprof_sample *given = &profile->samples.items[i];
        struct sample sample = { .thread = NONE };
        uint32_t link = given->stack == NONE ? NONE : reader->link_of_stack.items[given->stack];
        bool has_values = given->value_count == profile->types.count;
        if (has_values && links_resolve(&reader->links, link, &source->stacks, &sample.stack)) {
            sample.weight =
                weight_of(given, profile->values.items[given->first_value + type], unit);
            if (sample.weight != 0)
                ARRAY_PUSH(source->samples, sample);
        } else if (counts_losses) {
            skipped_add(&reader->skipped, "sample %zu %s", i + 1,
                        has_values ? "refers to what the profile lacks, as if it were truncated"
                                   : "does not have one value for each sample type");
        }
    }
}

static size_t count_weighty_samples(const struct pprof *profile)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct pprof_sample *sample = &profile->samples.items[i];
        bool has_weight = false;
        for (size_t k = 0; k < sample->value_count; k++)
            has_weight |= profile->values.items[sample->first_value + k] != 0;
        count += has_weight;
    }
    return count;
}

/* pprof shows the type that the profile names, or else the last. */
static bool make_sources(struct reader *reader, struct error *error)
{
    const struct pprof *profile = &reader->profile;
    const char *wanted =
        profile->default_type ? pprof_string(profile, profile->default_type) : NULL;
    size_t chosen = profile->types.count - 1;
    if (profile->types.count > PPROF_MOST_TYPES)
        return FAIL(error, ERROR_INPUT, "over the limit of %d sample types", PPROF_MOST_TYPES);
    for (size_t i = 0; i < profile->types.count; i++) {
        const char *type = pprof_string(profile, profile->types.items[i].name);
        const char *unit_name = pprof_string(profile, profile->types.items[i].unit);
        if (!type || !unit_name)
            return FAIL(error, ERROR_INPUT,
                        "the profile is truncated before its table of names ends");
        struct unit unit = unit_of_type(reader->trace, type, unit_name);
        fill_source(reader, i, unit,
                    trace_add_named_source(reader->trace, *type ? type : "stacks", unit.name));
        chosen = wanted && strcmp(type, wanted) == 0 ? i : chosen;
        if (!progress_update(reader->request->progress, i, error))
            return false;
    }
    if (profile->types.count > 0)
        saved_make_default(reader->trace, chosen);
    return true;
}

static bool read_pprof(const struct read_request *request, struct error *error)
{
    struct reader reader = { .request = request, .trace = request->trace };
    struct error stopped = { 0 }, late = { 0 };
    struct stream *stream = input_stream(request->input, request->member);
    pprof_parse(stream, &reader.profile, request->progress, &stopped);
    stream_close(stream);
    progress_begin(request->progress, "naming", 0);
    if (stopped.kind != ERROR_CANCELLED && link_stacks(&reader, &late))
        make_sources(&reader, &late);
    if (stopped.kind == ERROR_NONE || late.kind == ERROR_CANCELLED)
        stopped = late;

    reader.weighty_samples = count_weighty_samples(&reader.profile);
    reader.trace->event_count = reader.profile.samples.count;
    reader.trace->duration_ms = (double)reader.profile.duration_ns / 1e6;
    if (reader.unnamed.count > 0)
        warn(&reader.trace->warnings, WARNING_NOTE,
             "%s: some addresses have no function name; 'pprof -proto PROGRAM FILE' adds names",
             request->label);
    pprof_free(&reader.profile);
    map_free(&reader.named);
    map_free(&reader.unnamed);
    links_free(&reader.links);
    ARRAY_FREE(reader.link_of_stack);
    return saved_finish_shared(request, reader.weighty_samples, &reader.skipped, &stopped, error);
}

const struct format pprof_format = {
    .name = "pprof",
    .description = "pprof profile",
    .probe = probe,
    .read = read_pprof,
    .write = pprof_write,
    .extension = ".pb.gz",
    .writes_binary = true,
};
