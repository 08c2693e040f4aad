/* Greedy compressors for the formats of io/compression/xca.h. Each appends one whole stream to
 * `out`. */
#ifndef STACKDIVE_TESTS_SUPPORT_XCA_COMPRESS_H
#define STACKDIVE_TESTS_SUPPORT_XCA_COMPRESS_H

#include "base/buffer.h"
#include "io/compression/xca.h"

void xpress_compress(struct bytes plain, struct buffer *out);
void xpress_huffman_compress(struct bytes plain, struct buffer *out);
void lznt1_compress(struct bytes plain, struct buffer *out);

enum xca_kind { XCA_NONE, XCA_XPRESS, XCA_HUFFMAN, XCA_LZNT1, XCA_KIND_COUNT };

struct xca_codec {
    unsigned windows_number;
    void (*compress)(struct bytes plain, struct buffer *out);
    xca_expander *expand;
};

/* XCA_NONE gives plain XPRESS too. */
struct xca_codec xca_codec(enum xca_kind kind);

/* For the compressors. A zeroed finder has seen nothing. */
struct match_finder {
    uint32_t latest[1 << 13];
};

struct lz_match {
    size_t distance, length; /* a length of 0 stands for a literal */
};

/* The latest earlier copy of what starts at `at`, if it is no further back than `window`. */
struct lz_match match_find(struct match_finder *finder, struct bytes plain, size_t at,
                           size_t window);

#endif
