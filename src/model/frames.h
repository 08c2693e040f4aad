/*
 * The distinct frames of a trace or a result, named by dense 32-bit ids. A frame's name is for
 * showing and for matching patterns. Whatever else is known of it is a field, so code never looks
 * inside a name; names from saved stacks are parsed once, by frames_add_name().
 */
#ifndef STACKDIVE_MODEL_FRAMES_H
#define STACKDIVE_MODEL_FRAMES_H

#include "base/id_index.h"
#include "base/intern.h"
#include "model/markers.h"

enum frame_kind {
    FRAME_CODE, /* a named function; in a call trace `id` is its FunctionID */
    FRAME_NATIVE, /* code without a name, "module!?" or "?!?"; `id` is its address, if known */
    FRAME_PROCESS, /* `id` is the pid, `method` the process's name */
    FRAME_THREAD, /* `id` is the tid, `method` the thread's name or role */
    FRAME_TIME_KIND, /* CPU_TIME, BLOCKED_TIME and the like; `marker` says which */
    FRAME_THROW, /* "Throw(TYPE) MESSAGE"; `type` is the exception's type */
    FRAME_MARKER, /* any other frame that is not code; `marker` says what it stands for */
    FRAME_GROUP, /* made by a query out of other frames */
};

/* Returns whether the frame is a process or a thread, and not something that one of them ran. */
static inline bool frame_kind_is_owner(enum frame_kind kind)
{
    return kind == FRAME_PROCESS || kind == FRAME_THREAD;
}

/* Given to frames_add(), NULL text means "". Taken from frames_get(), no text is NULL. */
struct frame {
    enum frame_kind kind;
    const char *name; /* PerfView's short name; in a call trace, Type.Method */
    const char *module; /* as in `name`: "ntdll"; in a call trace the file name, "App.dll" */
    const char *path; /* the module's file with its directory; without a module, the source file */
    const char *type; /* with its namespace */
    const char *method; /* without parameters */
    int64_t id;
    /*
     * FRAME_NATIVE: 1 + its index in the trace's images, or 0. FRAME_CODE, in a trace that keeps
     * lines: the same among its assemblies, and `id` is then an il_position().
     */
    uint32_t image;
    uint32_t line; /* in `file`; 0 unless lines were asked for and are known */
    const char *file; /* as recorded, so untrusted; "" without a line */
    bool is_return_address; /* FRAME_NATIVE: not a leaf, so the call lies just before `id` */
    bool is_guess; /* named from an export table */
    bool is_inlined; /* the compiler put its code into its caller's */
    bool is_unnamed; /* code or a process that goes by a stand-in: "[unknown]", "Process(12)" */
    bool is_waker; /* it ran on the thread that ended a wait, so its name ends in WAKER_SUFFIX */
    bool has_colons; /* its name joins `type` and `method` with "::" */
    enum marker marker;
    /* The name with the command line that `name` leaves out. --arguments moves it to `name`. */
    const char *with_arguments;
    /*
     * The name without its particulars, or "" if it has none. A marker's are its ids and times, a
     * process's its arguments, and a group's the frame that entered it. "app!0x1f00" has the stem
     * "app!?". A frame that has an image has no stem.
     */
    const char *stem;
    const struct frame_text *text; /* set by frames_get(), for frames_append() */
};

#define WAKER_SUFFIX " (READIED_BY)"
#define ARGUMENTS_MARK " Args:"

/* The id of a process or a thread that stands for all those of its name, as in a diff. */
enum { ANY_OWNER_ID = -2 };

/* Returns a frame that has nothing but a kind and a name. None of its text is NULL. */
static inline struct frame frame_named(enum frame_kind kind, const char *name)
{
    return (
        struct frame){ kind, name, "", "", "", "", .file = "", .with_arguments = "", .stem = "" };
}

/* These stand for an IL offset, which is at most INT32_MAX, and say why there is none. */
#define IL_PRECOMPILED UINT32_MAX /* such code never has a map */
#define IL_UNMAPPED (UINT32_MAX - 1) /* the trace lacks the map */
#define IL_UNKNOWN (UINT32_MAX - 2) /* the map has no offset for the address */

/* Returns the `id` of a place in managed code, from which a PDB gives its line. */
static inline int64_t il_position(uint32_t method_token, uint32_t il_offset)
{
    return (int64_t)key_of_pair(method_token, il_offset);
}

/* Code that lies in no known file has the module "?", or none. */
static inline bool frame_has_module(const struct frame *frame)
{
    return *frame->module && strcmp(frame->module, "?") != 0;
}

/* Returns whether the frame stands for the missing callers of a stack, under the name BROKEN. */
static inline bool frame_is_broken(const struct frame *frame)
{
    return frame->marker == MARKER_BROKEN || frame->marker == MARKER_UNRECORDED;
}

/*
 * A zeroed table is empty. Its text is valid UTF-8, never moves and lasts as long as the table.
 * Equal names need not be at one address.
 */
struct frames {
    ARRAY(struct stored_frame) stored;
    struct text_pool *pool; /* for the text that this table adds; NULL until it does */
    ARRAY(struct text_pool *) shared; /* those of other tables, which hold the rest */
    struct id_index index;
    uint32_t indexed; /* how many frames the index has; it catches up when a frame is looked for */
};

/* Frames that are equal in every field share an id. */
uint32_t frames_add(struct frames *frames, const struct frame *frame);
/*
 * Gives the frame a new id, without looking for an equal one. If its text is as frames_get() gave
 * it, this hashes and copies nothing, and the two tables share the text. The other table must still
 * exist, but may then be freed first, or go on growing on another thread.
 */
uint32_t frames_append(struct frames *frames, const struct frame *frame);
/* Returns a table of the same frames under the same ids, which shares their text. */
struct frames frames_copy(const struct frames *frames);
/* Adds a marker that has no details. */
uint32_t frames_add_marker(struct frames *frames, enum marker marker);
uint32_t frames_add_group(struct frames *frames, const char *name);
/* Adds the twin of `frame` that ran on the thread that ended a wait. */
uint32_t frames_add_waker(struct frames *frames, struct frame frame);
/* Adds frame `like` at another address. This is cheap, since it hashes no text. */
uint32_t frames_add_address(struct frames *frames, uint32_t like, uint64_t address,
                            bool is_return_address);
/* Adds frame `like` at a place in one of the trace's assemblies. This is as cheap. */
uint32_t frames_add_il(struct frames *frames, uint32_t like, uint32_t assembly, int64_t position);
/* Undoes that. Code that compares the frames of a recording by their ids must compare these. */
uint32_t frames_without_il(struct frames *frames, uint32_t id);
/*
 * Adds a frame from its name alone, as saved stacks have it. Recognises PerfView's process, thread
 * and marker frames, and splits "dir\module!Type.Method(args)". The name is kept exactly, but for
 * a process's arguments and, if `has_directory` says so, a directory before the "!".
 */
uint32_t frames_add_name(struct frames *frames, struct bytes name, bool has_directory);
/* Adds a marker whose text the user chose, as with --leaf. It may spell one of PerfView's. */
uint32_t frames_add_label(struct frames *frames, const char *name);

struct frame frames_get(const struct frames *frames, uint32_t id);
enum frame_kind frames_kind(const struct frames *frames, uint32_t id);
enum marker frames_marker(const struct frames *frames, uint32_t id);
bool frames_has_module(const struct frames *frames, uint32_t id);
const char *frames_name(const struct frames *frames, uint32_t id);
void frames_free(struct frames *frames);

static inline uint32_t frames_count(const struct frames *frames)
{
    return (uint32_t)frames->stored.count;
}

struct buffer;
/*
 * Appends what stands for the arguments in the frame of a process with this name: " Args: app.dll"
 * for "dotnet app.dll", from which a reader of an export recovers the name, and otherwise nothing.
 */
void frame_add_assembly(struct buffer *out, const char *process_name);
/* Appends PerfView's long name, which keeps the module's directory and is what its patterns see. */
void frame_add_long_name(struct buffer *out, const struct frame *frame);

#endif
