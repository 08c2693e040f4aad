/* Tidies Rust's symbols, as a C++ demangler leaves them, and .NET's, as a perf map has them. */
#ifndef STACKDIVE_MODEL_SYMBOL_NAMES_H
#define STACKDIVE_MODEL_SYMBOL_NAMES_H

#include "base/buffer.h"

/* Drops the final "::h0123456789abcdef", which differs in each build. Other symbols stay whole. */
struct bytes rust_name_without_hash(struct bytes symbol);
/* Appends a Rust symbol without its hash or escapes such as "$LT$"; any other as it is. */
void rust_name_add(struct buffer *out, struct bytes symbol);

/* Takes the last function off a path, with the closures in it: the "::run" of "img::Blur::run". */
struct bytes rust_take_function(struct bytes *path);
/*
 * Returns the "T" of "<T as Trait>", "m::<impl Trait for T>" or "<m::T>"; any other path as it is.
 */
struct bytes rust_self_type(struct bytes path);

/*
 * For "instance void [Assembly] Type::Method(int32)[Tier]", appends "Assembly!Type::Method(int32)",
 * which is the same at every tier and in every run. A stub of the runtime gets the module
 * "coreclr". Returns false, and appends nothing, for a symbol of any other shape.
 */
bool jit_name_add(struct buffer *out, struct bytes symbol);

#endif
