#include "cli/unused_options.h"

static bool is_made_of_events(const struct document *document, const struct source_choice *choice)
{
    const char *name = document_source_name(document, choice);
    bool found = strcmp(name, "event") == 0;
    for (size_t i = 0; i < choice->declared.count; i++)
        found |= strcmp(choice->declared.items[i].name, name) == 0;
    return found && document->events;
}

static bool check_event_options(const struct event_source *typed, const struct query *resolved,
                                const struct document *document, struct error *error)
{
    bool weighs_periods = typed->weight && strcmp(typed->weight, "period") == 0 &&
                          strcmp(document->trace.format, "perf-script") == 0;
    const char *option = typed->events.count                ? "--event"
                         : typed->where.count               ? "--where"
                         : typed->leaf                      ? "--leaf"
                         : typed->weight && !weighs_periods ? "--weight"
                                                            : NULL;
    if (!option || is_made_of_events(document, &resolved->source))
        return true;
    if (!document->events)
        return FAIL(error, ERROR_USAGE,
                    "%s is for the events of an ETL or a nettrace, and this file is %s; "
                    "--source picks among its stacks%s",
                    option, document->trace.format,
                    strcmp(document->trace.format, "perf-script") == 0
                        ? ", and their only weight is 'period'"
                        : "");
    return FAIL(error, ERROR_USAGE,
                "%s has no meaning for the source %s; choose events with --event PATTERN%s", option,
                document_source_name(document, &resolved->source),
                resolved->source.name ? " and no --source" : "");
}

static bool is_by(const struct query *query, const char *key)
{
    return query->by && strcmp(query->by, key) == 0;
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
    const struct query *typed = &invocation->typed, *resolved = &invocation->resolved;
    const char *command = invocation->command;
    if (!command)
        return true;

    bool is_diff = strcmp(command, "diff") == 0;
    if (is_diff && (typed->types.count || typed->messages.count) && !is_by(resolved, "exceptions"))
        return FAIL(error, ERROR_USAGE, "in a diff, --type and --message need --by exceptions");

    note_unless(!typed->tag_files.count || resolved->by_tags || strcmp(command, "tags") == 0,
                warnings, "--tags", "--by-tags");
    note_unless(!typed->region_files.count || resolved->regions.count ||
                    is_by(resolved, "regions") || strcmp(command, "regions") == 0,
                warnings, "--regions", is_diff ? "--by regions or --region" : "--region PATTERN");
    note_unless(!is_diff || !typed->depth.is_set || resolved->as_tree, warnings, "--depth",
                "--tree");
    note_unless(!is_diff || !typed->min_percent.is_set || resolved->as_tree, warnings,
                "--min-percent", "--tree");
    note_unless(strcmp(command, "frames") != 0 || !typed->depth.is_set || resolved->roots, warnings,
                "--depth", "--roots");
    note_unless(!typed->include_sequence || document->trace.calls, warnings, "--include-sequence",
                "a call trace");
    note_unless(!typed->force || resolved->output, warnings, "--force", "-o");
    if (strcmp(command, "export") == 0 && typed->names != NAME_SHORT)
        warn(warnings, WARNING_NOTE, "--names has no effect on an export, which has whole names");
    return strcmp(command, "events") == 0 ||
           check_event_options(&typed->source.custom, resolved, document, error);
}
