#include "query/lines/lines.h"

#include "base/text.h"
#include "model/methods.h"
#include "model/perf_walk.h"
#include "query/calls/call_query.h"
#include "query/naming/managed_lines.h"
#include "query/own_code.h"

/* The options that only arrange a tree would hide lines, or charge them to their callees. */
static struct query query_of_lines(const struct query *query)
{
    struct query lined = *query;

    lined.selection.source.with_lines = true;
    lined.shape.merge_threads = true;
    lined.shape.invert = lined.shape.by_tags = lined.shape.fold_percent.is_set = false;
    lined.shape.unique = UNIQUE_OFF;
    return lined;
}

bool frame_is_callee(const struct frame *frame)
{
    return (frame->kind == FRAME_CODE || frame->kind == FRAME_NATIVE) && !frame->is_waker &&
           !frame_is_dispatch(frame);
}

static bool find_rows(struct line_list *list, const struct query *query, struct error *error)
{
    const struct frames *frames = &list->result->tree.frames;
    struct own_code *own = own_code_new(frames, NULL, query, error);

    list->is_row = allocate(frames_count(frames), sizeof *list->is_row);
    for (uint32_t id = 0; own && id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        list->is_row[id] = frame_is_callee(&frame) && (frame.line || own_code_has(own, id));
    }
    if (own)
        own_code_free(own);
    return own != NULL;
}

static void charge_nodes(struct line_list *list)
{
    const struct tree *tree = &list->result->tree;
    uint32_t *row_of = allocate(tree->count, sizeof *row_of);
    bool *is_in_callee = allocate(tree->count, sizeof *is_in_callee);
    bool *is_callee = allocate(frames_count(&tree->frames), sizeof *is_callee);

    for (uint32_t id = 0; id < frames_count(&tree->frames); id++) {
        struct frame frame = frames_get(&tree->frames, id);
        is_callee[id] = frame_is_callee(&frame);
    }
    list->charged = allocate(tree->count, sizeof *list->charged);
    list->charged[0] = tree_self(tree, 0);
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t frame = tree->frame[node], parent = tree->parent[node];

        row_of[node] = list->is_row[frame] ? node : row_of[parent];
        is_in_callee[node] =
            !list->is_row[frame] && row_of[node] && (is_in_callee[parent] || is_callee[frame]);
        list->charged[row_of[node]] += tree_self(tree, node);
        /* A node's time on the CPU includes that of its callees. */
        if (list->only_waits && tree->cpu) {
            list->charged[row_of[node]] -= tree->cpu[node];
            list->charged[row_of[parent]] += parent ? tree->cpu[node] : 0;
        }
        list->called += is_in_callee[node] ? tree_self(tree, node) : 0;
    }
    list->unplaced = list->charged[0];
    free(is_callee);
    free(is_in_callee);
    free(row_of);
}

static void add_rows(struct line_list *list)
{
    const struct tree *tree = &list->result->tree;
    struct tally {
        double self, total;
        uint32_t counted_until; /* nodes before this are inside one that was counted */
    } *tallies = allocate(frames_count(&tree->frames), sizeof *tallies);

    for (uint32_t node = 1; node < tree->count; node++) {
        struct tally *tally = &tallies[tree->frame[node]];
        tally->self += list->charged[node];
        if (node >= tally->counted_until) {
            tally->counted_until = tree->end[node];
            tally->total += tree->total[node];
        }
    }
    for (uint32_t id = 0; id < frames_count(&tree->frames); id++) {
        struct line_row row = { frames_get(&tree->frames, id), tallies[id].self,
                                tallies[id].total };
        if (list->is_row[id] && tallies[id].counted_until && (row.frame.line || row.self != 0))
            ARRAY_PUSH(list->rows, row);
    }
    free(tallies);
}

/* Other formats state their lines, and we know nothing of how they came by them. */
static const char *precision_of(const struct document *document, const struct result *result)
{
    if (!document->events)
        return NULL;
    if (document->events->format->has_runtime_sampler &&
        (strcmp(result->source, "cpu") == 0 || strcmp(result->source, "thread-time") == 0))
        return "Samples fall on safe points, and may be a statement off: trust the loop.";
    return "In optimised code, the line may be a statement off.";
}

bool lines_select(struct document *document, const struct query *query, struct line_list *list,
                  struct progress *progress, struct error *error)
{
    struct query lined = query_of_lines(query);

    list->result = query_run(document, &lined, NULL, progress, error);
    if (!list->result || !find_rows(list, query, error))
        return false;
    charge_nodes(list);
    add_rows(list);
    line_list_sort(list, TOP_BY_SELF);
    list->precision = precision_of(document, list->result);
    return true;
}

static int by_place(const void *first, const void *second)
{
    const struct frame *a = &((const struct line_row *)first)->frame;
    const struct frame *b = &((const struct line_row *)second)->frame;

    if (strcmp(a->file, b->file) != 0)
        return !a->line != !b->line ? COMPARE(b->line, a->line) : strcmp(a->file, b->file);
    return a->line != b->line ? COMPARE(a->line, b->line) : strcmp(a->name, b->name);
}

static int by_self(const void *first, const void *second)
{
    const struct line_row *a = first, *b = second;

    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    return a->total != b->total ? COMPARE(b->total, a->total) : by_place(a, b);
}

static int by_total(const void *first, const void *second)
{
    const struct line_row *a = first, *b = second;

    return a->total != b->total ? COMPARE(b->total, a->total) : by_self(a, b);
}

void line_list_sort(struct line_list *list, enum top_order order)
{
    ARRAY_SORT(list->rows, order == TOP_BY_SELF    ? by_self
                           : order == TOP_BY_TOTAL ? by_total
                                                   : by_place);
}

const struct line_row *line_list_heaviest(const struct line_list *list, const char *name,
                                          enum top_order order)
{
    const struct line_row *best = NULL;

    for (size_t i = 0; i < list->rows.count; i++) {
        const struct line_row *row = &list->rows.items[i];
        if (row->frame.line && strcmp(row->frame.name, name) == 0 &&
            (!best || (order == TOP_BY_SELF ? by_self : by_total)(row, best) < 0))
            best = row;
    }
    return best;
}

void line_list_free(struct line_list *list)
{
    result_free(list->result);
    free(list->charged);
    free(list->is_row);
    ARRAY_FREE(list->rows);
}

const char *lines_explain(struct document *document, const struct query *query,
                          const struct frame *frame, struct arena *arena)
{
    if (frame && frame_is_in_assembly(frame))
        return managed_lines_explain(lined_document(document), query, frame, arena);
    if (call_query_applies(document, query))
        return "a call trace does not say where in a method a call was made; a sampled nettrace or ETL does";
    if (!document->events && trace_is_from_perf(&document->trace))
        return "perf gave none; for code that was built with -g, open the output of `perf script -F +pid,+srcline --full-source-path`";
    if (!document->events)
        return arena_format(
            arena,
            "this %s file gives none%s; a nettrace or an ETL has them, and so may pprof, "
            "cpuprofile, speedscope and the output of `perf script -F +srcline`",
            document->format->name, frame ? " for it" : "");
    if (query->shape.no_symbols)
        return "PDBs are not read under --no-symbols";
    if (!frame)
        return "none of these stacks holds code of yours that has a name; --mine PATTERN says which "
               "is yours, and --symbols where its PDBs are";
    if (frame->kind == FRAME_NATIVE)
        return "the code has no name; --symbols says where the PDBs of native code are";
    return document->events->format->has_native_stacks
               ? "no PDB gives lines for it, as a stripped one does not; --symbols says where the full one is"
               : "it was made at run time, or is not managed code";
}

const char *line_label(struct arena *arena, const struct frame *frame)
{
    return arena_format(arena, "%s:%u", path_base_name(frame->file), frame->line);
}
