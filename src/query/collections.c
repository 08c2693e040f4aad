#include "query/collections.h"

#include "analysis/coverage.h"
#include "query/filter/moment_filter.h"
#include "query/own_code.h"

#include <math.h>

enum { CLR_GC_START = 1 };

struct selecting {
    const struct trace *trace;
    const struct collected *collected;
    struct moment_filter filter;
    struct own_code *own;
    struct gc_list *list;
};

static const struct frame *own_frame(struct selecting *selecting, uint32_t stack)
{
    uint32_t id = own_code_frame(selecting->own, &selecting->collected->source->stacks, stack);
    if (id == NONE)
        return NULL;

    struct frame *frame = arena_allocate(&selecting->list->arena, 1, sizeof *frame);
    *frame = frames_get(&selecting->trace->frames, id);
    return frame;
}

static void add_rows(struct selecting *selecting, const struct collections *all)
{
    struct map last_of_process = { 0 };
    double *since_ms = allocate(all->list.count, sizeof *since_ms);

    for (uint32_t i = 0; i < all->list.count; i++) {
        const struct collection *gc = &all->list.items[i];
        struct gc_trigger trigger = all->triggers.items[gc->trigger];
        uint32_t process = process_of_thread(selecting->trace, gc->thread);
        uint32_t last = map_get(&last_of_process, process);

        map_put(&last_of_process, process, i);
        if (last != NONE)
            since_ms[i] = all->list.items[last].trigger == gc->trigger
                              ? since_ms[last]
                              : all->list.items[last].start_ms;
        if (moment_filter_holds(&selecting->filter, gc->thread, gc->start_ms))
            ARRAY_PUSH(selecting->list->rows,
                       (struct gc_row){ *gc, process, pid_of_thread(selecting->trace, gc->thread),
                                        since_ms[i], trigger,
                                        own_frame(selecting, trigger.stack) });
    }
    free(since_ms);
    map_free(&last_of_process);
}

static void add_pauses(struct selecting *selecting, const struct collections *all)
{
    struct gc_list *list = selecting->list;

    for (size_t i = 0; i < all->pauses.count; i++) {
        const struct gc_pause *pause = &all->pauses.items[i];
        double start_ms = fmax(pause->start_ms, list->start_ms);
        double stop_ms = fmin(pause->stop_ms, list->end_ms);

        if (pause->start_ms <= pause->stop_ms && start_ms <= stop_ms &&
            moment_filter_holds(&selecting->filter, pause->thread, start_ms)) {
            list->pause_count++;
            list->pause_ms += stop_ms - start_ms;
        }
    }
}

/* The rundown is no time of the program's, unless it went on collecting meanwhile. */
static void set_range(struct gc_list *list, const struct document *document,
                      const struct query_selection *selection, const struct collections *all)
{
    double end_ms =
        fmin(document->trace.duration_ms, event_stats_shutdown_ms(&document->recording->stats));

    for (size_t i = 0; i < all->pauses.count; i++)
        end_ms = fmax(end_ms, all->pauses.items[i].stop_ms);
    list->start_ms = selection->start_ms.is_set ? selection->start_ms.value : 0;
    list->end_ms = selection->end_ms.is_set ? fmin(selection->end_ms.value, end_ms) : end_ms;
}

static void explain_no_collections(const struct document *document, struct warnings *warnings)
{
    struct buffer why = { 0 };

    if (!document->recording)
        warn_file(warnings, WARNING_INCOMPLETE, input_name(document->input),
                  " holds no events, and so no collections; record a nettrace or an ETL file");
    else if (!coverage_of_runtime_event(document->recording, CLR_GC_START, &why))
        warn_file(warnings, WARNING_INCOMPLETE, input_name(document->input),
                  "there are no collections: %s", buffer_text(&why));
    buffer_free(&why);
}

bool collections_select(struct document *document, const struct query *query, struct gc_list *list,
                        struct progress *progress, struct error *error)
{
    struct selecting selecting = { .trace = &document->trace, .list = list };
    bool ok =
        document_collect(document, &collections_collector, &selecting.collected, progress, error) &&
        moment_filter_init(&selecting.filter, document, query, &list->warnings, progress, error) &&
        (selecting.own = own_code_new(&document->trace.frames, NULL, query, error));

    if (ok && selecting.collected) {
        const struct collections *all = selecting.collected->state;
        list->unfiltered_count = all->list.count;
        set_range(list, document, &query->selection, all);
        add_rows(&selecting, all);
        add_pauses(&selecting, all);
    }
    if (ok && list->unfiltered_count == 0)
        explain_no_collections(document, &list->warnings);
    ok = ok && moment_filter_finish(&selecting.filter, &list->warnings, error);
    own_code_free(selecting.own);
    moment_filter_free(&selecting.filter);
    return ok;
}

void gc_list_free(struct gc_list *list)
{
    ARRAY_FREE(list->rows);
    warnings_free(&list->warnings);
    arena_free(&list->arena);
}

struct number_text megabytes(double bytes)
{
    return number_grouped(bytes / 1e6, fabs(bytes) < 1e7 ? 1 : 0);
}
