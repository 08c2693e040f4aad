/* Writes compound files, and the parts of a .diagsession in them. Needs no running test. */
#ifndef STACKDIVE_TESTS_SUPPORT_COMPOUND_BUILDER_H
#define STACKDIVE_TESTS_SUPPORT_COMPOUND_BUILDER_H

#include "base/buffer.h"

struct compound_item {
    const char *name;
    struct bytes content; /* without data, the item is a storage */
    unsigned parent; /* 0 is the root, and N the Nth item */
};

struct compound_options {
    unsigned version; /* 3 or 4 */
    bool backwards; /* each chain runs from its last sector to its first */
};

/* The sectors are those of the FAT, the DIFAT, the directory, the mini streams and the others. */
struct buffer compound_build(struct compound_options options, const struct compound_item *items,
                             size_t count);

/* A resource in segments of `segment_size` bytes, and chunks of `chunk_size`. */
struct buffer diagsession_pack(struct bytes plain, size_t segment_size, size_t chunk_size);
/* A property set from pairs of a short and a long name, which end at a NULL. */
struct buffer diagsession_names(const char *const *pairs);
/* A session with `etl` as app.etl and, if it has data, `pdb` as SymCache/app.pdb. */
struct buffer diagsession_build(struct compound_options options, struct bytes etl,
                                struct bytes pdb);

#endif
