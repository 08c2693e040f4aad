/*
 * The stack of code that runs in a task, continued from the stack that created the task. A lineage
 * starts at a thread, knows nothing of activities, and remembers addresses, by which it recognises
 * an asynchronous loop and keeps it flat.
 */
#ifndef STACKDIVE_ANALYSIS_SOURCES_LINEAGE_H
#define STACKDIVE_ANALYSIS_SOURCES_LINEAGE_H

#include "analysis/job.h"

struct lineages;

/*
 * Tidy lineages have no thread, and none of the frames that log events or drive async methods. A
 * method that goes on after an await takes its own place in them.
 */
struct lineages *lineages_new(struct job *job, bool is_tidy);
/* The origin of a tidy lineage that begins at its innermost task, whatever came before. */
uint32_t lineage_root(const struct lineages *lineages);
/*
 * Of the note's stack, in a task that was created at `origin`, or NONE outside any. As that of a
 * new task, it loses the frames that only log the creation.
 */
uint32_t lineage_of(struct lineages *lineages, const struct note *note, uint32_t origin,
                    bool is_creation);
/* The lineage as a stack of the source, from its thread's frame on, under `base`. */
uint32_t lineage_graft(struct lineages *lineages, uint32_t lineage, uint32_t base);
/* The lineage up to its last call into the network libraries, whose layers explain no await. */
uint32_t lineage_before_network(const struct lineages *lineages, uint32_t lineage);
/* Whether the note's stack is that of a pool thread with nothing to do. */
bool lineage_is_parked(struct lineages *lineages, const struct note *note);

/* What a thread was given to do, which it has finished once its stack shows another. */
struct work_item {
    bool is_known; /* the stack reaches its root */
    bool is_pooled;
    uint32_t frame; /* the outermost managed one outside the core library, or NONE */
};

struct work_item lineage_work_item(struct lineages *lineages, const struct note *note);
/* Whether a chain of tasks grew so long that it was begun anew. */
bool lineages_were_cut(const struct lineages *lineages);
void lineages_free(struct lineages *lineages);

#endif
