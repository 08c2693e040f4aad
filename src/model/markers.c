#include "model/markers.h"

#include "base/arena.h"
#include "base/text.h"
#include "model/frames.h"

static const struct spelling {
    const char *words; /* the name, or its start */
    const char *prefix; /* by which a saved name is known; NULL if it must equal `words` */
    const char *stem; /* NULL unless all the details differ from run to run */
} spellings[MARKER_COUNT] = {
#define WHOLE(words) \
    { \
        words, NULL, NULL \
    }
#define START(words, stem) \
    { \
        words, words, stem \
    }
    [MARKER_CPU_TIME] = WHOLE("CPU_TIME"),
    [MARKER_UNMANAGED_TIME] = WHOLE("UNMANAGED_CODE_TIME"),
    [MARKER_STALLED_TIME] = WHOLE("CPU_TIME"),
    [MARKER_STARTUP_TIME] = WHOLE("UNMANAGED_CODE_TIME"),
    [MARKER_BLOCKED_TIME] = WHOLE("BLOCKED_TIME"),
    [MARKER_AWAIT_TIME] = WHOLE("AWAIT_TIME"),
    [MARKER_UNKNOWN_ASYNC] = WHOLE("UNKNOWN_ASYNC"),
    [MARKER_DISK_TIME] = WHOLE("DISK_TIME"),
    [MARKER_NETWORK_TIME] = { "NETWORK_TIME (probably)", "NETWORK_TIME", NULL },
    [MARKER_HARD_FAULT] = WHOLE("HARD_FAULT"),
    [MARKER_READIED_TIME] = { "READIED_TIME (waiting for cpu)", "READIED_TIME", NULL },
    [MARKER_BROKEN] = WHOLE("BROKEN"),
    [MARKER_UNRECORDED] = WHOLE("BROKEN"),
    [MARKER_NO_STACK] = WHOLE("NO_STACK"),
    [MARKER_LAST_BLOCK] = { "LAST_BLOCK (Last blocking operation in trace)", "LAST_BLOCK ", NULL },
    [MARKER_BROKEN_EVENT] = START("BROKEN_EVENT ", NULL),
    [MARKER_ACTIVITIES] = WHOLE("(Activities)"),
    [MARKER_NON_ACTIVITIES] = WHOLE("(Non-Activities)"),
    [MARKER_ACTIVITY] = START("Activity ", NULL),
    [MARKER_THREADS] = WHOLE("Threads"),
    [MARKER_STARTING_TASK] = START("STARTING TASK", NULL),
    [MARKER_WAKER] = START("READIED BY ", NULL),
    [MARKER_BLOCKED_ON_CPU] = START("BLOCKED on CPU ", "BLOCKED on CPU"),
    [MARKER_DISK_FILE] = START("DiskFile: ", NULL),
    [MARKER_NETWORK] = { "NETWORK (probably) ", "NETWORK (", NULL },
    [MARKER_TYPE] = START("Type ", NULL),
    [MARKER_LARGE_OBJECT] = WHOLE("LargeObject"),
    [MARKER_GC_GENERATION] = START("GC Gen ", NULL),
    [MARKER_GC_TRIGGER] = START("GC Triggered ", NULL),
    [MARKER_ACCESS_VIOLATION] = { "AccessViolation", "AccessViolation(ADDR", "AccessViolation" },
    [MARKER_LOCK_FLAGS] = START("EventData ContentionFlags ", NULL),
    [MARKER_LOCK_ID] = START("EventData LockID ", "EventData LockID"),
    [MARKER_LOCK_OBJECT] = START("EventData AssociatedObjectID ", "EventData AssociatedObjectID"),
    [MARKER_LOCK_OWNER] = START("EventData LockOwnerThreadID ", "EventData LockOwnerThreadID"),
    [MARKER_LOCK_DURATION] = START("EventData DurationNs ", "EventData DurationNs"),
    [MARKER_EVENT] = START("Event ", NULL),
    [MARKER_EVENT_DATA] = START("EventData ", NULL),
    [MARKER_EVENT_NAME] = START("EventName: ", NULL),
    [MARKER_EVENT_FIELD] = START("EventData: ", NULL),
    [MARKER_ROOT] = WHOLE("ROOT"),
    [MARKER_LABEL] = WHOLE(""),
};

struct frame marker_frame(enum marker marker)
{
    struct frame frame = frame_named(marker < MARKER_BROKEN ? FRAME_TIME_KIND : FRAME_MARKER,
                                     spellings[marker].words);

    frame.marker = marker;
    frame.stem = spellings[marker].stem ? spellings[marker].stem : "";
    return frame;
}

/* "Activity NAME(PATH)" or "Activity NAME(PATH,FIELD)" loses the path, which may be a GUID. */
static const char *activity_stem(struct arena *arena, const char *name)
{
    enum { GUID_LENGTH = 36 };
    int open = (int)strcspn(name, "(");
    const char *path = name + open + (name[open] == '(');
    size_t length = strspn(path, *path == '/' ? "#$/0123456789" : "0123456789abcdefABCDEF-");

    if (*path != '/' && length != GUID_LENGTH)
        return "";
    if (path[length] == ',')
        return arena_format(arena, "%.*s(%s", open, name, path + length + 1);
    return strcmp(path + length, ")") == 0 ? arena_format(arena, "%.*s", open, name) : "";
}

/* "READIED BY TID(1) PROCESS (2) CPU Wait ..." keeps only the process. */
static const char *waker_stem(struct arena *arena, const char *name)
{
    const char *process = strstr(name, ") "), *wait = strstr(name, ") CPU Wait");
    const char *pid = wait ? wait : name + strlen(name);

    while (process && pid > process && !text_starts_with(pid, " ("))
        pid--;
    if (!process || pid <= process + 1)
        return "";
    return arena_format(arena, "%s%.*s", spellings[MARKER_WAKER].words, (int)(pid - process - 2),
                        process + 2);
}

/* "EventData TaskID 12" loses the number. */
static const char *event_data_stem(struct arena *arena, const char *name)
{
    const char *value = strrchr(name, ' ');

    return text_starts_with(value - strlen("ID"), "ID") && !value[strspn(value, " ,0123456789")]
               ? arena_format(arena, "%.*s", (int)(value - name), name)
               : "";
}

bool marker_parse(struct arena *arena, struct frame *frame, enum marker first)
{
    const char *name = frame->name;

    /* A saved stack has no root, so a frame called ROOT there is a function. */
    for (enum marker marker = first; marker < MARKER_ROOT; marker++) {
        const struct spelling *spelling = &spellings[marker];
        if (*name != *spelling->words ||
            (spelling->prefix ? !text_starts_with(name, spelling->prefix)
                              : strcmp(name, spelling->words) != 0))
            continue;
        *frame = marker_frame(marker);
        frame->name = name;
        frame->stem = marker == MARKER_ACTIVITY     ? activity_stem(arena, name)
                      : marker == MARKER_WAKER      ? waker_stem(arena, name)
                      : marker == MARKER_EVENT_DATA ? event_data_stem(arena, name)
                                                    : frame->stem;
        return true;
    }
    return false;
}
