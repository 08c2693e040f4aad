/* The names that a user can ask for: commands, and the views that stand for them in a pipe. */
#include "base/text.h"
#include "report/report.h"

extern const struct report summary_report, info_report, tree_report, diff_report, export_report,
    traces_report;
extern const struct table_type ps_table;

static const struct report *const before_tables[] = { &summary_report, &info_report, &tree_report };
static const struct report *const after_tables[] = { &diff_report, &export_report };

/* These views have the keys 1 to 9. Every other table is a view as well. */
static const char *const numbered_views[] = { "tree",   "top",        "callers",
                                              "flame",  "exceptions", "regions",
                                              "events", "info",       "timeline" };

static struct report report_of_table(const struct table_type *type)
{
    return (struct report){ .name = type->name,
                            .summary = type->summary,
                            .examples = type->examples,
                            .words = type->words,
                            .options = type->options | OPTIONS_ROWS,
                            .first_source = type->first_source,
                            .table = type };
}

static struct report on_trace(struct report report)
{
    report.options |= OPTIONS_ATTACH | OPTIONS_DURATION;
    return report;
}

struct report report_at(size_t index)
{
    if (index < COUNT_OF(before_tables))
        return on_trace(*before_tables[index]);
    index -= COUNT_OF(before_tables);
    const struct table_type *type;
    for (size_t i = 0; (type = table_type_at(i)); i++)
        if (index-- == 0)
            return on_trace(report_of_table(type));
    if (index < COUNT_OF(after_tables))
        return on_trace(*after_tables[index]);
    index -= COUNT_OF(after_tables);
    return index == 0   ? traces_report
           : index == 1 ? report_of_table(&ps_table)
                        : (struct report){ 0 };
}

struct report report_named(const char *name)
{
    struct report report;
    for (size_t i = 0; (report = report_at(i)).name && strcmp(report.name, name) != 0; i++)
        continue;
    return report;
}

unsigned command_options(const char *command)
{
    if (strcmp(command, "viewer") == 0)
        return VIEWER_OPTIONS;
    return strcmp(command, "record") == 0 ? OPTIONS_RECORD | OPTIONS_ATTACH | OPTIONS_DURATION
                                          : report_named(command).options;
}

static void add_if_served(struct buffer *list, const struct option *option, const char *command)
{
    if (option_serves(option, command_options(command)))
        buffer_format(list, "%s%s", list->size ? "|" : "", command);
}

bool command_check_options(const char *command, const struct options *options, struct error *error)
{
    const struct option *option = options_find_outside(options, command_options(command));
    if (!option)
        return true;
    struct buffer served = { 0 };
    struct arena arena = { 0 };
    add_if_served(&served, option, "viewer");
    for (size_t i = 0; report_at(i).name; i++)
        add_if_served(&served, option, report_at(i).name);
    add_if_served(&served, option, "record");
    error_set(error, ERROR_USAGE, "--%s has no meaning for %s%s; it is for %s", option->name,
              strcmp(command, "viewer") == 0 ? "the " : "", command,
              choices_listed(&arena, buffer_text(&served)));
    buffer_free(&served);
    arena_free(&arena);
    return false;
}

const char *view_name_at(size_t index)
{
    struct texts numbered = { numbered_views, COUNT_OF(numbered_views) };
    if (index < numbered.count)
        return numbered.items[index];
    const struct table_type *type;
    for (size_t i = 0; (type = table_type_at(i)); i++)
        if (!texts_contain(numbered, type->name) && index-- == numbered.count)
            return type->name;
    return NULL;
}

bool view_find(const char *name, size_t *index, struct error *error)
{
    for (*index = 0; view_name_at(*index); ++*index)
        if (compare_any_case(view_name_at(*index), name) == 0)
            return true;

    struct buffer names = { 0 };
    for (size_t i = 0; view_name_at(i); i++)
        buffer_format(&names, "%s%s", i ? ", " : "", view_name_at(i));
    error_set(error, ERROR_USAGE, "--view: there is no view '%s'; the views are %s", name,
              buffer_text(&names));
    buffer_free(&names);
    return false;
}

const char *report_of_view(const char *view)
{
    return strcmp(view, "flame") == 0 ? "tree" : strcmp(view, "info") == 0 ? "summary" : view;
}
