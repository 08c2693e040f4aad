/* The strip above each view: when the stacks and the cursor's row ran, and picking a range. */
#ifndef STACKDIVE_TUI_APP_TIME_BAR_H
#define STACKDIVE_TUI_APP_TIME_BAR_H

#include "tui/app/keys.h"
#include "tui/widgets/strip.h"

struct app;
struct scene;

struct time_bar {
    struct strip all; /* of the whole scene */

    bool is_picking;
    int first, last; /* the cells of the range being picked */
    bool holds_last; /* which edge the keys move */
};

/* Gathers the scene's times for a screen of that width, unless that is done. Any thread may. */
void timeline_gather_times(struct scene *scene, int columns);
/* Takes its rows off the top of the area: none when the scene has no times. */
void time_bar_draw(struct app *app, struct area *area);
void time_bar_begin_picking(struct app *app);
void time_bar_act(struct app *app, enum action action);
/* The range being picked, in words. */
void time_bar_describe(const struct app *app, struct line *line);

#endif
