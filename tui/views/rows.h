/* What the views of the scene draw alike: columns of weights, names, and why there is nothing. */
#ifndef STACKDIVE_TUI_VIEWS_ROWS_H
#define STACKDIVE_TUI_VIEWS_ROWS_H

#include "tui/views/view.h"

enum { PERCENT_WIDTH = 6, ELAPSED_WIDTH = 9, NARROW_SCREEN = 72, WIDE_SCREEN = 120 };

/* The width of a column under `title` that any weight of the scene fits in. */
int rows_weight_width(const struct scene *scene, const char *title);
/* The same for a change since the baseline. */
int rows_change_width(const struct scene *scene);
/* The title of the column of totals: the unit, if it is short. */
const char *rows_total_title(const struct scene *scene);

void rows_put_percent(struct line *line, const struct scene *scene, double weight);
/* Nothing shows for 0. */
void rows_put_weight(struct line *line, const struct scene *scene, int width, double weight);
/* Nothing shows for NAN. */
void rows_put_elapsed(struct line *line, double ms);
enum style rows_change_style(const struct scene *scene, double change);
/* These draw the columns Before and Change. The first does nothing without a baseline. */
void rows_put_comparison_titles(struct line *line, const struct scene *scene);
void rows_put_comparison(struct line *line, const struct scene *scene, double before, double after);

enum style rows_frame_style(const struct frame *frame);
/* The background of its box in a flame graph, which tells modules apart. */
enum style rows_box_style(const struct frame *frame);
/* A node's name; for a call, with its values. */
void rows_put_node(struct line *line, const struct view_context *context, uint32_t node);

/* These serve as `describe` and `add_times` of a view. */
void rows_describe_cursor(const struct view_context *context, void *state, struct line *line);
void rows_add_cursor_times(const struct view_context *context, void *state, struct strip *strip);
void rows_add_name_times(const struct view_context *context, void *state, struct strip *strip);

/* Stands in for rows that a job is still making. */
void rows_explain_wait(const struct view_context *context, struct area area, const char *doing);
void rows_explain_causes(const struct view_context *context, struct area area,
                         const struct warnings *causes);
/* Says that there are no `things`, why, and which keys help. */
void rows_explain_nothing(const struct view_context *context, struct area area, const char *things,
                          bool is_filtered, const struct warnings *causes);
/* The same for the scene; false when it has stacks. */
bool rows_explain_empty_scene(const struct view_context *context, struct area area);

#endif
