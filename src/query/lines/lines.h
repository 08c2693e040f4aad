/*
 * Weight by source line. A stack is charged to its innermost frame that has a line, so code without
 * lines, such as the framework's, counts as the line that called it. The user's own code is never
 * passed over in this way: weight of its own whose line is not known has a row without one.
 */
#ifndef STACKDIVE_QUERY_LINES_LINES_H
#define STACKDIVE_QUERY_LINES_LINES_H

#include "query/result.h"

struct line_row {
    struct frame frame; /* its `line` is 0 if unknown */
    double self, total; /* a stack counts once in a total */
};

/* It borrows nothing that changes, so any thread may read it. */
struct line_list {
    bool only_waits; /* set beforehand, it leaves the time on the CPU out of what is charged */
    struct result *result; /* whose tree has a frame for each line */
    double *charged; /* by node: the weight that counts as its own */
    bool *is_row; /* by frame */
    ARRAY(struct line_row) rows; /* heaviest self first */
    double called; /* what was charged to a line for code without lines that it called */
    double unplaced; /* of the stacks that have no row */
    const char *precision; /* a sentence on how far its lines can be trusted; NULL if exactly */
};

/* Runs the query with lines. Free the zeroed `list` either way. */
bool lines_select(struct document *document, const struct query *query, struct line_list *list,
                  struct progress *progress, struct error *error);
void line_list_sort(struct line_list *list, enum top_order order);
/* Returns the row of the heaviest line of the function with that frame name; NULL if it has none.
 */
const struct line_row *line_list_heaviest(const struct line_list *list, const char *name,
                                          enum top_order order);
void line_list_free(struct line_list *list);

/*
 * Returns whether the frame is code that the line above it called. A waker's frames lie below the
 * stack that waited, and the runtime's below a throw, but the weight is not theirs.
 */
bool frame_is_callee(const struct frame *frame);

/* Returns the document that lines_select() has read. */
static inline struct document *lined_document(struct document *document)
{
    return document->with_lines ? document->with_lines : document;
}

/*
 * Returns why a frame of the list has no line, and what to do about it. With NULL, it answers for
 * the file as a whole. The document must not have advanced since lines_select().
 */
const char *lines_explain(struct document *document, const struct query *query,
                          const struct frame *frame, struct arena *arena);

/* Returns "File.cs:12" for a frame that has a line. */
const char *line_label(struct arena *arena, const struct frame *frame);

#endif
