#include "document/document.h"

#include "analysis/source_plan.h"
#include "formats/perf/perf_data.h"
#include "formats/stacks/packed.h"
#include "os/clock.h"
#include "os/tail.h"
#include "symbols/symbols.h"
#include "wpa/regions/regions.h"

/* So many members of an archive are tried before it is given up. */
enum { MOST_ATTEMPTS = 8 };

/* A header that is still cut short at this size is damaged. */
enum { HEADER_LIMIT = 64 * 1024 };

/* A follower rests so many times as long as it has worked on a generation. */
enum { REST_PER_WORK = 4 };
/* One that prints rows rests far longer, as long as that does not delay them noticeably. */
enum { ROWS_REST_PER_WORK = 100, UNNOTICED_REST_MS = 400 };

/* So many bytes of wanted events are set aside while the new ones are learnt from. */
enum { MOST_SET_ASIDE = 512 * 1024 };

struct following {
    char *path;
    struct tail *tail;
    enum follow_use use;
    uint64_t size; /* of the file, at the last advance */
    double rework_began_ms; /* by the clock: when the last advance had read what was new */
    void *unfinished; /* the state of the format's `read`, while it can go on */

    /* The viewer draws from these until it has made its screen of the new generation. */
    struct calls *earlier_calls;
    struct document *earlier; /* as it was before the file ended, with little left but its text */
};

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

static enum read_weight weight_of(const struct source_choice *wanted)
{
    const char *weight = wanted && wanted->custom.weight ? wanted->custom.weight : "";
    return strcmp(weight, "samples") == 0  ? READ_WEIGHT_SAMPLES
           : strcmp(weight, "period") == 0 ? READ_WEIGHT_PERIOD
                                           : READ_WEIGHT_DEFAULT;
}

/* Learning costs in proportion to what is new. All that follows it is rework. */
static bool take_new_events(struct document *document, struct progress *progress,
                            struct error *error)
{
    struct following *following = document->following;

    document->has_ended = document->events->has_ended;
    if (following->use == FOLLOW_FOR_EVENTS)
        return true;
    if (!recording_learn(document->recording, NULL, progress, error))
        return false;
    following->rework_began_ms = steady_clock_ms();
    if (document->has_ended)
        recording_stop_waiting(document->recording);
    return recording_publish(document->recording, progress, error);
}

static bool read_member(struct document *document, const struct source_choice *wanted,
                        bool may_grow, size_t failures, struct progress *progress,
                        struct error *error)
{
    struct read_request request = { .input = document->input,
                                    .failures = failures,
                                    .weight = document->weight,
                                    .may_grow = may_grow,
                                    .trace = &document->trace,
                                    .progress = progress };

    if (document->following)
        request.unfinished = &document->following->unfinished;
    document->format = format_recognise(&request, error);
    if (!document->format)
        return false;
    document->trace.format = document->format->name;
    document->trace.keeps_lines = document->keeps_lines;
    /* A file that is followed was opened when it was short. Its reader tells of real damage. */
    if (input_damage(document->input) && !document->following)
        warn_file(&document->trace.warnings, WARNING_DAMAGE, input_name(document->input), "%s",
                  input_damage(document->input));
    if (!document->format->open_events) {
        document->has_ended = document->format->read(&request, error);
        if (!document->has_ended && may_grow && error->kind == ERROR_TRUNCATED)
            *error = (struct error){ 0 };
        return document->has_ended || error->kind == ERROR_NONE;
    }

    document->events = document->format->open_events(&request, error);
    if (!document->events)
        return false;
    document->recording =
        recording_new(&document->trace, document->events, input_name(document->input));
    document->has_ended = document->events->has_ended;
    return !document->has_ended ||
                   (document->following && document->following->use == FOLLOW_FOR_EVENTS)
               ? take_new_events(document, progress, error)
               : recording_read(document->recording, wanted, progress, error);
}

/* In an archive, a member that can be read wins over one that cannot. */
static bool read_content(struct document *document, const struct source_choice *wanted,
                         bool may_grow, struct progress *progress, struct error *error)
{
    if (read_member(document, wanted, may_grow, 0, progress, error))
        return true;
    struct error later = *error;
    size_t attempts = MIN(input_member_count(document->input), MOST_ATTEMPTS);
    for (size_t failures = 1;
         failures < attempts && (later.kind == ERROR_INPUT || later.kind == ERROR_TRUNCATED) &&
         document->format && !document->events;
         failures++) {
        trace_free(&document->trace);
        if (read_member(document, wanted, may_grow, failures, progress, &later)) {
            warn(&document->trace.warnings, WARNING_INCOMPLETE, "%s", error->message);
            return true;
        }
    }
    if (later.kind == ERROR_CANCELLED)
        *error = later;
    return false;
}

static void free_earlier_calls(struct following *following)
{
    if (following->earlier_calls)
        calls_free(following->earlier_calls);
    free(following->earlier_calls);
    following->earlier_calls = NULL;
}

/* Frees a document's twin with lines, which borrows its input and its events. Accepts NULL. */
static void free_twin(struct document *twin)
{
    if (!twin)
        return;
    region_cache_free(twin->regions);
    symbols_free(twin->symbols);
    recording_free(twin->recording);
    trace_free(&twin->trace);
    free(twin);
}

/* A read that can go on adds to the calls, but never to those that the viewer is drawing. */
static void retire_calls(struct following *following, struct trace *trace)
{
    if (following->unfinished && following->use != FOLLOW_TO_VIEW)
        return;
    free_earlier_calls(following);
    following->earlier_calls = trace->calls;
    trace->calls = following->unfinished ? calls_copy(trace->calls) : NULL;
    if (following->use != FOLLOW_TO_VIEW)
        free_earlier_calls(following);
}

/* Drops all that was computed from the file as it was. */
static void begin_generation(struct document *document)
{
    struct trace *trace = &document->trace;

    document->generation++;
    retire_calls(document->following, trace);
    warnings_free(&trace->warnings);
    region_cache_free(document->regions);
    document->regions = NULL;
    free_twin(document->with_lines);
    document->with_lines = NULL;
    if (document->following->unfinished)
        return;
    trace->exceptions.count = 0;
    if (document->recording)
        recording_forget_sources(document->recording);
    else
        trace->threads.count = 0;
}

/*
 * Blocks arrive out of time order, and most names come last. So a recording that has ended is read
 * once more from its start, and then gives exactly what the finished file gives. Rows that have
 * been printed would gain nothing from that.
 */
static bool read_afresh(struct document *document, const struct source_choice *wanted,
                        struct progress *progress, struct error *error)
{
    struct document *earlier = document->following->earlier = allocate(1, sizeof *earlier);

    recording_free(document->recording);
    *earlier = (struct document){ .trace = document->trace,
                                  .events = document->events,
                                  .symbols = document->symbols };
    *document = (struct document){ .input = document->input,
                                   .weight = document->weight,
                                   .keeps_lines = document->keeps_lines,
                                   .generation = document->generation,
                                   .following = document->following };
    return read_content(document, wanted, false, progress, error);
}

static bool advance_events(struct document *document, const struct source_choice *wanted,
                           bool may_grow, struct progress *progress, struct error *error)
{
    struct event_stream *events = document->events;

    if (!events->ops->grow(events, !may_grow, progress, error))
        return false;
    if (!events->has_grown && !events->has_ended && !recording_is_overdue(document->recording))
        return true;
    begin_generation(document);
    return events->has_ended && document->following->use == FOLLOW_TO_VIEW
               ? read_afresh(document, wanted, progress, error)
               : take_new_events(document, progress, error);
}

/* It is no failure if it is too soon to tell what the file is. The generation then stays 0. */
static bool read_start(struct document *document, const struct source_choice *wanted, bool may_grow,
                       struct progress *progress, struct error *error)
{
    struct following *following = document->following;

    if (following)
        document->input =
            input_of_file(file_share(tail_file(following->tail)), following->path, progress, error);
    document->weight = weight_of(wanted);
    document->keeps_lines = wanted && wanted->with_lines;
    if (document->input && (!following || format_check_growing(document->input, error)) &&
        read_content(document, wanted, may_grow, progress, error)) {
        document->generation = 1;
        return true;
    }
    if (!following || !may_grow || following->size >= HEADER_LIMIT ||
        error->kind != (document->input ? ERROR_TRUNCATED : ERROR_INPUT))
        return false;
    *error = (struct error){ 0 };
    trace_free(&document->trace);
    input_close(document->input);
    document->input = NULL;
    return true;
}

bool document_advance(struct document *document, const struct source_choice *wanted,
                      struct progress *progress, struct error *error)
{
    struct following *following = document->following;

    if (document->has_ended)
        return true;
    if (!following)
        return read_start(document, wanted, false, progress, error);

    uint64_t known_size = following->size;
    enum tail_state state = tail_refresh(following->tail, error);
    following->size = file_size(tail_file(following->tail));
    following->rework_began_ms = steady_clock_ms();
    if (state == TAIL_FAILED)
        return false;
    if (document->generation == 0)
        return read_start(document, wanted, state != TAIL_ENDED, progress, error);
    if (state == TAIL_SHRUNK) {
        warn_file(&document->trace.warnings, WARNING_DAMAGE, input_name(document->input),
                  "shrank while it was followed, so a new recording has replaced it");
        document->has_ended = true;
        return true;
    }
    if (document->events)
        return advance_events(document, wanted, state == TAIL_OPEN, progress, error);
    if (state == TAIL_OPEN && following->size == known_size)
        return true;
    bool reads_only_news = following->unfinished != NULL;
    begin_generation(document);
    bool ok = read_content(document, wanted, state == TAIL_OPEN, progress, error);
    if (reads_only_news)
        following->rework_began_ms = steady_clock_ms();
    return ok;
}

bool document_await_start(struct document *document, const struct source_choice *wanted,
                          struct progress *progress, struct error *error)
{
    while (document_advance(document, wanted, progress, error)) {
        if (document->generation > 0)
            return true;
        progress_begin(progress, "waiting for the recording", 0);
        if (!tail_wait(document->following->tail, TAIL_POLL_MS, progress, error))
            break;
    }
    return false;
}

bool document_advance_last(struct document *document, const struct source_choice *wanted,
                           struct error *error)
{
    if (document->recording)
        recording_stop_waiting(document->recording);
    return document_advance(document, wanted, NULL, error);
}

void document_discount(struct document *document, double ms)
{
    document->following->rework_began_ms += ms;
}

double document_pause_ms(const struct document *document)
{
    const struct following *following = document->following;
    double rework_ms =
        following->use == FOLLOW_FOR_EVENTS ? 0 : steady_clock_ms() - following->rework_began_ms;
    double rest_ms = REST_PER_WORK * rework_ms;

    if (following->use == FOLLOW_FOR_ROWS)
        rest_ms = MAX(rest_ms, MIN(ROWS_REST_PER_WORK * rework_ms, UNNOTICED_REST_MS));
    return MAX(TAIL_POLL_MS, rest_ms);
}

struct aside {
    bool (*wants)(void *context, const struct event_type *type);
    void *context;
    ARRAY(struct event) events;
    struct arena arena;
    size_t size;
};

static bool set_aside(void *context, const struct event *event)
{
    struct aside *aside = context;
    if (aside->size > MOST_SET_ASIDE || !aside->wants(aside->context, event->type))
        return true;
    struct event copy = *event;
    copy.payload.data = (const uint8_t *)arena_copy(&aside->arena, event->payload);
    copy.stack.data = (const uint8_t *)arena_copy(&aside->arena, event->stack);
    ARRAY_PUSH(aside->events, copy);
    aside->size += sizeof copy + copy.payload.size + copy.stack.size;
    return true;
}

/* Where more is wanted than can be set aside, printing it costs far more than a second pass does.
 */
bool document_scan_new(struct document *document, struct event_sink sink,
                       bool (*wants)(void *context, const struct event_type *type),
                       struct progress *progress, struct error *error)
{
    struct event_stream *events = document->events;
    struct aside aside = { wants, .context = sink.context };
    bool ok = recording_learn(document->recording, &(struct event_sink){ set_aside, &aside },
                              progress, error);

    if (ok && (aside.size > MOST_SET_ASIDE || events->learnt_schemas_late))
        ok = events->ops->scan_new(events, sink, &document->trace.warnings, progress, error);
    else
        for (size_t i = 0; ok && i < aside.events.count; i++)
            if (!sink.event(sink.context, &aside.events.items[i]))
                break;
    ARRAY_FREE(aside.events);
    arena_free(&aside.arena);
    return ok;
}

bool document_wait(const struct document *document, struct progress *progress, struct error *error)
{
    return tail_wait(document->following->tail, document_pause_ms(document), progress, error);
}

struct document *document_of_input(struct input *input, const struct source_choice *wanted,
                                   struct progress *progress, struct error *error)
{
    struct document *document = allocate(1, sizeof *document);

    document->input = input;
    if (document_advance(document, wanted, progress, error))
        return document;
    document_close(document);
    return NULL;
}

struct document *document_open(const char *path, const struct source_choice *wanted,
                               struct progress *progress, struct error *error)
{
    struct arena arena = { 0 };
    struct input *input = input_open(perf_data_file_of(&arena, path), progress, error);

    arena_free(&arena);
    return input ? document_of_input(input, wanted, progress, error) : NULL;
}

struct document *document_follow(const char *path, enum follow_use use, struct progress *progress,
                                 struct error *error)
{
    progress_begin(progress, "waiting for the file", 0);
    struct tail *tail = tail_open(path, progress, error);
    if (!tail)
        return NULL;

    struct document *document = allocate(1, sizeof *document);
    document->following = allocate(1, sizeof *document->following);
    *document->following = (struct following){ .path = copy_text(path), .tail = tail, .use = use };
    return document;
}

static void free_content(struct document *document)
{
    free_twin(document->with_lines);
    region_cache_free(document->regions);
    symbols_free(document->symbols);
    recording_free(document->recording);
    if (document->events)
        document->events->ops->close(document->events);
    trace_free(&document->trace);
    input_close(document->input);
    free(document);
}

void document_close(struct document *document)
{
    if (!document)
        return;
    struct following *following = document->following;
    if (following) {
        if (following->unfinished)
            document->format->abandon(following->unfinished);
        if (following->earlier)
            free_content(following->earlier);
        tail_close(following->tail);
        free_earlier_calls(following);
        free(following->path);
        free(following);
    }
    free_content(document);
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
                                     source->samples.count + source->packed_count > 0 };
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
    struct source *source = trace_find_source(&document->trace, name);
    if (source)
        packed_unpack(source);
    else
        fail_with_source_names(document, name, error);
    return source;
}

bool document_gather(struct document *document, const struct needs *needs,
                     struct progress *progress, struct error *error)
{
    return !document->recording || recording_gather(document->recording, needs, progress, error);
}

bool document_collect(struct document *document, const struct collector *collector,
                      const struct collected **collected, struct progress *progress,
                      struct error *error)
{
    bool ok =
        document_gather(document, &(struct needs){ .collectors = { collector } }, progress, error);

    *collected = document->recording ? recording_collected(document->recording, collector) : NULL;
    return ok;
}

struct document *document_with_lines(struct document *document, const struct source_choice *wanted,
                                     struct progress *progress, struct error *error)
{
    if (document->keeps_lines || document->with_lines)
        return document->keeps_lines ? document : document->with_lines;

    struct document *twin = allocate(1, sizeof *twin);
    *twin = (struct document){ .input = document->input,
                               .format = document->format,
                               .weight = document->weight,
                               .keeps_lines = true,
                               .trace = { .format = document->trace.format, .keeps_lines = true },
                               .events = document->events,
                               .generation = document->generation,
                               .has_ended = true };
    if (twin->events)
        twin->recording = recording_new(&twin->trace, twin->events, input_name(twin->input));
    if (twin->events ? recording_read(twin->recording, wanted, progress, error)
                     : read_content(twin, wanted, !document->has_ended, progress, error))
        return document->with_lines = twin;
    free_twin(twin);
    return NULL;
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
    if (files.count == 0 && document->recording && regions_collected(document->recording))
        return regions_collected(document->recording);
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
