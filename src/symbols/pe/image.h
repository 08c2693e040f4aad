/* The headers of a Windows image or a .NET assembly, and reads by its addresses in memory. */
#ifndef STACKDIVE_SYMBOLS_PE_IMAGE_H
#define STACKDIVE_SYMBOLS_PE_IMAGE_H

#include "os/file.h"
#include "symbols/pe/section.h"

/* What ties an image file to the one that was traced. */
struct image_identity {
    uint32_t link_time;
    uint64_t size; /* in memory */
};

enum { DIRECTORY_EXPORTS = 0, DIRECTORY_EXCEPTIONS = 3, DIRECTORY_DEBUG = 6, DIRECTORIES_USED };
enum { DEBUG_EMBEDDED_PDB = 17 };
enum { PE_SECTION_LIMIT = 96, PE_READ_LIMIT = 6 * 1024 };

struct pe_part {
    uint32_t start, size;
};

struct pe {
    const struct file *file;
    uint16_t machine;
    struct image_identity identity;
    struct pe_part directories[DIRECTORIES_USED]; /* in memory */
    struct section sections[PE_SECTION_LIMIT];
    size_t section_count;
    bool is_damaged; /* for the readers of its tables to set */
    uint8_t scratch[PE_READ_LIMIT];
};

/* `file` is borrowed, and nothing needs freeing. An error completes "the file is ...". */
bool pe_open(struct pe *pe, const struct file *file, struct error *error);
/* NULL for an address in no section. */
const struct section *pe_section_at(const struct pe *pe, uint64_t address);
/* Up to `size` bytes (at most PE_READ_LIMIT), valid until the next read. */
struct cursor pe_read(struct pe *pe, uint64_t address, uint64_t size);
/* Finds where in the file the debug directory's entry of this type has its data. */
bool pe_find_debug_data(struct pe *pe, uint32_t type, struct pe_part *part);

#endif
