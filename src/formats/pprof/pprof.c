/* pprof profiles, as a source for each sample type. Inlined functions are frames. */
#include "formats/pprof/pprof.h"

#include "base/number.h"
#include "formats/pprof/frames.h"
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
    uint32_t *link_of_stack;
};

static int probe(const struct member *member)
{
    return pprof_recognise(member->head) ? 50 : 0;
}

/* The unit may end in a divisor: see pprof.h. Such a unit is our own, and is not converted. */
static struct unit unit_of_type(struct trace *trace, const char *type, const char *unit_name)
{
    uint64_t divisor;
    const char *slash = strrchr(unit_name, '/');
    struct unit unit = unit_named(unit_name);
    if (slash && slash[1] == '1' && parse_unsigned(slash + 1, &divisor))
        unit = (struct unit){ trace_text(trace, bytes_of(unit_name, (size_t)(slash - unit_name))),
                              1, (double)divisor };
    if (strcmp(type, "samples") == 0 && strcmp(unit.name, "count") == 0)
        unit.name = "samples";
    return unit;
}

static double weight_of(const struct pprof_sample *sample, int64_t value, struct unit unit)
{
    /* A program that changed the value may have passed our field on unchanged. */
    bool has_exact = sample->exact_weight != 0 && sample->value_count == 1 &&
                     round(sample->exact_weight * unit.divisor / unit.multiplier) == (double)value;
    return has_exact ? sample->exact_weight : unit_convert(unit, (double)value);
}

/* `copies` holds the trace's copy of each string that has one, since many labels may share it. */
static const char *label_text(struct reader *reader, const char **copies, uint64_t string)
{
    if (string >= reader->profile.strings.count)
        return "";
    if (!copies[string])
        copies[string] =
            trace_text(reader->trace, bytes_of_text(pprof_string(&reader->profile, string)));
    return copies[string];
}

static void move_labels(struct reader *reader)
{
    struct pprof *profile = &reader->profile;
    struct labels *labels = &reader->trace->labels;
    const char **copies = allocate(profile->strings.count, sizeof *copies);
    for (uint32_t id = 0; id < intern_count(&profile->labels); id++) {
        struct pprof_label given;
        memcpy(&given, intern_bytes(&profile->labels, id).data, sizeof given);
        struct label label = { label_text(reader, copies, given.key), NULL, (int64_t)given.number };
        if (given.text != 0)
            label.text = label_text(reader, copies, given.text);
        ARRAY_PUSH(labels->list, label);
    }
    free(copies);
    stacks_seal(&profile->label_sets);
    labels->sets = profile->label_sets;
    profile->label_sets = (struct stacks){ 0 };
}

static void fill_source(struct reader *reader, size_t type, struct unit unit, struct source *source)
{
    const struct pprof *profile = &reader->profile;
    bool counts_losses = reader->trace->sources.count == 1;
    links_forget_stacks(&reader->links);
    for (size_t i = 0; i < profile->samples.count && !saved_is_cancelled(reader->request); i++) {
        const struct pprof_sample *given = &profile->samples.items[i];
        struct sample sample = { .thread = NONE };
        uint32_t link = given->stack == NONE ? NONE : reader->link_of_stack[given->stack];
        bool has_values = given->value_count == profile->types.count;
        if (has_values && links_resolve(&reader->links, link, &source->stacks, &sample.stack)) {
            sample.weight =
                weight_of(given, profile->values.items[given->first_value + type], unit);
            if (sample.weight != 0)
                ARRAY_PUSH(source->samples, sample);
            if (sample.weight != 0 && intern_count(&profile->labels) > 0)
                ARRAY_PUSH(source->label_sets, given->label_set);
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
    if (stopped.kind != ERROR_CANCELLED)
        reader.link_of_stack = pprof_link_stacks(&reader.profile, request, &reader.links, &late);
    if (reader.link_of_stack)
        make_sources(&reader, &late);
    move_labels(&reader);
    if (stopped.kind == ERROR_NONE || late.kind == ERROR_CANCELLED)
        stopped = late;

    reader.weighty_samples = count_weighty_samples(&reader.profile);
    reader.trace->event_count = reader.profile.samples.count;
    reader.trace->duration_ms = (double)reader.profile.duration_ns / 1e6;
    pprof_free(&reader.profile);
    links_free(&reader.links);
    free(reader.link_of_stack);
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
