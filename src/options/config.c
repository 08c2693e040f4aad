#include "options/config.h"

#include "base/builtin.h"
#include "base/text.h"
#include "io/ini.h"
#include "io/input.h"
#include "options/options.h"
#include "options/words.h"
#include "os/path.h"

struct reader {
    struct config *config;
    char *section; /* that of the last key */
    struct preset *preset;
    struct event_source *source;
};

static struct preset *find_preset(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->presets.count; i++) {
        if (strcmp(config->presets.items[i].name, name) == 0)
            return &config->presets.items[i];
    }
    return NULL;
}

/* A section replaces an earlier one of its name, so that the user can redefine a built-in one. */
static struct preset *begin_preset(struct config *config, const char *name)
{
    if (!find_preset(config, name))
        ARRAY_PUSH(config->presets, (struct preset){ .name = name });
    struct preset *preset = find_preset(config, name);
    *preset = (struct preset){ .name = name, .description = "" };
    return preset;
}

static struct event_source *begin_source(struct config *config, const char *name)
{
    size_t index = 0;
    while (index < config->sources.count && strcmp(config->sources.items[index].name, name) != 0)
        index++;
    ARRAY_EXTEND(config->sources, index + 1);
    config->sources.items[index] = (struct event_source){ .name = name, .description = "" };
    return &config->sources.items[index];
}

static bool enter_section(struct reader *reader, const char *section, struct error *error)
{
    if (reader->section && strcmp(reader->section, section) == 0)
        return true;
    reader->section = arena_text(&reader->config->arena, section);
    reader->preset = NULL;
    reader->source = NULL;

    struct texts words;
    if (words_split(&reader->config->arena, section, &words, error) && words.count == 2) {
        if (compare_any_case(words.items[0], "preset") == 0)
            reader->preset = begin_preset(reader->config, words.items[1]);
        else if (compare_any_case(words.items[0], "source") == 0)
            reader->source = begin_source(reader->config, words.items[1]);
    }
    return reader->preset || reader->source ||
           FAIL(error, ERROR_INPUT,
                "a key must stand under [preset NAME] or [source NAME], not [%s]", section);
}

static bool set_source_key(struct arena *arena, struct event_source *source, const char *key,
                           const char *value, struct error *error)
{
    if (!value)
        return FAIL(error, ERROR_INPUT, "'%s' needs a value: %s = VALUE", key, key);
    if (strcmp(key, "description") == 0)
        source->description = arena_text(arena, value);
    else if (strcmp(key, "event") == 0)
        source->events = texts_with(arena, source->events, value);
    else if (strcmp(key, "where") == 0)
        source->where = texts_with(arena, source->where, value);
    else if (strcmp(key, "leaf") == 0)
        source->leaf = arena_text(arena, value);
    else if (strcmp(key, "weight") == 0)
        source->weight = arena_text(arena, value);
    else
        return FAIL(error, ERROR_INPUT,
                    "unknown key '%s'; a source has event, where, leaf, weight and description",
                    key);
    return true;
}

static bool set_preset_key(struct arena *arena, struct preset *preset, const char *key,
                           const char *value, struct error *error)
{
    if (strcmp(key, "description") == 0) {
        preset->description = arena_text(arena, value ? value : "");
        return true;
    }
    /* These are acted on before any preset is. */
    static const char *const early[] = { "preset", "config",  "profile",
                                         "help",   "version", "completions" };
    if (texts_contain((struct texts){ early, COUNT_OF(early) }, key))
        return FAIL(error, ERROR_INPUT, "a preset cannot hold '%s'", key);

    const struct option *option = option_named(key);
    if (value && option && (!option->value || option->traits & OPTION_VALUE_OPTIONAL)) {
        if (compare_any_case(value, "false") == 0 || compare_any_case(value, "no") == 0)
            return true;
        if (!*value || compare_any_case(value, "true") == 0 || compare_any_case(value, "yes") == 0)
            value = NULL;
    }

    /* The option is tried now, so that an error can name its line. */
    const char *argument =
        arena_format(arena, "--%s%s%s", key, value ? "=" : "", value ? value : "");
    struct options trial = { 0 };
    struct texts words = { 0 };
    preset->arguments = texts_with(arena, preset->arguments, argument);
    return options_parse(arena, (struct texts){ &argument, 1 }, &trial, &words, error);
}

/* A value copied from a command line often keeps its quotes. */
static const char *unquoted(struct arena *arena, const char *value)
{
    size_t size = value ? strlen(value) : 0;
    if (size >= 2 && strchr("'\"", value[0]) && strchr(value + 1, value[0]) == value + size - 1)
        return arena_copy(arena, bytes_of(value + 1, size - 2));
    return value;
}

/* A key may be pasted with its dashes, and INI files on Windows ignore its case. */
static const char *plain_key(struct arena *arena, const char *key)
{
    char *plain = arena_text(arena, key + (text_starts_with(key, "--") ? strlen("--") : 0));
    for (char *at = plain; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return plain;
}

static bool add_entry(void *state, const struct ini_entry *entry, struct error *error)
{
    struct reader *reader = state;
    struct arena *arena = &reader->config->arena;
    const char *key = plain_key(arena, entry->key), *value = unquoted(arena, entry->value);
    return enter_section(reader, entry->section, error) &&
           (reader->preset ? set_preset_key(arena, reader->preset, key, value, error)
                           : set_source_key(arena, reader->source, key, value, error));
}

static bool read_config(struct config *config, const char *name, struct bytes text,
                        struct error *error)
{
    if (ini_read(text, add_entry, &(struct reader){ .config = config }, error))
        return true;
    error_prefix(error, name);
    return false;
}

static const char *default_path(struct arena *arena)
{
    const char *folder = user_folder(arena, USER_CONFIG);
    const char *path = folder ? arena_format(arena, "%s/config", folder) : NULL;
    return path && path_exists(path) ? path : NULL;
}

bool config_load_builtin(struct config *config, struct error *error)
{
    static const char *const builtin[] = { "presets.ini", "sources.ini" };
    *config = (struct config){ 0 };
    for (size_t i = 0; i < COUNT_OF(builtin); i++) {
        if (!read_config(config, builtin[i], builtin_file(builtin[i]), error))
            return false;
    }
    return true;
}

bool config_load(struct config *config, const char *path, struct error *error)
{
    if (!config_load_builtin(config, error))
        return false;
    if (!path && !(path = default_path(&config->arena)))
        return true;
    /* Naming /dev/null is the usual way to ask for no config file. */
    if (path_is_null_device(path))
        return true;

    struct buffer text = { 0 };
    config->path = arena_text(&config->arena, path);
    bool loaded =
        read_text_file(path, &text, error) && read_config(config, path, buffer_bytes(&text), error);
    buffer_free(&text);
    return loaded;
}

void config_free(struct config *config)
{
    arena_free(&config->arena);
    ARRAY_FREE(config->presets);
    ARRAY_FREE(config->sources);
}

static bool refuse_preset(const struct config *config, struct arena *arena, const char *name,
                          struct error *error)
{
    const char *known = "";
    for (size_t i = 0; i < config->presets.count; i++)
        known = arena_format(arena, "%s%s%s", known, i ? ", " : "", config->presets.items[i].name);
    return FAIL(error, ERROR_USAGE, "--preset: there is no '%s'; the presets are %s", name, known);
}

bool config_resolve(const struct config *config, struct arena *arena, const struct options *asked,
                    struct options *resolved, struct error *error)
{
    struct options options = *asked;
    if (asked->settings.presets.count) {
        struct texts words = { 0 };
        options = (struct options){ 0 };
        for (size_t i = 0; i < asked->settings.presets.count; i++) {
            const struct preset *preset = find_preset(config, asked->settings.presets.items[i]);
            if (!preset)
                return refuse_preset(config, arena, asked->settings.presets.items[i], error);
            if (!options_parse(arena, preset->arguments, &options, &words, error))
                return false;
        }
        if (!options_parse(arena, options_as_arguments(arena, asked, 0), &options, &words, error))
            return false;
    }
    if (options.query.selection.start_ms.is_set && options.query.selection.end_ms.is_set &&
        options.query.selection.start_ms.value > options.query.selection.end_ms.value)
        return FAIL(error, ERROR_USAGE, "--start is later than --end");

    /* Only that source has an operation's awaits. */
    if (options.query.selection.operations.count > 0 && !options.query.selection.source.name &&
        options.query.selection.source.custom.events.count == 0)
        options.query.selection.source.name = "activities";
    options.query.selection.source.declared =
        (struct event_sources){ config->sources.items, config->sources.count };
    options.settings.applied_profiles = asked->settings.applied_profiles;
    *resolved = options;
    return true;
}
