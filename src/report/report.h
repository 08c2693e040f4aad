/*
 * What each command prints, and what the viewer writes to a file. Every table is a report. So are
 * the tree, the diff, the export and the two digests, which have a `run` of their own.
 */
#ifndef STACKDIVE_REPORT_REPORT_H
#define STACKDIVE_REPORT_REPORT_H

#include "options/options.h"
#include "query/result.h"
#include "report/printer.h"

struct report_request {
    struct document *document;
    /*
     * A diff has a document for each run, and the last of them is `document` too. Any other may be
     * NULL. The report then gets it from `open_run` when it needs it, and closes it soon after.
     */
    struct document *const *runs;
    struct document *(*open_run)(void *context, size_t index, struct error *error);
    struct sides sides;
    struct texts traces; /* the paths for `traces`, which opens them itself */
    const struct options *options; /* with its presets resolved */
    struct progress *progress;
    FILE *out;
    bool color, ascii;
    /* Called, unless NULL, before anything is written, to clear a progress line away. */
    void (*before_output)(void *context);
    void *context;
    size_t width; /* of the terminal; 0 when lines may be any length */
};

/* What a report works with. */
struct report_run {
    const struct report_request *request;
    struct document *document; /* these three are the request's */
    const struct options *options;
    struct progress *progress;
    struct compared_run *runs; /* of a diff; see report/runs.h */
    struct printer *printer; /* a report without rows never begins it, and writes to `out` */
    struct arena arena; /* freed after the run */
    struct warnings warnings; /* beside the trace's own */
    bool shows_warnings; /* set by a report whose text lists them */

    /* What gates could not see. These are told only if the gates would otherwise pass. */
    struct warnings blind_spots;
    bool has_no_data; /* nothing was there to judge */
    enum stack_use stacks;
};

struct report {
    const char *name;
    const char *summary; /* one line for --help */
    const char *examples; /* lines for COMMAND --help, each ending in \n */
    enum word_use words;
    unsigned options; /* enum option_group */
    const char *first_source; /* what the opening pass feeds without --source; may be NULL */
    bool compares; /* takes two files */
    bool lists_traces; /* takes any number of files and folders */
    /* A report has one of these two. */
    const struct table_type *table;
    bool (*run)(struct report_run *run, struct error *error);
};

struct report_outcome {
    struct warnings warnings; /* for the caller to show and free */
    struct buffer failed_rows; /* text; not empty when a gate failed */
    bool is_blind; /* no gate failed, but warnings from WARNING_INCOMPLETE up say that none could */
    bool shows_warnings; /* the report's own text has them */
};

/* Both return a report whose name is NULL when there is none. */
struct report report_at(size_t index);
struct report report_named(const char *name);

/* `follow_path` is NULL unless following. Free `outcome`, which starts zeroed, either way. */
bool report_write(const struct report *report, const struct report_request *request,
                  const char *follow_path, struct report_outcome *outcome, struct error *error);
void report_outcome_free(struct report_outcome *outcome);

/* Returns the option groups of a command, which may also be "viewer" or "record". */
unsigned command_options(const char *command);
/* Fails on an option that is set, and that the command would ignore. */
bool command_check_options(const char *command, const struct options *options, struct error *error);

/* Returns the names that --view takes, first those that have a digit; NULL past the end. */
const char *view_name_at(size_t index);
bool view_find(const char *name, size_t *index, struct error *error);
/* Returns the name of the report that has what a view shows. */
const char *report_of_view(const char *view);

/* Runs a query for a report, and notes its warnings and whether it gives a gate data to judge. */
struct result *report_query(struct report_run *run, const struct options *options,
                            const struct result_extras *extras, struct error *error);
/* Does the last of these for a result that is there already. */
void report_judge_stacks(struct report_run *run, const struct document *document,
                         const struct result *result);

/* Returns where a report without rows writes, once it is ready to. */
FILE *report_out(const struct report_request *request);

#endif
