/*
 * Reads a parsed pprof profile as a source for each sample type. Its frames, inlined functions
 * among them, are named, demangled, and pruned as the profile asks.
 */
#include "formats/pprof/pprof.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/stacks/links.h"
#include "formats/stacks/saved.h"
#include "formats/stacks/writers.h"
#include "model/namesakes.h"
#include "pattern/regex.h"
#include "symbols/itanium.h"

#include <math.h>

/* Names and files can be paired in very many ways, so longer ones are not told apart by file. */
enum { LONGEST_PAIRED_TEXT = 1024 };

struct namer {
    const struct pprof *profile;
    const struct read_request *request;
    struct frames *frames;
    /* These maps hold frames, so that each text is looked at only once. */
    struct map named; /* by the string of a name, and whether to demangle it */
    struct map in_file; /* by that frame, and the string of a file */
    struct map unnamed; /* by the string of a mapping's file */
    struct map first_files; /* strings, by a compiled function's frame and first line */
    struct map at_line; /* by an index in the profile's lines */
    bool has_mangled_names, is_own_export;
};

static uint32_t add_unnamed_frame(struct frames *frames, const char *path, uint64_t address)
{
    const char *module = path && *path_base_name(path) ? path_base_name(path) : "?";
    struct buffer name = { 0 };
    buffer_format(&name, "%s!?", module);
    struct frame frame = { FRAME_NATIVE, name.data, module, path, .id = (int64_t)address };
    uint32_t id = frames_add(frames, &frame);
    buffer_free(&name);
    return id;
}

static uint32_t unnamed_frame(struct namer *namer, const struct pprof_location *location)
{
    uint32_t file = map_get(&namer->profile->mapping_files, location->mapping_id);
    uint32_t frame = map_get(&namer->unnamed, file);
    if (frame != NONE)
        return frames_add_address(namer->frames, frame, location->address, false);
    frame = add_unnamed_frame(namer->frames, pprof_string(namer->profile, file), location->address);
    map_put(&namer->unnamed, file, frame);
    return frame;
}

/* As in pprof, a name that differs from the system's name is taken as final. */
static uint32_t named_frame(struct namer *namer, const struct pprof_function *function)
{
    uint32_t string = function->name ? function->name : function->system_name;
    const char *name = pprof_string(namer->profile, string);
    bool is_raw = name == pprof_string(namer->profile, function->system_name);
    uint32_t frame = map_get(&namer->named, key_of_pair(string, is_raw));
    if (!name || frame != NONE)
        return frame;
    struct buffer readable = { 0 };
    namer->has_mangled_names |= is_raw && itanium_is_mangled(name);
    if (is_raw && itanium_demangle(&readable, name))
        name = buffer_text(&readable);
    frame = frames_add_name(namer->frames, bytes_of_text(name), false);
    map_put(&namer->named, key_of_pair(string, is_raw), frame);
    buffer_free(&readable);
    return frame;
}

static bool is_short(const char *text)
{
    return text && strnlen(text, LONGEST_PAIRED_TEXT + 1) <= LONGEST_PAIRED_TEXT;
}

static uint32_t function_frame(struct namer *namer, const struct pprof_location *location,
                               const struct pprof_function *function)
{
    const struct pprof *profile = namer->profile;
    uint32_t bare = named_frame(namer, function), file = function->file;
    if (bare == NONE || file == 0 || namer->is_own_export)
        return bare;
    /* Compiled code is listed under the file of each instruction, which may be a header. */
    if (location->address != 0)
        file = map_get_or_put(&namer->first_files, key_of_pair(bare, function->start_line), file);
    uint32_t frame = map_get(&namer->in_file, key_of_pair(bare, file));
    if (frame == NONE) {
        const char *path = pprof_string(profile, file);
        bool pairs = is_short(path) && is_short(frames_name(namer->frames, bare));
        frame = pairs ? frames_add_in_file(namer->frames, bare, path) : bare;
        map_put(&namer->in_file, key_of_pair(bare, file), frame);
    }
    return frame;
}

/* NONE when the profile lacks the function or its name. `line` counts from the innermost. */
static uint32_t line_frame(struct namer *namer, const struct pprof_location *location, size_t line)
{
    const struct pprof *profile = namer->profile;
    struct trace *trace = namer->request->trace;
    size_t place = location->first_line + line;
    uint32_t index = map_get(&profile->function_indexes, profile->lines.items[place].function_id);
    uint32_t frame = map_get(&namer->at_line, place);
    if (index == NONE || frame != NONE)
        return frame;
    const struct pprof_function *function = &profile->functions.items[index];
    frame = function_frame(namer, location, function);
    if (frame == NONE || !trace->keeps_lines)
        return frame;

    const char *file = pprof_string(profile, function->file);
    if (file)
        frame = trace_frame_at(trace, frame, file, profile->lines.items[place].number);
    map_put(&namer->at_line, place, frame);
    return frame;
}

struct pruner {
    struct regex *drop, *keep; /* `keep` may be NULL */
    struct map verdicts; /* by frame */
    struct buffer name;
};

/* The patterns see a name without its parameters, and without the dot of a PowerPC entry. */
static bool is_dropped(struct pruner *pruner, const struct frames *frames, uint32_t frame)
{
    if (map_get(&pruner->verdicts, frame) != NONE)
        return map_get(&pruner->verdicts, frame);
    const char *name = frames_name(frames, frame), *end = name += *name == '.';
    while (*end && (*end != '(' || text_starts_with(end, "(anonymous namespace)")))
        end += text_starts_with(end, "operator()") ? strlen("operator()") : 1;
    buffer_truncate(&pruner->name, 0);
    buffer_add(&pruner->name, name, (size_t)(end - name));
    name = buffer_text(&pruner->name);
    bool drops =
        regex_matches(pruner->drop, name) && !(pruner->keep && regex_matches(pruner->keep, name));
    map_put(&pruner->verdicts, frame, drops);
    return drops;
}

/* How many lines of each location, from its innermost, lie in or beneath a dropped function. */
static size_t *count_dropped_lines(struct namer *namer, struct pruner *pruner)
{
    const struct pprof *profile = namer->profile;
    size_t *dropped = allocate(profile->locations.count, sizeof *dropped);
    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct pprof_location *location = &profile->locations.items[i];
        for (size_t line = location->line_count;
             line-- > 0 && dropped[i] == 0 && !progress_cancelled(namer->request->progress);) {
            uint32_t frame = line_frame(namer, location, line);
            if (frame != NONE && is_dropped(pruner, namer->frames, frame))
                dropped[i] = line + 1;
        }
    }
    return dropped;
}

/* NULL when nothing is to be dropped. */
static size_t *apply_drop_frames(struct namer *namer)
{
    const char *drop = pprof_string(namer->profile, namer->profile->drop_frames);
    const char *keep = pprof_string(namer->profile, namer->profile->keep_frames);
    if (!drop || !*drop || !keep)
        return NULL;
    struct error error = { 0 };
    struct pruner pruner = { .drop = regex_compile(drop, REGEX_WHOLE | REGEX_UNTRUSTED, &error) };
    if (*keep)
        pruner.keep = regex_compile(keep, REGEX_WHOLE | REGEX_UNTRUSTED, &error);
    size_t *dropped = error.kind == ERROR_NONE ? count_dropped_lines(namer, &pruner) : NULL;
    if (!dropped || !regex_ok(pruner.drop, &error) || !regex_ok(pruner.keep, &error)) {
        warn_file(&namer->request->trace->warnings, WARNING_PLAIN, namer->request->label,
                  "the frames that the profile asks to drop were kept: %s", error.message);
        free(dropped);
        dropped = NULL;
    }
    regex_free(pruner.drop);
    regex_free(pruner.keep);
    map_free(&pruner.verdicts);
    buffer_free(&pruner.name);
    return dropped;
}

/* A stack is cut at the first dropped function that follows a location with none. */
enum pruning { BEFORE_KEPT_LOCATION, AFTER_KEPT_LOCATION, CUT };

static uint32_t link_location(struct namer *namer, struct links *links, uint32_t link,
                              const struct pprof_location *location, size_t dropped_lines)
{
    if (location->line_count == 0)
        return links_add(links, link, location->is_defined ? unnamed_frame(namer, location) : NONE);
    for (size_t line = location->line_count; line-- > dropped_lines;)
        link = links_add(links, link, line_frame(namer, location, line));
    return link;
}

/* A few bytes can inline much at every level of a deep stack, so the growth is bounded. */
static bool link_stacks(struct namer *namer, const size_t *dropped, struct links *links,
                        uint32_t *link_of_stack, struct error *error)
{
    const struct pprof *profile = namer->profile;
    size_t limit = 32 * profile->stacks.list.count + 1000000;
    uint8_t *prunings = allocate(stacks_count(&profile->stacks), sizeof *prunings);
    bool ok = true;
    for (uint32_t id = 0; ok && id < stacks_count(&profile->stacks); id++) {
        struct stack stack = stacks_get(&profile->stacks, id);
        const struct pprof_location *location = &profile->locations.items[stack.frame];
        uint32_t link = stack.caller == NONE ? NONE : link_of_stack[stack.caller];
        unsigned before = stack.caller == NONE ? BEFORE_KEPT_LOCATION : prunings[stack.caller];
        size_t lines = dropped ? dropped[stack.frame] : 0;
        bool is_spared = before == BEFORE_KEPT_LOCATION && lines == location->line_count;

        link_of_stack[id] =
            before == CUT ? link
                          : link_location(namer, links, link, location, is_spared ? 0 : lines);
        if (before == BEFORE_KEPT_LOCATION)
            prunings[id] = lines > 0 ? BEFORE_KEPT_LOCATION : AFTER_KEPT_LOCATION;
        else
            prunings[id] = lines > 0 || before == CUT ? CUT : AFTER_KEPT_LOCATION;
        if (links->list.count > limit)
            ok = FAIL(error, ERROR_INPUT,
                      "its stacks inline more than the limit of 32 functions "
                      "for each location, on average");
        ok = ok && (id % 256 != 0 || progress_update(namer->request->progress, id, error));
    }
    free(prunings);
    return ok;
}

/*
 * Adds a link for each frame of the profile's stacks, and warns of names that are lacking. Returns
 * the link of each stack for the caller to free, or NULL when it is cancelled or over a limit.
 */
static uint32_t *pprof_link_stacks(const struct pprof *profile, const struct read_request *request,
                                   struct links *links, struct error *error)
{
    struct namer namer = { profile, request, .frames = &request->trace->frames };
    uint32_t *link_of_stack = allocate(stacks_count(&profile->stacks), sizeof *link_of_stack);
    const char *comment = pprof_string(profile, profile->last_comment);
    namer.is_own_export = comment && strcmp(comment, PPROF_OWN_COMMENT) == 0;
    size_t *dropped = apply_drop_frames(&namer);
    if (!link_stacks(&namer, dropped, links, link_of_stack, error)) {
        free(link_of_stack);
        link_of_stack = NULL;
    }
    if (namer.unnamed.count > 0)
        warn_file(&request->trace->warnings, WARNING_NOTE, request->label,
                  "some addresses have no function name; 'pprof -proto PROGRAM FILE' adds names");
    if (namer.has_mangled_names && !itanium_is_available())
        warn_file(&request->trace->warnings, WARNING_NOTE, request->label,
                  "this build cannot demangle C++ names; 'pprof -proto FILE' does");
    free(dropped);
    map_free(&namer.named);
    map_free(&namer.in_file);
    map_free(&namer.unnamed);
    map_free(&namer.first_files);
    map_free(&namer.at_line);
    return link_of_stack;
}

struct reader {
    const struct read_request *request;
    struct trace *trace;
    struct pprof profile;
    struct skipped skipped;

    struct links links; /* the profile's stacks, with a link for each frame */
    uint32_t *link_of_stack;
};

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

/* Counts the samples that have a value other than 0, of any type. */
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

    size_t weighty_samples = count_weighty_samples(&reader.profile);
    reader.trace->event_count = reader.profile.samples.count;
    reader.trace->duration_ms = (double)reader.profile.duration_ns / 1e6;
    pprof_free(&reader.profile);
    links_free(&reader.links);
    free(reader.link_of_stack);
    return saved_finish_shared(request, weighty_samples, &reader.skipped, &stopped, error);
}

static int probe(const struct member *member)
{
    return pprof_recognise(member->head) ? 50 : 0;
}

const struct format pprof_format = {
    .name = "pprof",
    .description = "pprof profile",
    .probe = probe,
    .read = read_pprof,
    .write = pprof_write,
    .extension = ".pb.gz",
    .writes_lines = true,
    .writes_binary = true,
};
