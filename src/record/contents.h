/* What `record` learns from a trace that the runtime has just written. */
#ifndef STACKDIVE_RECORD_CONTENTS_H
#define STACKDIVE_RECORD_CONTENTS_H

#include "base/texts.h"

struct trace_contents {
    bool is_readable, is_damaged;
    bool is_of_sdk; /* the process was the `dotnet` command, MSBuild, a compiler or the like */
    struct texts providers; /* those that wrote an event */
};

/* Costs one pass over the file. */
struct trace_contents trace_contents_of(struct arena *arena, const char *path);

#endif
