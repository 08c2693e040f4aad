/* The executable files that each process had mapped, and when. */
#ifndef STACKDIVE_ANALYSIS_IMAGES_H
#define STACKDIVE_ANALYSIS_IMAGES_H

#include "analysis/process_table.h"
#include "symbols/code_map.h"

/* One image in one process. */
struct mapping {
    struct image image;
    int64_t reported_ticks; /* of its latest event, which its identity records share */
    double closed_ms; /* of its first unload or closing rundown; infinite without one */
    uint32_t published; /* its index in the trace's images, or NONE */
    uint32_t frame; /* "module!?", or NONE until it is needed */
};

struct identity {
    int64_t ticks;
    struct image image; /* only the link time and the PDB */
};

struct images {
    struct process_table *process_table;
    const struct event_format *format;
    struct code_map map;
    ARRAY(struct mapping) mappings; /* by range */
    struct map identity_index; /* by pid and base */
    ARRAY(struct identity) identities;
    struct intern published;
};

/* The caller has converted the record's text, and the trace owns the result. */
void images_learn(struct images *images, const struct record *record, uint32_t process,
                  const char *path);
void images_learn_identity(struct images *images, const struct record *record,
                           const char *pdb_name);
/* An image that a Linux process has mapped from now on. */
void images_add(struct images *images, uint32_t process, struct image image, double time_ms);
/* Adds what has been learnt to the trace's images, each file and base once. */
void images_publish(struct images *images);

/* See code_map_find(). NULL when no image holds the address. */
struct mapping *images_find(struct images *images, uint32_t process, uint64_t address,
                            double time_ms, double *valid_until_ms);
/* The published mapping's "module!?", without an address. */
uint32_t images_frame(struct images *images, struct mapping *mapping);
void images_free(struct images *images);

/* Adds a frame named "module!`rest`" after `frame.path`, which Windows does not tell by case. */
uint32_t add_frame_in_module(struct trace *trace, struct frame frame, const char *rest,
                             bool ignores_case);

#endif
