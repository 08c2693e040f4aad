/* What is known of one input file, whatever its format. A zeroed trace is empty. */
#ifndef STACKDIVE_MODEL_TRACE_H
#define STACKDIVE_MODEL_TRACE_H

#include "base/guid.h"
#include "model/calls.h"
#include "model/exception.h"
#include "model/frames.h"
#include "model/labels.h"
#include "model/source.h"

struct process {
    int64_t pid;
    const char *name; /* "" when unknown; see process_name_add() */
    const char *command_line; /* "" when unknown; only --arguments may write it */
    double start_ms, end_ms; /* NAN outside the trace */
    uint64_t samples;
    const char *program; /* the start of `command_line`, or NULL */
};

/* A reused thread id is a new thread. */
struct thread {
    uint32_t process; /* index in the trace's processes, or NONE */
    int64_t tid;
    const char *name; /* its own name or its role; "" when it has neither */
    double cpu_ms; /* from profile samples; 0 when unknown */
};

/* An executable file at one base address. */
struct image {
    const char *path;
    uint64_t base, size;
    uint32_t link_time;
    const char *pdb_name; /* as recorded, so untrusted; NULL when the trace does not say */
    struct guid pdb_guid;
    uint32_t pdb_age;
};

/* A managed method that the trace names, whether or not a stack holds it. */
struct method {
    uint64_t function_id;
    const char *module, *type, *name;
};

/* Whether a method of this type belongs to a .NET host's wait for its shutdown. */
static inline bool method_awaits_shutdown(const char *type)
{
    return strstr(type, "Extensions+<WaitForShutdownAsync>") ||
           strstr(type, "Extensions+<WaitForTokenShutdownAsync>");
}

struct trace {
    const char *format; /* the name in the table of formats, which is only for showing */
    double duration_ms; /* 0 when the format has no times */
    uint64_t event_count, events_lost;

    /* A reader of saved stacks states these facts about its format. */
    bool has_periods; /* it is perf's, whose samples can be weighed by their periods or counted */
    bool has_loose_names; /* a source may be named after a thread or a unit, and not an event */
    bool has_spans; /* a source in ms is made of spans, so it holds waiting time too */

    /*
     * Set before it is read. Its frames then tell the lines of one function apart, so it has more
     * of them and more stacks. See document_with_lines().
     */
    bool keeps_lines;

    struct intern strings; /* owns the text of the lists below */
    struct frames frames;
    ARRAY(struct process) processes;
    ARRAY(struct thread) threads;
    ARRAY(struct image) images;
    ARRAY(struct image) assemblies; /* they have only a path and a PDB */
    ARRAY(struct method) methods;
    ARRAY(struct exception) exceptions; /* in time order */
    ARRAY(struct source *) sources; /* those read or computed so far */
    struct labels labels;
    struct calls *calls; /* NULL unless it holds a call trace */
    struct warnings warnings;
};

/* The trace's own copy of `text`, repaired to valid UTF-8. */
const char *trace_text(struct trace *trace, struct bytes text);
/*
 * A reader of saved stacks states a line with this. Returns the frame at that line of that file,
 * or `frame` itself if the trace keeps no lines, the frame is no code or the line is not one.
 */
uint32_t trace_frame_at(struct trace *trace, uint32_t frame, const char *file, int64_t line);
/* A new, empty source that the trace owns. */
struct source *trace_add_source(struct trace *trace, const char *name, const char *unit);
/* The same for a name from a file, which gets a number if it is taken. */
struct source *trace_add_named_source(struct trace *trace, const char *name, const char *unit);
/* NULL when it has not been read or computed. */
struct source *trace_find_source(const struct trace *trace, const char *name);
void trace_free(struct trace *trace);

#endif
