/* The labels of a profile's samples, such as the route of a request. A zeroed table is empty. */
#ifndef STACKDIVE_MODEL_LABELS_H
#define STACKDIVE_MODEL_LABELS_H

#include "model/stacks.h"

/* The texts are the trace's, so equal ones have one address. */
struct label {
    const char *key;
    const char *text; /* NULL when the value is `number` */
    int64_t number;
};

struct labels {
    ARRAY(struct label) list;
    /* A set is kept as a stack whose frames are indexes in `list`. NONE is the empty set. */
    struct stacks sets;
};

#endif
