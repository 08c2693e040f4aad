/* The names that DebugTools' profiler gives to methods and threads, kept apart by process. */
#ifndef STACKDIVE_ANALYSIS_CALLS_PROFILER_NAMES_H
#define STACKDIVE_ANALYSIS_CALLS_PROFILER_NAMES_H

#include "base/cursor.h"
#include "model/trace.h"

/* Set `trace` and `calls`, and zero the rest. */
struct profiler_names {
    struct trace *trace;
    struct calls *calls; /* receives the list of methods */

    struct intern method_keys; /* (process, FunctionID), giving an index in `methods` */
    ARRAY(struct profiled_method) methods;
    ARRAY(bool) is_listed; /* by frame */
    struct map thread_name_of; /* (process, thread number), giving an index in `thread_names` */
    ARRAY(const char *) thread_names;
    struct buffer text;
};

/* Each reads an event's payload. */
void profiler_read_method(struct profiler_names *names, int64_t pid, struct cursor *c,
                          bool has_token);
void profiler_read_thread_name(struct profiler_names *names, int64_t pid, struct cursor *c);
/* One UTF-16 field, as the trace's text. */
const char *profiler_read_text(struct profiler_names *names, struct cursor *c);

/* Whether the method has been met, with or without a name. */
bool profiler_method_is_known(const struct profiler_names *names, int64_t pid,
                              uint64_t function_id);
/* Whether the method had a name when it was first met. */
bool profiler_method_is_named(struct profiler_names *names, int64_t pid, uint64_t function_id);
/* A method without a name gets a frame that shows its id. */
uint32_t profiler_method_frame(struct profiler_names *names, int64_t pid, uint64_t function_id);
/* "" when it has none. */
const char *profiler_thread_name(const struct profiler_names *names, int64_t pid, uint32_t number);

/* Names the calls that came before their method's name. Returns how many methods still lack one. */
uint64_t profiler_names_settle(struct profiler_names *names);
void profiler_names_free(struct profiler_names *names);

#endif
