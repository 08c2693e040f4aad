/* From arguments to what is to be done. */
#include "cli/cli.h"

#include "document/folder.h"
#include "options/options.h"
#include "options/profile.h"
#include "options/words.h"
#include "os/path.h"
#include "os/process.h"

static const char *take_word(struct texts *words)
{
    if (words->count == 0)
        return NULL;
    words->count--;
    return *words->items++;
}

/* A first word that is no file, and nearly a command, was meant as one. */
static bool check_for_mistyped_command(struct texts words, struct error *error)
{
    const char *word = words.items[0];
    if (strcmp(word, "-") == 0 || path_exists(word) || strpbrk(word, "./"))
        return true;

    struct nearest nearest = { .word = word };
    nearest_consider(&nearest, "record");
    nearest_consider(&nearest, "help");
    for (size_t i = 0; report_at(i).name; i++)
        nearest_consider(&nearest, report_at(i).name);
    if (nearest.best)
        return FAIL(error, ERROR_USAGE, "'%s' is no command or file; did you mean '%s'?", word,
                    nearest.best);
    if (words.count > 1 && path_exists(words.items[1]))
        return FAIL(error, ERROR_USAGE,
                    "'%s' is no command or file; 'stackdive --help' lists the commands", word);
    return true;
}

static bool take_command(struct invocation *invocation, struct texts *words, struct error *error)
{
    if (words->count && strcmp(words->items[0], "help") == 0) {
        take_word(words);
        invocation->task = TASK_MANUAL;
        invocation->topic = take_word(words);
        return true;
    }
    if (words->count == 0)
        return true;

    /* Many a folder of traces is called just that. */
    if (words->count == 1 && report_named(words->items[0]).lists_traces &&
        path_exists(words->items[0]))
        return true;
    invocation->report = report_named(words->items[0]);
    if (!invocation->report.name && strcmp(words->items[0], "record") != 0)
        return check_for_mistyped_command(*words, error);
    invocation->command = take_word(words);
    invocation->task = invocation->report.name ? TASK_REPORT : TASK_RECORD;
    return true;
}

static bool shows_viewer(const struct options *options)
{
    return goes_to_terminal(stdout) && options->display.format == OUTPUT_TEXT;
}

/* The words after FILE stay patterns, unless one of them is plainly another trace. */
static bool names_several_traces(struct texts words)
{
    if (words.count == 0 || texts_contain(words, "-"))
        return false;
    bool found = is_folder_of_traces(words.items[0]);
    for (size_t i = 1; !found && i < words.count; i++)
        found = strpbrk(words.items[i], "./") && path_is_file(words.items[i]) &&
                may_be_trace(words.items[i]);
    return found;
}

static bool take_list(struct invocation *invocation, struct texts *words, struct error *error)
{
    invocation->listed = *words;
    words->count = 0;
    if (invocation->listed.count == 0)
        return FAIL(error, ERROR_USAGE,
                    "name a folder or some traces; 'stackdive --help' shows the usage");
    return !invocation->options.settings.follow ||
           FAIL(error, ERROR_USAGE, "--follow is for one trace, not for a folder or several");
}

static bool take_files(struct invocation *invocation, struct texts *words, struct error *error)
{
    bool compares = invocation->report.compares;
    if (invocation->report.lists_traces ||
        (invocation->task == TASK_VIEW && !invocation->options.settings.pid.is_set &&
         names_several_traces(*words)))
        return take_list(invocation, words, error);
    if (compares)
        invocation->baseline_path = take_word(words);
    if (invocation->report.options & OPTIONS_PROCESSES)
        return true;
    if (invocation->options.settings.pid.is_set && (!compares || invocation->baseline_path))
        return words->count == 0 || !path_is_file(words->items[0]) ||
               !strchr(words->items[0], '.') ||
               FAIL(error, ERROR_USAGE, "--pid takes the place of a file; give it or %s, not both",
                    words->items[0]);
    invocation->path = take_word(words);
    /* The viewer then offers what there is. */
    if (!invocation->path && invocation->task == TASK_VIEW &&
        !invocation->options.settings.follow && shows_viewer(&invocation->options))
        return true;
    if (!invocation->path)
        return FAIL(error, ERROR_USAGE, "%s; 'stackdive --help' shows the usage",
                    compares ? "diff needs two files, or two folders of runs"
                             : "name a trace to open, or - for standard input");

    const char *other =
        compares ? invocation->baseline_path : invocation->options.settings.baseline;
    if (other && strcmp(other, "-") == 0 && strcmp(invocation->path, "-") == 0)
        return FAIL(error, ERROR_USAGE, "only one of the two files can be standard input");
    return true;
}

static bool check_attaching(const struct invocation *invocation, struct error *error)
{
    const struct settings *settings = &invocation->options.settings;
    if (settings->duration_ms.is_set && settings->duration_ms.value == 0)
        return FAIL(error, ERROR_USAGE, "--duration must be more than 0");
    if (settings->duration_ms.is_set && !settings->pid.is_set && invocation->task != TASK_RECORD)
        return FAIL(error, ERROR_USAGE,
                    "--duration is for --pid; --start and --end choose a part of a file");
    if ((settings->window_ms.is_set || settings->duty.is_set) && !settings->pid.is_set)
        return FAIL(error, ERROR_USAGE, "--%s is for the viewer on a running process, with --pid",
                    settings->duty.is_set ? "duty" : "window");
    if (settings->pid.is_set && settings->follow)
        return FAIL(error, ERROR_USAGE,
                    "--follow is for files; `stackdive --pid N` shows a process live");
    return true;
}

static bool apply_patterns(struct invocation *invocation, struct texts words, struct error *error)
{
    struct options *options = &invocation->options;
    enum word_use meaning = invocation->report.words;
    if (meaning == WORDS_FRAME && words.count)
        options->display.frame = take_word(&words);
    if ((meaning == WORDS_FRAME || meaning == WORDS_NONE) && words.count)
        return FAIL(error, ERROR_USAGE, "%s does not expect '%s'", invocation->command,
                    words.items[0]);

    struct texts *list = meaning == WORDS_TYPE    ? &options->query.filters.types
                         : meaning == WORDS_EVENT ? &options->query.selection.source.custom.events
                         : meaning == WORDS_ROWS  ? &options->display.rows
                                                  : &options->query.filters.include;
    for (size_t i = 0; i < words.count; i++)
        *list = texts_with(&invocation->arena, *list,
                           pattern_of_word(&invocation->arena, words.items[i]));
    /* A shell's wildcard may have given thousands, so only the first is told of. */
    if (words.count && strchr(words.items[0], '.') && path_is_file(words.items[0]))
        warn(
            &invocation->warnings, WARNING_NOTE,
            "'%s' is a file, but is taken as a pattern: this command reads one trace; `traces` lists several, and `diff` compares two",
            words.items[0]);
    return true;
}

static bool leave_viewer_if_needed(struct invocation *invocation, struct error *error)
{
    struct options *options = &invocation->resolved;
    if (shows_viewer(options))
        return true;
    if (invocation->listed.count) {
        invocation->task = TASK_REPORT;
        invocation->report = report_named("traces");
        return true;
    }
    size_t view = 0;
    if (options->display.view && !view_find(options->display.view, &view, error))
        return false;
    const char *name = options->display.view ? report_of_view(view_name_at(view)) : "summary";
    if (report_named(name).words == WORDS_FRAME && !options->display.frame)
        name = "summary";
    invocation->report = report_named(options->settings.baseline ? "diff" : name);
    if (options->settings.follow && !(invocation->report.options & OPTIONS_FOLLOW))
        return FAIL(error, ERROR_USAGE,
                    "the viewer follows a file only on a terminal; to print rows as they come, use "
                    "`events`, `exceptions` or `frames` with --follow");
    invocation->task = TASK_REPORT;
    invocation->baseline_path = options->settings.baseline;
    /* Of a view's orders, a diff has only "total", and a printed list of events has none. */
    const char *by = options->display.by;
    if (by && options->settings.baseline && strcmp(by, "total") != 0 &&
        strcmp(by, "regions") != 0 && strcmp(by, "exceptions") != 0)
        options->display.by = NULL;
    if (strcmp(name, "events") == 0 && !options->display.count && !options->settings.baseline)
        options->display.by = NULL;
    return true;
}

static bool complete_query(struct invocation *invocation, struct error *error)
{
    struct options *options = &invocation->options;
    invocation->typed = *options;
    return config_load(&invocation->config, options->settings.config, error) &&
           profile_apply(&invocation->arena, options, invocation->command, &invocation->warnings,
                         error) &&
           config_resolve(&invocation->config, &invocation->arena, options, &invocation->resolved,
                          error);
}

/* By name, an inverted tree would give a thread all the weight, and callers for callees. */
static void keep_upright(struct invocation *invocation)
{
    const char *name = invocation->report.name;
    struct options *options = &invocation->resolved;
    bool is_by_name = strcmp(name, "top") == 0 || strcmp(name, "callers") == 0 ||
                      strcmp(name, "summary") == 0 ||
                      (invocation->report.compares && !options->display.as_tree);
    if (!is_by_name)
        return;
    if (invocation->typed.query.shape.invert && invocation->command)
        warn(&invocation->warnings, WARNING_NOTE,
             "--invert has no effect here, since it is for trees");
    options->query.shape.invert = false;
}

/* Fails with the error that is set. An option after `record PROGRAM` was likely the program's. */
static bool fail_on_option(struct texts words, struct error *error)
{
    if (words.count > 1 && strcmp(words.items[0], "record") == 0)
        error_set(error, ERROR_USAGE, "%s; to give options to %s, put -- before it", error->message,
                  words.items[1]);
    return false;
}

bool invocation_parse(struct invocation *invocation, struct texts arguments, struct error *error)
{
    struct options *options = &invocation->options;
    struct texts words = { 0 };
    if (!options_parse(&invocation->arena, arguments, options, &words, error))
        return fail_on_option(words, error);
    struct texts all_words = words;
    if (!take_command(invocation, &words, error))
        return false;
    if (invocation->task == TASK_MANUAL)
        return true;
    if (options->settings.help || options->settings.version || options->settings.completions) {
        invocation->task = options->settings.help      ? TASK_HELP
                           : options->settings.version ? TASK_VERSION
                                                       : TASK_COMPLETIONS;
        return true;
    }
    if (!command_check_options(invocation->command ? invocation->command : "viewer", options,
                               error))
        return fail_on_option(all_words, error);
    if (!check_attaching(invocation, error))
        return false;
    if (invocation->task == TASK_RECORD) {
        invocation->program = words;
        return true;
    }

    if (!take_files(invocation, &words, error) || !apply_patterns(invocation, words, error) ||
        !complete_query(invocation, error) ||
        (invocation->task == TASK_VIEW && !leave_viewer_if_needed(invocation, error)))
        return false;
    if (invocation->task == TASK_REPORT)
        keep_upright(invocation);
    return true;
}

void invocation_free(struct invocation *invocation)
{
    config_free(&invocation->config);
    warnings_free(&invocation->warnings);
    arena_free(&invocation->arena);
}
