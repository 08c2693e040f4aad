/*
 * The table of reports: what each command prints, and what the viewer writes to a file. A new one
 * also needs its name in the lists of commands in options/option_table.c. top.c is a short example.
 */
#ifndef STACKDIVE_REPORT_REPORT_H
#define STACKDIVE_REPORT_REPORT_H

#include "options/options.h"
#include "query/result.h"
#include "report/table.h"

enum { DEFAULT_ROW_LIMIT = 30 };

struct report_request {
    struct document *document;
    struct document *baseline; /* the A of `diff A B`; else NULL */
    const struct options *options; /* with its presets resolved */
    struct progress *progress;
    FILE *out;
    bool color, ascii;
    /* Called, unless NULL, before anything is written, to clear a progress line away. */
    void (*before_output)(void *context);
    void *context;
    size_t width; /* of the terminal; 0 when lines may be any length */
};

/* How the rows of a report depend on the names of frames. */
enum report_stacks {
    STACKS_NONE,
    STACKS_AS_ROWS, /* each row is a frame */
    STACKS_FILTERED, /* the rows are something else, but filters choose the stacks behind them */
    STACKS_OF_EXCEPTIONS,
};

/* What a report works with. */
struct report_run {
    const struct report_request *request;
    struct document *document; /* these three are the request's */
    const struct options *options;
    struct progress *progress;
    struct table *table; /* a report that is no table never begins it, and writes to `out` */
    struct arena arena; /* freed after the run */
    struct warnings warnings; /* beside the trace's own */
    bool shows_warnings; /* set by a report whose text lists them */

    /* What gates could not see. These are told only if the gates would otherwise pass. */
    struct warnings blind_spots;
    bool has_no_data; /* nothing was there to judge */
    enum report_stacks stacks;
};

/* What the words after FILE mean. */
enum report_words { WORDS_INCLUDE, WORDS_FRAME, WORDS_TYPE, WORDS_EVENT, WORDS_ROWS, WORDS_NONE };

struct report {
    const char *name;
    const char *summary; /* one line for --help */
    const char *examples; /* lines for COMMAND --help, each ending in \n */
    enum report_words words;
    const char *first_source; /* what the opening pass feeds without --source; may be NULL */
    bool compares; /* takes two files */
    bool (*run)(struct report_run *run, struct error *error);
    /* Serves --follow on the file at `path`, with no document, until cancelled. May be NULL. */
    bool (*follow)(struct report_run *run, const char *path, struct error *error);
};

struct report_outcome {
    struct warnings warnings; /* for the caller to show and free */
    struct buffer failed_rows; /* text; not empty when a gate failed */
    bool is_blind; /* no gate failed, but warnings from WARNING_INCOMPLETE up say that none could */
    bool shows_warnings; /* the report's own text has them */
};

/* NULL past the end of the table. */
const struct report *report_at(size_t index);
const struct report *report_named(const char *name);

/* `follow_path` is NULL unless following. Free `outcome`, which starts zeroed, either way. */
bool report_write(const struct report *report, const struct report_request *request,
                  const char *follow_path, struct report_outcome *outcome, struct error *error);
void report_outcome_free(struct report_outcome *outcome);

/* Whether the output is text or Markdown. */
bool report_is_for_people(const struct options *options);

/* The heading of a table of things that are counted: "3 of 120 events". */
const char *report_count_heading(struct arena *arena, double chosen, double all, const char *thing);

/* Finds --by among `keys`, which are split at "|". Without --by it is the first. */
bool report_choose_key(const struct options *options, const char *keys, unsigned *index,
                       struct error *error);

/* For a report that is no table: where to write, once it is ready to. */
FILE *report_out(const struct report_request *request);

#endif
