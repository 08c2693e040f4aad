#include "document/document.h"

#include "analysis/source_plan.h"
#include "formats/perf/perf_data.h"
#include "symbols/symbols.h"
#include "wpa/regions/regions.h"

/* So many members of an archive are tried before it is given up. */
enum { MOST_ATTEMPTS = 8 };

static enum read_weight weight_of(const struct source_choice *wanted)
{
    const char *weight = wanted && wanted->custom.weight ? wanted->custom.weight : "";
    return strcmp(weight, "samples") == 0  ? READ_WEIGHT_SAMPLES
           : strcmp(weight, "period") == 0 ? READ_WEIGHT_PERIOD
                                           : READ_WEIGHT_DEFAULT;
}

static bool read_member(struct document *document, const struct source_choice *wanted,
                        size_t failures, struct progress *progress, struct error *error)
{
    struct read_request request = { .input = document->input,
                                    .failures = failures,
                                    .weight = document->weight,
                                    .trace = &document->trace,
                                    .progress = progress };

    document->format = format_recognise(&request, error);
    if (!document->format)
        return false;
    document->trace.format = document->format->name;
    if (input_damage(document->input))
        warn_file(&document->trace.warnings, WARNING_DAMAGE, input_name(document->input), "%s",
                  input_damage(document->input));
    if (!document->format->open_events)
        return document->format->read(&request, error);

    document->events = document->format->open_events(&request, error);
    if (!document->events)
        return false;
    document->recording =
        recording_new(&document->trace, document->events, input_name(document->input));
    return recording_read(document->recording, wanted, progress, error);
}

/* In an archive, a member that can be read wins over one that cannot. */
static bool read_content(struct document *document, const struct source_choice *wanted,
                         struct progress *progress, struct error *error)
{
    if (read_member(document, wanted, 0, progress, error))
        return true;
    struct error later = *error;
    size_t attempts = MIN(input_member_count(document->input), MOST_ATTEMPTS);
    for (size_t failures = 1;
         failures < attempts && (later.kind == ERROR_INPUT || later.kind == ERROR_TRUNCATED) &&
         document->format && !document->events;
         failures++) {
        trace_free(&document->trace);
        if (read_member(document, wanted, failures, progress, &later)) {
            warn(&document->trace.warnings, WARNING_INCOMPLETE, "%s", error->message);
            return true;
        }
    }
    if (later.kind == ERROR_CANCELLED)
        *error = later;
    return false;
}

struct document *document_of_input(struct input *input, const struct source_choice *wanted,
                                   struct progress *progress, struct error *error)
{
    struct document *document = allocate(1, sizeof *document);

    document->input = input;
    document->weight = weight_of(wanted);
    if (!read_content(document, wanted, progress, error)) {
        document_close(document);
        return NULL;
    }
    return document;
}

struct document *document_open(const char *path, const struct source_choice *wanted,
                               struct progress *progress, struct error *error)
{
    struct arena arena = { 0 };
    struct input *input = input_open(perf_data_file_of(&arena, path), progress, error);

    arena_free(&arena);
    return input ? document_of_input(input, wanted, progress, error) : NULL;
}

/* The results that a document keeps, one for each list of definition files. */
struct region_cache {
    struct texts files;
    bool shows_arguments;
    struct regions *regions;
    struct region_cache *older;
};

static void region_cache_free(struct region_cache *cache)
{
    while (cache) {
        struct region_cache *older = cache->older;
        regions_free(cache->regions);
        free(cache);
        cache = older;
    }
}

void document_close(struct document *document)
{
    if (!document)
        return;
    region_cache_free(document->regions);
    symbols_free(document->symbols);
    recording_free(document->recording);
    if (document->events)
        document->events->ops->close(document->events);
    trace_free(&document->trace);
    input_close(document->input);
    free(document);
}

const char *document_source_name(const struct document *document,
                                 const struct source_choice *choice)
{
    const struct trace *trace = &document->trace;
    const char *name = choice ? choice->name : NULL;

    if (document->recording)
        return recording_source_name(document->recording, choice);
    if (name && strcmp(name, "stacks") != 0)
        return name;
    if (!name && trace->calls)
        return "calls";
    /* A profile with several sample types names a source after each. */
    if (trace->sources.count == 0 || (name && trace_find_source(trace, name)))
        return "stacks";
    return trace->sources.items[0]->name;
}

size_t document_list_sources(const struct document *document, struct event_sources declared,
                             struct arena *arena, struct source_listing **listing)
{
    const struct trace *trace = &document->trace;
    size_t count = 0;

    if (document->events)
        return recording_list_sources(document->recording, declared, arena, listing);

    *listing = arena_allocate(arena, trace->sources.count + 1, sizeof **listing);
    if (trace->calls)
        (*listing)[count++] = (struct source_listing){ "calls", "calls", "every call, in order",
                                                       trace->calls->count > 0 };
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct source *source = trace->sources.items[i];
        (*listing)[count++] =
            (struct source_listing){ source->name, source->unit, "the stacks saved in the file",
                                     source->samples.count > 0 };
    }
    return count;
}

static void fail_with_source_names(const struct document *document, const char *name,
                                   struct error *error)
{
    struct arena arena = { 0 };
    struct buffer names = { 0 };
    struct source_listing *listing;
    size_t count = document_list_sources(document, (struct event_sources){ 0 }, &arena, &listing);

    for (size_t i = 0; i < count; i++)
        buffer_format(&names, "%s%s", i ? ", " : "", listing[i].name);
    error_set(error, ERROR_USAGE, "%s: this %s file has no source '%s'; it has: %s",
              input_name(document->input), document->format->name, name,
              count ? buffer_text(&names) : "none");
    buffer_free(&names);
    arena_free(&arena);
}

const struct source *document_source(struct document *document, const struct source_choice *choice,
                                     struct progress *progress, struct error *error)
{
    if (document->events)
        return recording_source(document->recording, choice, progress, error);

    enum read_weight weight = weight_of(choice);
    if (weight != READ_WEIGHT_DEFAULT && weight != document->weight) {
        error_set(error, ERROR_USAGE,
                  "samples are weighed as the file is read; open it again with --weight %s",
                  choice->custom.weight);
        return NULL;
    }
    const char *name = document_source_name(document, choice);
    const struct source *source = trace_find_source(&document->trace, name);
    if (!source)
        fail_with_source_names(document, name, error);
    return source;
}

bool document_exceptions(struct document *document, struct progress *progress, struct error *error)
{
    const struct source_choice exceptions = { .name = "exceptions" };

    return !document->events || document_source(document, &exceptions, progress, error);
}

bool document_scan(struct document *document, struct event_sink sink, struct progress *progress,
                   struct error *error)
{
    return !document->recording || recording_scan(document->recording, sink, progress, error);
}

const struct regions *document_regions(struct document *document, struct texts files,
                                       bool shows_arguments, struct progress *progress,
                                       struct error *error)
{
    for (const struct region_cache *known = document->regions; known; known = known->older)
        if (texts_equal(known->files, files) && known->shows_arguments == shows_arguments)
            return known->regions;

    struct regions *regions = regions_find(&document->trace, document->recording, files,
                                           shows_arguments, progress, error);
    if (!regions)
        return NULL;
    struct region_cache *entry = allocate(1, sizeof *entry);
    *entry = (struct region_cache){ .shows_arguments = shows_arguments,
                                    .regions = regions,
                                    .older = document->regions };
    for (size_t i = 0; i < files.count; i++)
        entry->files = texts_with(&regions->arena, entry->files, files.items[i]);
    document->regions = entry;
    return regions;
}
