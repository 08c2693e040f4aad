#include "query/tidy.h"

#include "base/builtin.h"
#include "pattern/patterns.h"

#include <assert.h>
#include <ini.h>

/* The text of a frame that a list is tried on. */
enum subject { SUBJECT_MODULE, SUBJECT_PATH, SUBJECT_METHOD, SUBJECT_MARKER };

static const struct list {
    const char *section, *key;
    enum subject subject;
    unsigned gives, takes;
} lists[] = {
    { "framework", "module", SUBJECT_MODULE, TRAIT_FRAMEWORK, 0 },
    { "framework", "except", SUBJECT_MODULE, 0, TRAIT_FRAMEWORK },
    { "core", "module", SUBJECT_MODULE, TRAIT_FRAMEWORK | TRAIT_CORE, 0 },
    { "core", "path", SUBJECT_PATH, TRAIT_FRAMEWORK | TRAIT_CORE, 0 },
    { "noise", "method", SUBJECT_METHOD, TRAIT_NOISE, 0 },
    { "noise", "marker", SUBJECT_MARKER, TRAIT_NOISE, 0 },
    { "stubs", "method", SUBJECT_METHOD, TRAIT_NAMELESS, 0 },
    { "idle", "method", SUBJECT_METHOD, TRAIT_PARKS, 0 },
    { "idle", "marker", SUBJECT_MARKER, TRAIT_NEVER_WOKE, 0 },
    { "waits", "method", SUBJECT_METHOD, TRAIT_WAITS, 0 },
    { "time", "cpu", SUBJECT_MARKER, TRAIT_CPU, 0 },
    { "time", "unmanaged", SUBJECT_MARKER, TRAIT_UNMANAGED, 0 },
    { "time", "blocked", SUBJECT_MARKER, TRAIT_BLOCKED, 0 },
};

struct tidy_rules {
    struct patterns patterns[COUNT_OF(lists)];
    struct map modules, paths; /* traits, by the address of the text */
    struct buffer method;
};

static int add_line(void *context, const char *section, const char *key, const char *value)
{
    struct tidy_rules *rules = context;
    struct error error;

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (strcmp(lists[i].section, section) == 0 && strcmp(lists[i].key, key) == 0)
            return patterns_add_glob(&rules->patterns[i], value, &error);
    return false;
}

struct tidy_rules *tidy_rules_new(void)
{
    struct tidy_rules *rules = allocate(1, sizeof *rules);
    int bad_line = ini_parse_string((const char *)builtin_file("tidy.ini").data, add_line, rules);

    assert(bad_line == 0);
    (void)bad_line;
    return rules;
}

static unsigned traits_of(struct tidy_rules *rules, enum subject subject, const char *text)
{
    unsigned traits = 0;

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i].subject == subject && patterns_match(&rules->patterns[i], text))
            traits = (traits | lists[i].gives) & ~lists[i].takes;
    return traits;
}

static unsigned remembered_traits(struct tidy_rules *rules, enum subject subject, const char *text)
{
    struct map *known = subject == SUBJECT_MODULE ? &rules->modules : &rules->paths;
    uint32_t traits = map_get(known, (uintptr_t)text);

    if (traits == NONE) {
        traits = traits_of(rules, subject, text);
        map_put(known, (uintptr_t)text, traits);
    }
    return traits;
}

static unsigned code_traits(struct tidy_rules *rules, const struct frame *frame)
{
    unsigned traits = remembered_traits(rules, SUBJECT_MODULE, frame->module) |
                      remembered_traits(rules, SUBJECT_PATH, frame->path);

    if (!(traits & TRAIT_FRAMEWORK))
        return traits;
    buffer_truncate(&rules->method, 0);
    buffer_add_text(&rules->method, frame->type);
    buffer_add_char(&rules->method, '.');
    buffer_add_text(&rules->method, frame->method);
    return traits | traits_of(rules, SUBJECT_METHOD, buffer_text(&rules->method));
}

unsigned tidy_traits(struct tidy_rules *rules, const struct frame *frame)
{
    switch (frame->kind) {
    case FRAME_CODE:
        return code_traits(rules, frame);
    case FRAME_NATIVE:
        return TRAIT_FRAMEWORK | TRAIT_CORE | TRAIT_NAMELESS;
    case FRAME_TIME_KIND:
        return TRAIT_NOISE | traits_of(rules, SUBJECT_MARKER, frame->name);
    case FRAME_MARKER:
        return traits_of(rules, SUBJECT_MARKER, frame->name);
    default:
        return 0;
    }
}

void tidy_rules_free(struct tidy_rules *rules)
{
    if (!rules)
        return;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        patterns_free(&rules->patterns[i]);
    map_free(&rules->modules);
    map_free(&rules->paths);
    buffer_free(&rules->method);
    free(rules);
}
