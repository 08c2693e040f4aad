/*
 * The processes and threads of `perf script` text. perf labels a sample with the name that its
 * thread has at that moment, so what the process is called is known only at the end. Until then,
 * the root of each stack holds a task's id in place of a frame.
 */
#ifndef STACKDIVE_FORMATS_PERF_TASKS_H
#define STACKDIVE_FORMATS_PERF_TASKS_H

#include "base/buffer.h"
#include "formats/perf/lines.h"
#include "model/trace.h"

/* A task is a thread under one name. A zeroed struct has none. */
struct perf_tasks {
    struct intern keys;
    ARRAY(struct perf_task) list; /* in the order of their first lines */
    struct map named_in_records; /* a task, by its tid */
    struct buffer scratch;
};

/* Counts a sample, and returns the id of its task. */
uint32_t perf_tasks_add_sample(struct perf_tasks *tasks, struct trace *trace,
                               const struct perf_header *header);
void perf_tasks_add_naming(struct perf_tasks *tasks, struct trace *trace,
                           const struct perf_naming *naming);
/* Replaces the root of every stack in the trace by a process and a thread, and frees the tasks. */
void perf_tasks_finish(struct perf_tasks *tasks, struct trace *trace);

#endif
