#include "tui/views/slide.h"

enum {
    ROOM_PER_WIDE_LEVEL = 12,
    MARKER_WIDTH = 2,
    VALUES_WIDTH = 12, /* enough to see what a call was given */
    AMPLE_NAME = 40,
    FEWEST_LEVELS = 4, /* no name is given the room of these */
    CONTEXT_LEVELS = 2, /* that stay in sight to the left of the cursor */
};

static size_t level_of(struct foldout *foldout, uint64_t row)
{
    foldout_trace(foldout, row_node(row));
    return foldout->forks.count;
}

static size_t levels_beside(const struct slide *slide, int name_width, int room)
{
    int columns = room - name_width - MARKER_WIDTH;
    return (size_t)MAX(MAX(columns / 2, columns - (int)slide->wide_levels), FEWEST_LEVELS);
}

/* The least slide that gives the row's name its room, or its method alone. */
static size_t slide_for_row(const struct slide *slide, const struct view_context *context,
                            uint64_t row, int room, bool method_only)
{
    struct scene *scene = context->scene;
    struct frame frame = scene_frame(scene, row_node(row));
    int width = foldout_pool(&scene->foldout, row)
                    ? 0
                    : name_width(context->look, &frame, context->display->names, method_only);
    if (!method_only && scene_is_calls(scene) && scene->result->calls->values)
        width += VALUES_WIDTH;
    size_t level = level_of(&scene->foldout, row);
    return level - MIN(level, MIN(levels_beside(slide, width, room), slide->most_shown));
}

/* The same for all rows in sight that are no deeper than the cursor's callees. */
static size_t slide_for_screen(const struct slide *slide, const struct view_context *context,
                               struct list *list, int room, int height)
{
    size_t level = level_of(list->foldout, list->cursor), wanted = 0;
    uint64_t row = list_scroll(list, height);
    for (; row != NO_ROW && height-- > 0; row = foldout_next(list->foldout, row))
        if (level_of(list->foldout, row) <= level + 1)
            wanted = MAX(wanted, slide_for_row(slide, context, row, room, false));
    return wanted;
}

void slide_to_cursor(struct slide *slide, const struct view_context *context, struct list *list,
                     int room, int height)
{
    slide->wide_levels = (size_t)MAX(room / ROOM_PER_WIDE_LEVEL, 0);
    slide->most_shown = levels_beside(slide, MIN(room * 2 / 5, AMPLE_NAME), room);
    if (height <= 0)
        return;
    size_t level = level_of(list->foldout, list->cursor);
    bool is_off_left = slide->levels > 0 && level <= slide->levels;

    if (!slide->has_stepped) {
        size_t wanted = slide_for_screen(slide, context, list, room, height);
        if (wanted > slide->levels || wanted == 0 || level < slide->levels + CONTEXT_LEVELS)
            slide->levels = wanted;
    } else if (is_off_left) {
        slide->levels = slide_for_screen(slide, context, list, room, height);
    } else if (slide_for_row(slide, context, list->cursor, room, true) > slide->levels) {
        /* Half of the way, which spares the next steps in both directions. */
        size_t least = slide_for_row(slide, context, list->cursor, room, false);
        slide->levels = MAX(least, level - MIN(level, slide->most_shown / 2));
    }
}
