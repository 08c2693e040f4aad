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
};

enum action {
    ACTION_VIEW,
    ACTION_REPORT,
    ACTION_RECORD,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_COMPLETIONS
};

struct invocation {
    enum action action;
    const char *command; /* as typed; NULL when there was none */
    const struct report *report;
    const char *path, *baseline_path;
    struct texts program; /* to record */
    struct query query; /* its presets are not yet resolved */
    struct config config;
    struct warnings warnings;
    struct arena arena;
};

/* `invocation` starts zeroed; free it either way. */
bool invocation_parse(struct invocation *invocation, struct texts arguments, struct error *error);
void invocation_free(struct invocation *invocation);

/* Runs any action but ACTION_VIEW, and returns the exit status. */
int invocation_run(struct invocation *invocation);

#endif
