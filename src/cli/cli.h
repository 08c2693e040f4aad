/* The command line: what was asked for, and running whatever is not the viewer. */
#ifndef STACKDIVE_CLI_CLI_H
#define STACKDIVE_CLI_CLI_H

#include "options/config.h"
#include "report/report.h"

enum exit_status {
    STATUS_DONE = 0,
    STATUS_GATE_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_UNREADABLE = 3,
    STATUS_SIGNAL_BASE = 128, /* plus the number of the signal, as a shell has it */
};

enum invocation_task {
    TASK_VIEW,
    TASK_REPORT,
    TASK_RECORD,
    TASK_HELP,
    TASK_MANUAL,
    TASK_VERSION,
    TASK_COMPLETIONS
};

struct invocation {
    enum invocation_task task;
    const char *command; /* as typed; NULL when there was none */
    const char *topic; /* of the manual; NULL for its first page */
    struct report report; /* zeroed unless one is to be printed */
    const char *path, *baseline_path;
    struct texts listed; /* in place of `path`: the files and folders whose traces are listed */
    struct texts program; /* to record */
    struct options typed; /* only what the command line says */
    struct options options; /* with its profile; the viewer edits this one */
    struct options resolved; /* with its presets too */
    struct config config;
    struct warnings warnings;
    struct arena arena;
};

/* `invocation` starts zeroed; free it either way. */
bool invocation_parse(struct invocation *invocation, struct texts arguments, struct error *error);
void invocation_free(struct invocation *invocation);

/* Runs any task but TASK_VIEW, and returns the exit status. */
int invocation_run(struct invocation *invocation);

#endif
