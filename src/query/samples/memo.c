#include "query/samples/memo.h"

#include "os/pages.h"
#include "symbols/symbols.h"

static void clear_tree(struct query_memo *memo)
{
    free(memo->tree_key);
    free(memo->node_of);
    tree_free(&memo->shaped.tree);
    warnings_free(&memo->shaped.warnings);
    memo->tree_key = NULL;
    memo->node_of = NULL;
    memo->shaped = (struct result){ 0 };
}

void memo_clear(struct query_memo *memo)
{
    clear_tree(memo);
    free(memo->samples_key);
    selection_free(&memo->selection);
    weighed_free(&memo->weighed);
    warnings_free(&memo->selected.warnings);
    *memo = (struct query_memo){ 0 };
}

static void free_memo(struct query_memo *memo)
{
    memo_clear(memo);
    free(memo);
}

void memo_drop_others(struct document *document, const struct source *kept)
{
    for (size_t i = 0; i < document->trace.sources.count; i++) {
        struct source *source = document->trace.sources.items[i];
        if (source != kept && source->memo && source->memo->has_samples) {
            memo_clear(source->memo);
            pages_return_freed();
        }
    }
}

struct query_memo *memo_find(struct document *document, struct source *source,
                             const struct stage_keys *keys, bool lists_times)
{
    uint32_t frame_count = frames_count(&document->trace.frames);

    memo_drop_others(document, source);
    if (!source->memo) {
        source->memo = allocate(1, sizeof *source->memo);
        source->free_memo = free_memo;
    }
    struct query_memo *memo = source->memo;
    if (!memo->has_samples || memo->generation != document->generation ||
        memo->frame_count != frame_count || memo->is_arranged != source->is_arranged ||
        memo->lists_times != lists_times || strcmp(memo->samples_key, keys->samples) != 0) {
        memo_clear(memo);
        *memo = (struct query_memo){ copy_text(keys->samples), .generation = document->generation,
                                     .frame_count = frame_count, .is_arranged = source->is_arranged,
                                     .lists_times = lists_times };
    }
    if (!memo->node_of || !keys->tree ||
        memo->symbols_revision != symbols_revision(document->symbols) || !memo->tree_key ||
        strcmp(memo->tree_key, keys->tree) != 0) {
        clear_tree(memo);
        memo->tree_key = keys->tree ? copy_text(keys->tree) : NULL;
    }
    return memo;
}
