/*
 * The samples of a file of trace events: its P events and its list "samples". Each has a stack of
 * its own or the id of one in the table "stackFrames", which may come later.
 */
#ifndef STACKDIVE_FORMATS_CHROME_SAMPLES_H
#define STACKDIVE_FORMATS_CHROME_SAMPLES_H

#include "formats/stacks/links.h"
#include "formats/stacks/saved.h"

struct chrome_sample {
    int64_t time;
    double weight;
    uint32_t link, thread;
    uint32_t kind; /* an id in `kinds` */
};

/* A zeroed struct is empty. */
struct chrome_samples {
    struct intern ids; /* of stack frames, as written */
    struct links links;
    struct intern kinds; /* what was sampled, such as "cycles" */
    ARRAY(struct chrome_sample) list;
};

/* The link for an id in "stackFrames", whether or not it is defined yet. */
uint32_t chrome_samples_link(struct chrome_samples *samples, struct bytes id);
/* `parent` is empty for an outermost frame. */
void chrome_samples_define(struct chrome_samples *samples, struct bytes id, struct bytes parent,
                           uint32_t frame);
/* The earliest time, or `limit` if that is earlier. */
int64_t chrome_samples_earliest(const struct chrome_samples *samples, int64_t limit);
/* Adds a source for each kind of sample. */
void chrome_samples_add_sources(struct chrome_samples *samples, const struct read_request *request,
                                int64_t origin, struct skipped *skipped);
void chrome_samples_free(struct chrome_samples *samples);

#endif
