#include "symbols/pe/exports.h"

#include "symbols/pe/section.h"

#include <inttypes.h>
#include <stdio.h>

enum { OPTIONAL_HEADER_32 = 0x10B, OPTIONAL_HEADER_64 = 0x20B };
enum { DIRECTORY_EXPORTS = 0, DIRECTORY_EXCEPTIONS = 3, DIRECTORIES_USED };
enum { SECTION_LIMIT = 96, EXPORT_LIMIT = 0x10000, NAME_LIMIT = 4097, BOUNDS_SIZE = 12 };

struct directory {
    uint32_t start, size;
};

struct export_table {
    uint32_t first_ordinal, address_count, name_count;
    uint32_t addresses, names, name_indexes;
};

struct pe {
    const struct file *file;
    uint16_t machine;
    struct image_identity identity;
    struct directory directories[DIRECTORIES_USED];
    struct section sections[SECTION_LIMIT];
    size_t section_count;
    bool is_damaged;
    uint8_t scratch[BOUNDS_SIZE * 512];
};

/* Valid until the next read. */
static struct cursor read_file_at(struct pe *pe, uint64_t offset, uint64_t size)
{
    size_t wanted = (size_t)MIN(size, sizeof pe->scratch);
    return cursor_over(bytes_of(pe->scratch, file_read_at(pe->file, offset, pe->scratch, wanted)));
}

static const struct section *section_at(const struct pe *pe, uint64_t address)
{
    for (size_t i = 0; i < pe->section_count; i++)
        if (address >= pe->sections[i].start && address < pe->sections[i].end)
            return &pe->sections[i];
    return NULL;
}

static struct cursor read_memory_at(struct pe *pe, uint64_t address, uint64_t size)
{
    const struct section *section = section_at(pe, address);
    if (!section || address - section->start >= section->file_size)
        return (struct cursor){ 0 };
    uint64_t offset = address - section->start;
    return read_file_at(pe, section->file_offset + offset, MIN(size, section->file_size - offset));
}

static uint32_t table_entry(struct pe *pe, uint32_t table, uint32_t index, size_t width)
{
    struct cursor c = read_memory_at(pe, table + (uint64_t)index * width, width);
    uint32_t entry = (uint32_t)cursor_unsigned(&c, width);
    pe->is_damaged |= !cursor_ok(&c);
    return entry;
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

static bool read_headers(struct pe *pe, struct error *error)
{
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
    while (pe->section_count < section_count && pe->section_count < SECTION_LIMIT)
        pe->sections[pe->section_count++] = section_read(&c);
    return (ok && cursor_ok(&c)) || FAIL(error, ERROR_INPUT, "damaged in its headers");
}

static void add_export(struct pe *pe, uint32_t address, struct bytes name,
                       struct functions *functions)
{
    /* An address inside the directory is the text of a forwarder to another image. */
    struct directory exports = pe->directories[DIRECTORY_EXPORTS];
    bool is_forwarder = address >= exports.start && address - exports.start < exports.size;
    const struct section *section = section_at(pe, address);
    if (section && section->is_executable && !is_forwarder)
        functions_add_label(functions, address, section->end, name, DECORATION_LINKER);
}

static void read_named_exports(struct pe *pe, const struct export_table *table, bool *has_name,
                               struct functions *functions)
{
    uint64_t text_size = 0;
    for (uint32_t i = 0; i < table->name_count && !pe->is_damaged; i++) {
        uint32_t index = table_entry(pe, table->name_indexes, i, 2);
        uint32_t address = table_entry(pe, table->addresses, index, 4);
        struct cursor c = read_memory_at(pe, table_entry(pe, table->names, i, 4), NAME_LIMIT);
        struct bytes name = cursor_text8(&c);
        /* Names that share their text could otherwise outgrow the file many times over. */
        text_size += name.size;
        pe->is_damaged |=
            !cursor_ok(&c) || index >= table->address_count || text_size > file_size(pe->file);
        has_name[index] = true;
        add_export(pe, address, name, functions);
    }
}

static void read_exports(struct pe *pe, struct functions *functions)
{
    struct cursor c = read_memory_at(pe, pe->directories[DIRECTORY_EXPORTS].start, 40);
    struct export_table table;
    cursor_skip(&c, 16);
    table.first_ordinal = cursor_u32(&c);
    table.address_count = cursor_u32(&c);
    table.name_count = cursor_u32(&c);
    table.addresses = cursor_u32(&c);
    table.names = cursor_u32(&c);
    table.name_indexes = cursor_u32(&c);
    pe->is_damaged |= !cursor_ok(&c) || MAX(table.address_count, table.name_count) > EXPORT_LIMIT;

    bool *has_name = allocate(EXPORT_LIMIT, sizeof *has_name);
    read_named_exports(pe, &table, has_name, functions);
    for (uint32_t i = 0; i < table.address_count && !pe->is_damaged; i++) {
        if (has_name[i])
            continue;
        char name[32];
        snprintf(name, sizeof name, "Ordinal%" PRIu32, table.first_ordinal + i);
        add_export(pe, table_entry(pe, table.addresses, i, 4), bytes_of_text(name), functions);
    }
    free(has_name);
}

/* The table for unwinding has the bounds of every function that calls another. */
static void read_function_bounds(struct pe *pe, struct functions *functions)
{
    struct directory table = pe->directories[DIRECTORY_EXCEPTIONS];
    pe->is_damaged |= table.size > file_size(pe->file);
    for (uint32_t done = 0; table.size - done >= BOUNDS_SIZE && !pe->is_damaged;) {
        struct cursor c = read_memory_at(pe, (uint64_t)table.start + done, table.size - done);
        pe->is_damaged |= cursor_left(&c) < BOUNDS_SIZE;
        for (; cursor_left(&c) >= BOUNDS_SIZE; done += BOUNDS_SIZE) {
            uint32_t start = cursor_u32(&c), end = cursor_u32(&c);
            cursor_skip(&c, 4);
            functions_add_procedure(functions, start, end, bytes_of_text(""), DECORATION_NONE);
        }
    }
}

bool exports_read(const struct file *file, const struct image_identity *wanted,
                  struct functions *functions, struct error *error)
{
    struct pe pe = { .file = file };
    if (!read_headers(&pe, error))
        return false;
    if (pe.identity.link_time != wanted->link_time || pe.identity.size != wanted->size)
        return FAIL(error, ERROR_INPUT,
                    "for another build: its link time and size do not match the trace's");
    if (pe.directories[DIRECTORY_EXPORTS].size == 0)
        return true;
    read_exports(&pe, functions);
    if (pe.machine == MACHINE_X64)
        read_function_bounds(&pe, functions);
    if (pe.is_damaged) {
        functions_free(functions);
        return FAIL(error, ERROR_INPUT, "damaged in its table of exports or of functions");
    }
    functions_seal(functions);
    return true;
}
