#include "model/markers.h"

#include "base/arena.h"
#include "base/text.h"
#include "model/frames.h"

static const struct spelling {
    const char *words; /* the name, or its start */
    bool has_details; /* more text follows the words */
    const char *prefix; /* by which a saved name is known, if not by the words */
    const char *stem; /* NULL unless all the details differ from run to run */
} spellings[MARKER_COUNT] = {
    [MARKER_CPU_TIME] = { .words = "CPU_TIME" },
    [MARKER_UNMANAGED_TIME] = { .words = "UNMANAGED_CODE_TIME" },
    [MARKER_STALLED_TIME] = { .words = "CPU_TIME" },
    [MARKER_STARTUP_TIME] = { .words = "UNMANAGED_CODE_TIME" },
    [MARKER_NATIVE_WORK] = { .words = "UNMANAGED_CODE_TIME" },
    [MARKER_NATIVE_WAIT] = { .words = "UNMANAGED_CODE_TIME" },
    [MARKER_BLOCKED_TIME] = { .words = "BLOCKED_TIME" },
    [MARKER_AWAIT_TIME] = { .words = "AWAIT_TIME" },
    [MARKER_UNKNOWN_ASYNC] = { .words = "UNKNOWN_ASYNC" },
    [MARKER_DISK_TIME] = { .words = "DISK_TIME" },
    [MARKER_NETWORK_TIME] = { "NETWORK_TIME (probably)", .prefix = "NETWORK_TIME" },
    [MARKER_HARD_FAULT] = { .words = "HARD_FAULT" },
    [MARKER_READIED_TIME] = { "READIED_TIME (waiting for cpu)", .prefix = "READIED_TIME" },
    [MARKER_BROKEN] = { .words = "BROKEN" },
    [MARKER_UNRECORDED] = { .words = "BROKEN" },
    [MARKER_NO_STACK] = { .words = "NO_STACK" },
    [MARKER_LAST_BLOCK] = { "LAST_BLOCK (Last blocking operation in trace)",
                            .prefix = "LAST_BLOCK " },
    [MARKER_BROKEN_EVENT] = { "BROKEN_EVENT ", .has_details = true },
    [MARKER_ACTIVITIES] = { .words = "(Activities)" },
    [MARKER_NON_ACTIVITIES] = { .words = "(Non-Activities)" },
    [MARKER_ACTIVITY] = { "Activity ", .has_details = true },
    [MARKER_THREADS] = { .words = "Threads" },
    [MARKER_STARTING_TASK] = { "STARTING TASK", .has_details = true },
    [MARKER_WAKER] = { "READIED BY ", .has_details = true },
    [MARKER_BLOCKED_ON_CPU] = { "BLOCKED on CPU ", .has_details = true, .stem = "BLOCKED on CPU" },
    [MARKER_DISK_FILE] = { "DiskFile: ", .has_details = true },
    [MARKER_NETWORK] = { "NETWORK (probably) ", .prefix = "NETWORK (" },
    [MARKER_TYPE] = { "Type ", .has_details = true },
    [MARKER_LARGE_OBJECT] = { .words = "LargeObject" },
    [MARKER_GC_GENERATION] = { "GC Gen ", .has_details = true },
    [MARKER_GC_TRIGGER] = { "GC Triggered ", .has_details = true },
    [MARKER_ACCESS_VIOLATION] = { "AccessViolation", .prefix = "AccessViolation(ADDR",
                                  .stem = "AccessViolation" },
    [MARKER_LOCK_FLAGS] = { "EventData ContentionFlags ", .has_details = true },
    [MARKER_LOCK_ID] = { "EventData LockID ", .has_details = true, .stem = "EventData LockID" },
    [MARKER_LOCK_OBJECT] = { "EventData AssociatedObjectID ", .has_details = true,
                             .stem = "EventData AssociatedObjectID" },
    [MARKER_LOCK_OWNER] = { "EventData LockOwnerThreadID ", .has_details = true,
                            .stem = "EventData LockOwnerThreadID" },
    [MARKER_LOCK_DURATION] = { "EventData DurationNs ", .has_details = true,
                               .stem = "EventData DurationNs" },
    [MARKER_EVENT] = { "Event ", .has_details = true },
    [MARKER_EVENT_DATA] = { "EventData ", .has_details = true },
    [MARKER_EVENT_NAME] = { "EventName: ", .has_details = true },
    [MARKER_EVENT_FIELD] = { "EventData: ", .has_details = true },
    [MARKER_ROOT] = { .words = "ROOT" },
    [MARKER_LABEL] = { .words = "" },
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
        const char *prefix = spelling->has_details ? spelling->words : spelling->prefix;
        if (*name != *spelling->words ||
            (prefix ? !text_starts_with(name, prefix) : strcmp(name, spelling->words) != 0))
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
