/* Frame names for people. JSON, CSV and exports use `frame.name` instead. */
#ifndef STACKDIVE_MODEL_NAMES_H
#define STACKDIVE_MODEL_NAMES_H

#include "base/buffer.h"
#include "model/frames.h"

/* The name of a frame that `is_inlined` has this mark, and its stem is the name without it. */
#define INLINED_SUFFIX " (inlined)"

/* Returns the frame that the function has where it is not inlined. */
struct frame frame_as_called(struct frame frame);

enum name_style {
    NAME_SHORT, /* Type.Method; X.Foo (async); module!?; name (pid) */
    NAME_QUALIFIED, /* Namespace.Type.Method */
    NAME_MODULE, /* module!Namespace.Type.Method */
    NAME_FULL, /* the frame's whole name */
    NAME_STYLE_COUNT,
};

/*
 * Appends the name. It is still the trace's text: make it printable before it reaches a terminal.
 */
void name_add(struct buffer *out, const struct frame *frame, enum name_style style);

/*
 * Appends the short name as the method's author would say it in a sentence: "Cart.Load" for its
 * state machine too, "Program.Main" for top-level statements, and "Cart.Load (lambda)".
 */
void name_add_as_written(struct buffer *out, const struct frame *frame);

/*
 * Appends printable text of at most `columns`, giving up everything else before any of the method.
 */
void name_add_fitted(struct buffer *out, const struct frame *frame, enum name_style style,
                     size_t columns, bool ascii);

#endif
