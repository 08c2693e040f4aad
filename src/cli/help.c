#include "cli/help.h"

#include "base/builtin.h"
#include "options/options.h"
#include "report/report.h"

enum { HELP_COLUMN = 30 };

static const char record_examples[] =
    "stackdive record -o app.nettrace -- dotnet app.dll\n"
    "stackdive record --wprp PowerShell.wprp -o start.nettrace -- pwsh -c 'echo 1'\n"
    "stackdive record --pid 1234 --duration 30s\n";

static const char viewer_examples[] = "stackdive trace.etl.zip\n"
                                      "stackdive calls.gz '*childitem*'\n"
                                      "stackdive after.nettrace --baseline before.nettrace\n";

static void print_examples(const char *lines)
{
    printf("\nExamples:\n");
    while (lines && *lines) {
        int size = (int)strcspn(lines, "\n");
        printf("  %.*s\n", size, lines);
        lines += size + (lines[size] == '\n');
    }
}

static void print_option(const struct option *option)
{
    int width = printf("  --%s", option->name);
    if (option->value)
        width += printf(option->traits & OPTION_VALUE_OPTIONAL ? "[=%s]" : " %s", option->value);
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_options(const char *command)
{
    const char *section = NULL;
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        if (option_section_at(i))
            section = option_section_at(i);
        if (command && !option_serves(option, command_options(command)))
            continue;
        if (section)
            printf("\n%s:\n", section);
        section = NULL;
        print_option(option);
    }
}

static void print_overview(void)
{
    printf("Usage: stackdive [OPTION...] FILE [PATTERN...]           open the viewer\n"
           "       stackdive [OPTION...] DIR|FILE...                 list traces, to open one\n"
           "       stackdive COMMAND [OPTION...] FILE [PATTERN...]   print a report\n"
           "\nFILE is recognised by its content, may be packed, and is - for standard input.\n"
           "--pid N in its place is a running .NET process; `stackdive ps` lists them.\n"
           "A PATTERN is a wildcard such as '*Regex*', or re: and a regular expression.\n"
           "\nCommands (each has its own --help):\n");
    for (size_t i = 0; report_at(i).name; i++)
        printf("  %-12s%s\n", report_at(i).name, report_at(i).summary);
    printf("  %-12s%s\n", "record", RECORD_SUMMARY);
    printf("  %-12s%s\n\nFormats:\n", "help", MANUAL_SUMMARY);

    const struct format *format;
    for (size_t i = 0; (format = format_at(i)); i++)
        printf("  %-15s%-13s%s\n", format->name,
               !format->write  ? "read"
               : format->probe ? "read, export"
                               : "export",
               format->description);
    print_examples(viewer_examples);
}

static void print_command(const char *command)
{
    struct report report = report_named(command);
    if (!report.name) {
        printf("Usage: stackdive record [OPTION...] -- PROGRAM [ARGUMENT...]\n"
               "       stackdive record [OPTION...] --pid N\n\n%s: %s\n",
               command, RECORD_SUMMARY);
        print_examples(record_examples);
        return;
    }
    const char *words = report.words == WORDS_NONE    ? ""
                        : report.words == WORDS_FRAME ? " PATTERN"
                                                      : " [PATTERN...]";
    printf("Usage: stackdive %s [OPTION...]%s%s\n\n%s: %s\n", command,
           report.compares                      ? " BEFORE AFTER"
           : report.lists_traces                ? " DIR|FILE..."
           : report.options & OPTIONS_PROCESSES ? ""
                                                : " FILE",
           words, command, report.summary);
    print_examples(report.examples);
}

void help_print(const char *command)
{
    if (command)
        print_command(command);
    else
        print_overview();
    print_options(command);
    printf("\nExit status: 0 done, 1 a gate failed, 2 bad usage, 3 a read or write failed.\n"
           "`stackdive help` prints the manual; in the viewer, ? lists the keys.\n");
}

void version_print(void)
{
    const char *libraries = (const char *)builtin_file("library-versions").data;
    printf("stackdive %s\n", PACKAGE_VERSION);
    if (*libraries)
        printf("\nIt holds these libraries, whose notices `stackdive help licences` prints:\n%s",
               libraries);
}
