/* A call on one line, for people: `result Type.Method(arguments) (sequence, module)`. */
#ifndef STACKDIVE_QUERY_CALLS_LABEL_H
#define STACKDIVE_QUERY_CALLS_LABEL_H

#include "query/calls/value_filter.h"
#include "query/display.h"

/* Byte offsets in a label's text. */
struct label_span {
    size_t start, end;
};

/* Set the first group of fields, zero the rest, and use it for any number of calls. */
struct call_label {
    const struct trace *trace;
    struct value_filters *filters; /* borrowed; NULL to mark no values */
    bool without_namespace, with_sequence, with_module, ascii;

    struct buffer text; /* printable */
    struct label_span name; /* Type.Method, or the thread */
    ARRAY(struct label_span) matches; /* the result and arguments that hold a wanted value */
    struct values values; /* the call's, marked by `filters` */

    struct buffer scratch;
};

/* Returns a label in the style that the display options ask for. */
struct call_label call_label_for(const struct trace *trace, const struct display *display,
                                 struct value_filters *filters);
/* Describes `call`, which may be a thread. */
void call_label_set(struct call_label *label, uint32_t call);
void call_label_free(struct call_label *label);

#endif
