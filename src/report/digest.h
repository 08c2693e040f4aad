/* A report that is no table: titled lines for people, beside a JSON object for programs. */
#ifndef STACKDIVE_REPORT_DIGEST_H
#define STACKDIVE_REPORT_DIGEST_H

#include "report/json_out.h"
#include "report/report.h"

/* Where in the viewer a line leads. All is NULL for a line that leads nowhere. */
struct digest_target {
    const char *view; /* as for --view */
    struct texts arguments; /* to parse on top of the query that the digest was made with */
    bool is_of_finding; /* so the arguments go on top of options_for_findings() instead */
    const char *frame; /* the whole name of the cursor's frame, or an exception's type */
};

struct digest_line {
    const char *title; /* on the first line of a section; else NULL */
    const char *text; /* may hold a trace's text, so make it printable */
    bool is_prose; /* wrap it when it is too long; other lines may be cut */
    bool is_command;
    unsigned indent; /* the width of its leading figures, behind which a wrapped line goes on */
    /* Above 0, text that overflows its screen may do without the line; the highest go first. */
    unsigned spare;
    struct digest_target target;
};

/* A zeroed digest is empty. */
struct digest {
    ARRAY(struct digest_line) lines;
    struct json_out json; /* an object that is still open */
    struct warnings warnings; /* of the trace and of the results; the lines have them too */
    const char *next_title;
    bool is_one_screen; /* as text, it should fit 80 by 24 even in a log */
    struct arena arena;
};

/* Titles the next line, if there is one before the next call. */
void digest_section(struct digest *digest, const char *title);
/* The line is valid until another is added. */
PRINTF_LIKE(2, 3)
struct digest_line *digest_add(struct digest *digest, const char *format, ...);
/* A section each for the warnings and the notes, which need not name `file` again. Warnings of
 * damage after the first `most_damage` share one line. */
void digest_add_warnings(struct digest *digest, const char *file, size_t most_damage);
void digest_free(struct digest *digest);

/* Writes it as the run's query asks, and hands the warnings to the run. */
bool digest_write(struct digest *digest, struct report_run *run, struct error *error);

#endif
