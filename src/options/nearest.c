#include "options/nearest.h"

#include "base/text.h"

#include <ctype.h>

enum { LONGEST_NAME = 48 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Counts the insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    size_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = { { 0 } };
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_size][b_size];
}

void nearest_consider(struct nearest *nearest, const char *candidate)
{
    size_t size = strlen(nearest->word), candidate_size = strlen(candidate);
    if (size > LONGEST_NAME || candidate_size > LONGEST_NAME)
        return;

    size_t distance = edit_distance(nearest->word, size, candidate, candidate_size);
    bool abbreviates = size >= 3 && text_starts_with(candidate, nearest->word);
    if ((distance <= (size + 1) / 3 || abbreviates) &&
        (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
