/* Base64, in which an export holds its value blobs. */
#ifndef STACKDIVE_FORMATS_DEBUGTOOLS_BASE64_H
#define STACKDIVE_FORMATS_DEBUGTOOLS_BASE64_H

#include "base/buffer.h"

void base64_encode(struct buffer *out, struct bytes bytes);
/* Appends the bytes, passing over white space. False at a character that does not belong. */
bool base64_decode(struct buffer *out, struct bytes text);

#endif
