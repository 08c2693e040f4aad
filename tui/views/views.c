#include "tui/views/view.h"

#include "report/report.h"
#include "tui/views/table_view.h"

#include <ctype.h>

extern const struct view tree_view, callers_view, flame_view, info_view, timeline_view;

/* These views draw themselves. Any other is the list of the table that has its name. */
static const struct view *const own_views[] = { &tree_view, &callers_view, &flame_view, &info_view,
                                                &timeline_view };

struct view view_open(enum view_id id)
{
    const char *name = view_name_at(id);
    for (size_t i = 0; i < COUNT_OF(own_views); i++) {
        if (strcmp(own_views[i]->name, name) != 0)
            continue;
        struct view view = *own_views[i];
        view.state = allocate(1, view.state_size);
        return view;
    }
    return table_view_open(table_type_named(name));
}

void view_close(struct view *view)
{
    if (view->release)
        view->release(view->state);
    free(view->state);
}

bool view_named(const char *name, enum view_id *id, struct error *error)
{
    size_t index;
    if (!view_find(name, &index, error))
        return false;
    *id = (enum view_id)index;
    return true;
}

void view_add_title(struct buffer *out, const char *name)
{
    if (strcmp(name, "gcs") == 0)
        buffer_add_text(out, "GCs");
    else if (strcmp(name, "wprp") == 0)
        buffer_add_text(out, "WPRP");
    else
        buffer_format(out, "%c%s", toupper((unsigned char)name[0]), name + 1);
}

const char *const *view_orders(const struct view *view)
{
    static const char *const none[] = { NULL };
    return view->table ? table_view_orders(view->state) : none;
}

size_t view_order(const char *const *orders, const struct options *options)
{
    for (size_t i = 0; options->display.by && orders[i]; i++)
        if (strcmp(orders[i], options->display.by) == 0)
            return i;
    return 0;
}
