/* The Callers view draws the rows of the table `callers` in its own way, so it knows their fields.
 */
#ifndef STACKDIVE_TABLES_CALLERS_H
#define STACKDIVE_TABLES_CALLERS_H

#include "tables/table.h"

enum callers_field {
    CALLERS_RELATION, /* "caller", "self" or "callee" */
    CALLERS_NAME,
    CALLERS_TOTAL,
    /* These two are of the chosen frame, whatever the row. */
    CALLERS_SELF,
    CALLERS_NAME_COUNT, /* how many names the pattern stands for */
};

extern const struct table_type callers_table;

#endif
