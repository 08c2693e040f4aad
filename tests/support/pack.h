/* Packs files into archives and compressed files, in memory. */
#ifndef STACKDIVE_TESTS_SUPPORT_PACK_H
#define STACKDIVE_TESTS_SUPPORT_PACK_H

#include "base/buffer.h"

enum packing {
    PACK_ZIP,
    PACK_7Z,
    PACK_TAR,
    PACK_TAR_GZ,
    PACK_TAR_XZ,
    PACK_GZ,
    PACK_XZ,
    PACK_ZSTD,
    PACK_BZIP2,
    PACKING_COUNT
};

struct packed_file {
    const char *name;
    struct bytes content;
};

/* From PACK_GZ on there is room for one file, and none for its name. Free the result. */
struct buffer pack_files(enum packing packing, const struct packed_file *files, size_t count);

#endif
