#include "cli/completions.h"

#include "analysis/sources/table.h"
#include "cli/help.h"
#include "options/config.h"
#include "options/options.h"
#include "report/report.h"

static void add_word(struct buffer *words, const char *word)
{
    buffer_format(words, "%s%s", words->size ? " " : "", word);
}

static void add_sources(struct buffer *words, const struct config *config)
{
    add_word(words, "calls stacks");
    for (size_t i = 0; analysis_at(i); i++)
        add_word(words, analysis_at(i)->name);
    for (size_t i = 0; i < config->sources.count; i++)
        add_word(words, config->sources.items[i].name);
}

static void add_orders(struct buffer *words, struct arena *arena)
{
    struct texts known = { 0 };
    const struct table_type *type;
    for (size_t i = 0; (type = table_type_at(i)); i++) {
        for (const char *const *order = type->orders; *order; order++) {
            if (!texts_contain(known, *order))
                add_word(words, *order);
            known = texts_with(arena, known, *order);
        }
    }
    add_word(words, "id regions exceptions"); /* These are for `events --count` and `diff`. */
}

/* Returns the words that an option's value is chosen from, split at spaces; "" when it is free. */
static const char *values_of(struct config *config, const struct option *option)
{
    struct buffer words = { 0 };
    if (option->kind == OPTION_CHOICE) {
        for (const char *rest = option->choices; *rest;)
            add_word(&words, arena_copy(&config->arena, choices_next(&rest)));
    } else if (strcmp(option->name, "source") == 0) {
        add_sources(&words, config);
    } else if (strcmp(option->name, "preset") == 0) {
        for (size_t i = 0; i < config->presets.count; i++)
            add_word(&words, config->presets.items[i].name);
    } else if (strcmp(option->name, "view") == 0) {
        for (size_t i = 0; view_name_at(i); i++)
            add_word(&words, view_name_at(i));
    } else if (strcmp(option->name, "to") == 0) {
        for (size_t i = 0; format_at(i); i++)
            if (format_at(i)->write)
                add_word(&words, format_at(i)->name);
    } else if (strcmp(option->name, "by") == 0) {
        add_orders(&words, &config->arena);
    } else if (strcmp(option->name, "completions") == 0) {
        add_word(&words, "bash zsh fish");
    }
    return arena_take(&config->arena, &words);
}

static const char *command_names(struct arena *arena)
{
    const char *names = "help record";
    for (size_t i = 0; report_at(i).name; i++)
        names = arena_format(arena, "%s %s", names, report_at(i).name);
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

static void print_bash(struct config *config)
{
    struct arena *arena = &config->arena;
    printf("# shellcheck shell=bash\n_stackdive() {\n"
           "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
           "    [[ $word == = ]] && word=\n"
           "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    case $before in\n");
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        if (*values_of(config, option))
            printf("    --%s) words='%s' ;;\n", option->name, values_of(config, option));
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

static void print_zsh(struct config *config)
{
    struct arena *arena = &config->arena;
    printf("#compdef stackdive\n\n_arguments -S \\\n");
    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        const char *values = values_of(config, option);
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

static void print_fish(struct config *config)
{
    struct arena *arena = &config->arena;
    printf("complete -c stackdive -n __fish_use_subcommand -a record -d '%s'\n", RECORD_SUMMARY);
    printf("complete -c stackdive -n __fish_use_subcommand -a help -d '%s'\n", MANUAL_SUMMARY);
    for (size_t i = 0; report_at(i).name; i++)
        printf("complete -c stackdive -n __fish_use_subcommand -a %s -d '%s'\n", report_at(i).name,
               plain_help(arena, report_at(i).summary));

    const struct option *option;
    for (size_t i = 0; (option = option_at(i)); i++) {
        printf("complete -c stackdive -l %s", option->name);
        if (option->value && !(option->traits & OPTION_VALUE_OPTIONAL))
            printf(option->traits & OPTION_TAKES_FILE ? " -r" : " -x");
        if (*values_of(config, option))
            printf(" -a '%s'", values_of(config, option));
        printf(" -d '%s'\n", plain_help(arena, option->help));
    }
}

bool completions_print(const char *shell, struct error *error)
{
    void (*print)(struct config *) = strcmp(shell, "bash") == 0   ? print_bash
                                     : strcmp(shell, "zsh") == 0  ? print_zsh
                                     : strcmp(shell, "fish") == 0 ? print_fish
                                                                  : NULL;
    if (!print)
        return FAIL(error, ERROR_USAGE, "--completions: '%s' is not one of bash, zsh or fish",
                    shell);
    struct config config;
    bool loaded = config_load_builtin(&config, error);
    if (loaded)
        print(&config);
    config_free(&config);
    return loaded;
}
