/* The filter prompt: the query's filters as a line of options, applied as they are typed. */
#include "tui/commands/commands.h"

#include "analysis/source_plan.h"
#include "base/text.h"
#include "options/options.h"
#include "options/profile.h"
#include "options/words.h"
#include "report/report.h"
#include "tui/views/table_view.h"

/* What a line at the prompt adds to, as against what it replaces. */
static void copy_settings(struct options *to, const struct options *from)
{
    to->query.selection.source.name = from->query.selection.source.name;
    to->query.shape.symbol_paths = from->query.shape.symbol_paths;
    to->query.shape.no_symbols = from->query.shape.no_symbols;
    to->query.selection.region_files = from->query.selection.region_files;
    to->query.shape.tag_files = from->query.shape.tag_files;
    to->settings.wprp = from->settings.wprp;
    to->settings.applied_profiles = from->settings.applied_profiles;
    to->settings.force = from->settings.force;
    to->settings.baseline = from->settings.baseline;
    to->settings.config = from->settings.config;
    to->settings.pid = from->settings.pid;
    to->settings.window_ms = from->settings.window_ms;
    to->settings.duty = from->settings.duty;
    to->display.names = from->display.names;
    to->display.source_folders = from->display.source_folders;
    to->display.by = from->display.by;
    to->display.frame = from->display.frame;
    to->display.color = from->display.color;
    to->display.ascii = from->display.ascii;
    to->settings.disable_progress = from->settings.disable_progress;
    to->settings.no_mouse = from->settings.no_mouse;
}

/* Without events to weigh, --weight says how perf's samples were read. */
static bool weighs_samples(const struct options *options)
{
    const struct event_source *custom = &options->query.selection.source.custom;
    return custom->weight && custom->events.count == 0 &&
           (strcmp(custom->weight, "samples") == 0 || strcmp(custom->weight, "period") == 0);
}

static struct options settings_of(const struct options *options)
{
    struct options settings = { 0 };
    copy_settings(&settings, options);
    if (weighs_samples(options))
        settings.query.selection.source.custom.weight =
            options->query.selection.source.custom.weight;
    /* That source is nothing without the filters that choose its events. */
    if (settings.query.selection.source.name &&
        strcmp(settings.query.selection.source.name, "event") == 0)
        settings.query.selection.source.name = NULL;
    return settings;
}

static struct options filters_of(const struct options *options)
{
    struct options filters = *options;
    copy_settings(&filters, &(struct options){ 0 });
    if (weighs_samples(options))
        filters.query.selection.source.custom.weight = NULL;
    return filters;
}

/* Appends a pattern; if it is the whole name of a frame, only its type and method. */
static void add_short_value(struct buffer *out, const char *value)
{
    enum { LONG_VALUE = 28 };
    const char *start = value, *end = value + strlen(value);
    bool is_frame = end - start > LONG_VALUE || (strchr(value, '!') && text_ends_with(value, ")"));
    if (is_frame && !strchr(value, ';') && !text_starts_with(value, "re:")) {
        const char *module_end = strchr(value, '!'), *last_dot = NULL;
        start = module_end ? module_end + 1 : value;
        end = module_end ? start + strcspn(start, "(") : end;
        for (const char *at = start; at < end && *at != '['; at++)
            if (*at == '.' && at > start && at[-1] != '.') {
                start = last_dot ? last_dot + 1 : start;
                last_dot = at;
            }
    }
    buffer_add(out, start, (size_t)(end - start));
}

static void add_summary(struct buffer *out, const struct options *options, unsigned groups)
{
    struct arena arena = { 0 };
    struct options filters = filters_of(options);
    filters.display.count = false; /* it leaves nothing out, and only the Events view heeds it */
    struct texts words = options_for_command(&arena, &filters, 0, groups);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *equals = strchr(word, '=');
        if (!text_starts_with(word, "--")) {
            buffer_add_char(out, ' ');
            add_short_value(out, word);
        } else if (equals) {
            buffer_format(out, "  %.*s ", (int)(equals - word - 2), word + 2);
            add_short_value(out, equals + 1);
        } else {
            buffer_format(out, "  %s", word + 2);
        }
    }
    arena_free(&arena);
}

void filter_add_applied(struct buffer *out, const struct app *app)
{
    const struct view *view = app_view(app);
    const struct scene *scene = app->scene;
    struct options applied = app->options;
    unsigned groups = view->table ? table_shown_for(view->table, scene)->options
                                  : command_options(report_of_view(view->name));
    applied.display.limit.is_set = false;
    applied.query.shape.invert &= !view->is_never_inverted;
    if (view->table)
        applied.display.depth.is_set = false;
    else
        applied.display.rows.count = 0;
    /* Stacks heed the choice of events only where their source is made of events. */
    if (!(groups & OPTIONS_EVENTS) && scene->has_events && app->scene_key == app->key &&
        !source_is_of_events(&app->resolved.query.selection.source, scene->result->source))
        applied.query.selection.source.custom = (struct event_source){ 0 };
    add_summary(out, &applied, groups | OPTIONS_VIEWER);
}

void filter_add_summary(struct buffer *out, const struct options *options)
{
    struct options filters = *options;
    filters.display.view = NULL;
    add_summary(out, &filters, VIEWER_OPTIONS);
}

bool filter_any(const struct options *options)
{
    struct buffer summary = { 0 };
    add_summary(&summary, options, VIEWER_OPTIONS);
    bool any = summary.size > 0;
    buffer_free(&summary);
    return any;
}

void filter_clear(struct app *app)
{
    struct options settings = settings_of(&app->options);
    app_edit(app, &settings);
}

static const struct option *option_of_words(const struct app *app)
{
    const char *name = app_view(app)->words_option;
    return option_named(name ? name : "include");
}

/* The bare word that stands for a pattern, or NULL. */
static const char *word_of_pattern(struct arena *arena, const char *pattern)
{
    size_t length = strlen(pattern);
    const char *inner = length > 2 ? arena_copy(arena, bytes_of(pattern + 1, length - 2)) : pattern;
    const char *word = strcmp(pattern_of_word(arena, inner), pattern) == 0 ? inner : pattern;
    return word[0] != '-' && strcmp(pattern_of_word(arena, word), pattern) == 0 ? word : NULL;
}

static const char *line_of_filters(struct app *app)
{
    struct arena *arena = &app->arena;
    struct options filters = filters_of(&app->options);
    struct texts *field = (struct texts *)(void *)((char *)&filters + option_of_words(app)->offset);
    struct texts patterns = *field, bare = { 0 };
    *field = (struct texts){ 0 };
    for (size_t i = 0; i < patterns.count; i++) {
        const char *word = word_of_pattern(arena, patterns.items[i]);
        if (word)
            bare = texts_with(arena, bare, word);
        else
            *field = texts_with(arena, *field, patterns.items[i]);
    }
    struct texts words = options_as_arguments(arena, &filters, 0);
    for (size_t i = 0; i < bare.count; i++)
        words = texts_with(arena, words, bare.items[i]);
    return words.count ? arena_format(arena, "%s ", words_join(arena, words)) : "";
}

static bool parse_line(struct app *app, const char *line, struct options *options,
                       struct error *error)
{
    const struct undo_step *origin = app->prompt.context;
    struct arena *arena = &app->arena;
    struct texts arguments = { 0 }, words = { 0 };
    *options = settings_of(&origin->options);
    if (!words_split(arena, line, &arguments, error) ||
        !options_parse(arena, arguments, options, &words, error) ||
        !command_check_options("viewer", options, error))
        return false;
    if (options->settings.config != origin->options.settings.config ||
        options->settings.completions || options->settings.help || options->settings.version)
        return FAIL(error, ERROR_USAGE, "that option works only on the command line");
    for (size_t i = 0; i < words.count; i++)
        if (!option_apply(arena, option_of_words(app), pattern_of_word(arena, words.items[i]),
                          options, error))
            return false;
    return true;
}

/* Half of a path or of a server's name is not to be opened. */
static bool names_new_files(const struct options *options, const struct options *before)
{
    return options->settings.profile || options->settings.baseline != before->settings.baseline ||
           options->settings.wprp != before->settings.wprp ||
           !texts_equal(options->query.shape.symbol_paths, before->query.shape.symbol_paths) ||
           !texts_equal(options->query.selection.region_files,
                        before->query.selection.region_files) ||
           !texts_equal(options->display.source_folders, before->display.source_folders) ||
           !texts_equal(options->query.shape.tag_files, before->query.shape.tag_files);
}

static void preview(struct app *app, const char *line)
{
    const struct undo_step *origin = app->prompt.context;
    struct options options;
    struct error error;
    bool ok = parse_line(app, line, &options, &error);
    if (ok && names_new_files(&options, &origin->options)) {
        prompt_note(&app->prompt, false, "Files and symbols are read when you press Enter.");
    } else if (!ok || !app_set_query(app, &options, &error)) {
        struct buffer hint = { 0 };
        complete_add_hint(&hint, line);
        prompt_note(&app->prompt, hint.size == 0, hint.size ? hint.data : error.message);
        buffer_free(&hint);
    }
}

static bool apply_line(struct app *app, const char *line, struct error *error)
{
    struct options options;
    struct warnings notes = { 0 };
    enum view_id view = app->view;
    bool had_failed = app->stalled_key == app->key;
    const char *previewed = app->key;

    bool ok = parse_line(app, line, &options, error) &&
              profile_apply(&app->arena, &options, NULL, &notes, error) &&
              (!options.display.view || view_named(options.display.view, &view, error)) &&
              app_set_query(app, &options, error);
    warnings_add_all(&app->seen_warnings, &notes);
    warnings_free(&notes);
    if (ok && had_failed && app->key == previewed) {
        app->stalled_key = app->key;
        return FAIL(error, ERROR_USAGE, "%s", buffer_text(&app->stall_cause));
    }
    if (ok && view != app->view)
        app_show_view(app, view);
    return ok;
}

static bool accept_line(struct app *app, const char *line)
{
    struct error error;
    prompt_note(&app->prompt, false, "");
    if (!apply_line(app, line, &error)) {
        prompt_note(&app->prompt, true, error.message);
        return false;
    }
    const struct undo_step *origin = app->prompt.context;
    if (app->options.settings.no_mouse != origin->options.settings.no_mouse)
        terminal_use_mouse(&app->terminal, !app->options.settings.no_mouse);
    app->look = look_for(&app->resolved);
    app_push_step(app, *origin);
    return true;
}

static void restore_query(struct app *app)
{
    const struct undo_step *origin = app->prompt.context;
    struct error ignored; /* the query was resolved once before */
    app_set_query(app, &origin->options, &ignored);
}

static const struct prompt_type filter_prompt = {
    .kind = PROMPT_FILTER,
    .label = "filter:",
    .advice = "Words, patterns or options. Tab completes, Ctrl-U clears, Up recalls.",
    .changed = preview,
    .accept = accept_line,
    .cancel = restore_query,
    .complete = complete_filter,
};

void filter_open_prompt(struct app *app)
{
    struct undo_step *origin = allocate(1, sizeof *origin);
    *origin = app_step(app);
    prompt_open(app, &filter_prompt, line_of_filters(app), origin);
}
