/* The strip above each view: when the stacks and the cursor's row ran, and picking a range. */
#ifndef STACKDIVE_TUI_APP_TIME_BAR_H
#define STACKDIVE_TUI_APP_TIME_BAR_H

#include "tui/app/keys.h"
#include "tui/widgets/strip.h"

struct app;
struct scene;

/* What a view draws along time. The strip takes the same columns, so that the two line up. */
enum axis_use {
    AXIS_FREE, /* nothing */
    AXIS_OF_CHART,
    AXIS_OF_COLUMN, /* the last column of a list */
    AXIS_OF_VIEW, /* it has a ruler and a time of its own, so there is no strip */
};

struct time_bar {
    /* It is that of the picker, or of an axis other than the one that the scene has ready. */
    struct strip strip;
    unsigned scene_number; /* that the strip was gathered for, or 0 */

    bool is_picking;
    struct span range, shown; /* what is picked, and the time around it that the strip has */
    bool holds_end; /* which edge the keys move */
};

struct time_axis time_axis_for(const struct scene *scene, enum axis_use use, int columns);
/* Gathers the scene's times for a screen of that width, unless that is done. Any thread may. */
void time_bar_gather_times(struct scene *scene, int columns);
/* Takes its rows off the top of the area: none when the scene has no times. */
void time_bar_draw(struct app *app, struct area *area);
void time_bar_begin_picking(struct app *app);
void time_bar_act(struct app *app, enum action action);
/* The range being picked, in words. */
void time_bar_describe(const struct app *app, struct line *line);

#endif
