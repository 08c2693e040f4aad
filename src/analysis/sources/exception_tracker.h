/*
 * Follows each exception from its throw to its last handler. The runtime's events do not say which
 * exception they are about, so each thread has a stack of those in flight. A catch block that is
 * left by a throw logs no end, and a bare `throw;` may log nothing but the next catch.
 */
#ifndef STACKDIVE_ANALYSIS_SOURCES_EXCEPTION_TRACKER_H
#define STACKDIVE_ANALYSIS_SOURCES_EXCEPTION_TRACKER_H

#include "decode/kinds.h"
#include "model/trace.h"

/* The flags of a throw event. */
enum { THROW_NESTED = 2, THROW_AGAIN = 4 };

/* Far above what a runtime records. Many throws may share one stack, so none may cost its depth. */
enum { MOST_FRAMES_SEARCHED = 1024 };

/* It sets the status and handled frame of the trace's exceptions. */
struct exception_tracker {
    struct trace *trace;
    const struct stacks *stacks; /* that the exceptions' `stack` refers to */
    ARRAY(struct open_throw) list;
    ARRAY(uint32_t) tops; /* by thread: 1 + the open throw, or 0 */
    bool met_deep_stack; /* and so could not place a handler in it */
};

/* The trace's last exception has just been thrown. */
void exception_tracker_throw(struct exception_tracker *tracker, uint32_t thread, unsigned flags);
/* `handler` is Namespace.Type.Method, and belongs to the trace; or NULL. */
void exception_tracker_catch(struct exception_tracker *tracker, uint32_t thread,
                             const char *handler);
/* The end of a catch block, or the start or end of a finally block or a filter. */
void exception_tracker_step(struct exception_tracker *tracker, uint32_t thread,
                            enum event_kind kind);
/*
 * The thread's process has died. A catch block that never ended may have been left by a bare
 * `throw;` that nothing caught, so its exception no longer counts as caught.
 */
void exception_tracker_end_thread(struct exception_tracker *tracker, uint32_t thread);
/* Gives an exception that was thrown again the outcome of its last throw. */
void exception_tracker_conclude(struct exception_tracker *tracker, size_t first_exception);
void exception_tracker_free(struct exception_tracker *tracker);

#endif
