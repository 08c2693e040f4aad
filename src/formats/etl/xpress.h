/* Plain LZ77 XPRESS, section 2.4 of [MS-XCA], which ETW uses for compressed buffers. */
#ifndef STACKDIVE_FORMATS_ETL_XPRESS_H
#define STACKDIVE_FORMATS_ETL_XPRESS_H

#include "base/bytes.h"

/* Copies run in whole words, so they may write this far past the end of the output. */
enum { XPRESS_SLACK = 32 };

/*
 * Fills `out`, which has room for `size` + XPRESS_SLACK bytes. Returns `size`, or how far it got
 * when the input is cut or malformed.
 */
size_t xpress_expand(struct bytes in, uint8_t *out, size_t size);

#endif
