/* Puts a summary together: the findings, the figures, and the commands to run next. */
#include "report/summary.h"

#include "base/number.h"
#include "options/words.h"
#include "report/facts.h"
#include "report/summary_figures.h"
#include "tables/stack_rows.h"

#include <math.h>

enum { DAMAGE_TO_NAME = 2 };

struct options options_for_findings(const struct options *options)
{
    return (struct options){ .query = query_for_findings(&options->query),
                             .display = { .names = options->display.names,
                                          .source_folders = options->display.source_folders,
                                          .color = options->display.color,
                                          .ascii = options->display.ascii },
                             .settings = { .config = options->settings.config,
                                           .force = options->settings.force,
                                           .pid = options->settings.pid,
                                           .window_ms = options->settings.window_ms,
                                           .duty = options->settings.duty,
                                           .no_mouse = options->settings.no_mouse } };
}

struct options summary_scope(const struct summary *summary)
{
    struct options scope = { .query = query_for_findings(&summary->options->query) };

    scope.query.filters.idle = summary->options->query.filters.idle;
    return scope;
}

static const char *command_with(struct summary *summary, const char *command,
                                const struct options *options, struct texts words)
{
    struct arena *arena = &summary->digest->arena;
    const char *path = input_path(summary->document->input);
    struct texts line = texts_with(arena, (struct texts){ 0 }, "stackdive");
    if (command)
        line = texts_with(arena, line, command);
    if (!summary->options->settings.pid.is_set)
        line = texts_with(arena, line,
                          !path            ? "FILE"
                          : path[0] == '-' ? arena_format(arena, "./%s", path)
                                           : path);

    struct options shown = *options;
    shown.settings.pid = summary->options->settings.pid;
    struct texts arguments = options_for_command(arena, &shown, OPTION_PRESENTS,
                                                 command_options(command ? command : "viewer"));
    for (size_t i = 0; i < arguments.count; i++)
        line = texts_with(arena, line, arguments.items[i]);
    for (size_t i = 0; i < words.count; i++)
        line = texts_with(arena, line, words.items[i]);
    return words_join(arena, line);
}

static const char *command_line(struct summary *summary, const char *command,
                                const char *const *words)
{
    struct texts list = { words, 0 };
    while (words[list.count])
        list.count++;

    /* A preset's options are in the query already. */
    bool changes_source = *words && strcmp(*words, "--source") == 0;
    struct options options = changes_source ? summary_scope(summary) : *summary->options;
    options.settings.presets.count = 0;
    if (command && strcmp(command, "info") == 0 &&
        options.query.selection.source.custom.events.count)
        options.query.selection.source =
            (struct source_choice){ 0 }; /* it takes a weight, but no events */
    return command_with(summary, command, &options, list);
}

static void add_command(struct summary *summary, const char *line)
{
    if (!texts_contain(summary->next, line))
        summary->next = texts_with(&summary->digest->arena, summary->next, line);
}

void summary_suggest(struct summary *summary, const char *command, const char *const *words)
{
    add_command(summary, command_line(summary, command, words));
}

void summary_suggest_table(struct summary *summary, const char *table)
{
    struct options scope = summary_scope(summary);

    add_command(summary, command_with(summary, table, &scope, (struct texts){ 0 }));
}

/* The findings come first, and later sections leave out of their text what those have said. */

enum { WHOLE_FINDINGS = 4 };

bool summary_has_alarm(const struct summary *summary)
{
    return summary->findings.list.count > 0 && summary->findings.list.items[0].kind->is_alarm;
}

bool summary_has_said(const struct summary *summary, const char *name)
{
    for (size_t i = 0; name && i < summary->findings.list.count; i++) {
        const struct finding *finding = &summary->findings.list.items[i];
        if (strcmp(finding->kind->name, name) == 0 ||
            (finding->subject && strcmp(finding->subject, name) == 0))
            return true;
    }
    return false;
}

bool summary_has_named(const struct summary *summary, const struct frame *frame, bool as_wait)
{
    static const char *const kinds[] = { "stuck",        "starvation", "lock",
                                         "slow-request", "wait",       "cpu" };
    struct buffer name = { 0 };
    bool is_told = false;

    name_add_as_written(&name, frame);
    for (size_t i = 0; i < summary->findings.list.count; i++) {
        const struct finding *finding = &summary->findings.list.items[i];
        is_told |= texts_contain((struct texts){ kinds, COUNT_OF(kinds) - as_wait },
                                 finding->kind->name) &&
                   strstr(finding->text, buffer_text(&name));
    }
    buffer_free(&name);
    return is_told;
}

static unsigned command_spare(const struct summary *summary, size_t index)
{
    size_t findings = summary->findings.list.count;

    if (index < 2)
        return index == 1 && findings > 0 ? SPARE_SECOND_COMMAND : 0;
    return index == 2 || index < findings ? SPARE_THIRD_COMMAND : SPARE_LATER_COMMAND;
}

static void add_finding(struct summary *summary, const struct finding *finding, size_t rank)
{
    struct digest *digest = summary->digest;
    struct options scope = options_for_findings(summary->asked);
    struct digest_target target = { .view = finding->evidence.view, .is_of_finding = true };
    for (size_t i = 0; i < finding->evidence.arguments.count; i++)
        target.arguments =
            texts_with(&digest->arena, target.arguments, finding->evidence.arguments.items[i]);
    const char *command = finding->remedy ? finding->remedy
                                          : command_with(summary, report_of_view(target.view),
                                                         &scope, target.arguments);

    json_out_open(&digest->json, NULL, '{');
    json_out_text(&digest->json, "kind", finding->kind->name);
    json_out_text(&digest->json, "text", finding->text);
    json_out_text(&digest->json, "frame", finding->frame);
    json_out_text(&digest->json, "file", finding->file);
    json_out_number(&digest->json, "line", finding->line ? (double)finding->line : NAN);
    json_out_text(&digest->json, "command", command);
    json_out_close(&digest->json, '}');

    struct digest_line *line = digest_add(digest, "%s: %s", finding->kind->name, finding->text);
    line->is_prose = rank < WHOLE_FINDINGS;
    line->spare = finding->kind->is_alarm || rank == 0 ? 0 : SPARE_LATER_DESCRIPTION;
    /* A blind spot is of no use without its command. */
    if (finding->remedy)
        line->spare = command_spare(summary, summary->next.count);
    line->target = target;
    add_command(summary, command);
}

static void add_scope(struct summary *summary, bool for_viewer)
{
    const struct finding_scope *scope = &summary->findings.scope;
    struct digest *digest = summary->digest;
    const char *text = NULL;

    if (scope->iterations)
        text = arena_format(&digest->arena, "only the benchmark's %zu measured iteration%s (%s)",
                            scope->iterations, plural((double)scope->iterations),
                            for_viewer ? "t picks another time" : "--start 0 shows all");
    else if (scope->process)
        text = arena_format(&digest->arena, "findings are about %s; %s picks another",
                            scope->process, for_viewer ? "p" : "--process");
    json_out_text(&digest->json, "scope", text);
    digest_section(digest, "Scope");
    if (text)
        digest_add(digest, "%s", text)->is_prose = true;
}

static void add_findings(struct summary *summary)
{
    const struct findings *findings = &summary->findings;
    struct digest *digest = summary->digest;

    digest_section(digest, "Findings");
    if (findings_are_calm(findings))
        digest_add(digest, "No alarm. " NO_FAULT)->is_prose = true;
    json_out_open(&digest->json, "findings", '[');
    for (size_t i = 0; i < findings->list.count; i++)
        add_finding(summary, &findings->list.items[i], i);
    json_out_close(&digest->json, ']');
}

static void add_source(struct summary *summary, bool for_viewer)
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
    struct digest_line *line = digest_add(
        digest, "%s", result_heading_with(&digest->arena, result, for_viewer ? "I" : "--idle"));
    line->is_prose = true;
    line->spare = SPARE_CONTEXT;
    line->target.view = "tree";
}

/* The viewer has a key for all that a command would show, but for a new recording. */
static void add_next_keys(struct summary *summary)
{
    const struct findings *findings = &summary->findings;
    struct digest *digest = summary->digest;

    digest_section(digest, "Next");
    if (findings->list.count > 0)
        digest_add(digest, "X  the evidence of each finding in turn");
    digest_add(digest, "2  weight by name")->target.view = "top";
    if (summary->document->trace.exceptions.count > 0)
        digest_add(digest, "5  the exceptions")->target.view = "exceptions";
    if (summary->document->events) {
        digest_add(digest, "7  the events, which c counts by kind")->target.view = "events";
        digest_add(digest, "s  another source, such as allocations");
    }
    digest_add(digest, "0  every table that this trace has");
    digest_section(digest, "Record");
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].remedy)
            digest_add(digest, "%s", findings->list.items[i].remedy)->is_command = true;
}

static void add_next(struct summary *summary)
{
    struct digest *digest = summary->digest;
    if (summary->result->tree.count > 1)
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
        line->spare = command_spare(summary, i);
    }
    json_out_close(&digest->json, ']');
}

/* The notes are the last lines so far. Standard error has those that the screen has no room for. */
static void spare_notes(struct summary *summary)
{
    struct digest *digest = summary->digest;
    size_t count = digest->warnings.list.count - warnings_count(&digest->warnings, WARNING_PLAIN);

    for (size_t i = 1; i <= count; i++)
        digest->lines.items[digest->lines.count - i].spare = SPARE_CONTEXT;
}

static bool add_sections(struct summary *summary, bool for_viewer, struct error *error)
{
    struct digest *digest = summary->digest;
    struct document *document = summary->document;
    struct result *result =
        query_run(document, &summary->options->query, NULL, summary->progress, error);
    if (!result)
        return false;

    summary->result = result;
    facts_add_file(digest, document);
    add_scope(summary, for_viewer);
    add_findings(summary);
    add_source(summary, for_viewer);
    bool done = summary_add_figures(summary, error);
    done = done && facts_add_trust(digest, document, summary->options,
                                   trace_find_source(&document->trace, result->source), for_viewer,
                                   summary->progress, error);
    if (done) {
        warnings_add_all(&digest->warnings, &document->trace.warnings);
        warnings_add_all(&digest->warnings, &result->warnings);
        digest_add_warnings(digest, input_name(document->input),
                            summary->options->display.unlimited ? SIZE_MAX : DAMAGE_TO_NAME);
        spare_notes(summary);
        (for_viewer ? add_next_keys : add_next)(summary);
    }
    result_free(result);
    return done;
}

/* The whole summary of a benchmark is of its measured iterations, and so is where its lines lead.
 */
static bool make(struct summary summary, bool for_viewer, struct error *error)
{
    struct digest *digest = summary.digest;
    struct arena *arena = &digest->arena;
    struct options narrowed = *summary.options;
    bool ok = findings_find(summary.document, &narrowed.query, &summary.findings, summary.progress,
                            error);

    if (summary.findings.scope.iterations)
        narrowed.query.selection.regions = texts_with(arena, (struct texts){ 0 }, BENCHMARK_REGION);
    summary.asked = summary.options;
    summary.options = &narrowed;
    ok = ok && add_sections(&summary, for_viewer, error);
    for (size_t i = 0; summary.findings.scope.iterations && i < digest->lines.count; i++) {
        struct digest_target *target = &digest->lines.items[i].target;
        if (!target->is_of_finding)
            target->arguments = texts_with(arena, texts_with(arena, target->arguments, "--region"),
                                           BENCHMARK_REGION);
    }
    findings_free(&summary.findings);
    return ok;
}

bool summary_make(struct document *document, const struct options *options, bool ascii,
                  struct digest *digest, struct progress *progress, struct error *error)
{
    return make((struct summary){ digest, document, options, progress, .ascii = ascii }, true,
                error);
}

static bool run_summary(struct report_run *run, struct error *error)
{
    struct digest digest = { .is_one_screen = true };
    struct summary summary = { &digest, run->document, run->options, run->progress,
                               .ascii = run->request->ascii };
    bool done = make(summary, false, error) && digest_write(&digest, run, error);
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
