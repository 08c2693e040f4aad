/* A section of a Windows image, whose header the image and its PDB both hold. */
#ifndef STACKDIVE_SYMBOLS_PE_SECTION_H
#define STACKDIVE_SYMBOLS_PE_SECTION_H

#include "base/cursor.h"

enum { SECTION_HEADER_SIZE = 40 };
enum { MACHINE_X86 = 0x14C, MACHINE_X64 = 0x8664 };

struct section {
    uint64_t start, end; /* in memory, from the image's base */
    uint32_t file_offset, file_size;
    bool is_executable;
};

static inline struct section section_read(struct cursor *c)
{
    enum { EXECUTABLE = 0x20000000 };
    struct section section;
    cursor_skip(c, 8);
    uint32_t size = cursor_u32(c);
    section.start = cursor_u32(c);
    section.file_size = cursor_u32(c);
    section.file_offset = cursor_u32(c);
    section.end = section.start + (size ? size : section.file_size);
    cursor_skip(c, 12);
    section.is_executable = cursor_u32(c) & EXECUTABLE;
    return section;
}

#endif
