/* Chooses the samples of saved stacks by their labels, for --where KEY=PATTERN. */
#ifndef STACKDIVE_QUERY_SAMPLES_LABEL_FILTER_H
#define STACKDIVE_QUERY_SAMPLES_LABEL_FILTER_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/texts.h"
#include "model/labels.h"

/*
 * Returns whether each set of labels meets all the conditions, at its id + 1 and with the empty set
 * first, for the caller to free. Warns of a condition that no label meets. NULL after a usage
 * error.
 */
bool *label_filter_judge(const struct labels *labels, struct texts conditions,
                         struct warnings *warnings, struct error *error);
/* Appends the first few keys, or with `key` the first few of its values, separated by commas. */
void labels_add_examples(struct buffer *out, const struct labels *labels, const char *key);

#endif
