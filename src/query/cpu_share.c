#include "query/cpu_share.h"

#include <math.h>
#include <stdio.h>

/* Every thread is in native code now and then, to compile a method or to load a type. */
#define NOTABLE_GAP 0.05

struct cpu_share cpu_share_of_node(const struct tree *tree, uint32_t node)
{
    return (struct cpu_share){ tree->cpu[node], tree->unknown ? tree->unknown[node] : 0,
                               tree->total[node] };
}

struct cpu_share cpu_share_of_row(const struct top_row *row)
{
    return (struct cpu_share){ row->cpu, row->unknown, row->total };
}

static bool has_gap(struct cpu_share share)
{
    return share.unknown > NOTABLE_GAP * share.total;
}

double cpu_share_time(struct cpu_share share)
{
    return has_gap(share) && share.unknown > share.cpu ? NAN : share.cpu;
}

struct number_text cpu_share_percent(struct cpu_share share, int decimals)
{
    struct number_text text = { "" };

    if (isnan(cpu_share_time(share)))
        text.text[0] = '?';
    else if (has_gap(share))
        snprintf(text.text, sizeof text.text, "%.0f+", floor(100 * share.cpu / share.total));
    else if (share.total > 0)
        text = number_grouped(100 * share.cpu / share.total, decimals);
    return text;
}
