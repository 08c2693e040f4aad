#include "cli/printed_views.h"

#include <strings.h>

/* A test holds this to the table in tui/views/views.c. */
static const struct {
    const char *view, *report;
} views[] = {
    { "tree", "tree" },
    { "top", "top" },
    { "callers", "callers" },
    { "flame", "tree" },
    { "exceptions", "exceptions" },
    { "regions", "regions" },
    { "events", "events" },
    { "info", "summary" },
};

const char *printed_view_at(size_t index)
{
    return index < COUNT_OF(views) ? views[index].view : NULL;
}

static const char *report_of_view(const char *view, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (strcasecmp(views[i].view, view) == 0)
            return views[i].report;

    struct buffer names = { 0 };
    for (size_t i = 0; i < COUNT_OF(views); i++)
        buffer_format(&names, "%s%s", i ? ", " : "", views[i].view);
    error_set(error, ERROR_USAGE, "--view: there is no view '%s'; the views are %s", view,
              buffer_text(&names));
    buffer_free(&names);
    return NULL;
}

const struct report *printed_view_report(const struct options *options, struct error *error)
{
    const char *name =
        options->display.view ? report_of_view(options->display.view, error) : "summary";
    if (!name)
        return NULL;
    if (options->settings.baseline)
        return report_named("diff");
    return report_named(strcmp(name, "callers") == 0 && !options->display.frame ? "summary" : name);
}
