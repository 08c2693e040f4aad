/* A source file with the weight of each line in its margin, drawn into any rectangle. */
#ifndef STACKDIVE_TUI_WIDGETS_SOURCE_LIST_H
#define STACKDIVE_TUI_WIDGETS_SOURCE_LIST_H

#include "pattern/patterns.h"
#include "query/lines/annotation.h"
#include "tui/widgets/list.h"

/* Some columns of some rows of the screen. */
struct rectangle {
    struct area rows;
    int left, width;
};

/* Takes the rectangle's first row off it. */
struct line line_from_rectangle(const struct look *look, struct rectangle *place);

/* Fill `annotation` of a zeroed list on any thread, and then call source_list_start(). */
struct source_list {
    struct annotation annotation;
    struct list list;
    int shift; /* columns of the text that are scrolled off to the left */
    int decimals, weight_width, number_width;
    bool is_centred;
    bool hides_cursor; /* the keys go to another list */
};

void source_list_start(struct source_list *source);
void source_list_free(struct source_list *source);

static inline const struct annotated_line *source_list_line(const struct source_list *source)
{
    return &source->annotation.lines.items[source->list.cursor];
}

/* Draws a title, what the user must know about the text and the lines, and the lines. */
void source_list_draw(struct source_list *source, const struct look *look, struct rectangle place,
                      enum name_style names, struct patterns *wanted);
/* Tells the shares of the line under the cursor, and what it calls. */
void source_list_describe(const struct source_list *source, struct line *line,
                          enum name_style names);
/* Moves, also sideways and among the heavy lines. False for any other action. */
bool source_list_act(struct source_list *source, enum action action);
bool source_list_find(struct source_list *source, struct patterns *wanted, int step);

#endif
