/* What a source measures. Two in one unit may still measure different things. */
#ifndef STACKDIVE_QUERY_DIFF_MEASURE_H
#define STACKDIVE_QUERY_DIFF_MEASURE_H

#include "model/trace.h"

enum measure_kind {
    MEASURE_UNKNOWN, /* the file does not say */
    MEASURE_CPU_TIME,
    MEASURE_THREAD_TIME, /* running or waiting */
    MEASURE_EVENT, /* anything else that has a name */
};

struct measure {
    enum measure_kind kind;
    struct bytes event; /* borrows the source's name */
    bool is_inferred; /* from the frames, which a source of waits has too */
    bool lacks_user_mode, lacks_kernel_mode; /* perf's modifiers ":k" and ":u" */
};

/* Returns what the source of this name measures. */
struct measure measure_of(const struct trace *trace, const char *name);
/* Returns true unless the two are known to differ. */
bool measures_agree(struct measure a, struct measure b);
/* Returns words for a message, such as "CPU time" or "page-faults"; "" when it is unknown. */
const char *measure_text(struct arena *arena, struct measure measure);

#endif
