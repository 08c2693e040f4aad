/* The exceptions that a query asks for, one by one and in groups. */
#ifndef STACKDIVE_QUERY_EXCEPTIONS_EXCEPTIONS_H
#define STACKDIVE_QUERY_EXCEPTIONS_EXCEPTIONS_H

#include "query/query.h"

/* It borrows only the trace's text, so any thread may read it. */
struct exception_list {
    ARRAY(struct exception) rows; /* in time order */
    size_t unfiltered_count;
    struct warnings warnings;
};

/*
 * Applies the query's types, messages, processes, threads, times and regions. Its --include,
 * --exclude, --through and --drop look at the throwing stack. Free the zeroed `list` either way.
 * A query whose source is `with_lines` takes a document that keeps them.
 */
bool exceptions_select(struct document *document, const struct query *query,
                       struct exception_list *list, struct progress *progress, struct error *error);
void exception_list_free(struct exception_list *list);

struct exception_group {
    const struct exception *const *members; /* in time order */
    size_t count, unhandled;
    /* A field in which the members differ is NULL, -1 or EXCEPTION_STATUS_UNKNOWN. */
    struct exception common;
    double first_ms, last_ms;
};

/*
 * Groups the exceptions by type, and by thrower too if asked. Groups with an unhandled member come
 * first, and then the largest.
 */
size_t exceptions_group(const struct exception_list *list, bool by_thrower, struct arena *arena,
                        struct exception_group **groups);

/*
 * Lists the frames of the throwing stack in `arena`, outermost first. Their text is the document's.
 */
bool exception_stack(struct document *document, const struct query *query,
                     const struct exception *exception, struct arena *arena, struct frame **frames,
                     size_t *count, struct progress *progress, struct error *error);

/* Returns "Type.Method" out of "Namespace.Type.Method"; NULL for NULL. */
const char *without_namespace(const char *frame);

#endif
