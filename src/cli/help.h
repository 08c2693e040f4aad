/* --help, made from the tables of options, reports and formats. */
#ifndef STACKDIVE_CLI_HELP_H
#define STACKDIVE_CLI_HELP_H

#define RECORD_SUMMARY "save the trace of a .NET program, or of a running process"

/* For one command, or for the whole program when `command` is NULL. */
void help_print(const char *command);

#endif
