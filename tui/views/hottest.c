#include "tui/views/hottest.h"

#include "tui/views/rows.h"

#include <math.h>

enum { MOST_NAMED = 3, GAP_WIDTH = 2 };

/* The self weight of a name; with a baseline, its change. */
static double heat_of(const struct scene *scene, const struct top_row *row)
{
    return row->self - (scene->baseline.total ? scene->baseline.name_self[row->frame] : 0);
}

static size_t find_hottest(const struct scene *scene, const struct top_row **hottest)
{
    const struct top *top = &scene->result->top;
    size_t count = 0;
    /* The rows are in the order of their weights, but not of their changes. */
    for (size_t i = 0; i < top->rows.count && (count < MOST_NAMED || scene->baseline.total); i++) {
        struct top_row row = top->rows.items[i];
        row.self = fabs(heat_of(scene, &row));
        size_t at = count;
        while (at > 0 && fabs(heat_of(scene, hottest[at - 1])) < row.self)
            at--;
        if (at == MOST_NAMED || !top_row_is_hot(scene->tree, &row))
            continue;
        count = MIN(count + 1, MOST_NAMED);
        for (size_t later = count - 1; later > at; later--)
            hottest[later] = hottest[later - 1];
        hottest[at] = &top->rows.items[i];
    }
    return count;
}

/* Only the first name is ever cut. Returns false for another that does not fit. */
static bool put_name(const struct scene *scene, const struct top_row *row, bool is_first,
                     struct line *line)
{
    struct frame frame = frames_get(&scene->tree->frames, row->frame);
    double heat = heat_of(scene, row), percent = 100 * scene_share(scene, heat);
    struct number_text figure =
        scene->baseline.total ? scene_change(scene, heat) : number_grouped(percent, percent < 1);
    const char *unit = scene->baseline.total ? "" : "%";
    int width = name_width(line->look, &frame, NAME_SHORT, false);
    int room = line_room(line) - (is_first ? 1 : GAP_WIDTH) - 1 - (int)strlen(figure.text) -
               (int)strlen(unit);
    if (!is_first && width > room)
        return false;
    line_put(line, STYLE_PLAIN, is_first ? " " : "  ");
    struct line name = line_field(line, MIN(width, room));
    line_method(&name, STYLE_HOT, &frame, NAME_SHORT);
    line_format(line, STYLE_PLAIN, "%s%s", figure.text, unit);
    return true;
}

void hottest_draw(const struct scene *scene, bool is_thinned, struct line *line)
{
    const struct top_row *hottest[MOST_NAMED];
    if (scene->result->is_idle) {
        line_put(line, STYLE_HOT, " The process was idle:");
        line_put(line, STYLE_PLAIN, " its threads did little but wait for work.");
        return;
    }
    size_t count = find_hottest(scene, hottest);
    if (count > 0)
        line_put(line, STYLE_FAINT,
                 scene->baseline.total ? " changed most:"
                 : is_thinned          ? " hottest kept:"
                                       : " hottest:");
    for (size_t i = 0; i < count && put_name(scene, hottest[i], i == 0, line); i++)
        continue;
}
