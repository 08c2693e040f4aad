/* What the type and the method of a managed frame tell about it. */
#ifndef STACKDIVE_MODEL_METHODS_H
#define STACKDIVE_MODEL_METHODS_H

#include "model/frames.h"

/* Returns whether `name` is the frame's "Namespace.Type.Method". */
bool frame_is_method(const struct frame *frame, const char *name);
/* Returns whether the frame runs the body of `method`, an async method or an iterator. */
bool frame_is_state_machine_of(const struct frame *frame, const struct frame *method);
/* The runtime raises an exception, and passes that of a task on, in managed code of its own. */
bool frame_is_dispatch(const struct frame *frame);

#endif
