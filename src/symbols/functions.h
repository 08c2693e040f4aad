/* The functions of one image by address, as its PDB or its export table gives them. */
#ifndef STACKDIVE_SYMBOLS_FUNCTIONS_H
#define STACKDIVE_SYMBOLS_FUNCTIONS_H

#include "base/arena.h"
#include "base/array.h"
#include "symbols/msvc/demangle.h"

/* Addresses count from the image's base. */
struct function {
    const char *name; /* NULL: code is known to be here, but not what it is called */
    uint32_t start, end;
    uint32_t furthest; /* of this procedure and those before it, the one that ends last */
    enum decoration decoration;

    uint32_t record; /* where in `stream` a PDB describes it; 0 if nowhere */
    uint16_t stream;
    uint8_t twin; /* how many before it in that stream the linker folded into the same code */
    bool has_inlined_code;
};

/* From `from` on, the image holds code that the linker had put at `to`; 0 means no such code. */
struct moved_code {
    uint32_t from, to;
};

/* A zeroed table is empty. Add to it, seal it, then search it. */
struct functions {
    struct arena names;
    ARRAY(struct function) procedures; /* whose end is known */
    ARRAY(struct function) labels; /* which reach to the next one, or to their section's end */
    ARRAY(struct moved_code) moves; /* empty unless the image was rearranged after linking */
};

/* An empty name stands for none. What does not fit in 32 bits is left out. */
void functions_add_procedure(struct functions *functions, uint64_t start, uint64_t end,
                             struct bytes name, enum decoration decoration);
void functions_add_label(struct functions *functions, uint64_t start, uint64_t section_end,
                         struct bytes name, enum decoration decoration);
/* Where the linker folded several functions into one, the shortest name stays. */
void functions_seal(struct functions *functions);

/* NULL unless the function at `address` is known and has a name. O(log n). */
const struct function *functions_find(const struct functions *functions, uint32_t address);
/* How far into the function that was found for it an address lies, in the code as it was linked. */
uint32_t functions_offset(const struct functions *functions, const struct function *function,
                          uint32_t address);
void functions_free(struct functions *functions);

#endif
