#include "report/facts.h"

#include "base/number.h"
#include "base/text.h"
#include "document/overview.h"
#include "query/naming/naming.h"
#include "query/samples/sample_query.h"

#include <math.h>

void facts_add_file(struct digest *digest, const struct document *document)
{
    const struct trace *trace = &document->trace;
    struct json_out *json = &digest->json;
    json_out_open(json, NULL, '{');
    json_out_text(json, "file", input_name(document->input));
    json_out_text(json, "format", trace->format);
    json_out_number(json, "duration_ms",
                    trace->duration_ms > 0 || document->events ? trace->duration_ms : NAN);
    json_out_number(json, "events",
                    document->events || trace->event_count ? (double)trace->event_count : NAN);
    json_out_number(json, "events_lost",
                    document->events || trace->events_lost ? (double)trace->events_lost : NAN);

    struct buffer text = { 0 };
    buffer_format(&text, "%s: %s", path_base_name(input_name(document->input)), trace->format);
    if (trace->duration_ms > 0)
        buffer_format(&text, ", %s ms", number_short(trace->duration_ms).text);
    if (trace->event_count)
        buffer_format(&text, ", %s %s%s", number_grouped((double)trace->event_count, 0).text,
                      document->events ? "event" : "record", plural((double)trace->event_count));
    if (trace->events_lost)
        buffer_format(&text, " (%s more were lost)",
                      number_grouped((double)trace->events_lost, 0).text);
    digest_section(digest, "Trace");
    struct digest_line *line = digest_add(digest, "%s", buffer_text(&text));
    line->is_prose = true;
    line->target.view = document->events ? "events" : NULL;
    buffer_free(&text);
}

static const char *share_text(struct arena *arena, double share)
{
    return share == 0       ? "no"
           : share < 0.0005 ? "under 0.1%"
                            : arena_format(arena, "%.1f%%", 100 * share);
}

/* This source counts events whether or not they have stacks, so missing ones are no flaw. */
static bool counts_bare_events(const struct source *source)
{
    return source && strcmp(source->name, "all-events") == 0;
}

/* Reads the source's symbols. Returns an enum symbol_origin by frame, for the caller to free. */
static uint8_t *find_symbols(struct document *document, const struct options *options,
                             const struct source *source, struct progress *progress,
                             struct error *error)
{
    const struct frames *frames = &document->trace.frames;
    uint32_t stack_count = stacks_count(&source->stacks);
    double *weights = allocate(frames_count(frames), sizeof *weights);
    bool *is_live = allocate(stack_count, sizeof *is_live);
    for (size_t i = 0; i < source->samples.count; i++)
        if (source->samples.items[i].stack != NONE)
            is_live[source->samples.items[i].stack] = true;
    for (uint32_t id = stack_count; id-- > 0;) {
        struct stack stack = stacks_get(&source->stacks, id);
        weights[stack.frame] += is_live[id];
        if (stack.caller != NONE)
            is_live[stack.caller] |= is_live[id];
    }
    free(is_live);

    struct warnings told_elsewhere = { 0 };
    struct naming *naming =
        naming_new(document, &options->query, weights, &told_elsewhere, progress, error);
    uint8_t *symbols = naming ? allocate(frames_count(frames), sizeof *symbols) : NULL;
    for (uint32_t id = 0; naming && id < frames_count(frames); id++) {
        if (weights[id] == 0)
            continue;
        struct frame frame = naming_frame(naming, id);
        if (frame.kind == FRAME_CODE)
            symbols[id] = frame.is_guess ? SYMBOL_GUESSED : SYMBOL_KNOWN;
    }
    naming_free(naming);
    warnings_free(&told_elsewhere);
    free(weights);
    return symbols;
}

static bool find_flaws(struct document *document, const struct options *options,
                       const struct source *source, struct flaws *flaws, struct progress *progress,
                       struct error *error)
{
    struct source selected = { 0 };
    uint8_t *symbols =
        !source || source_select(document, source, &options->query, &selected, progress, error)
            ? find_symbols(document, options, &selected, progress, error)
            : NULL;
    bool ok = symbols != NULL;
    if (ok)
        *flaws = overview_flaws(document, &selected, symbols);
    free(symbols);
    selected_free(&selected);
    return ok;
}

static void add_flaw_json(struct json_out *json, const struct flaw *flaw)
{
    json_out_open(json, flaw->key, '{');
    json_out_number(json, "share", flaw->share);
    if (!isnan(flaw->self_share))
        json_out_number(json, "self_share", flaw->self_share);
    json_out_text(json, "cause", flaw->cause);
    json_out_text(json, "cure", flaw->cure);
    json_out_close(json, '}');
}

static const char *flaw_text(struct arena *arena, const struct flaw *flaw)
{
    const char *share = share_text(arena, flaw->share);

    if (flaw->is_uncounted)
        return flaw->share > 0 ? arena_format(arena, "%s %s or more", share, flaw->name)
                               : "an unknown share of the data is missing";
    if (flaw->share > 0 && !isnan(flaw->self_share))
        return arena_format(arena, "%s %s (self %s)", share, flaw->name,
                            flaw->self_share > 0 ? share_text(arena, flaw->self_share) : "0%");
    return arena_format(arena, "%s %s", share, flaw->name);
}

/* That a flaw is absent is said only where it could have been seen. */
static bool is_worth_saying(const struct flaws *flaws, enum flaw_kind kind,
                            const struct document *document, const struct source *source)
{
    bool has_stacks =
        source && !counts_bare_events(source) && flaws->items[FLAW_MISSING_STACKS].share < 1;

    if (kind == FLAW_MISSING_STACKS && counts_bare_events(source))
        return false;
    if (flaws->items[kind].cause)
        return true;
    if (kind == FLAW_LOST_EVENTS)
        return document->events && source;
    return has_stacks && (kind == FLAW_BROKEN_STACKS ||
                          (kind == FLAW_UNNAMED_FRAMES && !flaws->items[FLAW_GUESSED_NAMES].cause));
}

bool facts_add_trust(struct digest *digest, struct document *document,
                     const struct options *options, const struct source *source, bool causes,
                     struct progress *progress, struct error *error)
{
    struct flaws flaws;
    if (!find_flaws(document, options, source, &flaws, progress, error))
        return false;

    const char *brief = NULL;
    digest_section(digest, "Trust");
    json_out_open(&digest->json, "trust", '{');
    for (enum flaw_kind kind = 0; kind < FLAW_KIND_COUNT; kind++) {
        const struct flaw *flaw = &flaws.items[kind];
        add_flaw_json(&digest->json, flaw);
        if (!is_worth_saying(&flaws, kind, document, source))
            continue;

        const char *text = flaw_text(&digest->arena, flaw);
        if (causes && flaw->cause)
            digest_add(digest, "%s: %s; %s", text, flaw->cause, flaw->cure)->is_prose = true;
        else
            brief = brief ? arena_format(&digest->arena, "%s, %s", brief, text) : text;
    }
    json_out_close(&digest->json, '}');
    if (brief)
        digest_add(digest, "%s", brief)->is_prose = true;
    return true;
}
