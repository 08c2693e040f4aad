/* Rust's symbols, as a C++ demangler leaves them. */
#ifndef STACKDIVE_MODEL_RUST_NAMES_H
#define STACKDIVE_MODEL_RUST_NAMES_H

#include "base/buffer.h"

/* Drops the final "::h0123456789abcdef", which differs in each build. Other symbols stay whole. */
struct bytes rust_name_without_hash(struct bytes symbol);
/* Appends a Rust symbol without its hash and with "$LT$" and the like undone; any other as it is.
 */
void rust_name_add(struct buffer *out, struct bytes symbol);

#endif
