/*
 * The three compression formats of Windows, from the specification [MS-XCA]. ETW uses them for
 * buffers, and Visual Studio for the parts of a .diagsession.
 *
 * Each function fills `out`, which has room for `size` + XCA_SLACK bytes. It returns `size`, or how
 * far it got when the input is cut or malformed. Its time is linear in the input and the output.
 */
#ifndef STACKDIVE_IO_COMPRESSION_XCA_H
#define STACKDIVE_IO_COMPRESSION_XCA_H

#include "base/bytes.h"

/* Copies run in whole words, so they may write this far past the end of the output. */
enum { XCA_SLACK = 32 };

typedef size_t xca_expander(struct bytes in, uint8_t *out, size_t size);

size_t xpress_expand(struct bytes in, uint8_t *out, size_t size);
size_t xpress_huffman_expand(struct bytes in, uint8_t *out, size_t size);
size_t lznt1_expand(struct bytes in, uint8_t *out, size_t size);

/* For the three: repeats the `length` bytes that start `distance` before `to`, and may reach it. */
static inline void xca_copy_match(uint8_t *to, size_t distance, size_t length)
{
    const uint8_t *from = to - distance;
    if (distance >= 16) {
        for (size_t done = 0; done < length; done += 16)
            memcpy(to + done, from + done, 16);
    } else if (distance >= 8) {
        for (size_t done = 0; done < length; done += 8)
            memcpy(to + done, from + done, 8);
    } else {
        for (size_t done = 0; done < length; done++)
            to[done] = from[done];
    }
}

#endif
