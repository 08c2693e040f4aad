/*
 * From an address to a frame: the managed methods and native symbols that a recording names, over
 * its images. Names mostly arrive last, so nothing is resolved until a pass has ended.
 */
#ifndef STACKDIVE_ANALYSIS_CODE_H
#define STACKDIVE_ANALYSIS_CODE_H

#include "analysis/images.h"
#include "base/buffer.h"

/* One stretch of compiled code. A method has one for each time it was compiled. */
struct body {
    uint64_t method_id;
    const char *type, *name, *parameters; /* a symbol of a Linux recording has only `name` */
    double closed_ms; /* of its first unload or closing rundown; infinite without one */
    uint32_t module;
    uint32_t frame; /* NONE until it is needed */
};

struct module {
    const char *path; /* NULL until its event arrives */
    const char *name;
};

struct code {
    struct images images;
    struct code_map map;
    ARRAY(struct body) bodies; /* by range */
    struct map module_index; /* by process and module id */
    ARRAY(struct module) modules;
    struct buffer text;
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
