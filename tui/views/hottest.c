#include "tui/views/hottest.h"

enum { MOST_NAMED = 3, SHORTEST_NAME = 10 };

struct hot_name {
    struct frame frame;
    struct number_text percent;
    int width;
};

static int find_hottest(const struct scene *scene, const struct look *look, struct hot_name *names)
{
    int count = 0;
    for (size_t i = 0; i < scene->result->top.rows.count && count < MOST_NAMED; i++) {
        const struct top_row *row = &scene->result->top.rows.items[i];
        struct frame frame = frames_get(&scene->tree->frames, row->frame);
        double percent = 100 * scene_share(scene, row->self);
        if (row->self <= 0)
            break;
        if (!top_row_is_hot(scene->tree, row))
            continue;
        names[count++] = (struct hot_name){ frame, number_grouped(percent, percent < 1),
                                            name_width(look, &frame, NAME_SHORT, false) };
    }
    return count;
}

static int width_of_all(const struct hot_name *names, int count)
{
    int width = 0;
    for (int i = 0; i < count; i++)
        width += names[i].width + (int)strlen(names[i].percent.text) + (int)strlen("  %");
    return width;
}

/* The lesser names lose their types, then their ends, and then go; the first is cut last. */
static int fit(struct hot_name *names, int count, const struct line *line)
{
    int room = line_room(line);
    for (int i = count - 1; i > 0 && width_of_all(names, count) > room; i--)
        names[i].width = name_width(line->look, &names[i].frame, NAME_SHORT, true);
    while (count > 1 && width_of_all(names, count) > room) {
        struct hot_name *longer = &names[names[1].width > names[count - 1].width ? 1 : count - 1];
        if (longer->width <= SHORTEST_NAME)
            return count - 1;
        longer->width--;
    }
    names[0].width -= MAX(width_of_all(names, count) - room, 0);
    return count;
}

void hottest_draw(const struct scene *scene, bool is_thinned, struct line *line)
{
    struct hot_name whole[MOST_NAMED] = { 0 }, names[MOST_NAMED] = { 0 };
    if (scene->result->is_idle) {
        line_put(line, STYLE_HOT, " The process was idle:");
        line_put(line, STYLE_PLAIN, " its threads did little but wait for work.");
        return;
    }
    int count = find_hottest(scene, line->look, whole);
    if (count > 0)
        line_put(line, STYLE_FAINT, is_thinned ? " hottest kept:" : " hottest:");
    for (int tried = count + 1; count < tried;) {
        tried = count;
        memcpy(names, whole, sizeof names);
        count = fit(names, count, line);
    }
    bool is_roomy = width_of_all(names, count) + count - 1 <= line_room(line);
    for (int i = 0; i < count; i++) {
        line_put(line, STYLE_PLAIN, i && is_roomy ? "  " : " ");
        struct line name = line_field(line, names[i].width);
        line_method(&name, STYLE_HOT, &names[i].frame, NAME_SHORT);
        line_format(line, STYLE_PLAIN, "%s%%", names[i].percent.text);
    }
}
