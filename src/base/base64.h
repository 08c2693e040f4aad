/* Base64, in which DebugTools holds values and a terminal takes text for its clipboard. */
#ifndef STACKDIVE_BASE_BASE64_H
#define STACKDIVE_BASE_BASE64_H

#include "base/buffer.h"

void base64_encode(struct buffer *out, struct bytes bytes);
/* Appends the bytes, passing over white space. False at a character that does not belong. */
bool base64_decode(struct buffer *out, struct bytes text);

#endif
