#include "options/profile_filter.h"

#include "base/text.h"
#include "pattern/patterns.h"

#include <strings.h>

enum subject { ABOUT_PROCESS, ABOUT_THREAD, ABOUT_PROVIDER, ABOUT_NOTHING };

static const struct {
    const char *name;
    enum subject subject;
} columns[] = {
    { "[Process]:", ABOUT_PROCESS },        { "[Process Name]:", ABOUT_PROCESS },
    { "[New Process]:", ABOUT_PROCESS },    { "[Start Process]:", ABOUT_PROCESS },
    { "[Thread ID]:", ABOUT_THREAD },       { "[New Thread Id]:", ABOUT_THREAD },
    { "[Provider Name]:", ABOUT_PROVIDER },
};

/* Each with the wildcards that it puts around the value. */
static const struct comparison {
    const char *sign, *before, *after;
} comparisons[] = { { "=", "", "" }, { "~=", "*", "*" }, { "~<", "", "*" }, { "~>", "*", "" } };

static bool take(const char **text, const char *word)
{
    *text += strspn(*text, " ()");
    if (strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static enum subject take_column(const char **text)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (take(text, columns[i].name))
            return columns[i].subject;
    return ABOUT_NOTHING;
}

static const struct comparison *take_comparison(const char **text)
{
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (take(text, comparisons[i].sign))
            return &comparisons[i];
    return NULL;
}

static char *take_value(struct arena *arena, const char **text)
{
    bool is_quoted = take(text, "\"");
    size_t size = strcspn(*text, is_quoted ? "\"" : " )");
    char *value = arena_copy(arena, bytes_of(*text, size));
    *text += size;
    return size && (!is_quoted || take(text, "\"")) ? value : NULL;
}

/* WPA writes "pwsh.exe (4412)", where a trace's process is pwsh, or 4412. */
static const char *process_of(char *value)
{
    char *pid = strrchr(value, '(');
    if (pid && text_ends_with(pid, ")")) {
        pid[strlen(pid) - 1] = '\0';
        return pid + 1;
    }
    if (text_ends_with_any_case(value, ".exe"))
        value[strlen(value) - strlen(".exe")] = '\0';
    return value;
}

static const char *take_pattern(struct arena *arena, const char **text, enum subject subject)
{
    const struct comparison *comparison = take_comparison(text);
    char *value = comparison ? take_value(arena, text) : NULL;
    if (!value)
        return NULL;
    return arena_format(
        arena, "%s%s%s", comparison->before,
        pattern_exactly(arena, subject == ABOUT_PROCESS ? process_of(value) : value),
        comparison->after);
}

bool profile_filter_apply(struct arena *arena, const char *filter, bool keeps,
                          struct options *options)
{
    struct texts patterns = { 0 };
    enum subject subject = take_column(&filter);
    if (!keeps || subject == ABOUT_NOTHING)
        return false;
    for (;;) {
        const char *pattern = take_pattern(arena, &filter, subject);
        if (!pattern)
            return false;
        patterns = texts_with(arena, patterns, pattern);
        if (!take(&filter, "OR"))
            break;
        if (take_column(&filter) != subject)
            return false;
    }
    if (*filter)
        return false;

    struct texts *option = subject == ABOUT_PROCESS ? &options->query.selection.processes
                           : subject == ABOUT_THREAD
                               ? &options->query.selection.threads
                               : &options->query.selection.source.custom.events;
    if (option->count == 0)
        *option = patterns;
    return true;
}
