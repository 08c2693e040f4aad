#include "report/summary.h"

#include "options/options.h"
#include "options/words.h"
#include "report/facts.h"
#include "report/summary_sections.h"
#include "tables/stack_rows.h"

enum { DAMAGE_TO_NAME = 2 };

enum { LONGEST_NAME = 52 }; /* what fits on a line of 80 beside two numbers */

struct options summary_scope(const struct summary *summary)
{
    const struct options *options = summary->options;
    return (struct options){
        .query.selection.source.declared = options->query.selection.source.declared,
        .query.selection.processes = options->query.selection.processes,
        .query.selection.threads = options->query.selection.threads,
        .query.selection.start_ms = options->query.selection.start_ms,
        .query.selection.end_ms = options->query.selection.end_ms,
        .query.selection.regions = options->query.selection.regions,
        .query.selection.region_files = options->query.selection.region_files,
        .query.shape.symbol_paths = options->query.shape.symbol_paths,
        .query.shape.no_symbols = options->query.shape.no_symbols,
        .query.filters.idle = options->query.filters.idle,
        .query.filters.types = options->query.filters.types,
        .query.filters.messages = options->query.filters.messages,
    };
}

static const char *command_line(struct summary *summary, const char *command,
                                const char *const *words)
{
    struct arena *arena = &summary->digest->arena;
    const char *path = input_path(summary->document->input);
    struct texts line = texts_with(arena, (struct texts){ 0 }, "stackdive");
    if (command)
        line = texts_with(arena, line, command);
    line = texts_with(arena, line,
                      !path            ? "FILE"
                      : path[0] == '-' ? arena_format(arena, "./%s", path)
                                       : path);

    /* A preset's options are in the query already. */
    bool changes_source = *words && strcmp(*words, "--source") == 0;
    struct options options = changes_source ? summary_scope(summary) : *summary->options;
    options.settings.presets.count = 0;
    if (command && strcmp(command, "info") == 0 &&
        options.query.selection.source.custom.events.count)
        options.query.selection.source =
            (struct source_choice){ 0 }; /* it takes a weight, but no events */
    struct texts arguments = options_for_command(arena, &options, OPTION_PRESENTS,
                                                 command_options(command ? command : "viewer"));
    for (size_t i = 0; i < arguments.count; i++)
        line = texts_with(arena, line, arguments.items[i]);
    for (; *words; words++)
        line = texts_with(arena, line, *words);
    return words_join(arena, line);
}

void summary_suggest(struct summary *summary, const char *command, const char *const *words)
{
    summary->next =
        texts_with(&summary->digest->arena, summary->next, command_line(summary, command, words));
}

void summary_suggest_first(struct summary *summary, const char *command, const char *const *words)
{
    struct texts others = summary->next;
    summary->next = (struct texts){ 0 };
    summary_suggest(summary, command, words);
    for (size_t i = 0; i < others.count; i++)
        summary->next = texts_with(&summary->digest->arena, summary->next, others.items[i]);
}

const char *summary_name(struct summary *summary, const struct frame *frame)
{
    struct buffer name = { 0 };
    const struct options *options = summary->options;
    name_add(&name, frame, options->display.names);
    if (name.size > LONGEST_NAME && options->display.format == OUTPUT_TEXT &&
        options->display.names == NAME_SHORT && !options->display.unlimited) {
        buffer_truncate(&name, 0);
        name_add_fitted(&name, frame, NAME_SHORT, LONGEST_NAME, summary->ascii);
    }
    const char *text = arena_text(&summary->digest->arena, buffer_text(&name));
    buffer_free(&name);
    return text;
}

struct digest_target summary_target(struct summary *summary, const char *view, const char *frame,
                                    const char *option, const char *value)
{
    struct arena *arena = &summary->digest->arena;
    struct digest_target target = { .view = view,
                                    .frame = frame ? arena_text(arena, frame) : NULL };
    if (option)
        target.arguments = texts_with(arena, texts_with(arena, target.arguments, option), value);
    return target;
}

static void add_source(struct summary *summary)
{
    const struct result *result = summary->result;
    struct digest *digest = summary->digest;
    json_out_open(&digest->json, "source", '{');
    json_out_text(&digest->json, "name", result->source);
    json_out_text(&digest->json, "unit", result->unit);
    json_out_number(&digest->json, "total", result->tree.total[0]);
    json_out_number(&digest->json, "idle", result->idle_hidden);
    json_out_close(&digest->json, '}');

    digest_section(digest, "Source");
    struct digest_line *line = digest_add(digest, "%s", result_heading(&digest->arena, result));
    line->is_prose = true;
    line->target.view = "tree";
}

static void add_next(struct summary *summary, bool for_viewer)
{
    struct digest *digest = summary->digest;
    if (summary->result->tree.count > 1 && !for_viewer)
        summary_suggest(summary, NULL, (const char *const[]){ NULL });
    if (summary->document->events && summary->next.count < 3)
        summary_suggest(summary, "events", (const char *const[]){ "--count", NULL });
    if (summary->next.count < 4)
        summary_suggest(summary, "info", (const char *const[]){ NULL });

    digest_section(digest, "Next");
    json_out_open(&digest->json, "next", '[');
    for (size_t i = 0; i < summary->next.count; i++) {
        json_out_text(&digest->json, NULL, summary->next.items[i]);
        struct digest_line *line = digest_add(digest, "%s", summary->next.items[i]);
        line->is_command = true;
        line->spare = i < 2 ? 0 : i == 2 ? SPARE_THIRD_COMMAND : SPARE_LATER_COMMAND;
    }
    json_out_close(&digest->json, ']');
}

static bool make(struct summary *summary, bool for_viewer, struct error *error)
{
    struct digest *digest = summary->digest;
    struct document *document = summary->document;
    struct result *result =
        query_run(document, &summary->options->query, NULL, summary->progress, error);
    if (!result)
        return false;

    summary->result = result;
    facts_add_file(digest, document);
    add_source(summary);
    summary_add_processes(summary);
    summary_add_hot_path(summary);
    summary_add_hottest(summary);
    bool done = summary_add_waits(summary, error) && summary_add_exceptions(summary, error) &&
                summary_add_runtime(summary, error);
    done = done && facts_add_trust(digest, document, summary->options,
                                   trace_find_source(&document->trace, result->source), for_viewer,
                                   summary->progress, error);
    if (done) {
        warnings_add_all(&digest->warnings, &document->trace.warnings);
        warnings_add_all(&digest->warnings, &result->warnings);
        digest_add_warnings(digest, input_name(document->input),
                            summary->options->display.unlimited ? SIZE_MAX : DAMAGE_TO_NAME);
        add_next(summary, for_viewer);
    }
    result_free(result);
    return done;
}

bool summary_make(struct document *document, const struct options *options, bool ascii,
                  struct digest *digest, struct progress *progress, struct error *error)
{
    return make(&(struct summary){ digest, document, options, progress, ascii, NULL, { 0 } }, true,
                error);
}

static bool run_summary(struct report_run *run, struct error *error)
{
    struct digest digest = { .is_one_screen = true };
    struct summary summary = { &digest,       run->document,       run->options,
                               run->progress, run->request->ascii, NULL,
                               { 0 } };
    bool done = make(&summary, false, error) && digest_write(&digest, run, error);
    digest_free(&digest);
    return done;
}

const struct report summary_report = {
    .name = "summary",
    .summary = "one screen of triage",
    .examples = "stackdive summary app.nettrace\n"
                "stackdive summary app.nettrace --format markdown >>\"$GITHUB_STEP_SUMMARY\"\n",
    .words = WORDS_INCLUDE,
    .options = TREE_OPTIONS | OPTIONS_EXCEPTIONS | OPTIONS_DIGEST,
    .run = run_summary,
};
