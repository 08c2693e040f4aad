#include "query/tidy.h"

#include "base/builtin.h"
#include "io/ini.h"
#include "pattern/patterns.h"

#include <assert.h>

/* The text of a frame that a list is tried on. The method has three sets of lists. */
enum subject { SUBJECT_MODULE, SUBJECT_PATH, SUBJECT_METHOD, SUBJECT_WAIT, SUBJECT_REASON };

enum { SYSTEM_TRAITS = TRAIT_FRAMEWORK | TRAIT_CORE | TRAIT_SYSTEM };

static const struct list {
    const char *section, *key;
    enum subject subject;
    unsigned gives, takes;
} lists[] = {
    { "framework", "module", SUBJECT_MODULE, TRAIT_FRAMEWORK, 0 },
    { "framework", "except", SUBJECT_MODULE, 0, TRAIT_FRAMEWORK },
    { "libraries", "module", SUBJECT_MODULE, TRAIT_LIBRARY, 0 },
    { "core", "module", SUBJECT_MODULE, TRAIT_FRAMEWORK | TRAIT_CORE, 0 },
    { "system", "module", SUBJECT_MODULE, SYSTEM_TRAITS, 0 },
    { "system", "path", SUBJECT_PATH, SYSTEM_TRAITS, 0 },
    { "noise", "method", SUBJECT_METHOD, TRAIT_NOISE, 0 },
    { "stubs", "method", SUBJECT_METHOD, TRAIT_NAMELESS, 0 },
    { "waits", "lock", SUBJECT_WAIT, TRAIT_LOCK, 0 },
    { "waits", "sleep", SUBJECT_WAIT, TRAIT_SLEEP, 0 },
    { "waits", "signal", SUBJECT_WAIT, TRAIT_SIGNAL, 0 },
    { "idle", "wait", SUBJECT_WAIT, TRAIT_IDLE_WAIT, 0 },
    { "idle", "loop", SUBJECT_WAIT, TRAIT_IDLE_LOOP, 0 },
    { "idle", "host", SUBJECT_WAIT, TRAIT_HOST, 0 },
    { "idle", "server", SUBJECT_WAIT, TRAIT_IDLE_WAIT | TRAIT_SERVER, 0 },
    { "idle", "never", SUBJECT_WAIT, TRAIT_REQUEST, 0 },
    { "reasons", "semaphore", SUBJECT_REASON, TRAIT_SEMAPHORE, 0 },
    { "reasons", "task", SUBJECT_REASON, TRAIT_TASK, 0 },
    { "reasons", "join", SUBJECT_REASON, TRAIT_JOIN, 0 },
    { "reasons", "io", SUBJECT_REASON, TRAIT_IO, 0 },
    { "reasons", "spin", SUBJECT_REASON, TRAIT_SPIN, 0 },
    { "reasons", "pool", SUBJECT_REASON, TRAIT_POOL, 0 },
    { "reasons", "runner", SUBJECT_REASON, TRAIT_RUNS_TASK, 0 },
    { "reasons", "tracing", SUBJECT_REASON, TRAIT_TRACING, 0 },
};

/* Every kind of time is noise too. */
static const uint16_t marker_traits[MARKER_COUNT] = {
    [MARKER_CPU_TIME] = TRAIT_CPU,
    [MARKER_UNMANAGED_TIME] = TRAIT_UNMANAGED,
    [MARKER_STALLED_TIME] = TRAIT_CPU | TRAIT_STALLED,
    [MARKER_STARTUP_TIME] = TRAIT_UNMANAGED | TRAIT_STARTUP,
    [MARKER_NATIVE_WORK] = TRAIT_UNMANAGED | TRAIT_WORKED,
    [MARKER_NATIVE_WAIT] = TRAIT_UNMANAGED | TRAIT_WAITED,
    [MARKER_BLOCKED_TIME] = TRAIT_BLOCKED,
    [MARKER_AWAIT_TIME] = TRAIT_BLOCKED,
    [MARKER_UNKNOWN_ASYNC] = TRAIT_BLOCKED,
    [MARKER_WAKER] = TRAIT_WAKER,
    /* A block that outlasts the trace has no stack to show. */
    [MARKER_LAST_BLOCK] = TRAIT_NOISE,
    /* A large allocation is charged to its type. */
    [MARKER_LARGE_OBJECT] = TRAIT_NOISE,
    /* These differ for each wait on a lock. */
    [MARKER_LOCK_FLAGS] = TRAIT_NOISE,
    [MARKER_LOCK_ID] = TRAIT_NOISE,
    [MARKER_LOCK_OBJECT] = TRAIT_NOISE,
    [MARKER_LOCK_OWNER] = TRAIT_NOISE,
    [MARKER_LOCK_DURATION] = TRAIT_NOISE,
};

struct tidy_rules {
    struct patterns patterns[COUNT_OF(lists)];
    unsigned reading, read; /* a bit for each subject whose lists are being read, or have been */
    struct map modules, paths; /* traits, by the address of the text */
    struct buffer method;
};

static bool add_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    struct tidy_rules *rules = context;

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (strcmp(lists[i].section, entry->section) == 0 && strcmp(lists[i].key, entry->key) == 0)
            return !(rules->reading >> lists[i].subject & 1) ||
                   patterns_add_glob(&rules->patterns[i], entry->value, error);
    return FAIL(error, ERROR_USAGE, "unknown key '%s'", entry->key);
}

static void read_lists(struct tidy_rules *rules, unsigned subjects)
{
    struct error error;

    if (rules->read & subjects)
        return;
    rules->reading = subjects;
    rules->read |= subjects;
    bool is_read = ini_read(builtin_file("tidy.ini"), add_entry, rules, &error);

    assert(is_read);
    (void)is_read;
}

struct tidy_rules *tidy_rules_new(void)
{
    struct tidy_rules *rules = allocate(1, sizeof *rules);

    read_lists(rules, (1U << SUBJECT_WAIT) - 1);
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

static unsigned module_traits(struct tidy_rules *rules, const struct frame *frame)
{
    return remembered_traits(rules, SUBJECT_MODULE, frame->module) |
           remembered_traits(rules, SUBJECT_PATH, frame->path);
}

/* Namespace.Type.Method, which lasts until the next call. */
static const char *method_of(struct tidy_rules *rules, const struct frame *frame)
{
    buffer_truncate(&rules->method, 0);
    buffer_add_text(&rules->method, frame->type);
    if (*frame->type)
        buffer_add_char(&rules->method, '.');
    buffer_add_text(&rules->method, frame->method);
    return buffer_text(&rules->method);
}

static unsigned code_traits(struct tidy_rules *rules, const struct frame *frame)
{
    unsigned traits = module_traits(rules, frame);

    if (!(traits & TRAIT_FRAMEWORK))
        return traits;
    return traits | traits_of(rules, SUBJECT_METHOD, method_of(rules, frame));
}

unsigned tidy_wait_traits(struct tidy_rules *rules, const struct frame *frame)
{
    read_lists(rules, 1U << SUBJECT_WAIT);
    return traits_of(rules, SUBJECT_WAIT, method_of(rules, frame));
}

unsigned tidy_reason_traits(struct tidy_rules *rules, const struct frame *frame)
{
    read_lists(rules, 1U << SUBJECT_REASON);
    return traits_of(rules, SUBJECT_REASON, method_of(rules, frame));
}

unsigned tidy_traits(struct tidy_rules *rules, const struct frame *frame)
{
    switch (frame->kind) {
    case FRAME_CODE:
        return code_traits(rules, frame);
    case FRAME_NATIVE:
        return TRAIT_FRAMEWORK | TRAIT_CORE | TRAIT_NAMELESS | module_traits(rules, frame);
    case FRAME_TIME_KIND:
        return TRAIT_NOISE | marker_traits[frame->marker];
    default:
        return marker_traits[frame->marker];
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
