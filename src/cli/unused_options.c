#include "cli/unused_options.h"

#include "analysis/source_plan.h"

static bool is_made_of_events(const struct document *document, const struct source_choice *choice)
{
    return document->events && source_is_of_events(choice, document_source_name(document, choice));
}

/* perf's samples can be weighed or counted. Other saved stacks may be counts of samples already. */
static bool is_weight_of_samples(const char *weight, const struct document *document,
                                 const struct source_choice *choice)
{
    bool counts = strcmp(weight, "samples") == 0;
    if (document->trace.has_periods)
        return counts || strcmp(weight, "period") == 0;
    const struct source *source =
        trace_find_source(&document->trace, document_source_name(document, choice));
    return counts && source && strcmp(source->unit, "samples") == 0;
}

static bool check_event_options(const struct event_source *typed, const struct options *resolved,
                                const struct document *document, struct error *error)
{
    bool weighs_samples = typed->weight && is_weight_of_samples(typed->weight, document,
                                                                &resolved->query.selection.source);
    bool picks_labels = document->trace.labels.list.count > 0;
    const char *option = typed->events.count                   ? "--event"
                         : typed->where.count && !picks_labels ? "--where"
                         : typed->leaf                         ? "--leaf"
                         : typed->weight && !weighs_samples    ? "--weight"
                                                               : NULL;
    if (!option || is_made_of_events(document, &resolved->query.selection.source))
        return true;
    if (!document->events && strcmp(option, "--where") == 0)
        return FAIL(error, ERROR_USAGE,
                    "--where is for the events of an ETL or a nettrace, or the labels of a pprof "
                    "profile, and this %s file has neither",
                    document->trace.format);
    if (!document->events)
        return FAIL(error, ERROR_USAGE,
                    "%s is for the events of an ETL or a nettrace, and this file is %s; "
                    "--source picks among its stacks%s",
                    option, document->trace.format,
                    document->trace.has_periods ? ", and their weights are 'samples' and 'period'"
                                                : "");
    return FAIL(error, ERROR_USAGE,
                "%s has no meaning for the source %s; choose events with --event PATTERN%s", option,
                document_source_name(document, &resolved->query.selection.source),
                resolved->query.selection.source.name ? " and no --source" : "");
}

static bool is_by(const struct options *options, const char *key)
{
    return options->display.by && strcmp(options->display.by, key) == 0;
}

static void note_unless(bool is_used, struct warnings *warnings, const char *option,
                        const char *needed)
{
    if (!is_used)
        warn(warnings, WARNING_NOTE, "%s has no effect here without %s", option, needed);
}

bool check_unused_options(const struct invocation *invocation, const struct document *document,
                          struct warnings *warnings, struct error *error)
{
    const struct options *typed = &invocation->typed, *resolved = &invocation->resolved;
    const char *command = invocation->command;
    if (!command)
        return true;

    bool is_diff = strcmp(command, "diff") == 0;
    if (is_diff && (typed->query.filters.types.count || typed->query.filters.messages.count) &&
        !is_by(resolved, "exceptions"))
        return FAIL(error, ERROR_USAGE, "in a diff, --type and --message need --by exceptions");

    note_unless(!typed->query.shape.tag_files.count || resolved->query.shape.by_tags ||
                    strcmp(command, "tags") == 0,
                warnings, "--tags", "--by-tags");
    note_unless(!typed->query.selection.region_files.count ||
                    resolved->query.selection.regions.count || is_by(resolved, "regions") ||
                    strcmp(command, "regions") == 0,
                warnings, "--regions", is_diff ? "--by regions or --region" : "--region PATTERN");
    note_unless(!is_diff || !typed->display.depth.is_set || resolved->display.as_tree, warnings,
                "--depth", "--tree");
    note_unless(!is_diff || !typed->display.min_percent.is_set || resolved->display.as_tree,
                warnings, "--min-percent", "--tree");
    note_unless(strcmp(command, "frames") != 0 || !typed->display.depth.is_set ||
                    resolved->query.filters.roots,
                warnings, "--depth", "--roots");
    note_unless(!typed->display.include_sequence || document->trace.calls, warnings,
                "--include-sequence", "a call trace");
    note_unless(!typed->settings.force || resolved->settings.output, warnings, "--force", "-o");
    if (strcmp(command, "export") == 0 && typed->display.names != NAME_SHORT)
        warn(warnings, WARNING_NOTE, "--names has no effect on an export, which has whole names");
    return invocation->report.options & OPTIONS_EVENTS ||
           check_event_options(&typed->query.selection.source.custom, resolved, document, error);
}
