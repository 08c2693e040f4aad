#include "symbols/pe/image.h"

enum { OPTIONAL_HEADER_32 = 0x10B, OPTIONAL_HEADER_64 = 0x20B, DEBUG_ENTRY_SIZE = 28 };

/* Valid until the next read. */
static struct cursor read_file_at(struct pe *pe, uint64_t offset, uint64_t size)
{
    size_t wanted = (size_t)MIN(size, sizeof pe->scratch);
    return cursor_over(bytes_of(pe->scratch, file_read_at(pe->file, offset, pe->scratch, wanted)));
}

const struct section *pe_section_at(const struct pe *pe, uint64_t address)
{
    for (size_t i = 0; i < pe->section_count; i++)
        if (address >= pe->sections[i].start && address < pe->sections[i].end)
            return &pe->sections[i];
    return NULL;
}

struct cursor pe_read(struct pe *pe, uint64_t address, uint64_t size)
{
    const struct section *section = pe_section_at(pe, address);
    if (!section || address - section->start >= section->file_size)
        return (struct cursor){ 0 };
    uint64_t offset = address - section->start;
    return read_file_at(pe, section->file_offset + offset, MIN(size, section->file_size - offset));
}

static bool read_optional_header(struct pe *pe, struct cursor c)
{
    uint16_t magic = cursor_u16(&c);
    cursor_seek(&c, 56);
    pe->identity.size = cursor_u32(&c);
    cursor_seek(&c, magic == OPTIONAL_HEADER_64 ? 108 : 92);
    uint32_t count = cursor_u32(&c);
    for (uint32_t i = 0; i < count && i < DIRECTORIES_USED; i++) {
        pe->directories[i].start = cursor_u32(&c);
        pe->directories[i].size = cursor_u32(&c);
    }
    return cursor_ok(&c) && (magic == OPTIONAL_HEADER_32 || magic == OPTIONAL_HEADER_64);
}

bool pe_open(struct pe *pe, const struct file *file, struct error *error)
{
    *pe = (struct pe){ .file = file };
    struct cursor c = read_file_at(pe, 0, 64);
    bool has_dos_header = bytes_are(cursor_take(&c, 2), "MZ");
    cursor_seek(&c, 60);
    c = read_file_at(pe, cursor_u32(&c), sizeof pe->scratch);
    if (!has_dos_header || !bytes_equal(cursor_take(&c, 4), bytes_of("PE\0", 4)))
        return FAIL(error, ERROR_INPUT, "not a Windows image");

    pe->machine = cursor_u16(&c);
    uint16_t section_count = cursor_u16(&c);
    pe->identity.link_time = cursor_u32(&c);
    cursor_skip(&c, 8);
    uint16_t optional_size = cursor_u16(&c);
    cursor_skip(&c, 2);
    bool ok = read_optional_header(pe, cursor_over(cursor_take(&c, optional_size)));
    while (pe->section_count < section_count && pe->section_count < PE_SECTION_LIMIT)
        pe->sections[pe->section_count++] = section_read(&c);
    return (ok && cursor_ok(&c)) || FAIL(error, ERROR_INPUT, "damaged in its headers");
}

bool pe_find_debug_data(struct pe *pe, uint32_t type, struct pe_part *part)
{
    struct pe_part directory = pe->directories[DIRECTORY_DEBUG];
    struct cursor c = pe_read(pe, directory.start, directory.size);
    while (cursor_left(&c) >= DEBUG_ENTRY_SIZE) {
        cursor_skip(&c, 12);
        bool is_wanted = cursor_u32(&c) == type;
        part->size = cursor_u32(&c);
        cursor_skip(&c, 4);
        part->start = cursor_u32(&c);
        if (is_wanted)
            return true;
    }
    return false;
}
