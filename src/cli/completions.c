/* Completion scripts for bash, zsh and fish. Their copies in data/completions/ are installed. */
#include "cli/help.h"

#include "options/options.h"
#include "report/report.h"

/* The words that an option's value is chosen from, split at spaces; "" when it is free. */
static const char *values_of(struct arena *arena, const struct option *option)
{
    static const char *const suggestions[][2] = {
        { "source",
          "cpu thread-time ready-thread activities exceptions alloc contention gc-start gc-triggered any all-events event calls stacks" },
        { "preset", "modules module-entries classes my-code no-waits" },
        { "view", "tree top callers flame exceptions regions events info" },
        { "by", "self total name thread instance regions exceptions" },
        { "completions", "bash zsh fish" },
    };
    for (size_t i = 0; i < COUNT_OF(suggestions); i++) {
        if (strcmp(option->name, suggestions[i][0]) == 0)
            return suggestions[i][1];
    }

    char *words = arena_text(arena, option->kind == OPTION_CHOICE ? option->choices : "");
    for (char *bar = words; (bar = strchr(bar, '|'));)
        *bar = ' ';
    for (size_t i = 0; strcmp(option->name, "to") == 0 && format_at(i); i++) {
        if (format_at(i)->write)
            words = arena_format(arena, "%s%s%s", words, *words ? " " : "", format_at(i)->name);
    }
    return words;
}

static const char *command_names(struct arena *arena)
{
    const char *names = "record";
    for (size_t i = 0; report_at(i); i++)
        names = arena_format(arena, "%s %s", names, report_at(i)->name);
    return names;
}

/* Help text without what any of the shells would have to escape. */
static const char *plain_help(struct arena *arena, const char *help)
{
    char *text = arena_text(arena, help), *end = text;
    for (const char *at = help; *at; at++) {
        if (!strchr("'`[]\\", *at))
            *end++ = *at;
    }
    *end = '\0';
    return text;
}

static void print_bash(struct arena *arena)
{
    printf("# shellcheck shell=bash\n_stackdive() {\n"
           "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
           "    [[ $word == = ]] && word=\n"
           "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    case $before in\n");
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        if (*values_of(arena, option))
            printf("    --%s) words='%s' ;;\n", option->name, values_of(arena, option));
    }
    printf("    esac\n    if [[ $word == -* ]]; then\n        words='");
    for (size_t i = 0; (option = option_at(i)); i++)
        printf("%s--%s", i == 0 ? "" : i % 4 ? " " : "\n            ", option->name);
    printf("'\n    fi\n"
           "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
           "    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then\n"
           "        compopt -o filenames 2>/dev/null\n"
           "        mapfile -t COMPREPLY < <(compgen -f -W '%s' -- \"$word\")\n"
           "    fi\n}\ncomplete -o default -F _stackdive stackdive\n",
           command_names(arena));
}

static void print_zsh(struct arena *arena)
{
    printf("#compdef stackdive\n\n_arguments -S \\\n");
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        const char *values = values_of(arena, option);
        const char *equals = !option->value                           ? ""
                             : option->traits & OPTION_VALUE_OPTIONAL ? "=-"
                                                                      : "=";
        printf("    '%s--%s%s[%s]", option->kind == OPTION_LIST ? "*" : "", option->name, equals,
               plain_help(arena, option->help));
        if (option->value)
            printf("%s:value:%s", option->traits & OPTION_VALUE_OPTIONAL ? ":" : "",
                   *values                              ? arena_format(arena, "(%s)", values)
                   : option->traits & OPTION_TAKES_FILE ? "_files"
                                                        : " ");
        printf("' \\\n");
    }
    printf("    '-o[write to this file]:file:_files' \\\n"
           "    '1: :{_alternative \"commands:command:(%s)\" files:file:_files}' \\\n"
           "    '*:file:_files'\n",
           command_names(arena));
}

static void print_fish(struct arena *arena)
{
    printf("complete -c stackdive -n __fish_use_subcommand -a record -d '%s'\n", RECORD_SUMMARY);
    for (size_t i = 0; report_at(i); i++)
        printf("complete -c stackdive -n __fish_use_subcommand -a %s -d '%s'\n", report_at(i)->name,
               plain_help(arena, report_at(i)->summary));

    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        printf("complete -c stackdive -l %s", option->name);
        if (option->value && !(option->traits & OPTION_VALUE_OPTIONAL))
            printf(option->traits & OPTION_TAKES_FILE ? " -r" : " -x");
        if (*values_of(arena, option))
            printf(" -a '%s'", values_of(arena, option));
        printf(" -d '%s'\n", plain_help(arena, option->help));
    }
}

bool completions_print(const char *shell, struct error *error)
{
    void (*print)(struct arena *) = strcmp(shell, "bash") == 0   ? print_bash
                                    : strcmp(shell, "zsh") == 0  ? print_zsh
                                    : strcmp(shell, "fish") == 0 ? print_fish
                                                                 : NULL;
    if (!print)
        return FAIL(error, ERROR_USAGE, "--completions: '%s' is not one of bash, zsh or fish",
                    shell);
    struct arena arena = { 0 };
    print(&arena);
    arena_free(&arena);
    return true;
}
