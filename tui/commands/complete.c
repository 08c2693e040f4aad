/* Tab at a prompt: extends the word before the point where that is certain, and lists choices. */
#include "tui/commands/commands.h"

#include "base/text.h"
#include "decode/value.h"
#include "options/options.h"
#include "os/path.h"

#include <ctype.h>

enum { MOST_LISTED = 24 };

struct completion {
    const char *word;
    size_t length;
    struct buffer common; /* what all choices begin with */
    struct intern listed; /* the first few */
    bool has_more;
};

static bool could_become(const struct completion *completion, const char *choice)
{
    return compare_any_case_n(choice, completion->word, completion->length) == 0;
}

static void offer(struct completion *completion, const char *choice)
{
    if (!could_become(completion, choice))
        return;
    if (intern_count(&completion->listed) == 0)
        buffer_add_text(&completion->common, choice);
    const char *common = buffer_text(&completion->common);
    size_t shared = 0;
    while (common[shared] &&
           tolower((unsigned char)common[shared]) == tolower((unsigned char)choice[shared]))
        shared++;
    while (shared > 0 && (common[shared] & 0xC0) == 0x80)
        shared--;
    buffer_truncate(&completion->common, shared);

    if (intern_count(&completion->listed) < MOST_LISTED)
        intern_add(&completion->listed, bytes_of_text(choice));
    else if (intern_find(&completion->listed, bytes_of_text(choice)) == NONE)
        completion->has_more = true;
}

static void offer_options(struct completion *completion)
{
    struct buffer name = { 0 };
    for (size_t i = 0; option_at(i); i++) {
        buffer_truncate(&name, 0);
        buffer_format(&name, "--%s", option_at(i)->name);
        if (option_serves(option_at(i), VIEWER_OPTIONS))
            offer(completion, name.data);
    }
    buffer_free(&name);
}

static void offer_choices(struct completion *completion, const char *choices)
{
    struct arena arena = { 0 };
    for (struct bytes choice; (choice = choices_next(&choices)).size > 0;)
        offer(completion, arena_copy(&arena, choice));
    arena_free(&arena);
}

static void offer_paths(struct completion *completion)
{
    size_t folder_length = (size_t)(path_last_part(completion->word) - completion->word);
    struct buffer path = { 0 };
    buffer_add(&path, completion->word, folder_length);
    struct arena arena = { 0 };
    const char *typed = completion->word + folder_length;
    struct texts names = folder_list(&arena, buffer_text(&path), bytes_of_text(typed));
    for (size_t i = 0; i < names.count; i++) {
        if (!text_starts_with(names.items[i], typed) || (names.items[i][0] == '.' && !*typed))
            continue;
        buffer_truncate(&path, folder_length);
        buffer_add_text(&path, names.items[i]);
        if (path_is_folder(path.data))
            buffer_add_char(&path, '/');
        offer(completion, path.data);
    }
    arena_free(&arena);
    buffer_free(&path);
}

/* Offers the part of a name that can be typed as one bare word. */
static void offer_name(struct completion *completion, struct buffer *name)
{
    buffer_truncate(name, strcspn(buffer_text(name), " \"'`[*?"));
    offer(completion, buffer_text(name));
    buffer_truncate(name, 0);
}

static void offer_frames(struct completion *completion, const struct frames *frames)
{
    struct buffer name = { 0 };
    size_t typed_type = strcspn(completion->word, ".");
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        const char *type = type_without_namespace(frame.type);
        if (*frame.method && could_become(completion, frame.method))
            buffer_add_text(&name, frame.method);
        else if (*type && *frame.method &&
                 compare_any_case_n(type, completion->word, typed_type) == 0)
            buffer_format(&name, "%s.%s", type, frame.method);
        else if (could_become(completion, frame.name) && frame.marker != MARKER_ROOT)
            buffer_add(&name, frame.name, strcspn(frame.name, "("));
        if (name.size > 0)
            offer_name(completion, &name);
    }
    buffer_free(&name);
}

static void offer_values(struct completion *completion, const struct app *app,
                         const struct option *option)
{
    const char *name = option ? option->name : "";
    if (strcmp(name, "source") == 0)
        for (size_t i = 0; i < app->scene->source_count; i++)
            offer(completion, app->scene->sources[i].name);
    else if (strcmp(name, "preset") == 0)
        for (size_t i = 0; i < app->config->presets.count; i++)
            offer(completion, app->config->presets.items[i].name);
    else if (option && option->choices)
        offer_choices(completion, option->choices);
    else if (option && (option->traits & OPTION_TAKES_FILE))
        offer_paths(completion);
    else if (!option || (option->traits & OPTION_TAKES_FRAME)) {
        offer_frames(completion, &app->scene->tree->frames);
        offer_frames(completion, &app->vocabulary);
    }
}

static size_t finish(struct completion *completion, struct app *app, struct editor *editor,
                     size_t turn, const char *after_whole)
{
    uint32_t count = intern_count(&completion->listed);
    struct buffer note = { 0 };
    if (count > 1 && turn > 0) {
        buffer_truncate(&completion->common, 0);
        buffer_add_text(&completion->common,
                        intern_text(&completion->listed, (uint32_t)((turn - 1) % count)));
    }
    if (count == 1 && !text_ends_with(buffer_text(&completion->common), "/"))
        buffer_add_text(&completion->common, after_whole);
    if (count > 0 && completion->common.size >= completion->length)
        editor_replace(editor, editor->point - completion->length,
                       buffer_bytes(&completion->common));
    for (uint32_t i = 0; count > 1 && i < count; i++)
        buffer_format(&note, "%s  ", intern_text(&completion->listed, i));
    if (completion->has_more)
        buffer_add_text(&note, "and more");
    prompt_note(&app->prompt, false, count ? buffer_text(&note) : "Nothing begins like that.");
    buffer_free(&note);
    buffer_free(&completion->common);
    intern_free(&completion->listed);
    return count;
}

static size_t word_start(const char *text, size_t end)
{
    while (end > 0 && text[end - 1] != ' ')
        end--;
    return end;
}

/* The option whose value begins at `start`, after "=" or a space; or NULL. */
static const struct option *option_before(struct arena *arena, const char *text, size_t start)
{
    size_t end = start > 0 ? start - 1 : 0, begin = word_start(text, end);
    if (end < begin + 2 || !text_starts_with(text + begin, "--"))
        return NULL;
    const struct option *option =
        option_named(arena_copy(arena, bytes_of(text + begin + 2, end - begin - 2)));
    bool takes_word = option && option->value && !(option->traits & OPTION_VALUE_OPTIONAL);
    return takes_word || text[end] == '=' ? option : NULL;
}

size_t complete_filter(struct app *app, struct editor *editor, size_t turn)
{
    struct arena arena = { 0 };
    const char *text = arena_copy(&arena, bytes_of(buffer_text(&editor->text), editor->point));
    size_t start = word_start(text, editor->point);
    const char *equals = text[start] == '-' ? strchr(text + start, '=') : NULL;
    if (equals)
        start = (size_t)(equals - text) + 1;
    const struct option *option = option_before(&arena, text, start);

    struct completion completion = { .word = text + start, .length = editor->point - start };
    if (!option && text[start] == '-')
        offer_options(&completion);
    else
        offer_values(&completion, app, option);
    size_t count = finish(&completion, app, editor, turn, " ");
    arena_free(&arena);
    return count;
}

size_t complete_path(struct app *app, struct editor *editor, size_t turn)
{
    struct arena arena = { 0 };
    struct completion completion = {
        .word = arena_copy(&arena, bytes_of(buffer_text(&editor->text), editor->point)),
        .length = editor->point,
    };
    offer_paths(&completion);
    size_t count = finish(&completion, app, editor, turn, "");
    arena_free(&arena);
    return count;
}

void complete_add_hint(struct buffer *out, const char *line)
{
    size_t size = strlen(line), end = size - (size > 0 && line[size - 1] == ' ');
    const char *word = line + word_start(line, end);
    size_t length = (size_t)(line + end - word), dashes = strspn(word, "-");
    if (dashes == 0 || (dashes == 1 && length > 1))
        return;
    for (size_t i = 0; option_at(i); i++) {
        const struct option *option = option_at(i);
        if (!option_serves(option, VIEWER_OPTIONS) ||
            strncmp(option->name, word + dashes, length - dashes) != 0)
            continue;
        if (option->name[length - dashes] == '\0') {
            buffer_truncate(out, 0);
            if (option->value && !(option->traits & OPTION_VALUE_OPTIONAL))
                buffer_format(out, "--%s %s: %s", option->name, option->value, option->help);
            return;
        }
        if (end == size)
            buffer_format(out, "--%s  ", option->name);
    }
}
