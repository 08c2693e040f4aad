/*
 * Finds the frame of an address, from the images that each process had mapped and the managed
 * methods and native symbols that a recording names. Names mostly arrive last, so nothing is
 * resolved until a pass has ended.
 */
#ifndef STACKDIVE_ANALYSIS_CODE_H
#define STACKDIVE_ANALYSIS_CODE_H

#include "analysis/il_maps.h"
#include "analysis/process_table.h"
#include "base/buffer.h"
#include "symbols/code_map.h"

struct code {
    struct process_table *process_table;
    const struct event_format *format;

    struct code_map image_map;
    ARRAY(struct mapping) mappings; /* by range of `image_map` */
    struct map identity_index; /* by pid and base */
    ARRAY(struct identity) identities;
    struct intern published; /* the keys of the trace's images */

    struct code_map map;
    ARRAY(struct body) bodies; /* by range of `map` */
    struct map module_index; /* by process and module id */
    ARRAY(struct module) modules;
    struct buffer text;

    /* These stay empty unless the trace keeps lines. */
    struct il_maps il_maps; /* its bodies are those above */
    ARRAY(struct method_body) method_bodies; /* by body */
};

#define CODE_KINDS KIND_RANGE(KIND_IMAGE, KIND_SYMBOL)

/* Learns what a record of those kinds says about images, modules and methods. */
void code_learn(struct code *code, const struct record *record);
/* Fills the trace's images and methods. */
void code_publish(struct code *code);

/* An address in a process at a time. */
struct place {
    uint32_t process;
    uint64_t address;
    double time_ms;
    bool is_return_address;
};

/* Lowers `*valid_until_ms` to a time up to which the place keeps this frame. */
uint32_t code_frame(struct code *code, struct place place, double *valid_until_ms);
void code_free(struct code *code);

#endif
