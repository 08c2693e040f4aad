/* `info`: what the file holds, and how far it can be trusted. */
#include "base/number.h"
#include "model/command_line.h"
#include "query/naming/naming.h"
#include "query/samples/sample_query.h"
#include "query/samples/selection.h"
#include "report/facts.h"
#include "tables/wprp_check.h"

#include <inttypes.h>

enum { LINES_IN_A_SECTION = 10 };

static size_t lines_to_show(const struct options *options, size_t count)
{
    return options->display.unlimited ? count : MIN(count, LINES_IN_A_SECTION);
}

static void add_rest(struct digest *digest, const struct options *options, size_t count)
{
    if (count > lines_to_show(options, count))
        digest_add(digest, "and %zu more; --unlimited shows them",
                   count - lines_to_show(options, count));
}

static void add_source(struct digest *digest, const struct options *options,
                       const struct source_listing *source, bool is_chosen)
{
    const char *description = source->description ? source->description : "";
    /* Markdown keeps no columns. */
    if (options->display.format == OUTPUT_MARKDOWN)
        digest_add(digest, "%s (%s%s)%s%s", source->name, source->unit, is_chosen ? ", chosen" : "",
                   *description ? ": " : "", description);
    else
        digest_add(digest, "%-13s %s %-8s %s", source->name, is_chosen ? "*" : " ", source->unit,
                   description);
}

static void add_sources(struct digest *digest, const struct document *document,
                        const struct options *options)
{
    struct source_listing *sources;
    size_t count = document_list_sources(document, options->query.selection.source.declared,
                                         &digest->arena, &sources);
    const char *chosen = document_source_name(document, &options->query.selection.source),
               *empty = NULL;
    json_out_text(&digest->json, "source", chosen);
    json_out_open(&digest->json, "sources", '[');
    digest_section(digest, "Sources");
    for (size_t i = 0; i < count; i++) {
        const struct source_listing *source = &sources[i];
        if (!source->has_data) {
            empty =
                empty ? arena_format(&digest->arena, "%s, %s", empty, source->name) : source->name;
            continue;
        }
        json_out_text(&digest->json, NULL, source->name);
        add_source(digest, options, source, strcmp(source->name, chosen) == 0);
    }
    json_out_close(&digest->json, ']');
    if (empty)
        digest_add(digest, "not recorded: %s", empty)->is_prose = true;
}

static void add_labels(struct digest *digest, const struct labels *labels)
{
    if (labels->list.count == 0)
        return;
    struct map seen = { 0 };
    struct buffer examples = { 0 };
    json_out_open(&digest->json, "labels", '[');
    for (size_t i = 0; i < labels->list.count; i++) {
        const char *key = labels->list.items[i].key;
        if (map_get_or_put(&seen, (uintptr_t)key, (uint32_t)i) == i)
            json_out_text(&digest->json, NULL, key);
    }
    json_out_close(&digest->json, ']');
    labels_add_examples(&examples, labels, NULL);
    digest_section(digest, "Labels");
    digest_add(digest, "%s; --where LABEL=PATTERN picks by them", buffer_text(&examples))
        ->is_prose = true;
    buffer_free(&examples);
    map_free(&seen);
}

static int by_samples(const void *left, const void *right)
{
    const struct process *a = *(const struct process *const *)left,
                         *b = *(const struct process *const *)right;
    return a->samples != b->samples ? COMPARE(b->samples, a->samples) : COMPARE(a, b);
}

static void add_processes(struct digest *digest, const struct trace *trace,
                          const struct options *options)
{
    struct json_out *json = &digest->json;
    size_t count = trace->processes.count;
    const struct process **sorted = arena_allocate(&digest->arena, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &trace->processes.items[i];
    sort_items(sorted, count, sizeof *sorted, by_samples);

    digest_section(digest, "Processes");
    json_out_open(json, "processes", '[');
    for (size_t i = 0; i < count; i++) {
        const struct process *process = sorted[i];
        bool shows_line = options->query.shape.arguments && *process->command_line;
        json_out_open(json, NULL, '{');
        json_out_number(json, "pid", (double)process->pid);
        json_out_text(json, "name", *process->name ? process_name_program(process->name) : NULL);
        json_out_text(json, "entry_assembly", process_name_assembly(process->name));
        json_out_number(json, "samples", (double)process->samples);
        json_out_text(json, "command_line", shows_line ? process->command_line : process->program);
        json_out_number(json, "start_ms", process->start_ms);
        json_out_number(json, "end_ms", process->end_ms);
        json_out_close(json, '}');
        if (i < lines_to_show(options, count))
            digest_add(digest, "%9s sample%-1s  %s (%" PRId64 ")%s%s",
                       number_grouped((double)process->samples, 0).text,
                       plural((double)process->samples), *process->name ? process->name : "unnamed",
                       process->pid, shows_line ? "  " : "",
                       shows_line ? process->command_line : "");
    }
    json_out_close(json, ']');
    add_rest(digest, options, count);
}

static bool add_unnamed_modules(struct digest *digest, struct report_run *run,
                                const struct source *source, struct error *error)
{
    struct unnamed_modules list = { 0 };
    struct source selected = { 0 };
    bool ok = !source || (source_select(run->document, source, &run->options->query, &selected,
                                        run->progress, error) &&
                          naming_list_unnamed(run->document, &run->options->query, &selected,
                                              &digest->arena, &list, run->progress, error));
    warnings_add_all(&digest->warnings, &selected.warnings);
    selected_free(&selected);
    if (!ok)
        return false;

    struct json_out *json = &digest->json;
    digest_section(digest, "No symbols");
    json_out_open(json, "unnamed_modules", '[');
    for (size_t i = 0; source && i < list.count; i++) {
        const struct unnamed_module *module = &list.items[i];
        json_out_open(json, NULL, '{');
        json_out_text(json, "module", module->module);
        json_out_text(json, "path", module->path);
        json_out_text(json, "pdb", module->pdb);
        json_out_text(json, "key", module->key);
        json_out_text(json, "reason", module->reason);
        json_out_number(json, "self", module->self);
        json_out_number(json, "total", module->total);
        json_out_close(json, '}');
        if (i >= lines_to_show(run->options, list.count))
            continue;

        const char *wants =
            module->pdb && module->key
                ? arena_format(&digest->arena, " wants %s/%s", module->pdb, module->key)
                : "";
        bool repeats = i > 0 && *wants && strcmp(module->reason, list.items[i - 1].reason) == 0;
        digest_add(digest, "%7s %s  %s%s%s%s", number_short(module->total).text, source->unit,
                   module->module, wants, repeats ? "" : ": ", repeats ? "" : module->reason)
            ->is_prose = true;
    }
    json_out_close(json, ']');
    add_rest(digest, run->options, list.count);
    return true;
}

static bool add_recording_profile(struct digest *digest, struct report_run *run,
                                  struct error *error)
{
    struct wprp_findings findings;
    if (!wprp_check(run->document, run->options->settings.wprp, &digest->arena, &findings,
                    &digest->warnings, run->progress, error))
        return false;

    struct json_out *json = &digest->json;
    digest_section(digest, "Requested");
    digest_add(digest, "by the profile %s", findings.profile);
    json_out_text(json, "wprp_profile", findings.profile);
    json_out_open(json, "wprp", '[');
    for (size_t i = 0; i < findings.count; i++) {
        const struct wprp_finding *finding = &findings.items[i];
        json_out_open(json, NULL, '{');
        json_out_text(json, "kind", finding->kind);
        json_out_text(json, "name", finding->name);
        json_out_text(json, "status", finding->status);
        json_out_number(json, "events", (double)finding->events);
        json_out_text(json, "cost", finding->cost);
        json_out_close(json, '}');
        digest_add(digest, "%-10s %s %s%s%s", finding->status, finding->kind, finding->name,
                   finding->cost ? ": " : "", finding->cost ? finding->cost : "")
            ->is_prose = true;
    }
    json_out_close(json, ']');
    return true;
}

static bool make_info(struct digest *digest, struct report_run *run, struct error *error)
{
    struct document *document = run->document;
    const struct source *source = NULL;
    if (strcmp(document_source_name(document, &run->options->query.selection.source), "calls") !=
            0 &&
        !(source = query_source(document, &run->options->query, run->progress, error)))
        return false;

    facts_add_file(digest, document);
    const struct calls *calls = document->trace.calls;
    if (calls) {
        digest_section(digest, "Calls");
        double count = (double)(calls->count - calls->threads.count);
        json_out_number(&digest->json, "calls", count);
        digest_add(digest, "%s call%s on %zu thread%s", number_grouped(count, 0).text,
                   plural(count), calls->threads.count, plural((double)calls->threads.count));
    }
    add_sources(digest, document, run->options);
    add_labels(digest, &document->trace.labels);
    add_processes(digest, &document->trace, run->options);
    if (!facts_add_trust(digest, document, run->options, source, true, run->progress, error) ||
        !add_unnamed_modules(digest, run, source, error) ||
        (run->options->settings.wprp && !add_recording_profile(digest, run, error)))
        return false;

    warnings_add_all(&digest->warnings, &document->trace.warnings);
    if (source)
        warnings_add_all(&digest->warnings, &source->warnings);
    digest_add_warnings(digest, input_name(document->input), SIZE_MAX);
    return true;
}

static bool run_info(struct report_run *run, struct error *error)
{
    struct digest digest = { 0 };
    bool done = make_info(&digest, run, error) && digest_write(&digest, run, error);
    digest_free(&digest);
    return done;
}

const struct report info_report = {
    .name = "info",
    .summary = "what the file holds, and how far to trust it",
    .examples = "stackdive info trace.etl.zip\n"
                "stackdive info start.nettrace --wprp PowerShell.wprp\n",
    .words = WORDS_NONE,
    .options = OPTIONS_SELECTION | OPTIONS_SOURCE | OPTIONS_WPRP | OPTIONS_DIGEST,
    .run = run_info,
};
