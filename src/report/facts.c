#include "report/facts.h"

#include "analysis/overview.h"
#include "base/number.h"
#include "base/text.h"
#include "query/naming.h"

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
    json_out_number(json, "events_lost", document->events ? (double)trace->events_lost : NAN);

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

/* Such a source has no stacks to speak well of. */
static bool counts_bare_events(const struct source *source)
{
    return source && strcmp(source->name, "all-events") == 0;
}

/* Which of the trace's frames are named once the source's symbols are looked up. To free. */
static bool *find_symbols(struct document *document, const struct query *query,
                          const struct source *source, struct progress *progress,
                          struct error *error)
{
    const struct frames *frames = &document->trace.frames;
    double *weights = allocate(frames_count(frames), sizeof *weights);
    for (uint32_t id = 0; source && id < stacks_count(&source->stacks); id++)
        weights[stacks_get(&source->stacks, id).frame]++;

    struct warnings told_elsewhere = { 0 };
    struct naming *naming = naming_new(document, query, weights, &told_elsewhere, progress, error);
    bool *has_symbol = naming ? allocate(frames_count(frames), sizeof *has_symbol) : NULL;
    for (uint32_t id = 0; naming && id < frames_count(frames); id++)
        has_symbol[id] = weights[id] > 0 && naming_frame(naming, id).kind == FRAME_CODE;
    if (naming)
        naming_free(naming);
    warnings_free(&told_elsewhere);
    free(weights);
    return has_symbol;
}

bool facts_add_trust(struct digest *digest, struct document *document, const struct query *query,
                     const struct source *source, bool causes, struct progress *progress,
                     struct error *error)
{
    bool *has_symbol = find_symbols(document, query, source, progress, error);
    if (!has_symbol)
        return false;
    struct flaws flaws = overview_flaws(document, source, has_symbol);
    free(has_symbol);
    const char *brief = NULL;
    digest_section(digest, "Trust");
    json_out_open(&digest->json, "trust", '{');
    for (size_t i = 0; i < FLAW_KIND_COUNT; i++) {
        const struct flaw *flaw = &flaws.items[i];
        json_out_open(&digest->json, flaw->key, '{');
        json_out_number(&digest->json, "share", flaw->share);
        json_out_text(&digest->json, "cause", flaw->cause);
        json_out_text(&digest->json, "cure", flaw->cure);
        json_out_close(&digest->json, '}');

        const char *text = arena_format(&digest->arena, "%s %s",
                                        share_text(&digest->arena, flaw->share), flaw->name);
        if (i == FLAW_LOST_EVENTS ? !document->events
                                  : flaw->share == 0 && counts_bare_events(source))
            continue;
        if (causes && flaw->cause)
            digest_add(digest, "%s: %s; %s", text, flaw->cause, flaw->cure)->is_prose = true;
        else
            brief = brief ? arena_format(&digest->arena, "%s, %s", brief, text) : text;
    }
    json_out_close(&digest->json, '}');
    if (brief && source)
        digest_add(digest, "%s", brief)->is_prose = true;
    return true;
}
