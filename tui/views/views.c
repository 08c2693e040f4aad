#include "tui/views/view.h"

#include <strings.h>

extern const struct view tree_view, top_view, callers_view, flame_view, exceptions_view,
    regions_view, events_view, info_view;

static const struct view *const views[VIEW_COUNT] = {
    [VIEW_TREE] = &tree_view,
    [VIEW_TOP] = &top_view,
    [VIEW_CALLERS] = &callers_view,
    [VIEW_FLAME] = &flame_view,
    [VIEW_EXCEPTIONS] = &exceptions_view,
    [VIEW_REGIONS] = &regions_view,
    [VIEW_EVENTS] = &events_view,
    [VIEW_INFO] = &info_view,
};

const struct view *view_at(enum view_id id)
{
    return views[id];
}

bool view_named(const char *name, enum view_id *id, struct error *error)
{
    struct buffer names = { 0 };
    for (enum view_id view = 0; view < VIEW_COUNT; view++) {
        if (strcasecmp(views[view]->name, name) == 0) {
            buffer_free(&names);
            *id = view;
            return true;
        }
        buffer_format(&names, "%s%s", view ? ", " : "", views[view]->name);
    }
    error_set(error, ERROR_USAGE, "--view: there is no view '%s'; the views are %s", name,
              buffer_text(&names));
    buffer_free(&names);
    return false;
}

size_t view_order(const struct view *view, const struct options *options)
{
    for (size_t i = 0; options->display.by && view->orders[i]; i++)
        if (strcmp(view->orders[i], options->display.by) == 0)
            return i;
    return 0;
}
