/* A report that is no table: titled lines for people, beside a JSON object for programs. */
#ifndef STACKDIVE_REPORT_OUTLINE_H
#define STACKDIVE_REPORT_OUTLINE_H

#include "report/json_out.h"
#include "report/report.h"

/* Where in the viewer a line leads. All is NULL for a line that leads nowhere. */
struct outline_target {
    const char *view; /* as for --view */
    struct texts options; /* to parse on top of the query that the outline was made with */
    const char
        *frame; /* the whole name of the frame to put the cursor on, or an exception's type */
};

struct outline_line {
    const char *title; /* on the first line of a section; else NULL */
    const char *text; /* may hold a trace's text, so make it printable */
    bool is_prose; /* wrap it when it is too long; other lines are cut */
    bool is_command;
    struct outline_target target;
};

/* A zeroed outline is empty. */
struct outline {
    ARRAY(struct outline_line) lines;
    struct json_out json; /* an object that is still open */
    struct warnings warnings; /* of the trace and of the results; the lines have them too */
    const char *next_title;
    struct arena arena;
};

/* Titles the next line, if there is one before the next call. */
void outline_section(struct outline *outline, const char *title);
/* The line is valid until another is added. */
PRINTF_LIKE(2, 3)
struct outline_line *outline_add(struct outline *outline, const char *format, ...);
/* A section each for the warnings and the notes. */
void outline_add_warnings(struct outline *outline);
void outline_release(struct outline *outline);

/* Writes it as the run's query asks, and hands the warnings to the run. */
bool outline_write(struct outline *outline, struct report_run *run, struct error *error);

#endif
