#include "options/state.h"

#include "base/number.h"
#include "base/text.h"
#include "io/ini.h"
#include "io/state_files.h"
#include "options/words.h"
#include "os/path.h"

#include <inttypes.h>

enum {
    STATE_VERSION = 1,
    MOST_PLACES = 200,
    LONGEST_OPTIONS = 16 * 1024,
    LONGEST_HISTORY_LINE = 800
};

#define PLACE_PREFIX "place-"
#define HISTORY_NAME "history"

static bool is_of_place(const struct option *option)
{
    static const char *const others[] = { "arguments", "no-symbols", "format", "color", "ascii" };

    if (option->traits & (OPTION_TAKES_FILE | OPTION_ALIAS) ||
        texts_contain((struct texts){ others, COUNT_OF(others) }, option->name))
        return false;
    return option->offset < offsetof(struct options, settings) ||
           strcmp(option->name, "preset") == 0;
}

static size_t size_of_field(enum option_kind kind)
{
    return kind == OPTION_FLAG     ? sizeof(bool)
           : kind == OPTION_TEXT   ? sizeof(const char *)
           : kind == OPTION_LIST   ? sizeof(struct texts)
           : kind == OPTION_CHOICE ? sizeof(unsigned)
                                   : sizeof(struct optional);
}

void options_take_place(struct options *options, const struct options *from)
{
    const struct option *option;

    for (size_t i = 0; (option = option_at(i)); i++) {
        if (!is_of_place(option))
            continue;
        memcpy((char *)options + option->offset, (const char *)from + option->offset,
               size_of_field(option->kind));
        unsigned bit = option->kind == OPTION_CHOICE ? option_default_bit(option) : 0;
        options->settings.stated_defaults &= ~bit;
        options->settings.stated_defaults |= from->settings.stated_defaults & bit;
    }
}

/* Both kinds of file are INI, and each value is words as a shell would quote them. */

struct state_reader {
    struct arena *arena;
    bool (*take)(struct state_reader *reader, const char *key, struct texts words);
    void *into;
    bool has_ended;
};

static bool read_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    struct state_reader *reader = context;
    struct texts words;

    reader->has_ended = strcmp(entry->key, "end") == 0;
    if (reader->has_ended || strcmp(entry->key, "version") == 0)
        return true;
    return (entry->value && strlen(entry->value) <= LONGEST_OPTIONS &&
            words_split(reader->arena, entry->value, &words, error) &&
            reader->take(reader, entry->key, words)) ||
           FAIL(error, ERROR_INPUT, "damaged");
}

static bool parse(struct state_reader reader, struct bytes text)
{
    struct error ignored;

    return state_file_version(text) == STATE_VERSION &&
           ini_read(text, read_entry, &reader, &ignored) && reader.has_ended;
}

static void save(const char *name, struct buffer *text)
{
    buffer_add_text(text, "end\n");
    state_file_write(name, STATE_VERSION, buffer_bytes(text));
    buffer_free(text);
}

static bool take_options(struct arena *arena, struct texts words, struct options *options)
{
    struct options parsed = { 0 };
    struct texts others = { 0 };
    struct error ignored;

    if (!options_parse(arena, words, &parsed, &others, &ignored) || others.count > 0)
        return false;
    options_take_place(options, &parsed);
    return true;
}

static bool take_of_place(struct state_reader *reader, const char *key, struct texts words)
{
    struct saved_place *place = reader->into;
    uint64_t numbers[2] = { 0 };

    if (strcmp(key, "options") == 0)
        return take_options(reader->arena, words, &place->options);
    if (words.count != (strcmp(key, "fold") == 0 ? 2 : 1))
        return false;
    for (size_t i = 0; i < words.count; i++)
        if (!parse_unsigned(words.items[i], &numbers[i]))
            return false;

    if (strcmp(key, "trace") == 0)
        place->stamp = numbers[0];
    else if (strcmp(key, "cursor") == 0)
        place->cursor = numbers[0];
    else if (strcmp(key, "frame") == 0)
        place->frame = numbers[0];
    else if (strcmp(key, "row") == 0)
        place->row = numbers[0];
    else if (strcmp(key, "fold") == 0 && place->folds.count < MOST_SAVED_FOLDS)
        ARRAY_PUSH(place->folds, (struct saved_fold){ numbers[0], (unsigned)numbers[1] });
    else if (strcmp(key, "call") == 0 && place->opened_calls.count < MOST_SAVED_FOLDS)
        ARRAY_PUSH(place->opened_calls, numbers[0]);
    else
        return false;
    return true;
}

bool state_parse_place(struct arena *arena, struct bytes text, struct saved_place *place)
{
    return parse((struct state_reader){ arena, take_of_place, place, false }, text);
}

/* The state does not tell where a user's traces are. */
static const char *name_of_place(struct arena *arena, const char *trace)
{
    const char *path = path_resolved(arena, trace);

    return arena_format(arena, PLACE_PREFIX "%016" PRIx64,
                        bytes_hash(bytes_of_text(path ? path : trace)));
}

bool state_load_place(struct arena *arena, const char *trace, uint64_t stamp,
                      struct saved_place *place)
{
    return state_parse_place(arena, state_file_read(arena, name_of_place(arena, trace)), place) &&
           place->stamp == stamp;
}

void state_save_place(const char *trace, const struct saved_place *place)
{
    struct arena arena = { 0 };
    struct buffer text = { 0 };
    const char *options = words_join(&arena, options_as_arguments(&arena, &place->options, 0));
    size_t folds = place->folds.count;

    buffer_format(
        &text, "trace = 0x%" PRIx64 "\noptions = %s\ncursor = 0x%" PRIx64 "\nrow = %" PRIu64 "\n",
        place->stamp, options, place->cursor, place->row);
    buffer_format(&text, "frame = 0x%" PRIx64 "\n", place->frame);
    for (size_t i = folds - MIN(folds, MOST_SAVED_FOLDS); i < folds; i++)
        buffer_format(&text, "fold = 0x%" PRIx64 " %u\n", place->folds.items[i].node,
                      place->folds.items[i].kind);
    for (size_t i = 0; i < MIN(place->opened_calls.count, MOST_SAVED_FOLDS); i++)
        buffer_format(&text, "call = %" PRIu64 "\n", place->opened_calls.items[i]);
    if (strlen(options) <= LONGEST_OPTIONS)
        save(name_of_place(&arena, trace), &text);
    state_files_prune(PLACE_PREFIX, STATE_VERSION, MOST_PLACES);
    buffer_free(&text);
    arena_free(&arena);
}

void saved_place_free(struct saved_place *place)
{
    ARRAY_FREE(place->folds);
    ARRAY_FREE(place->opened_calls);
}

static bool take_of_history(struct state_reader *reader, const char *key, struct texts words)
{
    struct prompt_history *history = reader->into;

    if (words.count != 1)
        return false;
    ARRAY_PUSH(history->lines,
               (struct history_line){ arena_text(reader->arena, key), words.items[0] });
    return true;
}

bool state_parse_history(struct arena *arena, struct bytes text, struct prompt_history *history)
{
    return parse((struct state_reader){ arena, take_of_history, history, false }, text);
}

/* The lines before any damage are as good as ever. */
void state_load_history(struct arena *arena, struct prompt_history *history)
{
    state_parse_history(arena, state_file_read(arena, HISTORY_NAME), history);
}

/* A URL may hold the password of a symbol server. */
static void add_line(struct buffer *text, struct arena *arena, struct history_line line)
{
    const char *quoted = words_join(arena, (struct texts){ &line.text, 1 });

    if (strlen(line.prompt) + strlen(quoted) <= LONGEST_HISTORY_LINE && !strstr(line.text, "://"))
        buffer_format(text, "%s = %s\n", line.prompt, quoted);
}

void state_add_history(struct history_line line)
{
    struct arena arena = { 0 };
    struct prompt_history history = { 0 };
    struct buffer text = { 0 };

    state_load_history(&arena, &history);
    size_t count = history.lines.count;
    for (size_t i = count - MIN(count, MOST_HISTORY_LINES - 1); i < count; i++) {
        struct history_line old = history.lines.items[i];
        if (strcmp(old.prompt, line.prompt) != 0 || strcmp(old.text, line.text) != 0)
            add_line(&text, &arena, old);
    }
    add_line(&text, &arena, line);
    save(HISTORY_NAME, &text);
    ARRAY_FREE(history.lines);
    arena_free(&arena);
}
