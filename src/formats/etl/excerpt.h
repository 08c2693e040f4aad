/* Chooses a few buffers of a large ETL file, which give a first idea of its profile samples. */
#ifndef STACKDIVE_FORMATS_ETL_EXCERPT_H
#define STACKDIVE_FORMATS_ETL_EXCERPT_H

#include "formats/etl/etl.h"
#include "formats/format.h"

/*
 * Lists the excerpt's buffers in place of log_file_index(), and fills in the rest of `excerpt`.
 * Returns false if the files are too small or otherwise unfit, or if it is cancelled.
 */
bool etl_list_excerpt(struct etl *etl, struct excerpt *excerpt, const struct progress *progress);

#endif
