/*
 * make_folded SEED BYTES FILE [shuffled]
 *
 * Writes about BYTES of folded stacks over a random tree with a node for each 500 bytes, and prints
 * their total weight. Lines follow the tree, as a sorted file's do, unless they are `shuffled`.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_NODE = 500, NAME_COUNT = 20000, DEEPEST = 22, HEAVIEST = 1000 };

struct node {
    uint32_t parent, name; /* node 0 is the root, and its own parent */
};

static uint32_t next_below(uint64_t *state, uint64_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 33) % bound);
}

/* In pre-order: each node hangs from the one before it, or from one of that one's callers. */
static void grow_tree(struct node *nodes, uint32_t count, uint64_t *seed)
{
    uint32_t depth = 0;
    for (uint32_t node = 1; node < count; node++, depth++) {
        uint32_t parent = node - 1;
        /* The deeper it is, the likelier a step back. */
        for (; depth > 0 && next_below(seed, DEEPEST) < depth - depth / 8; depth--)
            parent = nodes[parent].parent;
        nodes[node] = (struct node){ parent, next_below(seed, NAME_COUNT) };
    }
}

static int write_line(FILE *out, const struct node *nodes, uint32_t node, uint32_t weight)
{
    uint32_t names[DEEPEST * 2], depth = 0;
    int size = fprintf(out, "bench!Program.Main");
    for (; node > 0; node = nodes[node].parent)
        names[depth++] = nodes[node].name;
    while (depth-- > 0)
        size += fprintf(out, ";module%" PRIu32 "!Company.Type%" PRIu32 ".Method%" PRIu32 "()",
                        names[depth] % 40, names[depth] / 10, names[depth]);
    return size + fprintf(out, " %" PRIu32 "\n", weight);
}

int main(int count, char **arguments)
{
    bool is_shuffled = count == 5 && strcmp(arguments[4], "shuffled") == 0;
    if (count != 4 && !is_shuffled) {
        fputs("usage: make_folded SEED BYTES FILE [shuffled]\n", stderr);
        return 2;
    }
    uint64_t seed = strtoull(arguments[1], NULL, 10), size = strtoull(arguments[2], NULL, 10);
    uint32_t node_count = (uint32_t)(size / BYTES_PER_NODE + 1);
    struct node *nodes = calloc(node_count, sizeof *nodes);
    FILE *out = nodes ? fopen(arguments[3], "w") : NULL;
    if (!out) {
        perror(arguments[3]);
        free(nodes);
        return 1;
    }
    grow_tree(nodes, node_count, &seed);

    /* A prime stride visits every node once before it visits any again. */
    uint64_t total = 0, stride = is_shuffled ? 2147483647 : 1;
    for (uint64_t line = 0, written = 0; (line < node_count || written < size) && !ferror(out);
         line++) {
        uint32_t weight = 1 + next_below(&seed, HEAVIEST);
        written += (uint64_t)write_line(out, nodes, (uint32_t)(line * stride % node_count), weight);
        total += weight;
    }
    free(nodes);
    if (ferror(out) | fclose(out)) {
        perror(arguments[3]);
        return 1;
    }
    printf("%" PRIu64 "\n", total);
    return 0;
}
