/*
 * How much of a row's thread time was spent running. A nettrace does not say whether a thread in
 * native code ran or waited, so unless that is a known wait, the answer has a gap.
 */
#ifndef STACKDIVE_QUERY_CPU_SHARE_H
#define STACKDIVE_QUERY_CPU_SHARE_H

#include "base/number.h"
#include "query/top.h"

struct cpu_share {
    double cpu, unknown, total;
};

/* The tree must have `cpu`. */
struct cpu_share cpu_share_of_node(const struct tree *tree, uint32_t node);
struct cpu_share cpu_share_of_row(const struct top_row *row);

/*
 * Returns the time that is known to be on the CPU; NAN when the gap is the larger part of the
 * answer.
 */
double cpu_share_time(struct cpu_share share);
/*
 * Returns the percentage: "52", "52+" with a smaller gap, "?" with a larger one, and "" of no time.
 */
struct number_text cpu_share_percent(struct cpu_share share, int decimals);

#endif
