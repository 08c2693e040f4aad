/* The names that the .NET runtime gives its compiled code in a perf map. */
#ifndef STACKDIVE_MODEL_JIT_NAMES_H
#define STACKDIVE_MODEL_JIT_NAMES_H

#include "base/buffer.h"

/*
 * For "instance void [Assembly] Type::Method(int32)[Tier]", appends "Assembly!Type::Method(int32)",
 * which is the same at every tier and in every run. A stub of the runtime gets the module
 * "coreclr". Returns false, and appends nothing, for a symbol of any other shape.
 */
bool jit_name_add(struct buffer *out, struct bytes symbol);

#endif
