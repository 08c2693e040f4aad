/* The options that choose an exception by its own fields. */
#include "query/exceptions/exceptions.h"

bool exception_filter_init(struct exception_filter *filter, const struct query *query,
                           struct error *error)
{
    filter->query = query;
    return patterns_add_all(&filter->types, query->filters.types, error) &&
           patterns_add_all(&filter->messages, query->filters.messages, error) &&
           owner_picker_init(&filter->owners, query->selection.processes, query->selection.threads,
                             error);
}

static bool has_wanted_type(struct exception_filter *filter, const char *type)
{
    if (!patterns_given(&filter->types) || patterns_match(&filter->types, type))
        return true;
    const char *dot = type ? strrchr(type, '.') : NULL;
    return dot && patterns_match(&filter->types, dot + 1);
}

static bool is_first_of_its_kind(struct exception_filter *filter, const struct exception *exception)
{
    struct buffer key = { 0 };
    buffer_format(&key, "%s\n%s", exception->type ? exception->type : "",
                  exception->thrown_frame ? exception->thrown_frame : "");
    uint32_t known = intern_count(&filter->seen);
    bool is_new = intern_add(&filter->seen, buffer_bytes(&key)) == known;
    buffer_free(&key);
    return is_new;
}

bool exception_filter_keeps(struct exception_filter *filter, const struct exception *exception,
                            const char *process_name, const char *thread_name)
{
    const struct query *query = filter->query;
    if (!owner_picker_picks(&filter->owners, exception->pid, process_name, exception->tid,
                            thread_name))
        return false;
    if ((query->selection.start_ms.is_set &&
         exception->time_ms < query->selection.start_ms.value) ||
        (query->selection.end_ms.is_set && exception->time_ms > query->selection.end_ms.value))
        return false;
    if (!has_wanted_type(filter, exception->type))
        return false;
    if (patterns_given(&filter->messages) && !patterns_match(&filter->messages, exception->message))
        return false;
    return query->shape.unique == UNIQUE_OFF || is_first_of_its_kind(filter, exception);
}

bool exception_filter_finish(const struct exception_filter *filter, struct warnings *warnings,
                             struct error *error)
{
    return patterns_ok(&filter->types, error) && patterns_ok(&filter->messages, error) &&
           owner_picker_finish(&filter->owners, warnings, error);
}

void exception_filter_free(struct exception_filter *filter)
{
    patterns_free(&filter->types);
    patterns_free(&filter->messages);
    owner_picker_free(&filter->owners);
    intern_free(&filter->seen);
}
