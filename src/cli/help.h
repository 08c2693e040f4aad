/* --version, and --help, made from the tables of options, reports and formats. */
#ifndef STACKDIVE_CLI_HELP_H
#define STACKDIVE_CLI_HELP_H

#define RECORD_SUMMARY "save the trace of a .NET program, or of a running process"
#define MANUAL_SUMMARY "read the manual, or its page on a topic"

/* For one command, or for the whole program when `command` is NULL. */
void help_print(const char *command);
/* A static build also lists the libraries that it holds. */
void version_print(void);

#endif
