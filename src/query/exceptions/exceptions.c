#include "query/exceptions/exceptions.h"

#include "document/lookup.h"
#include "query/exceptions/stacks.h"
#include "query/filter/region_filter.h"

#include <math.h>

struct selection {
    struct document *document;
    struct exception_filter filter;
    struct stack_rules *stack_rules;
    struct region_filter *regions; /* NULL without --region */
};

/* The names are NULL when unknown. */
struct thrower {
    const char *process_name, *thread_name;
};

static struct thrower thrower_of(const struct document *document, const struct exception *exception)
{
    const struct trace *trace = &document->trace;
    struct owner owner = lookup_owner(document, exception->pid, exception->tid, exception->time_ms);
    struct thrower thrower = { 0 };
    if (owner.process != NONE)
        thrower.process_name = trace->processes.items[owner.process].name;
    if (exception->thrown_call != NONE && trace->calls) {
        uint32_t root = calls_thread_of(trace->calls, exception->thrown_call)->call;
        thrower.thread_name = frames_get(&trace->frames, trace->calls->frame[root]).method;
    } else if (owner.thread != NONE) {
        thrower.thread_name = trace->threads.items[owner.thread].name;
    }
    return thrower;
}

static bool selects(struct selection *selection, const struct exception *exception)
{
    struct thrower thrower = thrower_of(selection->document, exception);

    /* These two see every exception, or they would warn of matching nothing that others left. */
    bool is_picked = owner_picker_picks(&selection->filter.owners, exception->pid,
                                        thrower.process_name, exception->tid, thrower.thread_name);
    bool passes = stack_rules_pass(selection->stack_rules, exception);
    return is_picked && passes &&
           (!selection->regions ||
            region_filter_holds(selection->regions, exception->tid, exception->time_ms)) &&
           exception_filter_keeps(&selection->filter, exception, thrower.process_name,
                                  thrower.thread_name);
}

static bool prepare(struct selection *selection, const struct query *query,
                    struct warnings *warnings, struct progress *progress, struct error *error)
{
    struct document *document = selection->document;
    if (!exception_filter_init(&selection->filter, query, error) ||
        !document_exceptions(document, progress, error))
        return false;
    owner_picker_offer_all(&selection->filter.owners, &document->trace);
    selection->stack_rules = stack_rules_new(document, query, warnings, progress, error);
    if (!selection->stack_rules)
        return false;
    if ((query->selection.start_ms.is_set || query->selection.end_ms.is_set) &&
        document->trace.exceptions.count && isnan(document->trace.exceptions.items[0].time_ms))
        return FAIL(error, ERROR_USAGE,
                    "--start and --end need times, and the exceptions of this file have none");

    const struct source *source = trace_find_source(&document->trace, "exceptions");
    if (source && (source->samples.count > 0 || document->trace.exceptions.count == 0))
        warnings_add_all(warnings, &source->warnings);
    if (!document->events && !document->trace.exceptions.count &&
        !(document->trace.calls && document->trace.calls->count))
        warn_file(
            warnings, WARNING_INCOMPLETE, input_name(document->input),
            " holds no calls and no events of a .NET runtime, and so no exceptions; record a nettrace or an ETL file");
    return query->selection.regions.count == 0 ||
           (selection->regions = region_filter_new(document, query, warnings, progress, error));
}

/* Where nothing was thrown, it is no news that a pattern matches no frame. */
static bool finish(struct selection *selection, struct exception_list *list, struct error *error)
{
    struct warnings unused = { 0 };
    bool ok = stack_rules_finish(selection->stack_rules,
                                 list->unfiltered_count ? &list->warnings : &unused, error) &&
              exception_filter_finish(&selection->filter, &list->warnings, error);
    warnings_free(&unused);
    return ok;
}

bool exceptions_select(struct document *document, const struct query *query,
                       struct exception_list *list, struct progress *progress, struct error *error)
{
    struct selection selection = { .document = document };
    bool done = prepare(&selection, query, &list->warnings, progress, error);

    list->unfiltered_count = document->trace.exceptions.count;
    for (size_t i = 0; done && i < list->unfiltered_count; i++) {
        if (selects(&selection, &document->trace.exceptions.items[i]))
            ARRAY_PUSH(list->rows, document->trace.exceptions.items[i]);
        done = progress_update(progress, i, error);
    }
    done = done && finish(&selection, list, error);

    stack_rules_free(selection.stack_rules);
    region_filter_free(selection.regions);
    exception_filter_free(&selection.filter);
    return done;
}

void exception_list_free(struct exception_list *list)
{
    ARRAY_FREE(list->rows);
    warnings_free(&list->warnings);
}
