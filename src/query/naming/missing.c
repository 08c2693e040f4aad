/* Which modules lack names, and looking for one's symbols on request. */
#include "query/naming/naming.h"

#include "base/number.h"
#include "base/text.h"
#include "query/naming/binaries.h"

/* A stack, as a node of the tree of all stacks. */
struct node {
    double total;
    uint32_t first_callee, next_sibling, binary;
    bool is_sampled;
};

/* The last node stands for the empty stack. */
static struct node *link_stacks(const struct source *source)
{
    uint32_t root = stacks_count(&source->stacks);
    struct node *nodes = allocate((size_t)root + 1, sizeof *nodes);
    for (size_t i = 0; i <= root; i++)
        nodes[i] = (struct node){ .first_callee = NONE, .next_sibling = NONE, .binary = NONE };
    for (size_t i = 0; i < source->samples.count; i++) {
        struct node *node = &nodes[MIN(source->samples.items[i].stack, root)];
        node->total += source->samples.items[i].weight;
        node->is_sampled = true;
    }
    return nodes;
}

/*
 * Links each node to its caller and sums the totals. A node's own weight is its binary's self
 * weight.
 */
static void sum_stacks(struct document *document, const struct source *source, struct node *nodes,
                       struct binaries *binaries)
{
    uint32_t root = stacks_count(&source->stacks);
    double *callees = allocate((size_t)root + 1, sizeof *callees);
    for (uint32_t id = root; id-- > 0;) {
        struct node *node = &nodes[id];
        if (!node->is_sampled)
            continue;
        struct stack stack = stacks_get(&source->stacks, id);
        struct frame frame = frames_get(&document->trace.frames, stack.frame);
        node->binary = binary_of_frame(document, &frame);
        if (node->binary != NONE)
            binaries_count(binaries, node->binary, frame.module)->self += node->total;
        node->total += callees[id];

        uint32_t caller = MIN(stack.caller, root);
        callees[caller] += node->total;
        nodes[caller].is_sampled = true;
        node->next_sibling = nodes[caller].first_callee;
        nodes[caller].first_callee = id;
    }
    free(callees);
}

/* Walks the tree, and gives a binary the total of each node that has no caller in it. */
static void count_totals(const struct source *source, const struct node *nodes,
                         struct binaries *binaries)
{
    uint32_t *open_frames = allocate(binaries->list.count, sizeof *open_frames);
    for (uint32_t id = nodes[stacks_count(&source->stacks)].first_callee; id != NONE;) {
        uint32_t binary = nodes[id].binary, next = nodes[id].first_callee;
        if (binary != NONE && open_frames[binary]++ == 0)
            binaries->list.items[binary].total += nodes[id].total;
        for (; next == NONE && id != NONE; id = stacks_get(&source->stacks, id).caller) {
            if (nodes[id].binary != NONE)
                open_frames[nodes[id].binary]--;
            next = nodes[id].next_sibling;
        }
        id = next;
    }
    free(open_frames);
}

static struct unnamed_module describe(const struct document *document, const struct query *query,
                                      const struct weighed_binary *item, struct arena *arena)
{
    const struct binary *binary = symbols_binary(document->symbols, item->id);
    bool is_guessed = binary->finding.kind == FOUND_EXPORTS && !query->shape.no_symbols;
    char key[PDB_KEY_SIZE];
    pdb_key(&binary->wanted.pdb, key);
    return (struct unnamed_module){
        .module = item->module,
        .path = document->trace.images.items[binary->first_image].path,
        .pdb = binary->wanted.pdb_name,
        .key = binary->wanted.pdb_name ? arena_text(arena, key) : NULL,
        .reason = arena_format(arena, "%s%s", binary_missing_reason(document, query, item->id),
                               is_guessed ? "; names are guessed from exports" : ""),
        .self = item->self,
        .total = item->total,
    };
}

bool naming_list_unnamed(struct document *document, const struct query *query,
                         const struct source *source, struct arena *arena,
                         struct unnamed_modules *list, struct progress *progress,
                         struct error *error)
{
    *list = (struct unnamed_modules){ 0 };
    if (document->trace.images.count == 0)
        return true;
    const struct symbols *symbols = binaries_symbols(document, query);
    struct binaries binaries = { 0 };
    struct node *nodes = link_stacks(source);
    sum_stacks(document, source, nodes, &binaries);
    count_totals(source, nodes, &binaries);
    free(nodes);

    bool ok = binaries_search(&binaries, document, query, progress, error);
    list->items = arena_allocate(arena, binaries.list.count, sizeof *list->items);
    for (size_t i = 0; ok && i < binaries.list.count; i++) {
        const struct weighed_binary *item = &binaries.list.items[i];
        if (query->shape.no_symbols || symbols_binary(symbols, item->id)->finding.kind != FOUND_PDB)
            list->items[list->count++] = describe(document, query, item, arena);
    }
    ARRAY_FREE(binaries.list);
    return ok;
}

static void tell_outcome(const struct document *document, const struct query *query, uint32_t id,
                         struct buffer *outcome)
{
    const struct binary *binary = symbols_binary(document->symbols, id);
    const struct finding *finding = &binary->finding;
    if (finding->kind == FOUND_PDB) {
        buffer_format(outcome, "names read from %s", finding->origin);
        return;
    }
    if (finding->kind == FOUND_EXPORTS)
        buffer_add_text(outcome, "names guessed from exports; ");
    if (binary->wanted.pdb_name)
        buffer_format(outcome, "%s: ", binary->wanted.pdb_name);
    buffer_add_text(outcome, binary_missing_reason(document, query, id));
    if (binary->wanted.pdb_name && !finding->file_trouble && !finding->server_trouble)
        buffer_format(outcome, "; %s", binaries_advice(query));
}

/* A module can be several binaries, such as the 32-bit and the 64-bit ntdll. */
static void count_module(struct document *document, const char *module, struct binaries *binaries)
{
    const struct frames *frames = &document->trace.frames;
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        uint32_t binary = binary_of_frame(document, &frame);
        if (binary != NONE && compare_any_case(frame.module, module) == 0)
            binaries_count(binaries, binary, frame.module)->total++;
    }
}

bool naming_look_up_module(struct document *document, const struct query *query, const char *module,
                           struct buffer *outcome, struct progress *progress, struct error *error)
{
    if (query->shape.no_symbols) {
        buffer_add_text(outcome, "symbols are not looked up under --no-symbols");
        return true;
    }
    struct symbols *symbols = binaries_symbols(document, query);
    struct binaries binaries = { 0 };
    count_module(document, module, &binaries);
    for (size_t i = 0; i < binaries.list.count; i++)
        if (binaries.list.items[i].module)
            symbols_retry(symbols, binaries.list.items[i].id);

    bool ok = binaries_search(&binaries, document, query, progress, error);
    if (ok && binaries.list.count == 0)
        buffer_format(outcome, "%s has no native addresses to look up",
                      frame_has_module(&(struct frame){ .module = module }) ? module
                                                                            : "this frame");
    for (size_t i = 0; ok && i < binaries.list.count; i++) {
        buffer_format(outcome, "%s%s: ", i ? ". Another " : "", module);
        tell_outcome(document, query, binaries.list.items[i].id, outcome);
    }
    ARRAY_FREE(binaries.list);
    return ok;
}
